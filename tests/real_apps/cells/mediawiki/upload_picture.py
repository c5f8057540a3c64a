smart.click("role=link[name='Upload file']")
smart.file_upload("label=Source filename:", "harbour.png")
smart.form_fill(
    {"Destination filename:": "Harbour at dusk.png", "Summary:": "Seen from the north pier"}
)
smart.click("role=button[name='Upload file']")
