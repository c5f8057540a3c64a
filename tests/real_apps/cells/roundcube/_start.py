smart.navigate(URL)
smart.login(USER, PASSWORD)
