import re

from playwright.sync_api import expect

from benchmarks.playwright_tasks import download, upload


def start(page, app):
    page.goto(app.url)
    page.get_by_role("textbox", name="Username").fill(app.user)
    page.get_by_role("textbox", name="Password").fill(app.password)
    page.get_by_role("button", name="Login").click()
    expect(page.locator("#messagelist tr.message").first).to_be_visible()


def _open(link):
    """A page's buttons do nothing until its scripts have run."""
    link.click()
    link.page.wait_for_load_state()


def _search_mail(page, words):
    # Roundcube ignores commands while it is loading the list.
    with page.expect_response(re.compile("_action=list")):
        _open(page.locator("#taskmenu").get_by_role("button", name="Mail"))
    page.get_by_role("textbox", name="Search terms").fill(words)
    with page.expect_response(re.compile("_action=search")):
        page.keyboard.press("Enter")


def send_attachment(page, app):
    _open(page.get_by_role("button", name="Compose"))
    page.locator("#compose_to input[type=text]").fill("lena@example.org")
    page.get_by_role("textbox", name="Subject").fill("Monday meeting")
    page.locator("#composebody").fill("The agenda is attached.")
    with page.expect_response(re.compile("_action=upload")):
        upload(page.get_by_role("button", name="Attach a file"), app.workspace / "agenda.txt")
    page.get_by_title("Add recipient (header)").click()
    page.get_by_role("menuitem", name=re.compile("Cc")).click()
    page.locator("#compose_cc input[type=text]").fill("omar@example.org")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Message sent successfully")).to_be_visible()


def file_newsletters(page, app):
    page.get_by_title("Folder actions...").click()
    _open(page.get_by_role("menuitem", name="Manage folders"))
    page.get_by_role("menuitem", name="Create").click()
    form = page.frame_locator("#preferences-frame")
    form.get_by_label("Folder name").fill("Newsletters")
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Folder created successfully")).to_be_visible()
    _search_mail(page, "Garden Weekly")
    page.get_by_role("menuitem", name="Select").click()
    page.locator("#listselect-menu").get_by_role("menuitem", name="All").click()
    page.get_by_role("menuitem", name="More").click()
    page.get_by_text("Move to...").click()
    with page.expect_response(re.compile("_action=move")):
        page.get_by_role("tooltip").get_by_role("link", name="Newsletters").click()


def add_contact(page, app):
    _open(page.get_by_role("button", name="Contacts"))
    page.get_by_role("menuitem", name="Create").click()
    form = page.frame_locator("#contact-frame")
    form.get_by_role("textbox", name="First Name").fill("Priya")
    form.get_by_role("textbox", name="Last Name").fill("Nair")
    form.get_by_role("textbox", name="Email").fill("priya@example.org")
    form.get_by_role("textbox", name="Phone").fill("555-0142")
    form.get_by_role("combobox", name="Phone Type").select_option(label="Mobile")
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Successfully saved")).to_be_visible()


def download_invoice(page, app):
    _search_mail(page, "Invoice")
    page.get_by_role("link", name="Invoice for March").dblclick()
    page.wait_for_url(re.compile("_action=show"))
    page.locator("#attachment-list").get_by_title("Options").click()
    download(page.get_by_role("menuitem", name="Download"), app)


def find_code(page, app):
    _search_mail(page, "Ghent")
    page.get_by_role("link", name="Your hotel booking in Ghent").dblclick()
    text = page.locator("#messagebody").inner_text()
    return re.search(r"confirmation code is ([\w-]+)", text).group(1)


def add_row(page, app, first, last, mail):
    page.goto(app.url + "?_task=addressbook")
    page.get_by_role("menuitem", name="Create").click()
    form = page.frame_locator("#contact-frame")
    for name, text in {"First Name": first, "Last Name": last, "Email": mail}.items():
        form.get_by_role("textbox", name=name).fill(text)
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Successfully saved")).to_be_visible()
