smart.navigate(URL)
rows = smart.extract_table("role=grid")["rows"]
sum(float(row["Hours"]) for row in rows if (row["State"], row["City"]) == ("waiting", "Leeds"))
