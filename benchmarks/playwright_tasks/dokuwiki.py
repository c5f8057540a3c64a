import re

from playwright.sync_api import expect


def start(page, app):
    page.goto(app.url + "?do=login")
    page.get_by_label("Username").fill(app.user)
    page.get_by_label("Password").fill(app.password)
    page.get_by_role("button", name="Log In").click()
    expect(page.get_by_role("link", name="Log Out")).to_be_visible()


def _save(page):
    page.get_by_role("button", name="Save").click()
    page.wait_for_url(lambda url: "do=edit" not in url, wait_until="commit")


def create_page(page, app):
    page.goto(app.url + "?id=projects:lighthouse&do=edit")
    text = "====== Lighthouse ======\n\n  * Survey\n  * Design\n  * Build\n"
    page.locator("#wiki__text").fill(text)
    _save(page)


def edit_section(page, app):
    page.goto(app.url + "?id=policies:travel&do=edit")
    editor = page.locator("#wiki__text")
    old = "Stay near the client. The limit is 120 euros."
    at = editor.input_value().index(old)
    editor.focus()
    editor.evaluate("(field, range) => field.setSelectionRange(...range)", [at, at + len(old)])
    page.keyboard.type("Stay near the client. The limit is 150 euros.")
    page.get_by_label("Edit summary").fill("New hotel limit")
    _save(page)


def embed_picture(page, app):
    page.goto(app.url + "?id=office&do=edit")
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Add Images and other files").click()
    media = opened.value
    media.locator(".qq-upload-button input").set_input_files(app.workspace / "floorplan.png")
    with media.expect_response(re.compile("call=mediaupload")):
        media.get_by_role("button", name="Upload", exact=True).click()
    media.get_by_role("button", name="Done").click()
    editor = page.locator("#wiki__text")
    editor.fill(editor.input_value() + "\n{{:floorplan.png}}\n")
    _save(page)


def add_user(page, app):
    page.goto(app.url + "?id=start&do=admin&page=usermanager")
    fields = {
        "User:": "mlopez",
        "Password:": "Tr1cky-pass-9911",
        "once again:": "Tr1cky-pass-9911",
        "Real Name:": "Marta Lopez",
        "Email:": "marta@example.com",
        "Groups:": "user,editors",
    }
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Notify user:").uncheck()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("User added successfully")).to_be_visible()


def find_certified(page, app):
    page.goto(app.url + "?do=search&q=forklift")
    snippets = page.locator("dd.snippet").all_inner_texts()
    return ", ".join(re.search(r"=+ (.*?) =+", each).group(1) for each in snippets)


def add_row(page, app, login, name, mail, groups):
    page.goto(app.url + "?id=start&do=admin&page=usermanager")
    fields = {"User:": login, "Password:": app.password, "once again:": app.password}
    for label, text in (fields | {"Real Name:": name, "Email:": mail, "Groups:": groups}).items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Notify user:").uncheck()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("User added successfully")).to_be_visible()
