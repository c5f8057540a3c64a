import pytest

from tabkernel_bridge.core.errors import BrowserError
from tests.support.driver import failure
from tests.support.kits import KITS, kit_url

pytestmark = pytest.mark.shared_tab


def in_every(widget):
    return pytest.mark.parametrize(
        "kit", [(widget, each) for each in KITS[widget]], ids=KITS[widget], indirect=True
    )


@pytest.fixture
async def kit(page, site, request):
    await page.navigate(kit_url(site, *request.param))
    return page


@in_every("select")
async def test_select_option(kit):
    assert (await kit.select_option("label=Country", "norway"))["selected"] == "Norway"
    assert await kit.evaluate("got") == "Norway"


@in_every("select")
async def test_a_missing_option_is_an_error(kit):
    with pytest.raises(BrowserError, match="Narnia"):
        await kit.select_option("label=Country", "Narnia", timeout=1000)
    assert await kit.evaluate("window.got") is None


@in_every("suggest")
async def test_search_select(kit):
    assert (await kit.search_select("label=City", "Os", pick="oslo"))["picked"] == "Oslo"
    assert await kit.evaluate("got") == "Oslo"


@in_every("tabs")
async def test_tab_switch(kit):
    assert (await kit.tab_switch("billing", wait_for="text=Invoices"))["tab"] == "Billing"
    assert (
        "'Profile'"
        in (await failure(kit.tab_switch("Team", timeout=100), "element_not_found")).message
    )


@in_every("modal")
@pytest.mark.parametrize(("accept", "answer"), [(False, "no"), (True, "yes")])
async def test_modal_dismiss(kit, accept, answer):
    assert (await kit.modal_dismiss(accept=accept))["dismissed"]
    assert await kit.evaluate("got") == answer
    assert not (await kit.modal_dismiss(timeout=100))["dismissed"]


async def test_modal_dismiss_looks_in_the_apps_own_frames(page, site):
    banner = "<dialog open>We use cookies. <button onclick=parentNode.remove()>Reject</button>"
    for cross_site in (False, True):
        await page.show(f"<iframe src={site.add(banner, cross_site=cross_site)}></iframe>")
        assert (await page.modal_dismiss(timeout=100))["dismissed"] != cross_site


@in_every("form")
async def test_form_fill(kit):
    fields = {
        "full name": "007",
        "Country": "Norway",
        "Subscribe": True,
        "Size": "Large",
        "Start": "2027-03-01",
    }
    assert (await kit.form_fill(fields, submit=True))["filled"] == list(fields)
    assert await kit.evaluate("got") == {
        "name": "007",
        "country": "Norway",
        "news": "on",
        "size": "Large",
        "start": "2027-03-01",
    }


@in_every("date")
@pytest.mark.parametrize("date", ["2027-03-01", "2026-11-30"])
async def test_date_pick(kit, date):
    assert (await kit.date_pick("label=Start", date))["date"] == date
    assert await kit.evaluate("got") == date


@in_every("upload")
async def test_file_upload(kit):
    (kit.workspace / "note.txt").write_text("Hello")
    assert (await kit.file_upload("#upload", "note.txt"))["uploaded"] == "note.txt"
    assert await kit.evaluate("got") == "note.txt"
    (kit.workspace / ".env").write_text("KEY=1")
    await failure(kit.file_upload("#upload", ".env"), "policy_denied")


@in_every("hover")
async def test_hover_reveal(kit):
    assert (await kit.hover_reveal("text=Account", click="text=Sign out"))[
        "clicked"
    ] == "text=Sign out"
    assert await kit.evaluate("got") == "out"


@in_every("list")
async def test_scroll_to(kit):
    for row in ('text="Row 70"', 'text="Row 3"'):
        assert (await kit.scroll_to(row, container="#pane"))["scrolled_to"] == row
        await kit.click(row)


@in_every("toast")
async def test_wait_toast(kit):
    await kit.click("text=Save")
    assert (await kit.wait_toast(dismiss=True))["toast"] == "Order saved"
    assert "Order saved" not in await kit.read()


@pytest.mark.parametrize("library", ["native", "bootstrap", "mui"])
async def test_iframe_action(page, site, library):
    url = kit_url(site, "form", library).replace(site.origin, site.other_origin)
    await page.show(
        f"<input name=name><iframe name=a src={url} width=900 height=500></iframe><iframe src={url}></iframe>"
    )
    await page.iframe_action("a", "fill", "[name=name]", "Ann")
    await page.iframe_action("iframe >> nth=0", "click", "text=Send")
    assert "Thank you" in (await page.iframe_action("a", "read"))["content"]
    assert await page.read_all("[name=name]") == ["", "Ann", ""]


