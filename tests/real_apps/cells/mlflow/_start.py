smart.navigate(URL + "#/experiments")
smart.click("role=button[name='Close']")
smart.click("text=Model training")


def runs_where(condition):
    smart.navigate(URL + "#/experiments")
    smart.click("role=link[name='churn']")
    smart.fill("role=combobox >> nth=0", condition, submit=True)


def open_run(name):
    runs_where(f"attributes.run_name = '{name}'")
    smart.click(f"role=link[name='{name}']")
