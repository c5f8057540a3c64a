smart.navigate(URL)
smart.fill("role=searchbox", "Birch screen", submit=True)
smart.fill("[role=gridcell][tabulator-field=units]", 140)
smart.click("text=Save changes")
