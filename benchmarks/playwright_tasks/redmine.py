from playwright.sync_api import expect

from benchmarks.playwright_tasks import download


def start(page, app):
    page.goto(app.url + "login")
    page.get_by_label("Login").fill(app.user)
    page.get_by_label("Password").fill(app.password)
    page.get_by_role("button", name="Login").click()
    page.wait_for_url("**/my/page")


def _issues_where(page, app, name, field, value):
    page.goto(app.url + "issues?set_filter=1")
    page.get_by_label("Add filter").select_option(label=name)
    page.locator(f"#values_{field}_1").select_option(label=value)
    page.get_by_role("link", name="Apply").click()
    page.wait_for_url(lambda url: field in url, wait_until="domcontentloaded")


def report_bug(page, app):
    page.goto(app.url + "issues/new")
    page.locator("input[type=file]").set_input_files(app.workspace / "crash.log")
    page.get_by_label("Subject").fill("Checkout crashes")
    page.get_by_label("Priority").select_option(label="High")
    page.get_by_label("Assignee").select_option(label="Olga Lund")
    page.get_by_label("Due date").fill("2040-06-15")
    expect(page.locator(".attachments_fields .token")).not_to_have_value("")
    page.get_by_role("button", name="Create", exact=True).click()
    expect(page.locator("#flash_notice")).to_contain_text("created")


def bulk_edit(page, app):
    _issues_where(page, app, "Priority", "priority_id", "Urgent")
    page.get_by_title("Check all/Uncheck all").check()
    page.locator("td.status").first.click(button="right")
    menu = page.locator("#context-menu")
    menu.get_by_text("Target version").hover()
    menu.get_by_text("Spring release").click()
    expect(page.locator("#flash_notice")).to_contain_text("Successful update")


def resolve_issue(page, app):
    page.goto(app.url + "issues")
    page.locator("#q").fill('"Photograph the Walnut hook"')
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link").click()
    page.wait_for_load_state("domcontentloaded")
    page.locator("#watchers").get_by_text("Add").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Dev Ito").check()
    dialog.get_by_role("button", name="Add").click()
    expect(page.locator("#watchers")).to_contain_text("Dev Ito")
    page.get_by_role("link", name="Edit", exact=True).first.click()
    status = page.get_by_label("Status")
    with page.expect_response("**/edit.js"):  # A new status replaces the form.
        status.select_option(label="Resolved")
    page.get_by_label("% Done").select_option(label="100 %")
    page.locator("#issue_notes").fill("Pictures are online")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#flash_notice")).to_contain_text("Successful update")


def export_features(page, app):
    _issues_where(page, app, "Tracker", "tracker_id", "Feature")
    page.get_by_role("link", name="CSV").click()
    download(page.get_by_role("button", name="Export"), app)


def hours_logged(page, app):
    page.goto(app.url + "time_entries?per_page=100")
    rows = page.locator("tr.time-entry", has_text="Viktor Lund").filter(has_text="Design")
    hours = [each.split(":") for each in rows.locator("td.hours").all_inner_texts()]
    return sum(int(whole) + int(minutes) / 60 for whole, minutes in hours)


def add_row(page, app, subject, description, priority, due):
    page.goto(app.url + "projects/shop/issues/new")
    page.get_by_label("Subject").fill(subject)
    page.get_by_label("Description").fill(description)
    page.get_by_label("Priority").select_option(label=priority)
    page.get_by_label("Due date").fill(due)
    page.get_by_role("button", name="Create", exact=True).click()
    expect(page.locator("#flash_notice")).to_be_visible()
