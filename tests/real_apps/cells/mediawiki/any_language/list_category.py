smart.navigate(URL + "?title=Category:Automated_lighthouses")
smart.read_all("#mw-pages li")
