smart.click("role=button[name='Python']")
smart.fill(".cm-content >> nth=-1", "sales.head(3).to_csv('top.csv')")
smart.press("Control+Enter")
smart.press("Control+s")
