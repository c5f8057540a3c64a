smart.click("role=link[name='SQL command']")
smart.type(
    "role=textbox >> nth=0",
    "SELECT SUM(o.total) AS s FROM orders o JOIN customers c ON c.id=o.customer_id"
    " WHERE o.status='paid' AND c.city='Porto'",
)
smart.click("role=button[name='Execute']")
smart.extract_table("table >> nth=0")["rows"][0]["s"]
