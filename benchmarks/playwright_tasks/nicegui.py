import re

from playwright.sync_api import expect


def create_ticket(page, app):
    page.goto(app.url)
    page.get_by_role("tab", name="New ticket").click()
    page.get_by_role("textbox", name="Subject", exact=True).fill("Wrong colour")
    page.get_by_role("combobox", name="Customer").fill("Rosa Novak")
    page.get_by_role("option", name="Rosa Novak").click()
    page.locator(".q-select", has_text="Topics").click()
    for topic in ("Quality", "Returns"):
        page.get_by_role("option", name=topic).click()
        expect(page.locator(".q-chip", has_text=topic)).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Due date").fill("2031-05-20")
    for _ in range(3, 8):
        page.locator(".q-slider [tabindex='0']").press("ArrowRight")
    page.get_by_role("switch", name="Call back").click()
    page.get_by_role("button", name="Create ticket").click()
    expect(page.get_by_text("Ticket 301 created")).to_be_visible()


def edit_ticket(page, app):
    page.goto(app.url)
    page.get_by_role("spinbutton", name="Id Filter Input").fill("247")
    row = page.locator(".ag-row", has=page.locator("[col-id=id]", has_text="247"))
    row.locator("[col-id=state]").dblclick()
    row.get_by_role("combobox").click()
    page.get_by_role("option", name="solved").click()
    row.locator("[col-id=hours]").dblclick()
    row.get_by_role("spinbutton").fill("6")
    page.keyboard.press("Enter")
    # Quasar counts equal notifications in a badge.
    expect(page.locator(".q-notification__badge")).to_have_text("2")


def delete_spam(page, app):
    page.goto(app.url)
    page.get_by_label("State Filter Input").fill("spam")
    expect(page.locator(".ag-row [col-id=state]", has_not_text="spam")).to_have_count(0)
    page.get_by_role("checkbox", name="Column with Header Selection").check()
    page.get_by_role("button", name="Delete selected").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("tickets deleted")).to_be_visible()


def publish_notice(page, app):
    page.goto(app.url)
    page.get_by_role("tab", name="Notice").click()
    page.locator(".q-editor__content").fill("We are closed on Friday")
    page.keyboard.press("Control+Shift+ArrowLeft")
    page.get_by_role("button", name="Bold").click()
    page.locator("[type=file]").set_input_files(app.workspace / "opening-hours.txt")
    with page.expect_response(re.compile("/upload/")):
        page.get_by_role("button", name="Upload files").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Notice published")).to_be_visible()


def sum_hours(page, app):
    page.goto(app.url)
    count = 1
    rows = {}
    # The grid draws only the rows near its viewport.
    while len(rows) < count:
        following = page.locator(f".ag-row[row-index='{len(rows)}']").last
        following.wait_for(state="attached")
        count = int(page.get_by_role("grid").get_attribute("aria-rowcount")) - 2
        rows |= dict(page.locator(".ag-row").evaluate_all(_READ_AND_SCROLL))
    return sum(
        float(row["hours"])
        for row in rows.values()
        if (row["state"], row["city"]) == ("waiting", "Leeds")
    )


_READ_AND_SCROLL = """rows => {
    const index = row => Number(row.getAttribute('row-index'));
    const cells = row => [...row.querySelectorAll('[col-id]')].map(cell => [cell.getAttribute('col-id'), cell.textContent]);
    const read = rows.map(row => [index(row), Object.fromEntries(cells(row))]);
    rows.reduce((a, b) => index(a) > index(b) ? a : b).scrollIntoView();
    return read;
}"""
