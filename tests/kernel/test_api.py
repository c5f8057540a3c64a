import asyncio
import datetime
import os
import re
import subprocess
import sys
from unittest import mock

import nbclient
import nbformat
import pytest

import tabkernel
from tabkernel import AsyncSession, BrowserError, CellError, Session, SessionError, secret
from tests.support.servers import Shell

FORM = "<label>Day <input type=date></label><label>Word <input id=word autocomplete=one-time-code></label><p>Hello"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with Session(home=home, headless=True) as started:
        with mock.patch.dict(os.environ, TABKERNEL_SECRET_WORD="hush-hush"):
            started.execute("")
        yield started


def test_cells_and_calls_share_one_page(session, site):
    assert session.smart.navigate(site.add(FORM))["status"] == 200
    session.smart.fill("label=Day", datetime.date(2027, 3, 1))
    session.smart.fill("label=Day", datetime.datetime(2027, 3, 1))
    assert session.execute("import datetime; [datetime.date(2027, 3, 1), {1}]").value == [
        "2027-03-01",
        [1],
    ]
    result = session.execute("print('seen'); {'day': smart.read('label=Day'), 'n': (1, None)}")
    assert (result.value, result.output) == ({"day": "2027-03-01", "n": [1, None]}, "seen\n")
    assert session.bridge.send({"type": "browser_evaluate", "js": "6 * 7"}) == 42
    assert len(session.bridge.send_all([{"type": "list_tabs"}, {"type": "ping"}])) == 2
    assert bytes(session.smart.screenshot()).startswith(b"\x89PNG")
    other = session.smart.new_tab(site.add("<p>Other"))
    assert other.read("p") == "Other"


def test_failures_are_exceptions_and_lose_nothing(session, site):
    session.smart.navigate(site.add(FORM))
    with pytest.raises(BrowserError) as caught:
        session.smart.click("#no", timeout=60)
    assert (caught.value.code, bool(caught.value.suggestion)) == ("element_not_found", True)
    with pytest.raises(CellError, match="line 2") as failed:
        session.execute("kept = 5\n1 / 0")
    assert failed.value.code == "ZeroDivisionError"
    assert not session.execute("while True: pass", timeout_ms=100, check=False).ok
    assert session.execute("kept").value == 5
    with pytest.raises(AttributeError, match="wait_for"):
        session.smart.waitFor("p")
    with pytest.raises(TypeError, match="cannot be sent"):
        session.smart.fill("#word", object())


def test_a_secret_is_typed_and_a_skill_takes_one(session, site):
    session.bridge.send("start_recording")
    session.smart.navigate(site.add(FORM))
    session.smart.fill("#word", secret("WORD"))
    session.smart.compile_recording(session.bridge.send("stop_recording"), "word")
    for params in ({"word": secret("WORD")}, None):
        session.smart.run_skill("word", params)
        assert session.smart.evaluate("word.value.length") == len("hush-hush")
    with pytest.raises(BrowserError, match="MISSING"):
        session.smart.run_skill("word", {"word": secret("MISSING")})


def test_bad_settings_are_named(tmp_path):
    with pytest.raises(TypeError, match="headless"):
        Session(headles=True)
    with Session(home=tmp_path, memory_mb=1) as session, pytest.raises(SessionError, match="128"):
        session.execute("1")
    with pytest.raises(SessionError, match="closed"):
        session.execute("1")


async def test_the_async_twin_runs_sessions_side_by_side_and_ends_them(tmp_path, site):
    async def wait_for_the_other(mine, theirs):
        async with AsyncSession(home=tmp_path, headless=True) as session:
            code = f"from pathlib import Path\nPath({mine!r}).write_text('')\nwhile not Path({theirs!r}).exists(): sleep(50)"
            await session.execute(code)
            tab = await session.smart.new_tab(site.add(f"<p>{mine}"))
            return await tab.read("p")

    both = await asyncio.gather(wait_for_the_other("a", "b"), wait_for_the_other("b", "a"))
    assert both == ["a", "b"]
    assert not list(tmp_path.glob("running/*.json"))


def test_inside_ipython_it_reaches_a_named_session_and_shows_pictures(tmp_path):
    cells = [
        "from tabkernel import Session\nwith Session('shared') as s:\n    s.execute('x = 3')\n    shot = s.smart.screenshot()\nshot",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    with Shell(tmp_path) as shell:
        nbclient.NotebookClient(notebook, kernel_name="python3").execute(env=shell.env)
        assert "image/png" in notebook.cells[0].outputs[0]["data"]
        assert shell("exec", "-s", "shared", "-c", "x").stdout == "3\n"


@pytest.mark.long
def test_a_type_checker_sees_the_methods(tmp_path):
    (tmp_path / "use.py").write_text(
        "from tabkernel import AsyncSession, Session\n"
        "text: str = Session().smart.new_tab('u').read('p')\n"
        "async def f() -> None: await AsyncSession().smart.click((1, 2), timeout=5)\n"
        "Session().smart.clik('p')\n"
        "Session().smart.type('p', 'x', sumbit=True)\n"
        "Session().bridge.send('list_tab')\n"
        "import pathlib; Session().smart.screenshot(path=pathlib.Path()); Session().smart.fill('p', 3)\n"
    )
    command = [sys.executable, "-m", "mypy", tmp_path / "use.py"]
    said = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.findall(r"use.py:(\d+): error", said) == ["4", "5", "6"], said


def test_every_public_name_is_there():
    assert [getattr(tabkernel, name).__name__ for name in dir(tabkernel)] == tabkernel.__all__
