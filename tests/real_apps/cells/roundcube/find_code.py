import re

smart.navigate(URL + "?_task=mail")
smart.fill("role=textbox[name='Search terms']", "Ghent")
smart.press("Enter")
smart.click("role=link[name='Your hotel booking in Ghent']", click_count=2)
re.search(r"confirmation code is ([\w-]+)", smart.read("role=main")).group(1)
