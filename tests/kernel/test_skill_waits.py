"""Cells and replays go on before an idle timer has fired, if nothing reads the outcome."""

import json
from pathlib import Path

import pytest

from tabkernel import Session

# The menu's item tells whether the timer of the click that brought it was still running.
MENU = """<button id=go>Open</button><div id=menu></div><p id=out></p><script>let isRunning;
    go.onclick = () => { isRunning = true; setTimeout(() => { isRunning = false; EFFECT }, 1100);
    menu.innerHTML = "<button id=item onclick='out.textContent = isRunning; this.remove()'>Item</button>" }
    </script>"""
TASK = """def task():
    smart.navigate({!r})
    smart.click("#go")
    smart.click("#item")
    return smart.read("#out")
task()"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with Session(home=tmp_path_factory.mktemp("home"), headless=True) as started:
        yield started


def test_a_replay_knows_an_idle_timer_from_its_recording(session, site, tmp_path):
    url = site.add(MENU.replace("EFFECT", ""))
    assert session.execute(TASK.format(url)).value == "false"
    assert session.execute("task()").value == "true"
    kept = 'outcome = smart.click("#go"); smart.click("#item"); smart.read("#out")'
    assert session.execute(kept).value == "false"
    path = Path(session.execute("compile_recording(task, 'menu')['path']").value)
    with Session(home=tmp_path, headless=True, skill_paths=str(path.parent)) as fresh:
        assert fresh.smart.run_skill("menu")["result"] == "true"


def test_a_timer_that_mattered_in_the_recording_is_waited_for(session, site):
    url = site.add(" " + MENU.replace("EFFECT", "go.after('!')").replace("true;", "true;  "))
    assert session.execute(TASK.format(url)).value == "false"
    path = Path(session.execute("compile_recording(task, 'menu')['path']").value)
    assert "idle" not in json.dumps(json.loads((path / "scripts/skill.json").read_text())["plan"])
    assert session.smart.run_skill("menu")["result"] == "false"
