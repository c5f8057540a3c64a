"""An action returns when what it caused is done, and waits for nothing else."""

import re

import pytest

from tabkernel_bridge.scripts.conventions import WAIT
from tests.support.driver import events, failure

pytestmark = pytest.mark.shared_tab

DONE = "const done = () => out.textContent = 'done'; const pause = ms => new Promise(r => setTimeout(r, ms));"


def button(handler, script="", markup=""):
    return f"""<button id=go>Go</button><p id=out>idle</p>{markup}
        <script>{DONE} {script}; go.onclick = async () => {{ {handler} }}</script>"""


CAUSED = {
    "handler": "done()",
    "debounce": "setTimeout(done, 900)",
    "chained timers": "await pause(150); await pause(150); await pause(150); done()",
    "fetch": "await fetch('/api?delay=250'); done()",
    "chained fetches": "for (const n of [1, 2, 3, 4]) await (await fetch(`/api?delay=80&n=${n}`)).json(); done()",
    "timer then fetch": "setTimeout(() => fetch('/api?delay=200').then(() => setTimeout(done, 100)), 200)",
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', '/api?delay=250'); x.onload = () => setTimeout(done, 100); x.send()",
    "post": "await fetch('/subscribe?delay=400', {method: 'POST'}); done()",
    "frames": "requestAnimationFrame(() => requestAnimationFrame(done))",
    "posted tasks": "const c = new MessageChannel(); let n = 0; c.port1.onmessage = () => ++n < 200 ? c.port2.postMessage(0) : done(); c.port2.postMessage(0)",
    "transition": "out.style.transition = 'margin 300ms'; out.offsetWidth; out.ontransitionend = done; out.style.marginLeft = '99px'",
    "web animation": "await out.animate({opacity: [0, 1]}, 300).finished; done()",
    "script": "await import('/late.js?delay=250'); done()",
    "interval as debounce": "const id = setInterval(() => { clearInterval(id); done() }, 300)",
    "observer": "new IntersectionObserver(() => fetch('/api?delay=100').then(done)).observe(out)",
    "failed fetch": "await fetch('/api?delay=200&status=500'); done()",
}


@pytest.mark.parametrize("handler", CAUSED.values(), ids=CAUSED)
async def test_waits_for_caused_work(page, site, handler):
    site.add("", "/late.js", headers={"Content-Type": "text/javascript"})
    await page.show(button(handler))
    outcome = await page.click("#go")
    assert outcome["settled"]
    assert re.search(r'paragraph "done" \S+ \(was "idle"\)', outcome["changes"])


BACKGROUND = {
    "interval polling": "setInterval(() => fetch('/api?delay=150'), 50)",
    "timer polling": "(async function poll() { await fetch('/api?delay=100'); setTimeout(poll, 20) })()",
    "awaiting loop": "(async () => { for (;;) { await (await fetch('/api?delay=60')).json(); await pause(10) } })()",
    "back-to-back requests": "(async () => { for (;;) await fetch('/api?delay=100') })()",
    "xhr polling": "(function poll() { const x = new XMLHttpRequest(); x.open('GET', '/api?delay=80'); x.onload = poll; x.send() })()",
    "clock": "(function tick() { clock.textContent = Date.now(); setTimeout(tick, 30) })()",
    "long poll": "fetch('/hold/longpoll')",
    "event source": "new EventSource('/hold')",
    "beacon": "navigator.sendBeacon('/hold')",
    "css spinner": "clock.animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: Infinity})",
    "frame loop": "(function draw(t) { clock.style.marginLeft = t % 50 + 'px'; requestAnimationFrame(draw) })(0)",
    "awaiting frame loop": "(async () => { for (;;) await new Promise(requestAnimationFrame) })()",
    "zero-delay loop": "(function spin() { setTimeout(spin, 0) })()",
    "long timer": "setTimeout(() => out.textContent = 'late', 60000)",
}


