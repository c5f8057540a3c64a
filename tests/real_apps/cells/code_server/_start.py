smart.navigate(URL)
smart.fill("input[type=password]", PASSWORD, submit=True)
smart.click("text=No, I don't trust the authors", timeout=60_000)
EDITOR, NAME_FIELD = ".editor-instance >> role=textbox", ".explorer-folders-view input"


def item(name):
    return f"role=treeitem[name='{name}']"


def search(text):
    smart.press("Control+Shift+H")
    smart.fill("placeholder=Search", text, submit=True)
    smart.wait_for("text=results in", timeout=30_000)
