import re

smart.click("role=button[name='Mail']")
smart.fill("role=textbox[name='Search terms']", "Ghent")
smart.press("Enter")
smart.click("role=link[name='Your hotel booking in Ghent']", click_count=2)
re.search(r"confirmation code is ([\w-]+)", smart.read("role=main")).group(1)
