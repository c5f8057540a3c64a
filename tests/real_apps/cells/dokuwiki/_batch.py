def log_in():
    smart.navigate(URL + "?do=login")
    smart.login(USER, secret("APP"))


def task(login, name, mail, groups):
    smart.navigate(URL + "?id=start&do=admin&page=usermanager")
    fields = {"User:": login, "Password:": secret("APP"), "once again:": secret("APP")}
    smart.form_fill(fields | {"Real Name:": name, "Email:": mail, "Groups:": groups})
    smart.form_fill({"Notify user:": False})
    smart.click("role=button[name='Add']")