@pytest.mark.parametrize("work", BACKGROUND.values(), ids=BACKGROUND)
@pytest.mark.parametrize("started_by", ["load", "click"])
async def test_endless_work_does_not_hold_it_up(page, work, started_by):
    on_load, on_click = (work, "") if started_by == "load" else ("", work)
    loading = await page.waits_of(
        page.show(button(f"done(); {on_click}", on_load, "<p id=clock>0</p>"))
    )
    clicking = await page.waits_of(page.click("#go"))
    # One turn of a loop may send what the button has queued, and new work may be about to end.
    own = r"/api\?|^a \d{1,2} ms "
    assert [e for e in loading if not re.search(f"{own}|/hold|^loading |^the page", e)] == []
    assert [e for e in clicking if not re.search(own + "|/hold" * bool(on_click), e)] == []
    assert max(WAIT.named_poll, WAIT.unheard_answer, WAIT.loop) <= 0.5  # The limits of those.
    assert await page.read("#out") == "done"


async def test_a_request_older_than_the_action_does_not_hold_it_up(page):
    await page.show(button("done()"))
    await page.evaluate("void fetch('/hold')")
    assert await page.waits_of(page.click("#go")) == set()


async def test_until_ends_an_action_sooner_or_later_but_not_before_its_answer(page):
    await page.show(button("done(); fetch('/hold')"))
    assert '"done"' in (await page.click("#go", until="text=done", timeout=60_000))["changes"]
    await page.show(button("setTimeout(done, 1500)"))
    await page.click("#go", until="text=done")
    assert await page.read("#out") == "done"
    await page.show(button("done(); fetch('/api?delay=500&status=500', {method: 'POST'})"))
    assert [e["status"] for e in (await page.click("#go", until="text=done"))["writes"]] == [500]
    await page.show(button("done()"))
    await failure(page.click("#go", until="role="), "invalid_argument")
    assert await page.read("#out") == "idle"
    error = await failure(page.click("#go", until="text=Saved", timeout=300), "timeout")
    assert "The action was done" in error.message


@pytest.mark.parametrize("cross_site", [False, True])
async def test_an_idle_frame_is_left_alone_until_it_stirs(page, site, cross_site):
    stirs = "onmessage = () => setTimeout(done, 300); var later = () => setTimeout(done, 300)"
    inner = site.add(f"<p id=out>idle</p><script>{DONE} {stirs}</script>", cross_site=cross_site)
    ways = ["frames[1].postMessage(1, '*')"]
    ways += ["frames[2].later()", "frames[3].out.textContent = 'done'"] * (not cross_site)
    buttons = "".join(f'<button id=b{n} onclick="{way}">Go</button>' for n, way in enumerate(ways))
    await page.show(f"<button id=idle>Go</button>{buttons}" + f"<iframe src={inner}></iframe>" * 4)
    for n in range(len(ways)):
        await page.click("#idle")
        assert page.shared.tab(None).main.children[n + 1].document.is_dozing
        assert '"done"' in (await page.click(f"#b{n}"))["changes"]


async def test_the_bound_names_what_is_pending(page):
    await page.show(button("fetch('/hold?order=7')"))
    outcome = await page.click("#go", timeout=400)
    assert not outcome["settled"]
    assert "GET /hold?order=7" in outcome["warnings"][0]


async def test_opting_out_returns_before_the_work(page):
    await page.show(button("await fetch('/hold'); done()"))
    outcome = await page.click("#go", settle=False)
    assert (outcome["settled"], outcome["warnings"]) == (False, [])
    assert await page.read("#out") == "idle"


@pytest.mark.parametrize(
    "trigger",
    [
        "<a id=go href='{url}'>Go</a>",
        "<form action='{url}' method=post><button id=go>Go</button></form>",
        "<button id=go onclick=\"setTimeout(() => location = '{url}', 200)\">Go</button>",
        "<button id=go onclick=\"fetch('/api?delay=100').then(() => location = '/redirect?to={url}')\">Go</button>",
    ],
)
@pytest.mark.parametrize("cross_site", [False, True])
async def test_waits_for_a_new_page_and_its_first_data(page, site, trigger, cross_site):
    loads = "<title>Next</title><h1 id=out></h1><script>fetch('/api?delay=200').then(() => out.textContent = 'data')</script>"
    url = site.add(loads, cross_site=cross_site) + "?delay=150"
    await page.show(trigger.format(url=url))
    outcome = await page.click("#go")
    assert outcome["settled"]
    assert events(outcome, "navigation") == [{"url": url}]
    assert outcome["changes"].startswith('new page: "Next"\nappeared: heading "data"')


