smart.navigate(URL + "#/experiments")
smart.click("role=button[name='Create']")
smart.fill("label=Experiment Name", "pricing")
smart.click("role=dialog >> role=button[name='Create']")
