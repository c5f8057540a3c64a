smart.navigate(URL)
smart.click('text="Delivery"')
smart.file_upload("[type=file]", "delivery-note.csv")
smart.fill("label=Remarks", "One box was wet")
smart.select_option("role=listbox >> nth=0", ["Counted", "Weighed"])
smart.click("text=❯❯")  # noqa: RUF001
smart.click("text=Book delivery")