@in_every("login")
async def test_login(kit):
    error = await failure(kit.login("ann@example.com", "wrong-one"), "action_error")
    assert "Wrong password" in error.message
    await kit.reload()
    assert (await kit.login("ann@example.com", "right-one"))["logged_in"]
    assert await kit.read("h1") == "Hello ann@example.com"


@in_every("pages")
async def test_next_page(kit):
    for _ in range(2):
        assert (await kit.next_page())["next_page_detected"]
    assert await kit.read_all(".row-item") == ["Row 5", "Row 6"]
    assert (await failure(kit.next_page(), "element_not_actionable")).details["last_page"]


@in_every("pages")
async def test_paginate(kit):
    found = await kit.paginate(".row-item")
    assert (found["items"], found["pages"], found["has_more"]) == (
        [f"Row {n}" for n in range(1, 7)],
        3,
        False,
    )
    await kit.reload()
    found = await kit.paginate(".row-item", max_items=3)
    assert (found["total_items"], found["has_more"], found["stopped"]) == (3, True, "max_items")


@in_every("cards")
async def test_extract(kit, site):
    found = await kit.extract(auto=True)
    assert [(each["title"], each["url"]) for each in found["items"]] == [
        (f"Post {n}", f"{site.origin}/post/{n}") for n in (1, 2, 3)
    ]
    assert (await kit.extract(found["selector"], fields=["title"], max_items=1))["items"] == [
        {"title": "Post 1"}
    ]


async def test_paginate_stops_at_a_next_that_leads_back(page, site):
    site.add("<p>B</p><a rel=next href=/first>More</a>", "/second")
    await page.show("<p>A</p><a rel=next href=/second>More</a>", path="/first")
    found = await page.paginate("p")
    assert (found["items"], found["stopped"], found["has_more"]) == (["A", "B"], "loop", False)


async def test_a_toast_that_has_gone_is_still_known(page):
    await page.show(
        "<button onclick='t.hidden = false; setTimeout(() => t.remove(), 600)'>Save</button><p id=t class=toast hidden>Saved"
    )
    await page.click("button")
    await page.wait_for("#t", state="detached")
    assert (await page.wait_toast())["toast"] == "Saved"


DEAD = """<button id=b>Country</button><div role=tab aria-selected=false>Billing</div><label>Start <input readonly></label><label>City <input></label>
    <form onsubmit='return false'><label>Note <input></label><button>Send</button></form><p>Row</p><button>Next</button>"""


@pytest.mark.parametrize(
    ("macro", "arguments"),
    [
        ("select_option", ["#b", "Norway"]),
        ("tab_switch", ["Billing"]),
        ("search_select", ["label=City", "Os", "Oslo"]),
        ("date_pick", ["label=Start", "2027-03-01"]),
        ("form_fill", [{"Note": "x"}, True]),
        ("file_upload", ["#b", "note.txt"]),
        ("hover_reveal", ["#b", "text=Sign out"]),
        ("scroll_to", ["text=The end"]),
        ("wait_toast", []),
        ("iframe_action", ["#b", "read"]),
        ("login", ["ann", "secret"]),
        ("next_page", []),
        ("modal_dismiss", [False, "form"]),
        ("extract", ["li"]),
        ("paginate", ["li"]),
    ],
)
async def test_a_widget_that_does_not_respond_is_a_failure(page, macro, arguments):
    (page.workspace / "note.txt").write_text("Hello")
    await page.show(DEAD)
    with pytest.raises(BrowserError) as caught:
        await getattr(page, macro)(*arguments, timeout=500)
    assert caught.value.suggestion and "inside tabkernel" not in caught.value.message
    assert caught.value.code != "invalid_argument"


@pytest.mark.parametrize(("script", "sends"), [("old.abort()", False), ("fetch('/api')", True)])
async def test_a_form_that_shows_nothing_counts_as_sent_only_by_a_new_request(page, script, sends):
    await page.show(
        f'<form onsubmit="{script}; return false"><input aria-label=Town><button>Save</button></form>'
    )
    await page.evaluate(
        "old = new AbortController(); void fetch('/hold', {signal: old.signal}).catch(() => {})"
    )
    filling = page.form_fill({"Town": "Oslo"}, submit=True)
    if sends:
        assert (await filling)["filled"] == ["Town"]
    else:
        assert "sent nothing" in (await failure(filling, "action_error")).message
