def log_in():
    smart.navigate(URL + "login")
    smart.login(USER, secret("APP"))


def task(subject, description, priority, due):
    smart.navigate(URL + "projects/shop/issues/new")
    fields = {"Subject": subject, "Description": description, "Priority": priority}
    smart.form_fill(fields | {"Due date": due})
    smart.click('text="Create"')
