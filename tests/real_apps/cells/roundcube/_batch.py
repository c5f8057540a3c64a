def log_in():
    smart.navigate(URL)
    smart.login(USER, secret("APP"))


def task(first, last, mail):
    smart.navigate(URL + "?_task=addressbook")
    smart.click("role=menuitem[name='Create']")
    smart.fill("role=textbox[name='First Name']", first)
    smart.fill("role=textbox[name='Last Name']", last)
    smart.fill("role=textbox[name='Email']", mail)
    smart.click("role=button[name='Save']")
