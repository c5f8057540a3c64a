"""Nothing hangs: what would block comes back as an event or an error."""

import asyncio
import base64
from pathlib import Path

import pytest

from tests.support.driver import events, failure

pytestmark = pytest.mark.every_transport


@pytest.mark.parametrize(
    ("call", "answer", "result"),
    [
        ("alert('Hi')", {"accept": True}, "undefined"),
        ("confirm('Hi')", {"accept": False}, "false"),
        ("prompt('Hi', 'x')", {"accept": True}, "x"),
        ("prompt('Hi')", {"accept": True, "prompt_text": "Ann"}, "Ann"),
    ],
)
async def test_a_dialog_is_an_event_and_waits_for_its_answer(page, call, answer, result):
    await page.show(
        f"""<button onclick="const a = {call}; fetch('/api?delay=100').then(() => out.textContent = `${{a}}`)">Go</button><p id=out>-</p>"""
    )
    outcome = await page.click("button")
    assert (events(outcome, "dialog")[0]["message"], outcome["settled"]) == ("Hi", False)
    for blocked in (
        page.read(),
        page.click("button"),
        page.evaluate("1"),
        page.screenshot(),
        page.reload(),
    ):
        await failure(blocked, "dialog_open")
    assert (await page.send("get_dialog"))["message"] == "Hi"
    assert f'"{result}"' in (await page.send("handle_dialog", **answer))["changes"]


async def test_a_dialog_after_a_request_belongs_to_the_click(page):
    await page.show(
        "<button onclick=\"fetch('/api?delay=150').then(() => alert('Saved'))\">Go</button>"
    )
    assert events(await page.click("button"), "dialog") == [{"type": "alert", "message": "Saved"}]


async def test_a_late_dialog_ends_a_wait(page):
    await page.show("<p>Text</p>")
    await page.evaluate("void setTimeout(() => alert('Late'), 200)")
    await failure(page.wait_for("#never", timeout=600_000), "dialog_open")
    assert events(await page.send("handle_dialog", accept=True), "dialog")[0]["message"] == "Late"


async def test_a_dialog_during_load(page):
    outcome = await page.show("<script>alert('One'); alert('Two')</script><h1>Loaded</h1>")
    assert events(outcome, "dialog")[0]["message"] == "One"
    assert events(await page.send("handle_dialog", accept=True), "dialog")[0]["message"] == "Two"
    assert "Loaded" in (await page.send("handle_dialog", accept=True))["changes"]


async def test_a_dialog_from_a_cross_site_frame(page, site):
    await page.show(
        f"<iframe src={site.add('<button onclick=alert(1)>Go</button>', cross_site=True)}></iframe>"
    )
    assert events(await page.click("button"), "dialog")
    assert (await page.send("handle_dialog", accept=True))["settled"]


@pytest.mark.parametrize("leave", ["navigate", "click"])
async def test_beforeunload_is_not_accepted_unasked(page, site, leave):
    away = site.add("<h1>Away</h1>") + "?delay=100"
    here = (
        await page.show(
            f"<input><a href={away}>Out</a><script>onbeforeunload = e => e.preventDefault()</script>"
        )
    )["url"]
    await page.type("input", "draft")
    for accept, url in ((False, here), (True, away)):
        if leave == "navigate":
            dialog = (await failure(page.navigate(away), "dialog_open")).details["dialog"]
        else:
            [dialog] = events(await page.click("a"), "dialog")
        assert dialog["type"] == "beforeunload"
        answered = await page.send("handle_dialog", accept=accept)
        assert (answered["url"], answered["settled"]) == (url, True)


@pytest.mark.parametrize(
    ("opener", "options"),
    [
        ("<a href={} target=_blank>Go</a>", {}),
        ("<a onclick=\"window.open('{}')\">Go</a>", {}),
        ("<a href={}>Go</a>", {"modifiers": ["Control"]}),
    ],
)
async def test_a_pop_up_is_an_event_and_has_loaded(page, site, opener, options):
    url = (
        site.add(
            "<h1 id=h></h1><script>fetch('/api?delay=150').then(() => h.textContent = 'Help')</script>"
        )
        + "?delay=100"
    )
    here = (await page.show(opener.format(url)))["url"]
    outcome = await page.click("a", **options)
    (created,) = events(outcome, "tab_created")
    assert (created["url"], outcome["url"], outcome["settled"]) == (url, here, True)
    assert await page.read_all("h1", tab_id=created["tab_id"]) == ["Help"]


async def test_a_tab_that_closes_itself(page, site):
    popup = site.add("<button onclick='window.close()'>Done</button>")
    await page.show(f"<button onclick=\"window.open('{popup}')\">Open</button>")
    tab_id = events(await page.click("button"), "tab_created")[0]["tab_id"]
    await page.send("switch_tab", tab_id=tab_id)
    assert events(await page.click("button"), "tab_closed") == [{"tab_id": tab_id}]
    await failure(page.read("button"), "browser_closed")
    assert await page.read("button") == "Open"
    await failure(page.read(tab_id=tab_id), "browser_closed")
    await failure(page.read(tab_id="nonsense"), "invalid_argument")


