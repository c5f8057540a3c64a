"""The timeline and the skills of the server's page, in a real browser."""

import contextlib
import json
import time
from pathlib import Path

import nbformat
import pytest

from tabkernel.history.store import Store
from tests.support.driver import events
from tests.support.http import server
from tests.support.people import Person

HOSTILE = "<img src=x onerror=alert(1)>"
FORM = f"<p>{HOSTILE.replace('<', '&lt;')}</p><label>City <input></label><label>Key <input type=password></label><button>Go</button>"


def add_past(folder):
    """A session of 5,000 cells, of which each thousandth failed, and 110 later ones."""
    with contextlib.closing(Store(folder)) as store, store.db:
        store.db.execute("BEGIN")
        cells = [("other", 0)] + [("long", n) for n in range(1, 5001)]
        for session, n in cells + [(f"short-{n}", 1) for n in range(110)]:
            store.db.execute(
                "INSERT OR IGNORE INTO sessions VALUES (?1, ?1, ?2)", (session, time.time())
            )
            error = None if n % 1000 else "ValueError: no"
            values = {"code": f"print('Größe {n}x')"}, {"output": "Done", "error": error}
            store.db.execute(
                "INSERT INTO actions (session, type, started, duration_ms, success, params, outcome) VALUES (?, 'cell', ?, 5, ?, ?, ?)",
                (session, time.time(), not error, *map(json.dumps, values)),
            )


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    add_past((home := tmp_path_factory.mktemp("home")) / "history")
    with server(home, "--no-pause") as running:
        yield running


@pytest.fixture
def person(page, api):
    return Person(page, api)


async def test_signing_in_and_a_session_that_has_done_nothing(api, page, person):
    await page.navigate(api.origin)
    await person.finds_it_accessible("sign-in")
    await page.fill("label=Token", "wrong", submit=True)
    await person.sees("text=That token is wrong")
    await page.fill("label=Token", api.token, submit=True)
    await person.sees("text=Nothing has been recorded")
    await person.clicks("role=link[name='Live view']")
    await person.sees("text=no browser open")
    requests = (await page.send("get_network_requests", limit=1000))["requests"]
    assert {each["status"] for each in requests} - {None} == {200, 401}


async def test_a_failure_is_reviewed_and_a_range_is_kept(api, page, person, site):
    api.cell(f"smart.navigate({site.add(FORM)!r})\nprint(smart.read('p'), 'tulip-9431')")
    api.cell("smart.fill('label=City', 'Oslo')\nsmart.screenshot()")
    api.post("/tabs/t1/click", selector="text=Go")
    api.cell("print('line\\n' * 500)\n\nsmart.click('#none', timeout=100)\nprint('never')")
    history_id = next(each["history_id"] for each in api.get("/sessions"))
    await person.open(f"timeline={history_id}")
    await person.sees("#detail img[src][alt='The page when it failed']")
    assert await page.read_all("#entries strong") == ["Cell 1", "Cell 2", "Step 3", "Cell 4"]
    assert (await page.read("#detail mark")).strip() == "smart.click('#none', timeout=100)"
    assert "element_not_found" in await page.read("#detail pre >> nth=0")
    await person.finds_it_accessible("timeline")

    await person.clicks("role=option[name='Cell 2']")
    await person.clicks("#detail img[src][alt='A screenshot that it took']")
    assert await page.evaluate("zoomed.decode().then(() => zoomed.naturalWidth)") > 1000
    await page.press("Escape")
    await person.clicks("role=option[name='Cell 1']")
    await person.sees(f"#detail >> text={HOSTILE} tulip-9431")
    assert await page.evaluate("document.querySelectorAll('img[onerror]').length") == 0
    api.cell("smart.fill('label=Key', 'tulip-9431')")
    await person.sees(f"#detail >> text={HOSTILE} [withheld]")
    await person.sees_no("#entries >> text=tulip")

    await person.presses("Shift+ArrowDown", "Shift+ArrowDown")
    await person.sees("#detail h3:has-text('Step 3')")
    await person.clicks("text=Save or download >> nth=0")
    (download,) = events(await person.clicks("text=Download a notebook"), "download")
    saved = await page.send("get_download", download_id=download["id"])
    assert len(nbformat.reads(Path(saved["path"]).read_text(), 4).cells) == 3
    await page.fill("label=Skill name", "go-to-city", submit=True)
    await person.sees("text=Parameters: city")
    await person.finds_it_accessible("keeping")
    await person.clicks("text=Save as a skill")
    await person.sees("text=There is a skill go-to-city already")
    await page.press("Escape")

    assert api.cell("smart.run_skill('go-to-city', {'city': 'Rome'})")["ok"]
    site.pages.clear()
    assert not api.cell("smart.run_skill('go-to-city', {'city': 'Bonn'})")["ok"]
    await person.clicks("role=link[name=Skills]")
    await person.sees("#skills .failed")
    assert await page.read_all("#skills li > :first-child") == ["city", "failed", "ok"]
    await person.finds_it_accessible("skills")
    await person.clicks("#skills li a >> nth=0")
    await person.sees("#detail mark:has-text('Bonn')")


async def test_5000_cells_are_searched_filtered_and_linked_by_keyboard(api, page, person):
    async def is_at(number):
        await person.sees(f"#detail h3:has-text('Cell {number} ')")
        await person.sees(f"#entries .current:has-text('Cell {number} ')")

    await person.open("timeline=long")
    await is_at(5000)
    assert len(await page.read_all("role=option")) <= 100
    await person.clicks("label=Search")
    await person.presses("Tab", "Tab", "Tab", "Tab", "Tab", "Home")
    await is_at(1)
    await person.presses("ArrowDown")
    await is_at(2)
    await page.fill("label=Search", "GRÖSSE 2718X")
    await is_at(2718)
    link = await page.evaluate("document.querySelector('#detail a').hash.slice(1)")
    await page.fill("label=Search", "")
    await person.sees("#entries strong:has-text('Cell 2717')")
    await page.evaluate(
        "drawn = []; new MutationObserver(() => drawn.push(entries.childElementCount))"
        ".observe(entries, {childList: true})"
    )
    await page.check("label=Failures")
    await person.sees("text=5 of 5,000")
    assert 0 not in await page.evaluate("drawn")
    assert await page.read_all("#entries strong") == [f"Cell {n}000" for n in range(1, 6)]

    await person.open(link)
    await is_at(2718)
    while await page.read_all("#older:visible"):
        count = len(await page.read_all("#past a"))
        await person.clicks("#older")
        await person.sees(f"#past a >> nth={count}")
    await person.sees("#past a:has-text('other')")
