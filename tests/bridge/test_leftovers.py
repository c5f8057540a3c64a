"""An action whose outcome nothing reads leaves idle work running, until a step may depend on it."""

import asyncio
import contextlib

import pytest
from websockets.asyncio.server import serve

from tabkernel_bridge.recording.format import Origin
from tests.support.driver import failure


@contextlib.contextmanager
def as_statements(page):
    page.remarks.origin = Origin(is_discarded=True)
    page.remarks.waited.clear()
    try:
        yield page.remarks.waited
    finally:
        page.remarks.origin = None


def opener(on_timer, on_item="menu.replaceChildren()"):
    return f"""<button id=go>Open</button><button id=old>Old</button><div id=menu></div><p id=out>-
        <script>let isLocked, fault; old.onclick = () => isLocked || out.append("old");
        go.onclick = () => {{ isLocked = true; menu.innerHTML = `<p role=menuitem id=item onclick="{on_item}">Item</p><button id=ok onclick="isLocked || out.append(1)">OK</button>`;
        setTimeout(() => {{ isLocked = false; {on_timer} }}, 400) }}</script>"""


async def test_a_timer_that_changed_nothing_does_not_hold_up_the_menus_item(page):
    await page.show(opener(""))
    with as_statements(page) as waited:
        await page.click("#go")
        assert set(waited) == {"a 400 ms timer"}
        await page.click("#item")
    with as_statements(page) as waited:
        await page.click("#go")
        await page.click("#item")
        assert not waited


async def test_an_item_that_ignores_the_early_click_is_an_error_once(page):
    await page.show(opener("", "isLocked || menu.replaceChildren()"))
    await page.click("#go")
    await page.click("#item")
    with as_statements(page):
        await page.click("#go")
        await failure(page.click("#item"), "action_error")
        for target in ("#item", "#go", "#item"):
            await page.click(target)


async def test_a_save_that_an_idle_timer_puts_off_is_sent(page, site):
    saving = "fault && setTimeout(() => fetch('/api', {method: 'POST', body: 'late'}), 1500)"
    await page.show(opener(saving))
    await page.click("#go")
    await page.evaluate("fault = true")
    with as_statements(page):
        await page.click("#go")
        await page.navigate("about:blank")
    assert [body for _, path, body in site.requests if path == "/api"] == [b"late"]


async def test_it_holds_up_any_other_button_and_an_outcome_that_is_read(page):
    await page.show(opener(""))
    await page.click("#go")
    assert await page.waits_of(page.click("#go")) == {"a 400 ms timer"}
    with as_statements(page):
        await page.click("#item")
        for target in ("#go", "#ok", "#go", "#old"):
            await page.click(target)
    assert await page.read("#out") == "- 1old"


@pytest.mark.parametrize(
    "effect",
    [
        "out.append('x')",
        "item.hidden = true",
        "old.focus()",
        "fetch('/api')",
        "setTimeout(() => out.append('x'), 300)",
    ],
)
async def test_a_timer_that_did_anything_is_always_waited_for(page, effect):
    await page.show(opener(effect))
    await page.click("#go")
    with as_statements(page) as waited:
        await page.click("#go")
        assert "a 400 ms timer" in waited


async def test_what_an_idle_timer_does_after_all_is_read_and_told_and_learned(page):
    await page.show(opener("if (fault) out.innerHTML = '<b role=alert class=error>Failed</b>'"))
    await page.click("#go")
    await page.evaluate("fault = true")
    with as_statements(page) as waited:
        await page.click("#go")
        assert not waited
    assert await page.read("#out") == "Failed"
    with as_statements(page) as waited:
        (warning,) = (await page.click("#go"))["warnings"]
        assert warning == "After click the page shows an error: 'Failed'"
        assert "a 400 ms timer" in waited


async def test_a_value_that_reaches_the_app_unseen_is_there_before_a_button(page):
    await page.show("""<input id=a><input id=b><button onclick="out.textContent = JSON.stringify(kept)">Save</button>
        <p id=out></p><script>const kept = {}; let timer;
        oninput = ({target}) => (clearTimeout(timer), timer = setTimeout(() => kept[target.id] = target.value, 400))</script>""")
    await page.fill("#a", "0")
    with as_statements(page):
        await page.fill("#a", "1")
        await page.fill("#b", "2")
        await page.click("button")
    assert await page.read("#out") == '{"a":"1","b":"2"}'


@pytest.fixture
async def served_form(page):
    """Its server acknowledges each edit. For "slow" it then runs a script, later than usual."""

    async def talk(socket):
        async for message in socket:
            await socket.send("")
            if message == "slow":
                await asyncio.sleep(0.4)
                await socket.send("late()")

    async def show(late):
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        await page.show(f"""<form onsubmit="return false"><input id=a><input id=b><button>Send</button></form>
            <table><tr><td>Ann<td><input id=ann><tr><td>Bo<td><input id=bo></table>
            <script>const socket = new WebSocket("{url}"), late = () => {{ {late} }};
            socket.onopen = () => document.body.id = "ready"; socket.onmessage = ({{data}}) => eval(data);
            oninput = ({{target}}) => socket.send(target.value)</script>""")
        await page.wait_for("#ready")

    async with serve(talk, "127.0.0.1", 0, close_timeout=0) as server:
        yield show


async def test_an_edit_leaves_the_wait_for_a_reply_to_run_on(page, served_form):
    await served_form("")
    with as_statements(page):
        await page.fill("#a", "1")
        began_at = page.shared.tab(None).aftermath.leftover.began_at
        await page.fill("#b", "2")
        assert page.shared.tab(None).aftermath.leftover.began_at == began_at
    await page.read("#b")
    assert page.shared.tab(None).aftermath.leftover is None


async def test_a_field_of_a_row_waits_for_a_late_filter(page, served_form):
    await served_form("ann.closest('tr').remove()")
    with as_statements(page):
        await page.fill("#a", "slow")
        await page.fill("td input >> nth=0", "7")
    assert await page.read_property("#bo", "value") == "7"


async def test_a_field_that_a_late_reply_resets_keeps_the_form_from_being_sent(page, served_form):
    await served_form("b.value = 'other'")
    with as_statements(page):
        await page.fill("#b", "slow")
        await page.fill("#a", "2")
        error = await failure(page.click("button"), "action_error")
    assert "holds 'other', not 'slow'" in error.message


async def test_an_error_that_comes_between_two_edits_is_told(page, served_form):
    await served_form("a.insertAdjacentHTML('afterend', '<b role=alert class=error>Taken</b>')")
    with as_statements(page):
        told = [await page.fill("#a", "slow")]
        await asyncio.sleep(0.5)
        told.append(await page.fill("#b", "2"))
    assert "Taken" in str([(each["changes"], each["warnings"]) for each in told])


async def test_extract_waits_for_a_late_filter(page, served_form):
    await served_form("ann.closest('tr').remove()")
    with as_statements(page):
        await page.fill("#a", "slow")
    assert (await page.extract("td:first-child"))["count"] == 1
