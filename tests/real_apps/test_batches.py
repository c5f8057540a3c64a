"""A task is done once, compiled as a recording and as a function, and replayed for 20 rows.

Each batch is killed halfway and resumed. The app's own data decides.
"""

import csv
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.real_apps import APPS
from tests.real_apps.instance import module_of, started
from tests.support.servers import COMMAND, Shell

ROWS = int(os.getenv("TEST_ROWS", "20"))
NAMES = ["Zoë O'Neil", 'Ana "Nana" Peña', "Plain name", "Søren d'Été"]
NOTES = ["Crème brûlée, 2 × 5 €", "", 'She said "it\'s fine"', "Nothing special", "a < b & c"]
# Their answers to a bad row do not prove that nothing was saved, so it may be `unknown`.
REFUSE_UNCLEARLY = {"code_server", "roundcube", "tryton"}
RECORD = """
bridge.send("start_recording")
task(**EXAMPLE)
recording = bridge.send("stop_recording")
for skill in (
    compile_recording(recording, "recording", parameters=EXAMPLE),
    compile_recording(task, "function"),
):
    assert all("WebSocket" in each for each in skill["warnings"]), skill["warnings"]
"""

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(2400)]


def results_of(rows):
    path = rows.with_suffix(".results.jsonl")
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def killed_halfway(shell, words, rows):
    with subprocess.Popen([COMMAND, *words], env=shell.env) as running:
        while running.poll() is None and len(results_of(rows)) < ROWS // 2:
            time.sleep(0.1)
        time.sleep(0.7)  # Into the next row.
        running.kill()


def check_batch(shell, app, batch, skill, first, flags, refuses_unclearly):
    rows = [batch.row(n, NAMES[n % 4], NOTES[n % 5]) for n in range(first, first + ROWS)]
    complaints = {}
    for place, (spoilt, words) in zip((1, ROWS - 2), batch.rejected, strict=True):
        rows[place] |= spoilt
        complaints[place + 1] = words
    path = shell.home / f"{skill}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(each.values() for each in rows)])
    manifest = json.loads((shell.home / f"workspace/skills/{skill}/scripts/skill.json").read_text())
    for name, each in manifest["parameters"].items():
        if name not in rows[0] and not each.get("secret"):
            flags = [*flags, "--param", f"{name}={each['default']}"]
    before, words = batch.saved(app), ["replay", skill, "--rows", path, *flags]

    killed_halfway(shell, words, path)
    resumed = shell(*words)

    results = {each["row"]: each for each in results_of(path)}
    assert sorted(results) == [*range(1, ROWS + 1)], resumed.stderr
    in_doubt = [number for number, each in results.items() if each["status"] == "unknown"]
    in_doubt = [each for each in in_doubt if not (each in complaints and refuses_unclearly)]
    assert len(in_doubt) <= 1 and all(f"Row {n} " in resumed.stderr for n in in_doubt)
    added = [each for each in batch.saved(app) if each not in before]
    for number, row in enumerate(rows, 1):
        result = results[number]
        if number in in_doubt:
            added = [each for each in added if each != row] + [row] * (added.count(row) > 1)
        elif number in complaints:
            assert result["status"] == "failed" or refuses_unclearly, result
            assert complaints[number] in result["page_message"], result
        else:
            assert (result["status"], row in added) == ("ok", True), (result, added)
            added.remove(row)
    assert added == [], "The app has records that no good row asked for."
    assert resumed.returncode == 1


@pytest.mark.parametrize("name", APPS)
def test_rows_replay_unedited(name, tmp_path):
    batch = module_of(name).batch
    code = (Path(__file__).with_name("cells") / name / "_batch.py").read_text()
    example = batch.row(1, "First example", "Some words about it")
    with (
        started(name, tmp_path / "workspace") as app,
        Shell(tmp_path, secret_app=app.password or "unused-password") as shell,
    ):

        def execute(code):
            done = shell("exec", "-s", "author", "--timeout", "180s", "-c", code)
            assert done.returncode == 0, done.stdout + done.stderr

        batch.prepare(app)
        execute(f"URL, USER, EXAMPLE = {(app.url, app.user, example)!r}\n{code}")
        logs_in = "def log_in" in code
        if logs_in:
            execute("log_in(); compile_recording(log_in, 'log-in')")
        execute(RECORD)
        shell("session", "end", "author")
        assert example in batch.saved(app)
        for skill, first in ("recording", 100), ("function", 200):
            flags = ["--login", "log-in"] * logs_in
            check_batch(shell, app, batch, skill, first, flags, name in REFUSE_UNCLEARLY)
