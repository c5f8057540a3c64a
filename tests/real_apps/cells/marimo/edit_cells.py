smart.fill(".cm-content:has-text('tax_rate =')", "tax_rate = 0.21")
scratch = ".marimo-cell:has-text('scratch =')"
smart.hover(scratch)
smart.click(f"{scratch} >> role=button[name='Delete cell']")
smart.click("hint=save")
