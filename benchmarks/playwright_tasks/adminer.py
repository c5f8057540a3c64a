from playwright.sync_api import expect

from benchmarks.playwright_tasks import download


def start(page, app):
    page.goto(app.url)
    page.locator("[name='auth[driver]']").select_option(label="SQLite 3")
    page.locator("[name='auth[username]']").fill(app.user)
    page.locator("[name='auth[password]']").fill(app.password)
    page.locator("[name='auth[db]']").fill("../shop.db")
    page.get_by_role("button", name="Login").click()
    expect(page.get_by_role("link", name="SQL command")).to_be_visible()


def _select(page, table):
    page.locator("li", has_text=table).get_by_text("select").click()


def edit_row(page, app):
    _select(page, "customers")
    page.get_by_role("link", name="Search").click()
    search = page.locator("#fieldset-search")
    search.locator("select").first.select_option("name")
    search.get_by_role("searchbox").first.fill("Ada Ito")
    page.get_by_role("button", name="Select").click()
    page.locator("tr", has_text="Ada Ito").get_by_role("link", name="edit").click()
    page.locator("tr", has_text="email").get_by_role("textbox").fill("moved@example.org")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Item has been updated")).to_be_visible()


def create_table(page, app):
    page.get_by_role("link", name="Create table").click()
    page.locator("p", has_text="Table name").get_by_role("textbox").fill("coupons")
    for i, (name, kind) in enumerate([("id", "integer"), ("code", "text"), ("discount", "real")]):
        page.get_by_role("textbox", name="Column name").nth(i).fill(name)
        page.get_by_role("combobox", name="Type").nth(i).select_option(kind)
    page.get_by_role("radio", name="AI").first.check()
    page.get_by_role("checkbox", name="NULL").nth(2).check()
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("Table has been created")).to_be_visible()


def import_csv(page, app):
    _select(page, "suppliers")
    page.locator("#content").get_by_role("link", name="Import").click()
    page.locator("input[type=file]").set_input_files(app.workspace / "suppliers.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("rows have been imported")).to_be_visible()


def export_orders(page, app):
    _select(page, "orders")
    page.get_by_role("link", name="Search").click()
    search = page.locator("#fieldset-search")
    search.locator("select").first.select_option("status")
    search.locator("select").nth(1).select_option("!=")
    search.get_by_role("searchbox").first.fill("cancelled")
    page.get_by_role("button", name="Select").click()
    page.get_by_role("link", name="Export (535)").click()
    page.locator("#fieldset-export select").first.select_option(label="save")
    download(page.get_by_role("button", name="Export"), app)


def paid_in_porto(page, app):
    page.get_by_role("link", name="SQL command").click()
    page.locator("pre[contenteditable]").press_sequentially(
        "SELECT SUM(o.total) AS s FROM orders o JOIN customers c ON c.id=o.customer_id"
        " WHERE o.status='paid' AND c.city='Porto'"
    )
    page.get_by_role("button", name="Execute").click()
    return page.locator("table td").first.inner_text()


def add_row(page, app, name, note, age):
    page.goto(app.url + "?sqlite=&username=admin&db=../shop.db&select=members")
    page.get_by_role("link", name="New item").click()
    for column, value in {"name": name, "note": note, "age": age}.items():
        page.locator(f"[name='fields[{column}]']").fill(value)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("has been inserted")).to_be_visible()
