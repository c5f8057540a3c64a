runs_where("attributes.status = 'FINISHED' and params.optimizer = 'sgd'")
smart.click("role=button[name='Sort: Created']")
smart.click("role=menu >> text=accuracy")
smart.extract_table("role=grid")["rows"][0]["Run Name"]