@pytest.mark.parametrize(
    "link",
    [
        "<a href='/report?delay=100'>Get</a>",
        "<a href='/report?delay=100' download>Get</a>",
        "<a href=/report target=_blank>Get</a>",
        "<a onclick=\"Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: '../../report.csv'}).click()\">Get</a>",
    ],
)
async def test_a_download_ends_in_the_workspace(page, site, link):
    site.add(
        b"a,b",
        "/report",
        headers={
            "Content-Type": "text/csv",
            "Content-Disposition": "attachment; filename=report.csv",
        },
    )
    await page.show(link)
    outcome = await page.click("a")
    (download,) = events(outcome, "download")
    assert outcome["settled"]
    assert Path(download["path"]).parent == page.workspace / "downloads"
    assert Path(download["path"]).read_text() == "a,b"
    assert await page.send("get_download", download_id=download["id"]) == download


async def test_navigating_to_a_download_and_cancelling_one(page, site):
    headers = {"Content-Type": "application/zip", "Content-Disposition": "attachment"}
    assert (
        events(await page.navigate(site.add(b"zip", headers=headers)), "download")[0]["state"]
        == "completed"
    )
    unfinished = site.add(b"z" * 5000, headers=headers | {"Content-Length": 99999})
    outcome = await page.navigate(unfinished, timeout=1500)
    assert not outcome["settled"]
    (download,) = await page.send("list_downloads", state="in_progress")
    assert (await page.send("cancel_download", download_id=download["id"]))["state"] == "canceled"


UPLOAD = """<input id=f type=file hidden onchange="const r = new FileReader(); r.onload = () => out.textContent = files[0].name + r.result; r.readAsText(files[0])">
    <button onclick='f.click()'>Attach</button><p id=out></p>"""


async def test_uploads_directly_and_through_a_chooser(page):
    (page.workspace / "up.txt").write_text(" one")
    await page.show(UPLOAD)
    await page.send("browser_file_upload", selector="#f", files=["up.txt"])
    assert await page.read("#out") == "up.txt one"
    assert events(await page.click("button"), "file_chooser") == [{"multiple": False}]
    content = {"filename": "b.txt", "data": base64.b64encode(b" two").decode()}
    await page.send("handle_file_chooser", content_files=[content])
    assert await page.read("#out") == "b.txt two"


@pytest.mark.parametrize(
    ("ask", "permission", "allow", "result"),
    [
        ("Notification.requestPermission().then(show)", "notifications", True, "granted"),
        (
            "navigator.geolocation.getCurrentPosition(show, e => show(e.code))",
            "geolocation",
            False,
            "1",
        ),
    ],
)
async def test_a_permission_prompt_waits_for_its_answer(page, ask, permission, allow, result):
    page.needs("permissions")
    await page.show(
        f'<button onclick="{ask}">Ask</button><p id=out>-</p><script>show = t => out.textContent = t</script>'
    )
    assert events(await page.click("button"), "permission")[0]["permission"] == permission
    assert await page.read("#out") == "-"
    await page.send("respond_to_permission", permission=permission, allow=allow)
    await page.wait_for(f'text="{result}"')


async def test_errors_of_handlers_and_requests_are_events(page, site):
    await page.show(
        "<button onclick=\"fetch('/api?status=503', {method: 'POST'}); missing()\">Go</button>"
    )
    outcome = await page.click("button")
    assert "missing is not defined" in events(outcome, "page_error")[0]["message"]
    assert events(outcome, "http_error") == [
        {"status": 503, "method": "POST", "url": f"{site.origin}/api?status=503"}
    ]


async def test_a_stuck_page_is_freed_with_its_state(page):
    page.needs("stopping_scripts")
    await page.show(
        "<input><button onclick='window.presses = (window.presses ?? 0) + 1; for (;;);'>Go</button>"
    )
    await page.fill("input", "kept")
    error = await failure(page.click("button", timeout=500), "page_unresponsive")
    assert error.details["freed"]
    assert [await page.read("input"), await page.evaluate("presses")] == ["kept", 1]
    await failure(page.evaluate("for (;;);", timeout=200), "page_unresponsive")
    assert (await page.fill("input", "again"))["settled"]


async def test_navigating_away_from_a_stuck_page(page, site):
    page.needs("stopping_scripts")
    await page.show("<p>Old</p>")
    await page.evaluate("void fetch('/api').then(() => { for (;;); })")
    await asyncio.sleep(0.3)
    left = await page.navigate(site.add("<title>New</title>"), timeout=10_000)
    assert left["title"] == "New"


async def test_a_stuck_frame_of_another_site_does_not_stop_the_page(page, site):
    stuck = site.add("<script>onmessage = () => { for (;;); }</script>", cross_site=True)
    await page.show(
        f"<button onclick='this.textContent = `Hit`'>Go</button><iframe src={stuck}></iframe>"
    )
    await page.evaluate("frames[0].postMessage(1, '*')")
    assert '"Hit"' in (await page.click("button"))["changes"]


async def test_a_crashed_tab_says_so_and_can_be_reloaded(page):
    await page.show("<h1>Alive</h1>")
    page.shared.browsers.browser.active.session.post("Page.crash")
    error = await failure(page.wait_for("#never", timeout=60_000), "browser_closed")
    assert "crashed" in error.message
    await page.reload()
    assert await page.read("h1") == "Alive"
