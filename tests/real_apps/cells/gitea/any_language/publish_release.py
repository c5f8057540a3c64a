smart.navigate(SHOP + "/releases/new")
smart.form_fill({"tag_name": "v1.0-rc1", "title": "First candidate", "prerelease": True})
smart.file_upload(".dropzone", "price-list.txt")
smart.click("form .primary.button")
