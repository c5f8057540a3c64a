smart.click("role=link[name='Create table'] >> nth=0")
smart.fill("p:has-text('Table name') >> role=textbox", "coupons")
for i, (name, kind) in enumerate([("id", "integer"), ("code", "text"), ("discount", "real")]):
    smart.fill(f"role=textbox[name='Column name'] >> nth={i}", name)
    smart.select_option(f"role=combobox[name='Type'] >> nth={i}", kind)
smart.check("role=radio[name='AI'] >> nth=0")
smart.check("role=checkbox[name='NULL'] >> nth=2")
smart.click("role=button[name='Save'] >> nth=0")
