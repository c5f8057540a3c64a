"""Each function gives the same on Playwright and in a cell. test_playwright.py compares them."""

import re

from playwright.sync_api import Error, TimeoutError, expect

PAGE = """<title>Orders</title><main><h1>Open orders</h1>
<table><tr><td>Nail<td><button>Edit</button><tr><td>Nail gun<td><button>Edit</button>
<tr hidden><td>Old nail<td><button>Edit</button></table>
<label>Name <input id=who placeholder="Your name" data-testid=who></label>
<label for=size>Size</label><select id=size><option value=s>Small<option value=l>Large</select>
<label><input type=checkbox id=gift> Gift</label><input id=fixed readonly value=7 title="Fixed value">
<button onclick="said = confirm('Sure?')">Save</button><button disabled>Save "all" >> now</button>
<a>No address</a><a href="/next" aria-label="Go on">Next</a><img alt="A lamp" src="data:,">
<div role=main>Not the tag</div><p>Total: <b>12</b> €</p><input type=file id=file>
<iframe name=inner srcdoc="<button onclick='this.textContent = 7'>Save</button>"></iframe></main>"""


def outcome(work):
    try:
        return work()
    except TimeoutError:
        return "timeout"
    except Error as error:
        return "strict" if "strict mode violation" in error.message else "error"
    except AssertionError:
        return "unmet"


def counts(page, url):
    rows = page.locator("tr")
    return [
        each.count()
        for each in (
            rows,
            page.locator("main"),
            page.get_by_role("button"),
            page.get_by_role("button", name="save"),
            page.get_by_role("button", name="Save", exact=True),
            page.get_by_role("button", name='"all" >> now'),
            page.get_by_role("button", name=re.compile(r'"ALL" >> n', re.I), disabled=True),
            page.get_by_role("button", name="Edit", include_hidden=True),
            page.get_by_role("link"),
            page.get_by_role("heading", level=1),
            page.get_by_text("nail"),
            page.get_by_text("Nail", exact=True),
            page.get_by_text("Total: 12"),
            page.get_by_text("Go on"),
            page.get_by_label("go"),
            page.get_by_placeholder("name"),
            page.get_by_alt_text("lamp"),
            page.get_by_title("Fixed", exact=True),
            page.get_by_test_id(re.compile("^w")),
            rows.filter(has_text="Nail", has_not_text="gun"),
            rows.filter(has=page.get_by_text("Nail gun")).get_by_role("button"),
            rows.filter(visible=False),
            rows.locator("table td"),
            rows.first.or_(page.locator("h1")),
            page.get_by_role("button").and_(page.locator(":disabled")),
            rows.nth(5),
            page.frame_locator("iframe").get_by_role("button"),
        )
    ]


def strictness_and_waiting(page, url):
    return [
        outcome(work)
        for work in (
            page.get_by_role("button", name="Edit").click,
            page.get_by_text("Nail").inner_text,
            page.locator("td").is_visible,
            lambda: page.locator("#none").click(timeout=100),
            lambda: page.locator("button:disabled").click(timeout=100),
            lambda: page.locator("#fixed").fill("8", timeout=100),
            lambda: page.locator("h1").wait_for(state="hidden", timeout=100),
            lambda: page.locator("h1").input_value(),
            lambda: page.text_content("td"),
            lambda: page.wait_for_function("false", timeout=100),
        )
    ]


