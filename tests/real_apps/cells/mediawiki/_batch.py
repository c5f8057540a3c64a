from urllib.parse import quote


def log_in():
    smart.navigate(URL + "?title=Special:UserLogin")
    smart.login(USER, secret("APP"))


def task(title, text, summary):
    smart.navigate(URL + "?action=submit&title=" + quote(title))
    smart.modal_dismiss()  # The welcome, which a user gets once.
    smart.fill("#wpTextbox1", text)
    smart.fill("label=Summary:", summary)
    smart.click("role=button[name='Save page']")
