import base64
import json
import resource
import shutil
import sqlite3
import time
from pathlib import Path

import nbformat
import psutil
import pytest

from tabkernel.history.store import Store
from tests.support.http import server
from tests.support.servers import Shell

LOGIN = "<label>Name <input id=n></label><label>Password <input type=password></label><button onclick='out.textContent = `Hello ${n.value}`'>Go</button><p id=out>"


@pytest.fixture
def shell(tmp_path):
    with Shell(tmp_path, secret_key="stored-secret") as opened:
        yield opened


def exported(shell, *words):
    return [json.loads(line) for line in shell("history", "export", *words).stdout.splitlines()]


def kept_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_a_run_is_listed_shown_exported_and_compiled_without_its_passwords(shell, site):
    cells = [
        "password = 'typed-in-clear'; print(password)",
        f"bridge.send('set_execution', paused=True); smart.navigate({site.add(LOGIN)!r})",
        "smart.fill('label=Name', 'Ann'); smart.fill('label=Password', password); smart.click('text=Go')",
        "smart.fill('label=Password', secret('KEY')); smart.click('#none', timeout=100)",
    ]
    assert [shell("exec", "-s", "work", "-c", code).returncode for code in cells] == [0, 0, 0, 1]
    shell("session", "end", "work")

    (session,) = json.loads(shell("history", "list", "--json").stdout)
    assert (session["name"], session["failed"]) == ("work", 2)
    shown = shell("history", "show", "work").stdout
    assert "FAILED" in shown and "secret('KEY')" in shown
    rows = exported(shell, session["id"])
    _, _, filled, failed = (row for row in rows if row["type"] == "cell")
    assert [row["type"] for row in rows if row["cell"] == filled["id"]] == [
        "browser_fill",
        "browser_fill",
        "browser_click",
    ]
    assert base64.b64decode(filled["screenshot_after"]["data"])[:2] == b"\xff\xd8"
    assert filled["screenshot_before"] != filled["screenshot_after"] == failed["screenshot_before"]
    stored = kept_bytes(shell.home / "history")
    assert b"Ann" in stored and b"typed-in-clear" not in stored and b"stored-secret" not in stored

    notebook = nbformat.reads(shell("history", "export", "--format", "ipynb").stdout, 4)
    nbformat.validate(notebook)
    assert [cell.source for cell in notebook.cells][1:] == cells[1:]
    as_skill = ["--format", "skill", "--name", "greet", "--last", str(failed["id"])]
    assert (compiled := shell("history", "export", *as_skill)).returncode == 0, compiled.stderr
    replayed = shell("replay", "greet", "--param", "name=Bo", "--secret", "password=KEY")
    assert replayed.returncode == 0, replayed.stderr

    assert "Removed" in shell("history", "prune", "--all").stdout
    assert not [*shell.home.glob("history/pictures/*")]
    assert "has nothing" in shell("history", "show").stderr


def test_it_can_be_moved_or_switched_off(shell, tmp_path):
    shell("exec", "--no-history", "-c", "1")
    shell("exec", "--session-dir", str(tmp_path / "elsewhere"), "-c", "2")
    assert not (shell.home / "history").exists()
    assert [
        row["text"] for row in exported(shell, "--session-dir", str(tmp_path / "elsewhere"))
    ] == ["2"]


def test_a_killed_session_leaves_it_whole(tmp_path):
    with server(tmp_path) as api:
        api.cell("'kept'", "doomed")
        pid = next(each["pid"] for each in api.get("/sessions") if each["name"] == "doomed")
        with pytest.raises(OSError):
            code = "while True: bridge.send('get_execution')"
            api.request("POST", "/execute?session=doomed", json={"code": code}, timeout=1)
        psutil.Process(pid).kill()
        database = sqlite3.connect(tmp_path / "history/history.db")
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        database.close()
        page = api.get("/history/actions", session="doomed", limit=2)
        assert page["actions"][0]["text"] == "kept"
        later = api.get("/history/actions", after=page["next"], limit=1)["actions"]
        assert later[0]["type"] == "get_execution"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Linux only")
def test_a_disk_that_takes_no_more_does_not_stop_the_work(tmp_path):
    with server(tmp_path) as api:
        api.cell("x = 1")
        (session,) = api.get("/sessions")
        resource.prlimit(session["pid"], resource.RLIMIT_FSIZE, (1, -1))
        replies = [api.cell("x += 1; x")["text"] for _ in range(3)]
        assert [text[0] for text in replies] == ["2", "3", "4"]
        assert sum("not being kept" in text for text in replies) == 1
        resource.prlimit(session["pid"], resource.RLIMIT_FSIZE, (-1, -1))
        api.cell("'again'")
        assert api.get("/history/actions")["actions"][-1]["text"] == "again"


def test_pruning_takes_the_old_and_then_the_oldest_of_what_does_not_fit(tmp_path):
    store = Store(tmp_path)
    for days in (9, 3, 2, 1):
        store.db.execute(
            "INSERT INTO actions (session, type, started, bytes) VALUES ('s', ?, ?, 1 << 20)",
            (days, time.time() - days * 86_400),
        )
    assert (store.prune(5, 100), store.prune(5, 2)) == (1, 1)
    assert [row["type"] for row in store.actions(None)] == ["2", "1"]
    store.close()


def test_format_1_keeps_its_writes(shell):
    stored = Path(__file__).with_name("history-format-1") / "with-writes.sql"
    (shell.home / "history").mkdir()
    database = sqlite3.connect(shell.home / "history/history.db")
    database.executescript(stored.read_text())
    database.close()
    (sent,) = json.loads(shell("history", "writes", "--json").stdout)
    assert (sent["fields"], sent["status"], sent["button"]) == ({"price": "5"}, 200, "Save")


def test_format_1_opens_whole_and_a_newer_one_is_left_alone(shell):
    folder = shutil.copytree(Path(__file__).with_name("history-format-1"), shell.home / "history")
    database = sqlite3.connect(folder / "history.db")
    database.executescript((folder / "history.sql").read_text())
    cell, command = exported(shell, "old")
    assert (cell["code"], command["cell"]) == ("smart.navigate('about:blank')", cell["id"])
    assert command["outcome"]["url"] == "about:blank" and cell["screenshot_after"]["data"]
    database.execute("PRAGMA user_version = 2")
    database.close()
    assert "newer tabkernel" in shell("history", "list").stderr
