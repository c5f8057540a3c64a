smart.navigate(URL + "?do=login")
smart.login(USER, PASSWORD)
