"""The live view of the server's page, in a real browser."""

import asyncio
import json
import re

import psutil
import pytest

from tests.support.http import server
from tests.support.people import PATIENCE, Person
from tests.support.servers import Shell, until

# Each control is 100 pixels high.
CONTROLS = """<style>body {margin: 0; height: 3000px} body > *, input {display: block; box-sizing: border-box; width: 300px; height: 100px}</style>
  <form action=/home><input type=password name=p></form>
  <select id=s><option>One<option>Two<option disabled>Three</select>
  <button onclick="said = prompt('Code?')">Ask</button>
  <input id=day type=date value=2027-01-05 onclick=showPicker()>
  <input id=file type=file>
  <input id=text>"""
PASSWORD, LIST, ASK, DAY, FILE, TEXT = ((150, 50 + 100 * n) for n in range(6))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
async def person(page, api, site):
    """Watching the session "work", which shows the controls."""
    api.cell(f"smart.navigate({site.add(CONTROLS)!r})", "work")
    watching = Person(page, api)
    await watching.open("live=work")
    await watching.sees("#screen")
    yield watching
    await page.navigate("about:blank")
    await until(lambda: api.get("/sessions/work/live")["control"] == "agent")


def in_background(api, code):
    return asyncio.create_task(asyncio.to_thread(api.cell, code, "work"))


async def test_a_checkpoint_is_passed_by_its_link_and_the_password_is_kept_nowhere(api, page, site):
    api.cell(f"smart.navigate({site.add(CONTROLS)!r})", "work")
    asked = api.cell("smart.checkpoint(url='/home', message='Please log in')", "work")["text"]
    link = re.search(r"http://[^']+ticket=[\w-]+", asked)[0]
    waiting, person = in_background(api, "smart.checkpoint()"), Person(page, api)

    await page.send("set_viewport", width=700, height=900)  # So that the picture is scaled.
    await page.navigate(link.partition("ticket=")[0] + "ticket=guessed")
    await person.sees("text=This checkpoint has ended")
    await page.navigate(link)
    await person.sees("text=You have control")
    assert "Please log in" in await page.read("#checkpoint")
    assert await page.read_all("#running-code:visible") == []
    await person.clicks_in_tab(*PASSWORD)
    await person.presses(*"Zq~5wordx", "Backspace")
    await page.send("cdp", method="Input.insertText", params={"text": "語"})
    await person.presses("Enter")
    replies = [(await waiting)["text"]]
    assert "status: done" in replies[0]
    assert any(path == "/home?p=Zq%7E5word%E8%AA%9E" for _, path, _ in site.requests)
    await person.sees("text=This checkpoint has ended")

    code = "print(smart.evaluate('location.href'), 'Zq~5')\nbridge.send('export_har', path='a.har', reveal=True)"
    replies.append(api.cell(code, "work")["text"])
    assert "/home?p=[withheld] Zq~5\n" in replies[1]
    history = json.dumps(api.get("/history/actions", session="work", limit=500))
    assert "5word" not in f"{replies} {history} {(api.home / 'workspace/a.har').read_text()}"


async def test_the_agent_waits_while_a_person_has_control(api, person, site):
    await person.takes_over()
    held = in_background(api, "seen = smart.read('#s')\nsmart.fill('#text', 'agent')")
    await person.sees("text=Waiting for you")
    assert (await person.page.read("#running-code mark")).strip() == "smart.fill('#text', 'agent')"
    await person.finds_it_accessible("live")
    assert api.get("/sessions/work/live", viewer="other")["control"] == "another"
    assert not held.done()
    await person.clicks("role=button[name='Give back']")
    assert (await held)["ok"] and "The user had taken over" in held.result()["text"]

    held = in_background(api, "smart.click('#later', timeout=170_000)")
    await person.sees("text=at click on line 1")
    await person.takes_over()
    await person.sees("text=Waiting for you")
    await person.clicks_in_tab(*PASSWORD)
    await person.presses("Enter")
    await person.sees("#address:has-text('/home')")
    await person.page.navigate("about:blank")  # Leaving gives it back too.
    assert "went to another page, so nothing was done" in (await held)["text"]


async def test_stop(api, person):
    running = in_background(api, "kept = 1\nsmart.wait_for('#never', timeout=170_000)")
    await person.sees("text=at wait_for on line 2")
    await person.clicks("role=button[name=Stop]")
    assert "The user stopped this" in (await running)["text"]
    assert api.cell("assert kept == 1", "work")["ok"]


async def test_lists_pickers_dialogs_and_file_choosers(api, person):
    page = person.page
    (page.workspace / "note.txt").write_text("Hello")
    await person.takes_over()
    await person.clicks_in_tab(*LIST)
    await person.sees("#options")
    await person.finds_it_accessible("list")
    await person.presses("ArrowDown", "Enter")
    await person.sees_no("#prompt")

    await person.clicks_in_tab(*DAY)
    await page.fill("label=Value", "2027-03-09", timeout=PATIENCE)
    await person.clicks("role=button[name=OK]")
    await person.clicks_in_tab(*FILE)
    await person.sees("label=Files")
    await page.file_upload("label=Files", "note.txt")
    await person.clicks("role=button[name=OK]")
    await until(lambda: not api.get("/sessions/work/live")["file_chooser"])

    for answer, key in ("no", "Escape"), ("42", "Enter"):
        await person.clicks_in_tab(*ASK)
        await page.fill("label=Answer", answer, timeout=PATIENCE)
        await person.presses(key)
        await until(lambda: not api.get("/sessions/work/live")["dialog"])
    await person.clicks("role=button[name='Give back']")
    held = "async () => [s.value, day.value, await file.files[0].text(), said]"
    assert (
        "['Two', '2027-03-09', 'Hello', '42']"
        in api.cell(f"smart.evaluate({held!r})", "work")["text"]
    )


