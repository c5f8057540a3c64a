smart.navigate(URL + "?id=start&do=admin&page=usermanager")
smart.form_fill(
    {
        "User:": "mlopez",
        "Password:": "Tr1cky-pass-9911",
        "once again:": "Tr1cky-pass-9911",
        "Real Name:": "Marta Lopez",
        "Email:": "marta@example.com",
        "Groups:": "user,editors",
        "Notify user:": False,
    }
)
smart.click("role=button[name='Add']")
