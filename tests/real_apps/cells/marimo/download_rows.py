smart.fill("label=Search table", "Lyon", submit=True)
smart.click("role=button[name='Export']")
smart.click("role=button[name='Download CSV']")
smart.modal_dismiss()
