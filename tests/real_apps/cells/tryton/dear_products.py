open_list("product.template")
rows = smart.paginate(LIST, table=True)["items"]
[row["Name"] for row in rows if float(row["List Price"]) > 100]
