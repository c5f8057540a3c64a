def task(name, city, terms):
    smart.navigate(URL)
    smart.click('text="Suppliers"')
    smart.form_fill({"Company": name, "City": city, "Terms": terms})
    smart.click("text=Add supplier")
