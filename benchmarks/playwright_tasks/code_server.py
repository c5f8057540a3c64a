import time

from playwright.sync_api import expect

from benchmarks.playwright_tasks import paste_over


def start(page, app):
    page.goto(app.url)
    page.locator("input[type=password]").fill(app.password)
    page.keyboard.press("Enter")
    page.get_by_text("No, I don't trust the authors").click(timeout=60_000)


def _item(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def _name_it(page, name):
    page.locator(".explorer-folders-view input").fill(name)
    page.keyboard.press("Enter")


def _save(page, file, words):
    """The page shows no sign of a save, so this polls the file, as `expect.poll` would."""
    page.keyboard.press("ControlOrMeta+s")
    deadline = time.monotonic() + 30
    while words not in file.read_text():
        assert time.monotonic() < deadline, f"{file.name} was not saved."
        time.sleep(0.01)


def _search(page, text):
    page.keyboard.press("ControlOrMeta+Shift+H")
    page.get_by_role("textbox", name="Type Search Term").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".search-view .match").first).to_contain_text(text)
    expect(page.locator(".search-view .messages")).to_contain_text("results in")


def edit_file(page, app):
    _item(page, "settings.py").click()
    lines = page.locator(".editor-instance .view-line")
    lines.filter(has_text="TAX_RATE").click()
    text = "\n".join(lines.all_text_contents()).replace("\xa0", " ")
    paste_over(page, text.replace("0.19", "0.21"))
    expect(lines.filter(has_text="0.21")).to_be_visible()
    _save(page, app.folder / "shop/settings.py", "0.21")


def create_file(page, app):
    _item(page, "README.md").click()
    page.get_by_role("button", name="New File...").click()
    _name_it(page, "tools/greet.py")
    expect(page.get_by_role("textbox", name="greet.py")).to_be_focused()
    paste_over(page, "def greet(name):\n    return 'Hello ' + name\n")
    expect(page.locator(".view-line", has_text="Hello")).to_be_visible()
    _save(page, app.folder / "shop/tools/greet.py", "Hello")


def replace_everywhere(page, app):
    _search(page, "Acme Stores")
    page.get_by_role("textbox", name="Type replace term").fill("Lumen Goods")
    page.locator(".replace-container").get_by_role("button", name="Replace All").click()
    page.get_by_role("dialog").get_by_role("button", name="Replace").click()
    expect(page.locator(".search-view .messages")).to_contain_text("Replaced 4 occurrences")


def move_file(page, app):
    page.keyboard.press("ControlOrMeta+Shift+E")
    notes = _item(page, "notes.txt")
    notes.drag_to(_item(page, "docs"))
    page.get_by_role("button", name="Move", exact=True).click()
    expect(notes.and_(page.locator("[aria-level='1']"))).to_be_hidden()
    _item(page, "docs").click()
    notes.click()
    page.keyboard.press("F2")
    _name_it(page, "questions.txt")
    expect(_item(page, "questions.txt")).to_be_visible()


def find_fixmes(page, app):
    _search(page, "FIXME")
    return page.locator(".search-view .label-name").all_inner_texts()