async def test_pasting_scrolling_zooming_and_leaving_the_keyboard(api, person):
    page = person.page
    await person.takes_over()
    await page.evaluate(
        "document.body.append(Object.assign(document.createElement('input'), {id: 'mine', value: 'ab'}))"
    )
    await page.click("#mine")
    await person.presses("Control+a", "Control+c")
    await person.clicks_in_tab(*TEXT)
    await person.presses("Control+v", "Shift+Insert", "Control+Shift+v", "Tab", "Escape", "Escape")
    assert await page.evaluate("document.activeElement.id") == "control"

    await page.send("set_viewport", width=390, height=844, mobile=True)
    await person.clicks("role=button[name='Scroll down']")
    await person.clicks("role=button[name='Zoom in']")
    assert await page.evaluate("stage.scrollWidth > 1.4 * stage.clientWidth")
    await person.clicks("role=button[name='Give back']")
    read = "async () => { while (!scrollY) await new Promise(requestAnimationFrame); return text.value }"
    assert "ababab" in api.cell(f"smart.evaluate({read!r})", "work")["text"]


async def test_it_follows_the_agent_unless_a_tab_is_pinned(api, person, site):
    popup = site.add("<title>Pop</title>", "/popup")
    api.cell(f"smart.evaluate('void open(`{popup}`)')", "work")
    await person.sees("#address:has-text('/popup')")
    api.cell("smart.read('#s')", "work")
    await person.sees("#address:has-text('/page')")
    await person.page.select_option("label=Tab", "Pop", timeout=PATIENCE)
    api.cell("smart.read('#s')", "work")
    await person.sees("#address:has-text('/popup')")
    api.cell("bridge.send('close_tab', tab_id=bridge.send('list_tabs')[-1]['id'])", "work")
    await person.sees("#address:has-text('/page')")


async def test_a_crash_and_a_restart_are_told_and_outlived(api, person, site):
    (session,) = [each for each in api.get("/sessions") if each["name"] == "work"]
    for process in psutil.Process(session["pid"]).children(recursive=True):
        if "--type=renderer" in " ".join(process.cmdline()):
            process.kill()
    await person.sees("text=The page has crashed")
    await person.takes_over()
    await person.clicks("role=button[name=Reload]")
    await person.sees("#screen")

    Shell(api.home)("session", "end", "work")
    await person.sees("text=This session is not running")
    assert api.request("POST", "/execute?session=work", json={"code": "1"}).status_code == 410
    api.cell("1", "work")
    await person.sees("text=This session has no browser open")
    api.cell(f"smart.navigate({site.add('<p>Back')!r})", "work")
    await person.sees("#screen")


async def test_what_a_person_does_is_neither_the_agents_step_nor_pictured(api, person, site):
    options = "<optgroup label=Near><option>Oslo<option hidden>Old</optgroup><optgroup label=Far><option>Lima</optgroup>"
    controls = CONTROLS.replace("<option>One<option>Two<option disabled>Three", options)
    controls = controls.replace("said = prompt('Code?')", "this.id = prompt('Code?')")
    api.cell(f"smart.new_tab({site.add(controls, '/second')!r})", "work")
    await person.sees("#address:has-text('/second')")
    api.cell("bridge.send('switch_tab', tab_id=bridge.send('list_tabs')[-1]['id'])", "work")
    assert not api.cell("smart.read('#s'); 1 / 0", "work")["ok"]  # Its screenshot is kept.
    await person.takes_over()
    await person.clicks_in_tab(*LIST)
    await person.sees("#options")
    shown = "[...options.querySelectorAll('*')].map(e => e.label)"
    assert await person.page.evaluate(shown) == ["Near", "Oslo", "Far", "Lima"]
    await person.presses("ArrowDown", "Enter")
    await person.sees_no("#prompt")
    pictures = {*(api.home / "history").rglob("*.jp*g")}
    assert not api.cell("smart.read('#s'); 1 / 0", "work")["ok"]

    waiting = in_background(api, "smart.wait_for('#said', timeout=60_000, state='attached')")
    await person.sees("text=at wait_for on")
    await person.clicks_in_tab(*ASK)
    await person.page.fill("label=Answer", "said", timeout=PATIENCE, submit=True)
    assert (await waiting)["ok"]
    assert {*(api.home / "history").rglob("*.jp*g")} == pictures != set()
    await person.clicks("role=button[name='Give back']")
    assert "Lima" not in api.cell("smart.steps()", "work")["text"]
    assert "Lima" in api.cell("smart.read('#s'), bridge.send('close_tab')", "work")["text"]
