import asyncio
import re
from collections import Counter

import psutil
import pytest

from tabkernel_bridge.chromium.websocket import WebSocketTransport
from tabkernel_bridge.core.misspellings import advice
from tabkernel_bridge.scripts import bundle
from tests.support.driver import failure, own_browser


@pytest.mark.parametrize(
    ("type", "params", "code", "words"),
    [
        ("browser_clik", {}, "unknown_command", '"browser_click"'),
        ("browser_click", {}, "invalid_argument", "selector is required"),
        ("browser_click", {"selectr": "a"}, "invalid_argument", "Did you mean selector?"),
        ("browser_click", {"selector": "a", "ref": "e1"}, "invalid_argument", "twice"),
        (
            "browser_click",
            {"selector": "a", "button": "top"},
            "invalid_argument",
            "'left', 'right' or 'middle'",
        ),
        ("browser_click", {"selector": "a", "timeout": -1}, "invalid_argument", "timeout"),
        ("browser_fill", {"selector": "a", "value": {"name": "PW"}}, "invalid_argument", "value"),
    ],
)
async def test_bad_input_is_refused_before_a_browser_starts(
    tmp_path, site, type, params, code, words
):
    async with own_browser(tmp_path, site) as page:
        error = await failure(page.send(type, **params), code)
        assert words in f"{error.message} {error.suggestion}"
        assert not (await page.send("get_connection_status"))["connected"]


@pytest.mark.parametrize(
    ("guess", "right"),
    [
        ("waitFor", "smart.wait_for("),
        ("goto", "smart.navigate("),
        ("selectOption", "smart.select_option("),
        ("screnshot", "smart.screenshot("),
        ("list_tabs", 'bridge.send("list_tabs"'),
    ],
)
def test_a_guessed_name_gets_the_right_one(guess, right):
    assert right in advice("smart", guess)


async def test_bridge_spellings(page):
    await page.show("<input value=old>")
    await page.send("browser_type", selector="input", text=7, clear_first=True)
    assert (
        await page.send(
            "browser_evaluate", expression="s => document.querySelector(s).value", args=["input"]
        )
        == "7"
    )


async def test_concurrent_actions_do_not_mix_their_input(page):
    await page.show("<input id=a><input id=b>")
    await asyncio.gather(page.type("#a", "aaaaaaaa"), page.type("#b", "bbbbbbbb"))
    assert await page.read_all("input") == ["a" * 8, "b" * 8]


async def test_a_cancelled_call_sends_no_more_and_leaves_nothing_behind(page):
    await page.show("<input>")
    typing = asyncio.create_task(page.type("input", "x" * 500, delay=20))
    while not await page.read("input"):
        pass
    typing.cancel()
    await asyncio.wait([typing])
    await page.press("Shift")
    typed = await page.read("input")
    await asyncio.sleep(0.2)
    assert await page.read("input") == typed
    assert not page.shared.browsers.browser.connection.pending_requests


@pytest.mark.parametrize(
    ("executable", "words"), [("/nowhere/chrome", "/nowhere/chrome"), ("false", "did not start")]
)
async def test_a_missing_or_broken_browser(tmp_path, site, executable, words):
    async with own_browser(tmp_path, site, executable=executable) as page:
        error = await failure(page.navigate(site.origin), "browser_not_found")
        assert words in error.message
        assert "TABKERNEL_BROWSER" in error.suggestion


async def test_no_browser_installed_and_no_display(tmp_path, site, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    async with own_browser(tmp_path, site, headless=False) as page:
        await failure(page.read(), "no_display")
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr("tabkernel_bridge.chromium.discovery._LINUX_FOLDERS", ())
        assert "install" in (await failure(page.read(), "browser_not_found")).suggestion


async def test_a_dead_browser_is_reported_once_and_then_replaced(tmp_path, site):
    async with own_browser(tmp_path, site) as page:
        notes = page.remarks.notes
        await page.show("<p>First</p>")
        chromium = page.shared.browsers.browser.chromium
        waiting = asyncio.create_task(
            failure(page.wait_for("#never", timeout=600_000), "browser_closed")
        )
        await page.read()
        psutil.Process(chromium.process._popen.pid).children()[0].kill()
        await waiting
        assert (await page.show("<title>Second</title>"))["title"] == "Second"
        assert any("new browser" in each for each in notes)
        assert not chromium.folder.exists()


async def test_the_websocket_transport_that_windows_uses(tmp_path, site):
    async with own_browser(tmp_path, site, arguments=("--remote-debugging-port=0",)) as page:
        await page.send("ping")
        address = page.shared.browsers.browser.chromium.folder / "profile/DevToolsActivePort"
        transport = await WebSocketTransport.open(
            "ws://127.0.0.1:{}{}".format(*address.read_text().split())
        )
        transport.write('{"id": 1, "method": "Browser.getVersion"}')
        assert "Chrome" in await transport.recv()
        transport.abort()


@pytest.mark.parametrize(
    "entry", ["agent.js", "on_demand.js", "tracker/index.js", "frameworks/index.js"]
)
def test_no_two_modules_of_a_script_declare_one_name(entry):
    names = re.findall(r"^(?:async )?(?:function|const|let|class) (\w+)", bundle(entry), re.M)
    assert [name for name, count in Counter(names).items() if count > 1] == []
