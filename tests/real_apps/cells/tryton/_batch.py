def log_in():
    smart.navigate(URL)
    smart.login(USER, secret("APP"))


def task(name, price):
    smart.navigate(URL + "#erp/model/product.template")
    smart.click("role=button[name='New']")
    smart.form_fill({"Name": name, "Default UOM": "Unit", "List Price": price})
    smart.click("role=button[name='Save']")
