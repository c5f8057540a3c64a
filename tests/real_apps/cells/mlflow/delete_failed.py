runs_where("attributes.status = 'FAILED'")
smart.check("role=checkbox[name='Select all runs']")
smart.click("role=button[name='Delete']")
smart.click("text=Delete selected")