def input_and_reads(page, url):
    name = page.get_by_label("Name")
    name.fill("Ann")
    name.press("End")
    page.keyboard.type(" Lee")
    name.press("Backspace")
    page.get_by_label("Gift").check()
    inner = page.frame_locator("iframe").locator("button")
    inner.click()
    page.set_input_files("#file", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Hi"})
    return [
        name.input_value(),
        page.get_by_label("Size").select_option(label="Large"),
        page.select_option("#size", index=0),
        page.is_checked("#gift"),
        page.locator("#fixed").is_editable(),
        page.locator("td:first-child").all_text_contents(),
        page.get_by_role("link").get_attribute("href"),
        inner.inner_text(),
        page.frame(name="inner").evaluate("document.body.innerText"),
        page.locator("#file").evaluate("(input) => input.files[0].text()"),
        page.evaluate("([a, n]) => a.id + n", [name.element_handle(), 1]),
        page.locator("tr").evaluate_all("(rows, n) => rows.length * n", 2),
        page.evaluate_handle("({a: [1]})").get_property("a").json_value(),
        page.locator("h1").aria_snapshot(),
        page.title(),
    ]


def the_mouse(page, url):
    page.set_content("<body style='margin: 0'><p style='margin: 0; height: 99px'>")
    page.evaluate("""seen = []; for (const type of ['mousedown', 'mouseup', 'dblclick'])
      addEventListener(type, (e) => seen.push([type, e.x, e.y, e.button, e.shiftKey]))""")
    page.locator("p").click(position={"x": 5, "y": 6}, modifiers=["Shift"])
    page.mouse.move(10, 20)
    page.mouse.down()
    page.mouse.move(30, 40, steps=2)
    page.mouse.up()
    page.mouse.dblclick(50, 60)
    return [page.evaluate("seen"), page.locator("p").bounding_box()["height"]]


def assertions(page, url):
    page.evaluate("setTimeout(() => document.querySelector('b').textContent = 13, 200)")
    short, none = {"timeout": 100}, page.locator("#none")
    return [
        outcome(work)
        for work in (
            lambda: expect(page.locator("p")).to_have_text("Total:  13 €"),
            lambda: expect(page.locator("p")).to_have_text("Total", **short),
            lambda: expect(page.locator("td")).to_contain_text(["Nail", "gun"]),
            lambda: expect(page.locator("td")).to_be_visible(**short),
            lambda: expect(none).to_be_hidden(),
            lambda: expect(none).not_to_have_text("a", **short),
            lambda: expect(none).to_have_count(0),
            lambda: expect(page).to_have_url(re.compile("/start$")),
            lambda: expect(page).not_to_have_title("Orders", **short),
        )
    ]


def dialogs(page, url):
    save, seen = page.get_by_role("button", name="Save", exact=True), []
    save.click()
    seen.append(page.evaluate("said"))
    page.once("dialog", lambda dialog: (seen.append(dialog.message), dialog.accept()))
    save.click()
    page.once("dialog", lambda dialog: dialog.accept("Bo"))
    return [*seen, page.evaluate("said"), page.evaluate("prompt('Who?')")]


def routes(page, url):
    def change(route):
        route.fulfill(response=(response := route.fetch()), body=response.text().upper())

    page.route("**/mocked", lambda route: route.fulfill(json={"sent": route.request.post_data}))
    page.route("**/blocked", lambda route: route.abort())
    page.route("**/next", change)
    page.route(re.compile("mocked"), lambda route: route.fallback(post_data="other"))
    text = "(url) => fetch(url, {method: 'POST', body: 'x'}).then((r) => r.text(), () => 'failed')"
    found = [page.evaluate(text, each) for each in ("/mocked", "/blocked", "/next")]
    page.unroute_all()
    return [*found, page.evaluate(text, "/next")]


def events(page, url):
    said = []
    page.once("console", lambda message: said.append([message.type, message.text]))
    page.evaluate("console.warn('low', 3)")
    with page.expect_popup() as opened:
        page.evaluate("void open('/next')")
    opened.value.wait_for_load_state()
    said += [
        opened.value.inner_text("body"),
        len(page.context.pages),
        opened.value.opener() == page,
    ]
    opened.value.close()
    with page.expect_download() as started:
        page.evaluate(
            "Object.assign(document.createElement('a'), {href: 'data:,Hi', download: 'a.txt'}).click()"
        )
    with page.expect_response("**/next") as answered, page.expect_navigation():
        page.get_by_role("link").click()
    response = answered.value
    said += [started.value.suggested_filename, started.value.path().read_text(), response.status]
    return [*said, response.text(), response.request.method, page.go_back().url == url]


def cookies_and_contexts(page, url):
    page.context.add_cookies([{"name": "theme", "value": "dark", "url": url}])
    other = page.context.browser.new_context(storage_state=page.context.storage_state())
    (second := other.new_page()).goto(url)
    page.context.clear_cookies()
    found = [other.cookies(url), second.evaluate("document.cookie"), page.context.cookies()]
    other.close()
    return [*found, second.is_closed()]


def results(page, url):
    found = {}
    for name, function in SNIPPETS.items():
        page.goto(url)
        try:
            found[name] = function(page, url)
        except Exception as error:
            found[name] = f"It failed: {error}"
    return found


SNIPPETS = {
    each.__name__: each
    for each in (
        counts,
        strictness_and_waiting,
        input_and_reads,
        the_mouse,
        assertions,
        dialogs,
        routes,
        events,
        cookies_and_contexts,
    )
}
