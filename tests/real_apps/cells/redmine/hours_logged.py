smart.navigate(URL + "time_entries?per_page=100")
rows = smart.extract_table("table.time-entries")["rows"]
hours = [
    row["Hours"] for row in rows if (row["User"], row["Activity"]) == ("Viktor Lund", "Design")
]
sum(int(each.split(":")[0]) + int(each.split(":")[1]) / 60 for each in hours)
