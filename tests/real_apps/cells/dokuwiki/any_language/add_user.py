smart.navigate(URL + "?id=start&do=admin&page=usermanager")
smart.form_fill(
    {
        "add_userid": "mlopez",
        "add_userpass": "Tr1cky-pass-9911",
        "add_userpass2": "Tr1cky-pass-9911",
        "add_username": "Marta Lopez",
        "add_usermail": "marta@example.com",
        "add_usergroups": "user,editors",
        "add_usernotify": False,
    },
    submit=True,
)
