smart.navigate(URL)
smart.fill("label=Id Filter Input", "247")
smart.select_option(".ag-row [col-id=state]", "solved")
smart.fill(".ag-row [col-id=hours]", "6")
