smart.navigate(URL + "login")
smart.login(USER, PASSWORD)


def issues_where(name, field, value):
    smart.navigate(URL + "issues?set_filter=1")
    smart.select_option("label=Add filter", name)
    smart.select_option(f"#values_{field}_1", value)
    smart.click("text=Apply")
