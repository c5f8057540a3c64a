def task(name, location):
    smart.navigate(URL + "#/experiments")
    smart.click("role=button[name='Create']")
    smart.fill("label=Experiment Name", name)
    smart.fill("label=Artifact Location", location)
    smart.click("role=dialog >> role=button[name='Create']")
