smart.type("#searchInput", "Category:Automated lighthouses")
smart.click("#searchButton")  # Enter searches the full text until a late script has run.
smart.read_all("#mw-pages li")
