from playwright.sync_api import expect


def start(page, app):
    page.goto(app.url)
    page.get_by_label("Username").fill(app.user)
    page.get_by_label("Password").fill(app.password)
    page.get_by_role("button", name="Login").click()
    page.wait_for_url(app.url)


def add_row(page, app, title, upc):
    page.goto(app.url + "catalogue/products/create/furniture/")
    page.get_by_label("Title", exact=False).first.fill(title)
    page.get_by_label("UPC").fill(upc)
    page.get_by_role("link", name="Categories").click()
    page.locator("#id_productcategory_set-0-category").select_option(label="Garden", force=True)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Created product")).to_be_visible()
