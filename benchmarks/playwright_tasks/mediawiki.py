from playwright.sync_api import expect


def start(page, app):
    page.goto(app.url)
    page.get_by_role("link", name="Log in").click()
    page.get_by_label("Username").fill(app.user)
    page.get_by_label("Password").fill(app.password)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/Main_Page")


def _go_to(page, title):
    page.locator("#searchInput").press_sequentially(title)
    page.locator("#searchButton").click()


def visual_edit(page, app):
    _go_to(page, "Old Harbour")
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_role("button", name="Start editing").click()
    page.get_by_role("textbox").get_by_text("Its main cargo is timber.").click()
    page.keyboard.press("End")
    page.keyboard.type(" A new pier was built in 1924.")
    page.get_by_role("button", name="Save changes…").click()
    page.get_by_placeholder("Describe what you changed").fill("Add the pier")
    page.get_by_role("dialog").get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("Your edit was saved")).to_be_visible()


def move_page(page, app):
    _go_to(page, "Ferry timetabel")
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Move", exact=True).click()
    # The field becomes a combobox when a script has replaced it.
    page.locator("#wpNewTitleMain").get_by_role("combobox").fill("Ferry timetable")
    page.get_by_label("Leave a redirect behind").uncheck()
    page.get_by_role("button", name="Move page").click()
    expect(page.get_by_role("heading", name="Move succeeded")).to_be_visible()


def upload_picture(page, app):
    page.get_by_role("link", name="Upload file").click()
    page.get_by_label("Source filename:").set_input_files(app.workspace / "harbour.png")
    page.get_by_label("Destination filename:").fill("Harbour at dusk.png")
    page.get_by_label("Summary:").fill("Seen from the north pier")
    page.get_by_role("button", name="Upload file").click()
    page.wait_for_url("**/File:Harbour_at_dusk.png", wait_until="commit")


def set_preferences(page, app):
    page.get_by_role("link", name="Preferences").click()
    # The tabs are in the page before the script that makes them work.
    expect(page.locator(".mw-prefs-tabs-infused")).to_be_attached()
    page.get_by_role("tab", name="Appearance").click()
    page.get_by_role("combobox").filter(has_text="Use wiki default (UTC)").click()
    page.get_by_role("option", name="Europe/Lisbon").click()
    page.get_by_role("tab", name="Recent changes").click()
    page.get_by_label("Hide minor edits from recent changes").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Your preferences have been saved")).to_be_visible()


def list_category(page, app):
    _go_to(page, "Category:Automated lighthouses")
    page.wait_for_url("**/*Automated_lighthouses", wait_until="domcontentloaded")
    return page.locator("#mw-pages li").all_inner_texts()
