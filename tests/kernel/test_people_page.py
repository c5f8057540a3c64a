"""The server's page, in a real browser."""

import asyncio
import re

import pytest

from tests.support.driver import events
from tests.support.http import server

HOSTILE = "<img src=x onerror=alert(1)>"
LOGIN = """<body style="margin: 0"><form action=/home><input type=password name=p style="width: 300px; height: 100px"></form>
  <select id=s style="width: 300px; height: 100px"><option>One<option>Two</select><br>
  <button style="width: 300px; height: 100px" onclick="said = prompt('Code?')">Ask</button>"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with server(tmp_path_factory.mktemp("home")) as running:
        yield running


async def test_the_timeline_shows_cells_and_steps_and_keeps_page_text_as_text(api, page, site):
    url = site.add(
        f"<p>{HOSTILE.replace('<', '&lt;')}</p><button onclick=this.remove()>Go</button>"
    )
    api.cell(f"smart.navigate({url!r}); smart.read('p')", "shop")
    await page.navigate(api.origin)
    await page.fill("label=Token", "wrong")
    await page.click("role=button[name=Open]")
    await page.wait_for("text=That token is wrong")
    await page.fill("label=Token", api.token)
    await page.click("role=button[name=Open]")
    await page.wait_for(f"#timeline >> text={HOSTILE}", timeout=30_000)
    api.post("/tabs/t1/click?session=shop", selector="text=Go")
    api.cell("1 / 0", "shop")
    await page.wait_for("#timeline >> text=ZeroDivisionError", timeout=30_000)
    assert await page.read_all("#timeline > li > div > strong") == ["ok", "ok", "failed"]
    await page.wait_for("#timeline > li:nth-child(2) img[src][alt*=before]")
    await page.click("#timeline > li:nth-child(2) figure >> nth=0")
    assert await page.evaluate("zoomed.decode().then(() => zoomed.naturalWidth)") > 1000
    await page.press("Escape")
    outcome = await page.click("role=link[name='Live view']")
    await page.wait_for("#screen", timeout=30_000)
    assert await page.read("#address") == url
    assert not events(outcome, "page_error")
    assert await page.evaluate("document.querySelectorAll('img[onerror]').length") == 0


async def test_a_checkpoint_without_a_display_is_passed_in_the_live_view(api, page, site):
    api.cell(f"smart.navigate({site.add(LOGIN)!r})", "login")
    asked = api.cell("smart.checkpoint(url='/home', message='Please log in')", "login")["text"]
    link = re.search(r"http://[^']+ticket=[\w-]+", asked)[0]
    waiting = asyncio.create_task(asyncio.to_thread(api.cell, "smart.checkpoint()", "login"))

    await page.send("set_viewport", width=700, height=900)  # So that the picture is scaled.
    await page.navigate(link.partition("ticket=")[0] + "ticket=guessed")
    await page.wait_for("text=This checkpoint has ended")
    await page.navigate(link)
    await page.wait_for("#screen", timeout=30_000)
    assert "Please log in" in await page.read("#checkpoint")

    async def click(x, y):
        box = await page.evaluate(
            "async () => { const s = document.querySelector('#screen'); await s.decode(); const {x, y, width} = s.getBoundingClientRect(); return [x, y, width / s.naturalWidth] }"
        )
        await page.click((box[0] + x * box[2], box[1] + y * box[2]))

    await click(150, 150)
    await page.click("#options >> text=Two", timeout=30_000)
    await page.wait_for("#options", state="hidden", timeout=30_000)
    await click(150, 260)
    await page.fill("label=Answer", "42", timeout=30_000)
    await page.click("text=OK")
    await page.wait_for("#dialog", state="hidden", timeout=30_000)
    await click(150, 50)
    await page.send("browser_type", text="Pa55wordx")
    await page.press("Backspace")
    await page.send("cdp", method="Input.insertText", params={"text": "語"})
    await page.press("Enter")
    assert "status: done" in (await waiting)["text"]
    assert any(path == "/home?p=Pa55word%E8%AA%9E" for _, path, _ in site.requests)
    await page.wait_for("text=This checkpoint has ended", timeout=30_000)
