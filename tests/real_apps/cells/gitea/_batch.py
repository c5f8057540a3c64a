def log_in():
    smart.navigate(URL + "user/login")
    smart.login(USER, secret("APP"))


def task(name, description):
    smart.navigate(URL + "repo/create")
    smart.form_fill({"Repository Name": name, "Description": description})
    smart.click("role=button[name='Create Repository']")
