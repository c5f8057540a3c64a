smart.navigate(URL + "issues")
smart.fill("label=Search:", '"Photograph the Walnut hook"', submit=True)
smart.click("#search-results >> role=link")
smart.click("#watchers >> text=Add")
smart.check("label=Dev Ito")
smart.click("role=dialog >> role=button[name='Add']")
smart.click("role=link[name='Edit'] >> nth=0")
smart.form_fill(
    {"Status": "Resolved", "% Done": "100 %", "Notes": "Pictures are online"}, submit=True
)
