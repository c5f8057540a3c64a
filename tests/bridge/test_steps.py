import asyncio
import base64
import io
import time
import wave

import pytest
from PIL import Image, ImageChops

MOVING = """
<style>@keyframes go { to { margin-left: 400px } } #box { width: 50px; height: 50px; background: red; animation: go 3s linear infinite }</style>
<div id=box></div><p id=out></p><input autofocus>
<svg width=300 height=30><circle cy=15 r=10><animate attributeName=cx from=0 to=300 dur=2s repeatCount=indefinite /></circle></svg>
<script>
  var ticks = 0, frames = 0, times = [];
  setInterval(() => { times.push(performance.now()); out.textContent = ++ticks }, 50);
  (function draw() { frames++; requestAnimationFrame(draw) })();
</script>
"""
STATE = "[ticks, frames, Date.now(), +new Date(), performance.now(), box.getBoundingClientRect().x]"


async def moved_since(page, picture):
    """The box of the pixels that differ now, so that a failure says what has moved."""
    before, now = (
        Image.open(io.BytesIO(base64.b64decode(each["data"]))).convert("RGB")
        for each in (picture, await page.screenshot())
    )
    assert before.size == now.size
    return ImageChops.difference(before, now).getbbox()


@pytest.fixture
async def stepping(page):
    await page.send("set_execution", paused=True)
    yield page
    await page.shared.execution.choose(None)


@pytest.mark.every_transport
async def test_nothing_moves_between_steps(stepping):
    await stepping.show(MOVING)
    await stepping.click("input")
    state, picture = await stepping.evaluate(STATE), await stepping.screenshot()
    await asyncio.sleep(1.3)
    assert await stepping.evaluate(STATE) == state
    assert await moved_since(stepping, picture) is None
    assert "textbox" in await stepping.snapshot()
    await stepping.send("browser_wait", ms=300)
    assert all(a != b for a, b in zip(await stepping.evaluate(STATE), state, strict=True))


@pytest.mark.every_transport
async def test_a_script_that_is_slow_but_awaits_nothing_leaves_the_page_frozen(stepping):
    await stepping.show(MOVING)
    state = await stepping.evaluate(STATE)
    await stepping.evaluate(  # Intl tells the real time.
        "const clock = Intl.DateTimeFormat('en', {second: 'numeric'}), seen = new Set();"
        "while (seen.size < 3) seen.add(clock.format())"
    )
    assert await stepping.evaluate(STATE) == state


@pytest.mark.parametrize("cross_site", [False, True])
@pytest.mark.every_transport
async def test_frames_stand_still_too(stepping, site, cross_site):
    await stepping.show(f"<iframe name=f src={site.add(MOVING, cross_site=cross_site)}></iframe>")
    await stepping.send("switch_to_frame", frame_id="f")
    picture = await stepping.screenshot()
    state = await stepping.evaluate(STATE)
    await asyncio.sleep(0.5)
    assert await stepping.evaluate(STATE) == state
    assert await moved_since(stepping, picture) is None


async def test_a_picture_waits_for_a_frame_that_paints_slowly_in_another_process(stepping, site):
    shadows = ",".join(f"{n % 20}px {n % 9}px {20 + n % 40}px #00f1" for n in range(150))
    slow = f"<style>#out {{ position: absolute; top: 0; font-size: 130px; margin: 0; text-shadow: {shadows} }}</style>"
    await stepping.show(f"<iframe src={site.add(MOVING + slow, cross_site=True)}></iframe>")
    for _ in range(3):
        await stepping.send("browser_wait", ms=120)
        picture = await stepping.screenshot()
        await asyncio.sleep(0.3)
        assert await moved_since(stepping, picture) is None


