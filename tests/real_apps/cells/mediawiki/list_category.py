smart.type("#searchInput", "Category:Automated lighthouses", submit=True)
smart.read_all("#mw-pages li")
