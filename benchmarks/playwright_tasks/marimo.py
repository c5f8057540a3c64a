import re

from playwright.sync_api import expect

from benchmarks.playwright_tasks import download


def start(page, app):
    page.goto(app.url)
    expect(page.get_by_role("button", name="Submit")).to_be_visible(timeout=60_000)


def edit_cells(page, app):
    page.locator(".cm-content", has_text="tax_rate =").fill("tax_rate = 0.21")
    scratch = page.locator(".marimo-cell", has_text="scratch =")
    scratch.hover()
    scratch.get_by_role("button", name="Delete cell").click()
    expect(scratch).to_have_count(0)
    with page.expect_response("**/save"):
        page.get_by_test_id("save-button").click()


def add_cell(page, app):
    cells = page.locator(".marimo-cell")
    added = cells.nth(cells.count())
    page.get_by_role("button", name="Python", exact=True).click()
    added.locator(".cm-content").fill("sales.head(3).to_csv('top.csv')")
    with page.expect_response("**/runtime/runs"):
        page.keyboard.press("ControlOrMeta+Enter")
    with page.expect_response("**/save"):
        page.keyboard.press("ControlOrMeta+s")
    expect(added.locator(".elapsed-time[data-status=idle]")).to_be_attached()


def submit_form(page, app):
    page.get_by_label("Reviewer").fill("Ines Haas")
    page.get_by_role("radio", name="Needs work").click()
    for part, digits in [("year", "2025"), ("month", "3"), ("day", "14")]:
        field = page.get_by_role("spinbutton", name=re.compile(f"^{part}"))
        # The field loses a digit that comes before it has taken the last one.
        for count, digit in enumerate(digits, 1):
            field.press(digit)
            expect(field).to_have_attribute("aria-valuenow", str(int(digits[:count])))
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".markdown", has_text="Signed off.")).to_be_visible()


def download_rows(page, app):
    page.get_by_label("Search table").fill("Lyon")
    page.keyboard.press("Enter")
    expect(page.get_by_text("300 rows")).to_be_hidden()
    page.get_by_role("button", name="Export").click()
    download(page.get_by_role("button", name="Download CSV"), app)
    page.keyboard.press("Escape")


def read_revenue(page, app):
    revenue = page.locator(".markdown", has_text="Revenue:")
    shown = revenue.inner_text()
    page.get_by_label("City", exact=True).select_option("Porto")
    expect(revenue).not_to_have_text(shown)
    shown = revenue.inner_text()
    track = page.locator("marimo-slider [data-orientation]").first
    track.click()  # 25 is in the middle.
    expect(revenue).not_to_have_text(shown)
    return revenue.inner_text()
