smart.navigate(URL)
smart.form_fill(
    {"System": "SQLite 3", "Username": USER, "Password": PASSWORD, "Database": "../shop.db"}
)
smart.click("role=button[name='Login']")
