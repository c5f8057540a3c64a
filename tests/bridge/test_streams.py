"""Answers that come late or bit by bit: sockets, streams, transitions, frames and hydration."""

import asyncio
import itertools
import re

import pytest
from websockets.asyncio.server import serve

from tests.support.field_kits import library_page

pytestmark = pytest.mark.shared_tab

HTMX = "htmx.org/dist/htmx.min.js"
CHAT = "<button id=go>Send</button><p id=out></p><p id=price></p>"
WORDS = " ".join(f"w{number}" for number in range(20))


@pytest.fixture
async def socket_url():
    """Answers each message with words, except on /mute. It sends prices all the while."""

    async def talk(socket):
        def wrapped(id, text, swap):
            is_htmx = socket.request.path == "/htmx"
            return f"<p id={id} hx-swap-oob={swap}>{text}</p>" if is_htmx else text

        async def tick():
            for price in itertools.count():
                await socket.send(wrapped("price", f"${price}", "innerHTML"))
                await asyncio.sleep(0.05)

        ticking = asyncio.create_task(tick()) if "ticker" in socket.request.path else None
        try:
            async for _ in socket:
                for word in WORDS.split():
                    await asyncio.sleep(0.3 if word == "w0" else 0.05)
                    await socket.send(wrapped("out", f"{word} ", "beforeend"))
        finally:
            if ticking:
                ticking.cancel()

    async with serve(talk, "127.0.0.1", 0, close_timeout=0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"


def socket_chat(kind, url):
    return f"""{CHAT}<script>const socket = new {kind}("{url}"); socket.onopen = () => go.id = "ready";
        socket.onmessage = ({{data}}) => data[0] == "$" ? price.textContent = data : out.append(data);
        go.onclick = () => socket.send("hi")</script>"""


@pytest.mark.parametrize("library", ["none", "reconnecting-websocket", "htmx"])
async def test_a_reply_on_a_socket_is_whole(page, site, socket_url, library):
    files, markup = {
        "none": ("", socket_chat("WebSocket", socket_url)),
        "reconnecting-websocket": (
            "reconnecting-websocket/dist/reconnecting-websocket-iife.min.js",
            socket_chat("ReconnectingWebSocket", socket_url),
        ),
        "htmx": (
            f"{HTMX} htmx-ext-ws/ws.js",
            f"""<div hx-ext=ws ws-connect={socket_url}/htmx><button id=go ws-send>Send</button><p id=out></div>
            <script>addEventListener("htmx:wsOpen", () => go.id = "ready")</script>""",
        ),
    }[library]
    await page.navigate(library_page(site, files, markup))
    assert (await page.click("#ready", timeout=20_000))["settled"]
    assert await page.read("#out") == WORDS


async def test_enter_in_a_field_that_has_already_searched_is_no_fault(page, socket_url):
    await page.show(socket_chat("WebSocket", socket_url) + "<input oninput=ready.click()>")
    await page.wait_for("#ready")
    assert (await page.fill("input", "lamp", submit=True, timeout=20_000))["warnings"] == []


async def test_a_ticker_on_the_same_socket_does_not_hold_the_reply(page, socket_url):
    await page.show(socket_chat("WebSocket", f"{socket_url}/ticker"))
    await page.wait_for("text=$9")
    for turn in (1, 2):
        waits = await page.waits_of(page.click("#ready", timeout=20_000))
        assert waits == {f"the WebSocket {socket_url}/ticker"}
        assert await page.read("#out") == " ".join([WORDS] * turn)


async def test_tickers_and_heartbeats_hold_nothing_up(page, socket_url):
    await page.show(
        f"""{CHAT}<script>const socket = new WebSocket("{socket_url}/ticker");
        socket.onmessage = ({{data}}) => data[0] == "$" && (price.textContent = data);
        socket.onopen = () => setInterval(() => socket.send("ping"), 100);
        go.onclick = () => out.textContent = "Watching"</script>"""
    )
    await page.wait_for("text=$9")
    assert await page.waits_of(page.click("#go")) <= {"a 100 ms timer"}  # It may send a queue.


def on_click(code):
    return f"{CHAT}<script type=module>go.onclick = async () => {{ {code} }}</script>"


STREAMS = {
    "EventSource": (
        "",
        on_click(
            "const s = new EventSource('/words?count=COUNT'); s.onmessage = (e) => out.append(e.data); s.addEventListener('end', () => s.close())"
        ),
    ),
    "fetch": (
        "",
        on_click(
            "for await (const text of (await fetch('/words?count=COUNT', {method: 'POST'})).body.pipeThrough(new TextDecoderStream())) out.append(...text.match(/w\\d+ /g) ?? [])"
        ),
    ),
    "sse.js": (
        "",
        on_click(
            "const {SSE} = await import('/npm/sse.js/lib/sse.js'); new SSE('/words?count=COUNT', {payload: 'hi'}).onmessage = (e) => out.append(e.data)"
        ),
    ),
    "htmx": (
        f"{HTMX} htmx-ext-sse/sse.js",
        on_click(
            "out.innerHTML = '<span hx-ext=sse sse-connect=/words?count=COUNT sse-swap=message sse-close=end hx-swap=beforeend></span>'; htmx.process(out)"
        ),
    ),
    "typewriter": (
        "",
        on_click(
            "let n = 0; const id = setInterval(() => n < COUNT ? out.append(`w${n++} `) : clearInterval(id), 50)"
        ),
    ),
}


@pytest.mark.parametrize("kind", STREAMS)
async def test_an_answer_that_streams_is_whole(page, site, kind):
    files, markup = STREAMS[kind]
    await page.navigate(library_page(site, files, markup.replace("COUNT", "20")))
    assert (await page.click("#go", timeout=20_000))["settled"]
    assert await page.read("#out") == WORDS


async def test_at_the_bound_the_warning_gives_the_call_that_waits_longer(page):
    await page.show(STREAMS["EventSource"][1].replace("COUNT", "70"))
    outcome = await page.click("#go", timeout=1500)
    (warning,) = outcome["warnings"]
    assert not outcome["settled"] and "/words" in warning
    target = re.search(r'wait_for_idle\(target="(ref=e\d+)"', warning)[1]
    await page.wait_for_idle(target=target, timeout=45_000)
    assert (await page.read("#out")).endswith("w69")


@pytest.mark.parametrize(
    ("files", "button"),
    [
        ("", "<button onclick=\"document.startViewTransition(() => out.append('x'))\">"),
        (HTMX, "<button hx-get=/x hx-target=#out hx-swap='beforeend transition:true'>"),
    ],
)
async def test_no_click_is_lost_to_a_view_transition(page, site, files, button):
    site.add(b"x", "/x")
    await page.navigate(library_page(site, files, f"{button}Next</button><p id=out>-</p>"))
    for count in (1, 2, 3):
        await page.click("button")
        assert await page.read("#out") == "-" + "x" * count


@pytest.mark.parametrize("cross_site", [False, True])
async def test_a_frame_that_the_action_inserts_is_there(page, site, cross_site):
    inner = site.add("<p>Amount due", cross_site=cross_site)
    await page.show(on_click(f"out.innerHTML = '<iframe src={inner}?delay=700></iframe>'"))
    await page.click("#go")
    assert "Amount due" in await page.snapshot()


@pytest.mark.parametrize(
    "markup",
    [
        """<div x-data={n:0}><button @click=n++>Add</button><p x-text=n>0</p></div>
        <script async src=/npm/alpinejs/dist/cdn.min.js?delay=900></script>""",
        """<div id=app><div><button>Add</button><p>0</p></div></div>
        <script async src=/npm/vue/dist/vue.global.prod.js?delay=900 onload="Vue.createSSRApp({data: () => ({n: 0}),
        template: '<div><button @click=n++>Add</button><p>{{n}}</p></div>'}).mount(app)"></script>""",
    ],
    ids=["alpine", "vue"],
)
async def test_the_first_click_waits_for_hydration(page, site, markup):
    await page.navigate(library_page(site, "", markup), settle=False)
    await page.click("button")
    assert await page.read("p") == "1"


async def test_a_slow_script_is_not_stopped(page):
    await page.show(
        """<button onclick="const end = Date.now() + 7500; while (Date.now() < end); this.textContent = 'Done'">Go</button>"""
    )
    assert "Done" in (await page.click("button"))["changes"]


async def test_a_script_that_ends_just_as_the_time_is_up_is_no_timeout(page):
    await page.show(
        on_click("const end = Date.now() + 6000; while (Date.now() < end); out.append('done')")
    )
    assert '"done"' in (await page.click("#go"))["changes"]


async def test_a_runaway_evaluate_ends_with_its_call(page):
    await page.show("<script>kept = 1</script>")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(page.evaluate("for (;;);"), 0.5)
    assert await page.evaluate("kept") == 1
