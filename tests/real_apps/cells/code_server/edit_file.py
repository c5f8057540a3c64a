smart.click(item("settings.py"))
smart.fill(EDITOR, smart.read(EDITOR).replace("0.19", "0.21"))
smart.press("Control+s")
