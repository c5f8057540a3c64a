smart.navigate(URL)
smart.select_option("[name='auth[driver]']", "SQLite 3")
smart.fill("[name='auth[db]']", "../shop.db")
smart.login(USER, PASSWORD)
