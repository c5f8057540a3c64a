"""`diagnose`, and the part of the logs that it rests on."""

import asyncio
import re

import pytest

from tests.support.apps import with_libraries
from tests.support.driver import failure, own_browser
from tests.support.field_kits import field_url
from tests.support.servers import until

JSON = {"Content-Type": "application/json"}
BOOTSTRAP = """<div class='alert alert-success' role=alert>Welcome back</div>
<div id=banner class='alert alert-danger d-none' role=alert><b>Nothing</b> was saved</div>
<form novalidate onsubmit="classList.add('was-validated'); banner.classList.remove('d-none'); return false">
<div><label for=t>Town</label> <span class=text-danger>*</span><input id=t class=form-control required><div class=invalid-feedback>Name a town</div></div>
<div><label for=s>Street</label><input id=s class=form-control><div class=invalid-feedback>Name a street</div></div>
<button class='btn btn-danger'>Save</button></form>"""


async def lines(page):
    return re.sub(r" \[ref=e\d+\]", "", await page.diagnose()).splitlines()


async def finds_nothing(page):
    assert (await page.diagnose()).startswith("Nothing found:")


def button(script):
    return f'<button onclick="{script}">Save</button>'


def post(url):
    return f"fetch('{url}', {{method: 'POST'}}).then((r) => r.text(), () => {{}})"


@pytest.mark.parametrize("library", ["bootstrap", "mui", "antd", "aria-sonner"])
async def test_the_messages_of_libraries(page, site, library):
    await page.navigate(
        with_libraries(site, BOOTSTRAP, "bootstrap/dist/css/bootstrap.min.css")
        if library == "bootstrap"
        else field_url(site, f"complaints.jsx#{library}")
    )
    await finds_nothing(page)
    await page.click("role=button[name='Save']")
    await page.wait_for("text=Name a town")
    await page.wait_for("text=was saved")
    assert await lines(page) == ["error: Nothing was saved", 'invalid: "Town": Name a town']


async def test_a_message_that_a_slow_stylesheet_hides_was_never_raised(page, site):
    rule = ".d-none, .invalid-feedback {display: none}"
    css = site.add(rule, "/slow.css", headers={"Content-Type": "text/css"})
    showing = asyncio.create_task(page.show(f"<link rel=stylesheet href={css}?hold=1>{BOOTSTRAP}"))
    await until(lambda: "/slow.css" in str(site.requests))
    await asyncio.sleep(0.5)  # The page is parsed and looked at meanwhile.
    site.release()
    await showing
    await finds_nothing(page)


async def test_native_validation_with_refs_that_work(page):
    await page.show(
        "<form>Mail: <input type=email value=ann><input name=code required hidden><input type=radio name=r aria-label=Yes required><input type=radio name=r required><button>Save</button></form>"
    )
    await finds_nothing(page)
    await page.click("text=Save")
    mail, hidden, radio = [each for each in await lines(page) if each.startswith("invalid")]
    assert (
        mail == f'invalid: "Mail": {await page.evaluate("document.forms[0][0].validationMessage")}'
    )
    assert hidden.startswith('invalid: "code"') and hidden.endswith("The field is hidden.")
    assert radio.startswith('invalid: "Yes"')
    await page.fill(re.search(r"ref=e\d+", await page.diagnose())[0], "ann@example.com")
    assert "Mail" not in await page.diagnose()


async def test_the_field_that_keeps_a_button_disabled(page):
    await page.show("<form><input aria-label=Town required><button disabled>Save</button></form>")
    (line,) = await lines(page)
    assert line.startswith('invalid: "Town": ')


async def test_frames_and_shadow_roots(page, site):
    field = "<input aria-label=Card aria-invalid=true aria-errormessage=m><p id=m>Too short</p>"
    inner = site.add(f"{field}<script>console.error('In frame')</script>", cross_site=True)
    unseen = site.add("<p class=error>Unseen</p>")
    await page.show(
        f"<div><template shadowrootmode=open><p role=alert>No stock</p></template></div><iframe src={inner}></iframe><iframe hidden src={unseen}></iframe>"
    )
    await page.wait_for("label=Card")
    banner, invalid, logged = await lines(page)
    assert [banner, invalid] == ["error: No stock", 'invalid: "Card": Too short']
    assert logged.startswith("console: In frame (page")


async def test_an_error_that_is_marked_by_its_id_and_not_a_marked_label(page, site):
    refused = site.add("""<h1>New</h1><div id=errorExplanation><ul><li>Due date is past</ul></div>
        <label class=error for=due>Due date</label><input id=due><div id=error-handling>Help</div>""")
    await page.show(f"<a href={refused}>Save</a>")
    assert 'error: "Due date is past"' in (await page.click("a"))["changes"]
    assert await lines(page) == ["error: Due date is past"]


async def test_an_error_toast_that_has_gone(page):
    toast = "<div id=t class=toast-error>Quota reached</div>"
    await page.show(button(f"document.body.insertAdjacentHTML('beforeend', '{toast}')"))
    await page.click("text=Save")
    assert await lines(page) == ["error: Quota reached"]
    await page.evaluate("t.remove()")
    assert await lines(page) == ["error: Quota reached (now gone)"]


