smart.navigate(URL)
smart.fill("role=searchbox", "lamp", submit=True)
first = smart.extract_table("role=grid")
assert first["truncated"]
smart.next_page()
sum(int(row["units"]) for row in first["rows"] + smart.extract_table("role=grid")["rows"])
