"""A person's browser, attached to and behind the extension."""

import asyncio
import base64
import contextlib
import io
import json
from pathlib import Path

import pytest
import websockets
from PIL import Image

from tabkernel_bridge.browser.attached.pairing import Pairing, extension_origin
from tabkernel_bridge.browser.attached.ports import ActivePort, Address
from tabkernel_bridge.browser.attached.relay import MOST_WAITING, Relay
from tests.support.display import needs_display, screen
from tests.support.driver import events, failure, own_browser
from tests.support.person import attached, persons_browser
from tests.support.programs import free_port
from tests.support.servers import until

pytestmark = pytest.mark.long

KEEP = "<script>own = {fetch, setTimeout, Date, XMLHttpRequest, now: Date.now}; ticks = 0; setInterval(() => ticks++, 20)</script>"
UNTOUCHED = "own.fetch === fetch && own.Date === Date && own.XMLHttpRequest === XMLHttpRequest && own.setTimeout === setTimeout && own.now === Date.now"
both = pytest.mark.parametrize("transport", ["attached", "extension"])


@pytest.fixture(scope="module")
async def _person(tmp_path_factory):
    async with persons_browser(tmp_path_factory.mktemp("person")) as person:
        await person.pair()
        yield person


@pytest.fixture
async def person(_person):
    before = await _person.tabs()
    yield _person
    for target in (await _person.tabs()).keys() - before.keys():
        await _person.send("Target.closeTarget", {"targetId": target})


@pytest.fixture
async def page(person, transport, tmp_path, site):
    async with attached(person, transport, tmp_path, site) as driver:
        yield driver


@both
async def test_only_a_chosen_tab_is_touched_and_it_is_left_as_it_was(person, page, site, transport):
    frames = "".join(
        f"<iframe src={site.add(f'<button onclick=this.remove()>{name}</button>', cross_site=cross)}></iframe>"
        for name, cross in (("Near", False), ("Far", True))
    )
    mail_url = site.add(
        f"<title>Mail {transport}</title><input value=draft>{frames}{KEEP}", "/mail/inbox"
    )
    bank = await person.open(site.add(f"<title>Bank</title>{KEEP}"))
    mail = await person.open(mail_url)
    await person.tick(f"Mail {transport}")

    listed = {tab["title"].split()[0]: tab for tab in await page.send("list_tabs")}
    assert ("Bank" in listed) == (transport == "attached")
    await failure(page.read(tab_id=listed["Mail"]["id"]), "invalid_argument")
    assert await person.evaluate(mail, UNTOUCHED)

    assert (await page.send("connect_tab", url=f"{site.origin}/mail"))["id"] == listed["Mail"]["id"]
    assert await page.read("input") == "draft"
    for name in ("Near", "Far"):
        assert name in (await page.click(f"text={name}"))["changes"]
    await failure(page.send("close_tab"), "policy_denied")
    await failure(page.send("cdp", method="Network.clearBrowserCookies"), "policy_denied")
    await page.send("set_execution", paused=True)
    assert not await person.evaluate(mail, UNTOUCHED)
    assert not (await person.tabs())[bank]["attached"]

    await page.send("disconnect_tab")
    assert await person.evaluate(mail, UNTOUCHED) and await person.evaluate(bank, UNTOUCHED)
    await person.until(mail, f"ticks > {await person.evaluate(mail, 'ticks')}")
    await page.send("set_execution", paused=False)
    await page.send("connect_tab", url=mail_url)
    assert (await page.fill("input", "again"))["settled"]


@both
async def test_a_tab_that_does_not_answer_holds_nothing_up(person, page, site, transport):
    url = site.add(f"<title>Asleep {transport}</title>", cross_site=True)
    asleep = await person.open(url)
    await person.tick(f"Asleep {transport}")
    await person.evaluate(asleep, "setTimeout(() => { for (;;); }, 200)")
    await asyncio.sleep(0.5)
    (listed,) = (tab for tab in await page.send("list_tabs") if tab["url"] == url)
    await failure(page.send("connect_tab", tab_id=listed["id"]), "page_unresponsive")
    assert (await page.show("<title>Fine</title>"))["title"] == "Fine"


@both
async def test_the_policy_holds_in_our_tabs_and_not_in_theirs(person, transport, tmp_path, site):
    refused = site.add(f"<title>Refused {transport}</title>", cross_site=True)
    policy = {"domains": {"deny": ["localhost"]}}
    async with attached(person, transport, tmp_path, site, policy) as page:
        await page.show(
            f"<a href=/redirect?to={refused}>Go</a><a href={refused} target=_blank>Pop</a>"
        )
        await failure(page.click("text=Go"), "policy_denied")
        assert (
            await page.evaluate(
                "url => fetch(url, {mode: 'no-cors'}).then(() => 1, () => 0)", refused
            )
            == 0
        )
        assert not [each for each in site.requests if each[0].startswith("localhost")]
        await failure(page.click("text=Pop"), "policy_denied")
        await person.open(refused)
        await person.tick(f"Refused {transport}")
        assert "Refused" not in str(await page.send("list_tabs"))


