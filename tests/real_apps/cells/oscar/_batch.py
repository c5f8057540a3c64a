def log_in():
    smart.navigate(URL)
    smart.login(USER, secret("APP"))


def task(title, upc):
    smart.navigate(URL + "catalogue/products/create/furniture/")
    smart.form_fill({"Title": title, "UPC": upc})
    smart.click("role=link[name='Categories']")
    smart.select_option("label=Category", "Garden")
    smart.click("role=button[name='Save']")