async def test_time_goes_on_from_where_it_stopped(stepping):
    await stepping.show(
        "<button onclick='late = []; began = performance.now(); for (const ms of [6000, 6400]) setTimeout(() => late.push(performance.now() - began), ms)'>Go</button>"
    )
    await stepping.click("text=Go", settle=False)
    await asyncio.sleep(7)  # Longer than the timers, and than the lease of a freeze.
    assert await stepping.evaluate("late") == []
    assert await stepping.evaluate("Date.now()") < time.time() * 1000 - 6000
    await stepping.send("browser_wait", ms=50)
    assert await stepping.evaluate("late") == []


async def test_a_running_page_has_the_real_date(stepping):
    await stepping.show("<button onclick='stamp = Date.now()'>Go</button>")
    await asyncio.sleep(1)
    before = time.time() * 1000
    await stepping.click("text=Go")
    assert before - 1 <= await stepping.evaluate("stamp") <= time.time() * 1000


async def test_an_interval_resumes_without_a_burst(stepping):
    await stepping.show(MOVING)
    await asyncio.sleep(1)
    timed = "t = Date.now(); new Promise(done => setTimeout(() => done(Date.now() - t), 300))"
    assert await stepping.evaluate(timed) >= 298
    ticks, elapsed = await stepping.evaluate("[ticks, performance.now()]")
    assert 1 <= ticks <= elapsed / 50


async def test_a_timer_from_before_step_mode_waits_and_can_be_cleared(page):
    await page.show(
        "<script>rung = []; ids = [1, 2].map(n => setInterval(() => rung.push(n), 100))</script>"
    )
    await page.send("set_execution", paused=True)
    try:
        await page.evaluate("rung.length = 0")
        await asyncio.sleep(0.3)
        assert await page.evaluate("clearInterval(ids[0]); rung") == []
    finally:
        await page.shared.execution.choose(None)
    await page.evaluate("new Promise(done => setTimeout(done, 300))")
    assert set(await page.evaluate("rung")) == {2}


async def test_an_answer_that_arrives_meanwhile_is_held(stepping, site):
    await stepping.show("<p>")
    await stepping.evaluate(
        "got = []; fetch('/api?a').then(r => r.json()).then(() => got.push('fetch'));"
        "onmessage = e => got.push(e.data); postMessage('message');"
        "Object.assign(x = new XMLHttpRequest(), {onload: () => got.push('xhr')}).open('GET', '/api'); x.send()"
    )
    await asyncio.sleep(0.4)
    assert await stepping.evaluate("got") == []
    await stepping.send("wait_for_network_idle", idle_time=100)
    assert sorted(await stepping.evaluate("got")) == ["fetch", "message", "xhr"]


async def test_media_stands_still_without_pausing(stepping):
    with wave.open(sound := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 400_000)
    source = f"data:audio/wav;base64,{base64.b64encode(sound.getvalue()).decode()}"
    await stepping.show(
        f"<audio id=a src='{source}'></audio><button onclick=a.play()>Play</button>"
    )
    await stepping.click("text=Play")
    while not await stepping.evaluate("a.currentTime"):
        await stepping.send("browser_wait", ms=100)
    await asyncio.sleep(0.2)
    position = await stepping.evaluate("a.currentTime")
    await asyncio.sleep(0.5)
    assert await stepping.evaluate("[a.currentTime, a.paused]") == [position, False]


async def test_a_script_that_waits_for_the_clock_ends(stepping):
    await stepping.show("<p>")
    assert await stepping.evaluate("const end = Date.now() + 20; while (Date.now() < end); 1") == 1


async def test_outside_step_mode_the_clocks_are_the_browsers_own(page):
    await page.show("<p>")
    assert await page.evaluate("[Date.name, `${Date.now}`]") == [
        "Date",
        "function now() { [native code] }",
    ]


async def test_a_page_thaws_by_itself_when_nobody_renews_the_freeze(stepping):
    await stepping.show(MOVING)
    stepping.shared.execution._renewing.cancel()
    ticks = await stepping.evaluate("ticks")
    async with asyncio.timeout(60):
        while await stepping.evaluate("ticks") == ticks:
            await asyncio.sleep(0.2)
