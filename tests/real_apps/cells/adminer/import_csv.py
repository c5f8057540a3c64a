smart.click("li:has-text('suppliers') >> text=select")
smart.click("role=link[name='Import'] >> nth=0")
smart.file_upload("input[type=file]", "suppliers.csv")
smart.click("role=button[name='Import']")
