smart.navigate(URL + "user/login")
smart.login(USER, PASSWORD)
SHOP = URL + "sam/shop"
