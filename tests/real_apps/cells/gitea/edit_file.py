smart.navigate(SHOP + "/_edit/main/config/shop.ini")
editor = "label=Editor content"
smart.fill(editor, smart.read(editor).replace("page_size = 20", "page_size = 50"))
smart.fill("placeholder=Update config/shop.ini", "Show more products")
smart.click("role=button[name='Commit Changes']")
