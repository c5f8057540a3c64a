open_list("party.party")
smart.click("role=button[name='New']")
smart.form_fill({"Name": "Harbour Tools", "City": "Bergen"})
smart.click("role=button[name='Save']")