async def test_reading_and_clicking_next_gets_every_row(page):
    await page.show("""<ul id=list></ul><button id=next>Next</button><script>
        let n = 0;
        async function load() {
          await fetch(`/api?delay=100&page=${n}`);
          list.innerHTML = Array.from({length: 10}, (_, i) => `<li>${n * 10 + i}`).join(''); n++;
        }
        next.onclick = load; load(); setInterval(() => fetch('/api?delay=500'), 100)</script>""")
    rows = []
    for _ in range(5):
        rows += await page.read_all("li")
        await page.click("text=Next")
    assert rows == [str(n) for n in range(50)]


async def test_follows_a_message_into_a_cross_site_frame(page, site):
    inner = site.add(
        f"<p id=out>idle</p><script>{DONE} onmessage = () => fetch('/api?delay=200').then(done)</script>",
        cross_site=True,
    )
    await page.show(
        f"<button onclick=\"frames[0].postMessage(1, '*')\">Go</button><iframe src={inner}></iframe>"
    )
    assert '"done"' in (await page.click("text=Go"))["changes"]


async def test_waits_for_a_frame_that_the_action_loads(page, site):
    inner = site.add("<h1>Inner</h1>", cross_site=True) + "?delay=200"
    await page.show(
        button(
            f"document.body.append(Object.assign(document.createElement('iframe'), {{src: '{inner}'}}))"
        )
    )
    await page.click("#go")
    assert await page.read_all("h1") == ["Inner"]


async def test_hooks_do_not_change_how_the_page_behaves(page):
    await page.show("<p>Plain</p>")
    seen = await page.evaluate("""async () => {
        const results = [setTimeout.name, fetch.length, /native code/.test(setTimeout), typeof agent];
        results.push(await new Promise(r => setTimeout(function (a, b) { r([this === window, a, b]) }, 0, 1, 2)));
        results.push(await new Promise(r => { window.fromText = r; setTimeout('fromText("text")') }));
        results.push(await new Promise(r => { clearTimeout(setTimeout(() => r('fired'))); setTimeout(r, 30, 'cleared') }));
        class Mine extends XMLHttpRequest {}
        results.push(new Mine() instanceof Mine, new XMLHttpRequest().constructor === XMLHttpRequest, XMLHttpRequest.DONE);
        results.push(await fetch('/hold', {signal: AbortSignal.timeout(10)}).catch(e => e.name));
        return results;
    }""")
    assert seen == [
        "setTimeout",
        1,
        True,
        "undefined",
        [True, 1, 2],
        "text",
        "cleared",
        True,
        True,
        4,
        "TimeoutError",
    ]


async def test_an_unhandled_rejection_of_fetch_still_reaches_the_page(page):
    await page.show(button("fetch('http://127.0.0.1:1/')", "onunhandledrejection = done"))
    await page.click("#go")
    await page.wait_for("text=done")


async def test_works_on_a_page_that_overwrites_built_ins(page):
    await page.show("""<input id=name><button id=go>Go</button><p id=out></p><script>
        const later = setTimeout, get = fetch, then = Promise.prototype.then;
        go.onclick = () => later(() => then.call(get('/api?delay=100'), () => out.textContent = 'done'), 100);
        const broken = () => { throw new Error('overwritten') };
        for (const [owner, names] of [[Array.prototype, 'map filter push forEach includes'], [JSON, 'stringify parse'],
            [Document.prototype, 'querySelector querySelectorAll elementFromPoint'], [Object, 'keys entries'],
            [Element.prototype, 'getBoundingClientRect'], [Reflect, 'apply'], [RegExp.prototype, 'test exec'],
            [EventTarget.prototype, 'addEventListener dispatchEvent'], [window, 'Map Set WeakMap Promise CustomEvent setTimeout']])
          for (const name of names.split(' ')) owner[name] = broken;
        </script>""")
    await page.fill("#name", "Ann")
    outcome = await page.click("role=button[name='Go']")
    assert (outcome["events"], await page.read("#out")) == ([], "done")
    assert await page.evaluate("({list: [1, {a: 2}]})") == {"list": [1, {"a": 2}]}
