smart.navigate(URL)
smart.click("role=link[name='Log in']")
smart.login(USER, PASSWORD)
