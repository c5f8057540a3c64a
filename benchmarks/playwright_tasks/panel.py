from playwright.sync_api import expect

from benchmarks.playwright_tasks import download


def _choose(page, name, options):
    for option in options:
        page.locator(".bk-input-group", has_text=name).locator("input").click()
        page.get_by_role("option", name=option).filter(visible=True).click()
    page.keyboard.press("Escape")


def _slide(handle, key, steps):
    for _ in range(steps):
        handle.press(key)


def _search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    products = page.locator("[role=gridcell][tabulator-field=product]")
    expect(products.filter(has_not_text=words)).to_have_count(0)
    return products


def place_order(page, app):
    page.goto(app.url)
    page.get_by_text("Order", exact=True).click()
    page.get_by_label("Product", exact=True).press_sequentially("Cedar frame")
    page.locator(".bk-menu").get_by_text("Cedar frame").click()
    page.get_by_label("Deliver to").select_option("Porto")
    page.locator(".bk-input-group", has_text="Delivery date").get_by_role("textbox").click()
    page.locator(".flatpickr-next-month").click()
    page.get_by_label("April 18, 2031").click()
    _slide(page.get_by_role("slider"), "ArrowRight", 11)
    _choose(page, "Extras", ["Assembly", "Insurance"])
    page.get_by_role("button", name="Express").click()
    page.get_by_role("button", name="Place order").click()
    expect(page.locator(".notyf__message")).to_have_text("Order placed")


def correct_units(page, app):
    page.goto(app.url)
    _search(page, "Birch screen")
    units = page.locator("[role=gridcell][tabulator-field=units]")
    units.click()
    units.locator("input").fill("140")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save changes").click()
    expect(page.locator(".notyf__message")).to_have_text("Saved")


def book_delivery(page, app):
    page.goto(app.url)
    page.get_by_text("Delivery", exact=True).click()
    page.locator("[type=file]").set_input_files(app.workspace / "delivery-note.csv")
    page.get_by_label("Remarks").fill("One box was wet")
    page.get_by_role("listbox").first.select_option(["Counted", "Weighed"])
    page.get_by_role("button", name="❯❯").click()
    expect(page.get_by_role("listbox").last).to_contain_text("Weighed")
    page.get_by_role("button", name="Book delivery").click()
    expect(page.locator(".notyf__message")).to_have_text("Booked")


def download_stock(page, app):
    page.goto(app.url)
    _choose(page, "Warehouses", ["Cork", "Ghent"])
    _slide(page.get_by_role("slider").first, "ArrowRight", 2)
    _slide(page.get_by_role("slider").last, "ArrowLeft", 4)
    download(page.get_by_text("Download stock.csv"), app)


def count_lamps(page, app):
    page.goto(app.url)
    products = _search(page, "lamp")
    units = page.locator("[role=gridcell][tabulator-field=units]")
    top = products.first.inner_text()
    first = units.all_inner_texts()
    page.get_by_role("button", name="Next Page").click()
    expect(products.first).not_to_have_text(top)
    return sum(map(int, first + units.all_inner_texts()))
