def log_in():
    smart.navigate(URL)
    fields = {"System": "SQLite 3", "Username": USER, "Password": secret("APP")}
    smart.form_fill(fields | {"Database": "../shop.db"})
    smart.click("role=button[name='Login']")


def task(name, note, age):
    smart.navigate(URL + "?sqlite=&username=admin&db=../shop.db&select=members")
    smart.click("text=New item")
    smart.fill("[name='fields[name]']", name)
    smart.fill("[name='fields[note]']", note)
    smart.fill("[name='fields[age]']", age)
    smart.click('text="Save"')
