import re

from playwright.sync_api import expect

from benchmarks.playwright_tasks import paste_over, upload


def start(page, app):
    page.goto(app.url + "user/login")
    page.get_by_label("Username or Email Address").fill(app.user)
    page.get_by_label("Password").fill(app.password)
    page.get_by_role("button", name="Sign In").click()
    page.wait_for_url(app.url)


def open_issue(page, app):
    page.goto(app.url + "sam/shop/issues/new")
    page.get_by_placeholder("Title").fill("Basket forgets items")
    page.get_by_placeholder("Leave a comment").fill("It happens after logging in.")
    choices = {"Labels": ["bug", "design"], "Milestone": ["Version 2"], "Assignees": ["sam"]}
    for name, options in choices.items():
        dropdown = page.locator(".issue-sidebar-combo .dropdown", has_text=name)
        dropdown.click()
        for option in options:
            dropdown.locator(".item", has_text=option).click()
        if name != "Milestone":  # A list for several choices stays open.
            dropdown.get_by_text(name, exact=True).click()
    page.get_by_role("button", name="Create Issue").click()
    page.wait_for_url(re.compile(r"/issues/\d+$"), wait_until="commit")


def squash_merge(page, app):
    page.goto(app.url + "sam/shop/pulls")
    page.get_by_role("link", name="Describe shipping").click()
    page.locator("#pull-request-merge-form .dropdown").click()
    page.get_by_text("Create squash commit").click()
    page.get_by_role("button", name="Create squash commit").click()
    page.get_by_label("Delete Branch").check()
    with page.expect_response("**/merge"):
        page.get_by_role("button", name="Create squash commit").click()


def edit_file(page, app):
    page.goto(app.url + "sam/shop/_edit/main/config/shop.ini")
    lines = page.locator(".view-line")
    expect(lines.filter(has_text="page_size")).to_be_visible()
    text = "\n".join(lines.all_text_contents()).replace("\xa0", " ")
    page.get_by_label("Editor content").focus()
    paste_over(page, text.replace("page_size = 20", "page_size = 50"))
    page.get_by_placeholder("Update config/shop.ini").fill("Show more products")
    page.get_by_role("button", name="Commit Changes").click()
    page.wait_for_url("**/src/branch/main/config/shop.ini", wait_until="commit")


def publish_release(page, app):
    page.goto(app.url + "sam/shop/releases/new")
    page.get_by_label("Tag name").fill("v1.0-rc1")
    page.get_by_label("Release title").fill("First candidate")
    page.get_by_label("Mark as Pre-Release").check()
    upload(page.get_by_text("Drop files or click here"), app.workspace / "price-list.txt")
    expect(page.locator(".dz-success")).to_be_visible()
    page.get_by_role("button", name="Publish Release").click()
    page.wait_for_url("**/releases", wait_until="commit")


def blocked_issues(page, app):
    page.goto(app.url + "sam/shop/issues")
    page.locator(".label-filter").click()
    page.locator(".label-filter").get_by_text("blocked").click()
    page.wait_for_url(re.compile(r"labels=\d"), wait_until="domcontentloaded")
    return page.locator("#issue-list .issue-title").all_inner_texts()


def add_row(page, app, name, description):
    page.goto(app.url + "repo/create")
    page.get_by_label("Repository Name").fill(name)
    page.get_by_label("Description").fill(description)
    page.get_by_role("button", name="Create Repository").click()
    page.wait_for_url(f"**/{app.user}/*", wait_until="commit")
