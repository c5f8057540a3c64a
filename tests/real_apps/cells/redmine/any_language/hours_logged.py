smart.navigate(URL + "time_entries")
fields = {"user": "td.user", "activity": ".activity", "hours": ".hours"}
rows = smart.paginate("tr.time-entry", fields=fields)["items"]
hours = [
    row["hours"] for row in rows if (row["user"], row["activity"]) == ("Viktor Lund", "Design")
]
sum(int(each.split(":")[0]) + int(each.split(":")[1]) / 60 for each in hours)
