smart.type("#searchInput", "Ferry timetabel")
smart.click("#searchButton")  # Enter searches the full text until a late script has run.
smart.click("role=button[name='More']")
smart.click("role=link[name='Move']")
smart.fill("role=group[name='Move page'] >> role=combobox >> nth=-1", "Ferry timetable")
smart.form_fill({"Leave a redirect behind": False})
smart.click("role=button[name='Move page']")
