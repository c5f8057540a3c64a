def log_in():
    smart.navigate(URL)
    smart.fill("input[type=password]", secret("APP"), submit=True)
    smart.click("text=No, I don't trust the authors", timeout=60_000)


def task(name, text):
    smart.navigate(URL)
    smart.click("role=treeitem[name='README.md']", timeout=60_000)
    smart.click("role=button[name='New File...']")
    smart.fill(".explorer-folders-view input", name, submit=True)
    smart.fill(".editor-instance >> role=textbox", text)
    smart.press("Control+s")
