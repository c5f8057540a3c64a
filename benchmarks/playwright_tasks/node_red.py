from playwright.sync_api import expect

from benchmarks.playwright_tasks import paste_over, upload


def start(page, app):
    page.goto(app.url)
    expect(page.locator("svg").get_by_text("Thermometer")).to_be_visible()


def _deploy(page):
    with page.expect_response("**/flows"):
        page.get_by_role("link", name="Deploy").click()


def _node(page, name):
    return page.locator("g.red-ui-flow-node-group", has_text=name)


def build_flow(page, app):
    page.locator("#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a").click()
    canvas = page.locator("#red-ui-workspace-chart")
    for kind, x in [("inject", 220), ("debug", 470)]:
        source = page.locator(f".red-ui-palette-node[data-palette-type={kind}]")
        source.drag_to(canvas, target_position={"x": x, "y": 120}, steps=2)
    port = page.locator("g.red-ui-flow-port-output")
    port.drag_to(page.locator("g.red-ui-flow-port-input"), steps=2)
    page.get_by_role("link", name="Flow 1").dblclick()
    page.locator("#node-input-name").fill("Alarm")
    page.get_by_role("button", name="Done").click()
    _deploy(page)


def edit_function(page, app):
    page.get_by_role("link", name="Heating").click()
    _node(page, "Convert").dblclick()
    page.locator("#node-input-func-editor .view-lines").click()
    paste_over(page, "msg.payload = msg.payload * 1.8 + 32;\nreturn msg;")
    page.get_by_role("button", name="Done").click()
    _deploy(page)


def set_interval(page, app):
    # The last deployment's notification covers the middle of the tab.
    page.get_by_role("link", name="Garden").click(position={"x": 10, "y": 10})
    _node(page, "Soil probe").dblclick()
    page.locator(".red-ui-typedInput-type-select:visible").nth(1).click()
    page.get_by_role("link", name="string").click()
    page.locator(".red-ui-typedInput-input:visible").nth(1).fill("dry")
    page.locator("#inject-time-type-select").select_option("interval")
    page.locator("#inject-time-interval-count").fill("15")
    page.locator("#inject-time-interval-units").select_option(label="minutes")
    page.get_by_role("button", name="Done").click()
    _deploy(page)


def import_flow(page, app):
    page.locator("#red-ui-header-button-sidemenu").click()
    page.locator("#menu-item-import").click()
    upload(page.get_by_text("select a file to import"), app.workspace / "doorbell.json")
    page.get_by_role("button", name="Import", exact=True).click()
    _deploy(page)


def read_debug(page, app):
    page.get_by_role("link", name="Meter").click()
    page.locator("#red-ui-tab-debug-link-button").click()
    _node(page, "Read meter").locator(".red-ui-flow-node-button-button").click(
        position={"x": 4, "y": 8}
    )
    return page.locator(".red-ui-debug-msg-payload").inner_text()


def add_row(page, app, name, topic, seconds):
    start(page, app)
    page.locator("#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a").click()
    source = page.locator(".red-ui-palette-node[data-palette-type=inject]")
    source.drag_to(
        page.locator("#red-ui-workspace-chart"), target_position={"x": 220, "y": 120}, steps=2
    )
    page.locator("svg").get_by_text("timestamp").dblclick(force=True)
    page.locator("#node-input-name").fill(name)
    page.locator(".red-ui-typedInput-input:visible").last.fill(topic)
    page.locator("#inject-time-type-select").select_option("interval")
    page.locator("#inject-time-interval-count").fill(seconds)
    page.get_by_role("button", name="Done").click()
    _deploy(page)
