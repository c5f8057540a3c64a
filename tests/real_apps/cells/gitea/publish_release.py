smart.navigate(SHOP + "/releases/new")
smart.form_fill(
    {"Tag name": "v1.0-rc1", "Release title": "First candidate", "Mark as Pre-Release": True}
)
smart.file_upload("text=Drop files or click here to upload.", "price-list.txt")
smart.click("text=Publish Release")