async def test_requests_and_console_errors_of_the_last_action_only(page, site):
    site.add('{"error":\n "Name taken"}', "/save", status=422, headers=JSON)
    site.add("<style>p {top: 0}</style><h1>Down &amp; out</h1>", "/down", status=503)
    foreign = site.add("{}", "/foreign", cross_site=True, headers=JSON)
    calls = [post(url) for url in ("/save?token=t", "/save?token=t", "/down", foreign, "/api")]
    await page.show(
        button(f"{'; '.join(calls)}; console.warn('Meh'); null.x")
        + "<p>Other</p><script>console.error('At load')</script>",
        path="/shop",
    )
    assert await lines(page) == ["console: At load (shop:1) at: console.error('At load')"]
    await page.click("text=Save")
    await page.wait_for("text=Other")
    await failure(page.click("text=Saved it", timeout=100), "element_not_found")
    assert await lines(page) == [
        f"request: POST localhost:{site.port}/foreign blocked by CORS (MissingAllowOriginHeader)",
        "request: POST /down answered 503: Down & out",
        'request: POST /save?… answered 422 (2 times): {"error": "Name taken"}',
        "console: Uncaught TypeError: Cannot read properties of null (reading 'x') (shop:1)",
    ]
    await page.click("text=Other")
    await finds_nothing(page)


async def test_a_body_that_the_page_did_not_read(page, site):
    site.add('{"error": "No"}', "/unread", status=400, headers=JSON)
    await page.show(button("fetch('/unread')"))
    await page.click("text=Save")
    assert await lines(page) == ['request: GET /unread answered 400: {"error": "No"}']


async def test_an_open_dialog(page):
    await page.show(button("confirm('Sure?')"))
    await page.click("text=Save")
    (line,) = await lines(page)
    assert "Sure?" in line and "handle_dialog" in line


async def test_a_flood_keeps_to_a_dozen_lines_and_hides_no_source(page):
    fields = "".join(f"<input aria-label=F{n} aria-invalid=true>" for n in range(20))
    noise = "for (let n = 0; n < 30; n++) console.error(n, 'x'.repeat(900))"
    await page.show(fields + button(f"{noise}; {post('/api?status=500')}"))
    await page.click("text=Save")
    found = await lines(page)
    kinds = ["invalid:"] * 5 + ["request:"] + ["console:"] * 5 + ["..."]
    assert [line.split()[0] for line in found] == kinds
    assert found[-1] == "... more: 15 in browser_snapshot, 25 in get_console_logs"
    assert max(map(len, found)) < 400


async def test_no_part_of_a_secret_shows(tmp_path, site, monkeypatch):
    monkeypatch.setenv("TABKERNEL_SECRET_KEY", "zebra-crossing-77")
    cut_in_it = "x" * 150 + " zebra-crossing-77"
    site.add(cut_in_it, "/echo", status=400, headers=JSON)
    async with own_browser(tmp_path, site) as page:
        await page.show(
            f"<p class=error>{cut_in_it}</p><input type=password aria-label=Word>"
            + button(
                f"console.error('{cut_in_it}', ''); console.error('typed-word-5'); {post('/echo')}"
            )
        )
        await page.fill("label=Word", "typed-word-5")
        await page.click("text=Save")
        text = await page.diagnose()
    assert text.count("[secret K") == 3 and len(text.splitlines()) == 4
    assert "zebra" not in text and "typed-word" not in text


@pytest.mark.parametrize(
    ("deny", "expected"),
    [
        (
            ["snapshot", "get_console_logs", "get_response_body"],
            [
                "request: POST /api?… answered 500",
                "Not checked, as the policy denies it: browser_snapshot, get_console_logs.",
            ],
        ),
        (
            ["get_network_requests", "get_console_logs"],
            [
                "error: Banner",
                "Not checked, as the policy denies it: get_network_requests, get_console_logs.",
            ],
        ),
    ],
)
async def test_it_shows_nothing_that_the_policy_denies(tmp_path, site, deny, expected):
    async with own_browser(tmp_path, site, {"commands": {"deny": deny}}) as page:
        await page.show(
            "<p class=error>Banner</p>" + button(f"console.error(1); {post('/api?status=500')}")
        )
        await page.click("text=Save")
        assert await lines(page) == expected


async def test_logs_since_the_load_or_the_last_action(page, site):
    def saying(word):
        return f"console.log('{word}'); {post(f'/api?{word}')}"

    async def logged(since):
        logs = (await page.send("get_console_logs", since=since))["logs"]
        sent = (await page.send("get_network_requests", filter="/api", since=since))["requests"]
        said = [(each["text"], each.get("earlier_page", "-")) for each in logs]
        assert said == [(each["url"].split("?")[1], each.get("earlier_page", "-")) for each in sent]
        return said

    await page.show(f"<script>{saying('old')}</script>")
    new = site.add(
        f"<script>{saying('new')}</script>{button(saying('click') + '; location.hash = 1')}"
    )
    await page.navigate(f"{site.origin}/redirect?to={new}")
    await page.click("text=Save")
    assert await logged(None) == [("old", True), ("new", "-"), ("click", "-")]
    assert await logged("load") == [("new", "-"), ("click", "-")]
    assert await logged("action") == [("click", "-")]
    requests = (await page.send("get_network_requests", since="load"))["requests"]
    assert [each["status"] for each in requests if each["type"] == "document"] == [302, 200]
    await page.reload()
    assert await logged("load") == await logged("action") == [("new", "-")]
    await failure(page.send("get_console_logs", since="noon"), "invalid_argument")
