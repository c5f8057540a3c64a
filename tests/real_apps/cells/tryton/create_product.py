open_list("product.template")
smart.click("role=button[name='New']")
smart.form_fill({"Name": "Hemp rope", "Default UOM": "Meter", "List Price": "3.20"})
smart.click("role=button[name='Save']")
