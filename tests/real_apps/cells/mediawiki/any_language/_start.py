smart.navigate(URL + "?title=Special:UserLogin")
smart.login(USER, PASSWORD)