@needs_display
@both
async def test_the_persons_tab_stays_in_front(transport, tmp_path, site):
    with screen() as display:
        async with (
            persons_browser(tmp_path, display.name) as person,
            attached(person, transport, tmp_path, site) as page,
        ):
            theirs = await person.open(
                site.add("<script>hid = 0; document.onvisibilitychange = () => hid++</script>")
            )
            await page.show(
                "<button onclick=\"document.body.style.background = 'blue'\">Go</button>"
            )
            await page.click("button")
            picture = Image.open(io.BytesIO(base64.b64decode((await page.screenshot())["data"])))
            assert picture.getpixel((300, 300))[:3] == (0, 0, 255)
            await page.send("switch_tab", tab_id=(await page.send("create_tab"))["id"])
            assert await person.evaluate(theirs, "[hid, document.visibilityState]") == [
                0,
                "visible",
            ]


async def test_addresses(person, tmp_path, site):
    path = (person.profile / "DevToolsActivePort").read_text().split()[1]
    for url in (
        f"http://127.0.0.1:{person.port}/",
        f"localhost:{person.port}",
        f"ws://127.0.0.1:{person.port}{path}",
    ):
        async with own_browser(tmp_path, site, connector=Address(url)) as page:
            assert (await page.send("get_capabilities"))["transport"] == "attached"
    (tmp_path / "DevToolsActivePort").write_text(f"{free_port()}\r\n{path}")
    for connector in (
        Address(f"{site.origin}/?token=private"),
        Address(f"ws://127.0.0.1:{free_port()}"),
        ActivePort([tmp_path]),
    ):
        async with own_browser(tmp_path, site, connector=connector) as page:
            assert "private" not in (await failure(page.send("ping"), "browser_not_found")).message


FILES = """<input type=file onchange="show(this.files)"><a href="data:,Far%20away" download=far.txt>Save</a>
<div id=zone ondragover="return false" ondrop="show(event.dataTransfer.files)">Drop here</div><p id=got></p>
<script>async function show([file]) { got.textContent = [file.name, file.type, await file.text()] }</script>"""


async def test_a_hosted_browser_with_a_key_and_files(person, tmp_path, site, monkeypatch):
    async def host(reader, writer):
        with contextlib.closing(writer):
            if b"X-Api-Key: Key 12345\r\n" in (head := await reader.readuntil(b"\r\n\r\n")):
                answers, requests = await asyncio.open_connection("127.0.0.1", person.port)
                requests.write(head)
                await asyncio.gather(_copy(reader, requests), _copy(answers, writer))

    monkeypatch.setenv("TABKERNEL_SECRET_KEY", "12345")
    async with await asyncio.start_server(host, "127.0.0.1") as server:
        url = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with own_browser(tmp_path, site, connector=Address(url)) as page:
            await failure(page.send("ping"), "browser_not_found")
        address = Address(url, {"X-Api-Key": "Key ${KEY}"})
        address.is_local = False
        async with own_browser(tmp_path, site, connector=address) as page:
            await page.show(FILES)
            await page.click("text=Save")
            saved = (await page.send("list_downloads"))[0]
            await until(lambda: saved["state"] != "in_progress")
            assert Path(saved["path"]).read_text() == "Far away"
            for target in ("input", "#zone"):
                await page.evaluate("got.textContent = ''")
                assert (await page.file_upload(target, saved["path"]))["warnings"] == []
                await page.wait_for("text=far.txt,text/plain,Far away")


