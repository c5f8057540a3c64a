search("Acme Stores")
smart.fill("placeholder=Replace", "Lumen Goods")
smart.click("role=button[name='Replace All']")
smart.click("role=dialog >> role=button[name='Replace']")
