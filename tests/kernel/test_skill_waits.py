"""Cells and replays go on before an idle timer has fired, if nothing reads the outcome."""

import json
import threading
import time
from pathlib import Path

import pytest
from websockets.sync.server import serve

from tabkernel import BrowserError, Session

# The menu's item tells whether the timer of the click that brought it was still running.
MENU = """<button id=go>Open</button><div id=menu></div><p id=out></p><script>let isRunning;
    go.onclick = () => { isRunning = true; setTimeout(() => { isRunning = false; EFFECT }, 1100);
    menu.innerHTML = "<p role=menuitem id=item onclick='out.textContent = isRunning; this.remove()'>Item</p>" }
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
    url = site.add(MENU.replace("EFFECT", "go.after('!')"))
    assert session.execute(TASK.format(url)).value == "false"
    path = Path(session.execute("compile_recording(task, 'menu')['path']").value)
    assert "idle" not in json.dumps(json.loads((path / "scripts/skill.json").read_text())["plan"])
    assert session.smart.run_skill("menu")["result"] == "false"


@pytest.fixture
def checking_socket():
    """It acknowledges each value, and refuses a bad one a little later."""

    def talk(socket):
        for value in socket:
            socket.send("")
            if value == "bad":
                time.sleep(0.35)
                socket.send("<b role=alert class=error>Refused</b>")

    with serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.mark.parametrize("then", ["pass", "smart.read('h1')", "smart.click('a')"])
def test_a_late_refusal_fails_a_replay(session, site, checking_socket, then):
    url = site.add(f"""<h1>Codes</h1><input id=code><button onclick=socket.send(code.value)>Apply</button>
        <a href=/api>Away</a><p id=out></p><script>const socket = new WebSocket("{checking_socket}");
        socket.onmessage = ({{data}}) => data && (out.innerHTML = data)</script>""")
    steps = f"smart.navigate({url!r}); smart.fill('input', code); smart.click('button'); {then}"
    session.execute(f"def task(code): {steps}\ntask('good'); compile_recording(task, 'apply')")
    session.smart.run_skill("apply", {"code": "fine"})
    with pytest.raises(BrowserError, match="Refused"):
        session.smart.run_skill("apply", {"code": "bad"})


def test_a_timer_that_objects_only_to_bad_input_fails_a_replay(session, site):
    url = site.add("""<input id=code><button id=go>Apply</button><p id=out></p><script>go.onclick = () => setTimeout(
        () => code.value == "bad" && (out.innerHTML = "<b role=alert class=error>Refused</b>"), 400)</script>""")
    steps = f"smart.navigate({url!r}); smart.fill('input', code); smart.click('button')"
    session.execute(f"def task(code): {steps}\ntask('good'); compile_recording(task, 'apply')")
    with pytest.raises(BrowserError, match="Refused"):
        session.smart.run_skill("apply", {"code": "bad"})
