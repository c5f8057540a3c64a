open_list("party.party")
table = smart.extract_table(LIST)
assert not table["truncated"], table["truncated_reason"]
len(table["rows"])