@pytest.mark.parametrize("approves", [True, False])
async def test_attaching_connects_once_and_waits_for_the_person(person, tmp_path, site, approves):
    asked, answered = [], asyncio.Event()

    async def prompt(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        await answered.wait()
        if not approves:
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return writer.close()
        back, onward = await asyncio.open_connection("127.0.0.1", person.port)
        onward.write(asked[0])
        return await asyncio.gather(_copy(reader, onward), _copy(back, writer))

    server = await asyncio.start_server(prompt, "127.0.0.1", 0)
    path = (person.profile / "DevToolsActivePort").read_text().split()[1]
    (tmp_path / "DevToolsActivePort").write_text(f"{server.sockets[0].getsockname()[1]}\n{path}")
    with contextlib.closing(server):
        async with own_browser(tmp_path, site, connector=ActivePort([tmp_path])) as page:
            with pytest.raises(TimeoutError):  # As when a cell's time runs out.
                await asyncio.wait_for(page.send("ping"), 0.5)
            asyncio.get_running_loop().call_later(0.2, answered.set)
            if approves:
                await page.send("ping")
            else:
                assert "declined" in (await failure(page.send("ping"), "browser_not_found")).message
    assert len(asked) == 1


@pytest.mark.parametrize("transport", ["extension"])
class TestTheLink:
    async def test_a_command_under_way_is_not_sent_twice(self, page, site):
        await page.show("<button onclick=this.remove()>Go</button>")
        ref = (await page.snapshot()).split("ref=")[1].split("]")[0]
        # One expression is one command. Statements take two, and the cut could fall between them.
        slow = asyncio.create_task(
            page.evaluate("(window.runs = (window.runs ?? 0) + 1, fetch('/hold-once'))")
        )
        await until(lambda: any(path == "/hold-once" for _, path, _ in site.requests))
        _relay(page)._socket.transport.abort()
        assert "may already have run" in (await failure(slow, "action_error")).message
        assert await page.evaluate("runs", timeout=30_000) == 1
        assert "Go" in (await page.click(f"ref={ref}"))["changes"]

    async def test_commands_wait_within_their_deadlines_and_no_event_is_lost(self, page, site):
        await page.show("<script>ran = []</script>")
        await page.evaluate("void setTimeout(() => location.hash = 'meanwhile', 700)")
        relay = _relay(page)
        admit, opened = relay._pairing.admit, asyncio.Event()

        class Slow:
            async def admit(self, *given):
                await opened.wait()
                return await admit(*given)

        relay._pairing = Slow()
        relay._socket.transport.abort()
        await until(lambda: not relay._socket)
        assert (
            "link"
            in (await failure(page.evaluate("ran.push('late')", timeout=100), "timeout")).message
        )
        waiting = [
            asyncio.create_task(page.evaluate("n => ran.push(n)", n, timeout=60_000))
            for n in range(MOST_WAITING + 1)
        ]
        await failure(waiting.pop(), "timeout")
        opened.set()
        await asyncio.gather(*waiting)
        assert await page.evaluate("ran") == [*range(MOST_WAITING)]
        assert (await page.send("get_active_tab"))["url"].endswith("#meanwhile")

    async def test_a_stopped_worker_comes_back(self, person, page, site):
        await page.show("<input>")
        await page.fill("input", "kept")
        first = _relay(page)._worker
        slow = asyncio.create_task(page.evaluate("fetch('/hold')"))
        await until(lambda: any(path == "/hold" for _, path, _ in site.requests))
        await person.send("Target.closeTarget", {"targetId": await person.worker()})
        assert (await failure(slow, "action_error")).details == {"may_have_run": True}
        assert await page.read("input", timeout=60_000) == "kept"
        assert _relay(page)._worker != first
        assert events(await page.show("<p>Next"), "navigation")

    async def test_the_person_takes_a_tab_back_and_disconnects(self, person, page):
        await page.show("<title>Lent</title>")
        await person.tick("Lent")
        await until(lambda: not page.shared.browsers.browser.tabs)
        await failure(page.read(), "browser_closed")
        await person.evaluate(person.popup, "pause.click()")
        await until(lambda: not page.shared.browsers.browser.alive)
        await person.until(person.popup, "pause.textContent == 'Connect'")
        await person.evaluate(person.popup, "pause.click()")
        await failure(page.send("ping"), "browser_closed")
        assert "force_gc" in (await page.send("get_capabilities"))["unsupported"]
        await failure(page.send("force_gc"), "unsupported")

    async def test_strangers_cannot_connect(self, person, page):
        await page.show("<p>Mine")
        url = f"ws://127.0.0.1:{person.pairing.port}"
        opens = "url => new Promise(done => Object.assign(new WebSocket(url), {onopen: () => done(true), onerror: () => done(false)}))"
        assert not await page.evaluate(opens, url)
        with pytest.raises(websockets.InvalidStatus):
            await websockets.connect(url, origin="chrome-extension://" + "a" * 32, proxy=None)
        async with websockets.connect(url, origin=extension_origin(), proxy=None) as socket:
            await socket.send('{"nonce": "n"}')
            await socket.send(
                json.dumps({"worker": "w", "proof": json.loads(await socket.recv())["proof"]})
            )
            await socket.wait_closed()
        assert await page.read() == "Mine"


async def test_the_extension_obeys_no_session_without_the_secret(person):
    impostor = Relay(Pairing(person.pairing.port, "cd" * 16))
    listening = asyncio.create_task(impostor.listen())
    await person.until(person.popup, "state.textContent.includes('another code')")
    assert not listening.done()
    listening.cancel()
    impostor.abort()


def _relay(page):
    return page.shared.browsers.browser._link


async def _copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
