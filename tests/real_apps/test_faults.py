"""The real-app tasks under faults and in other languages: each is right, or says that it is not.

A first round with no fault shows which exchanges a task makes. Each later round starts the app
afresh and spoils one of them in each task. FAULT_SEED chooses others, and FAULTS only some rounds.
"""

import json
import os
import random
import re
from pathlib import Path

import pytest

from tests.real_apps import APPS
from tests.real_apps.exports import EXPORTS, export_cell, export_task
from tests.real_apps.instance import module_of, started
from tests.real_apps.packages import STORE
from tests.real_apps.proxy import MESSAGE, Fault, Proxy
from tests.real_apps.test_tasks import cells_of
from tests.support.servers import environment, mcp_client, text_of

pytestmark = [pytest.mark.heavy, pytest.mark.faults, pytest.mark.timeout(3600)]

SEED = os.getenv("FAULT_SEED", "1")
ROUNDS = os.getenv("FAULTS", "delay drop error logout languages").split()
RESULTS = STORE / "faults"
TOLD = re.compile(r"^(Warning: .*|Event: http_error .*|Note: The page asks for .*)", re.MULTILINE)
AFRESH = """
old = bridge.send("list_tabs")
bridge.send("create_browser_context")
for tab in old:
    bridge.send("close_tab", tab_id=tab["id"])
"""


def exchange_to_spoil(kind, seen, sizes, dice):
    """More often than not the one that saves, which mostly has the largest body."""
    answered = [each for each in seen if each in sizes]
    if kind in ("error", "logout"):
        answered = [each for each in answered if each.name != MESSAGE]
    writes = [each for each in answered if not each.name.startswith("GET ")][-8:]
    if writes and dice.random() < 0.6:
        return max(reversed(writes), key=sizes.get)
    return dice.choice(answered) if answered else None


class Round:
    """One fresh app and one session, in which each task runs once."""

    def __init__(self, name, app, client, proxy, language):
        self.name, self.app, self.client, self.proxy = name, app, client, proxy
        self.language = language
        self.cells = cells_of(name) | (cells_of(f"{name}/any_language") if language else {})
        self.tasks = [
            task
            for task in module_of(name).tasks.values()
            if task.name in cells_of(f"{name}/any_language" if language else name)
        ]
        if name in EXPORTS:  # First, since it is checked against the data as it was seeded.
            self.cells["export_list"] = export_cell(name)
            self.tasks.insert(0, export_task(name))
        self.is_ready = False

    async def execute(self, code):
        result = await self.client.call_tool("execute", {"code": code, "timeout_ms": 180_000})
        return result.is_error, re.sub(r"\[/?\w*PAGE_CONTENT id=[^\]]*\]", "", text_of(result))

    async def get_ready(self):
        app = self.app
        self.proxy.begin(None)
        locale = f"bridge.send('set_locale', locale={self.language!r})" * bool(self.language)
        login = f"URL, USER, PASSWORD = {(app.url, app.user, app.password)!r}"
        for code in AFRESH + locale, f"{login}\n{self.cells.get('_start', '')}":
            failed, reply = await self.execute(code)
            assert not failed, f"{self.name} could not be started or logged in to:\n{reply}"

    async def run(self, task, fault):
        if not self.is_ready:
            await self.get_ready()
        self.proxy.begin(fault)
        failed, reply = await self.execute(self.cells[task.name])
        failure = task.failure(self.app, reply)
        has_struck = bool(fault and fault.has_struck)
        # An export leaves its list, where the other tasks do not begin.
        self.is_ready = not (failed or failure or has_struck or task.name == "export_list")
        return {
            "app": self.name,
            "task": task.name,
            "condition": fault.kind if has_struck else self.language or "none",
            "spoilt": repr(fault.at) if has_struck else None,
            "failure": failure,
            "told": [*TOLD.findall(reply), *["an error"] * failed],
            "wants_warning": '["warnings"]' in self.cells[task.name],
            "reply": reply,
        }


async def play(name, folder, faults=None, language=None):
    """Returns each run, and the exchanges of each task."""
    runs, exchanges = [], {}
    with started(name, folder / "workspace") as app:
        if language:
            getattr(module_of(name), "set_language", lambda *_: None)(app, language)
        async with Proxy(app).running() as proxy:
            settings = dict(workspace=app.workspace, browser_args=proxy.browser_args)
            async with mcp_client(environment(folder / "home", **settings)) as client:
                playing = Round(name, app, client, proxy, language)
                for task in playing.tasks:
                    runs.append(await playing.run(task, (faults or {}).get(task.name)))
                    exchanges[task.name] = [*proxy.seen], dict(proxy.sizes)
    return runs, exchanges


def verdict(run, routine):
    """`routine` are the failed requests that the app has with no fault. They tell nothing."""
    told = [each for each in run["told"] if without_origin(each) not in routine]
    if run["failure"]:
        return "said so" if told else "silently wrong"
    is_calm = run["condition"] not in ("drop", "error", "logout") and not run["wants_warning"]
    return "false alarm" if is_calm and told else "right"


def without_origin(line):
    return re.sub(r"http://[^/]+|\?[^']*", "", line)


def described(runs):
    return "\n\n".join(
        f"{run['task']}, {run['condition']} at {run['spoilt']}: {run['failure']}\n{run['reply']}"
        for run in runs
    )


@pytest.mark.parametrize("name", APPS)
async def test_a_cell_is_right_or_says_so(name, tmp_path):
    runs, exchanges = await play(name, tmp_path / "none")
    assert not (failed := [run for run in runs if run["failure"]]), described(failed)
    has_login = "smart.login(" in cells_of(name).get("_start", "") or name == "adminer"
    for kind in [each for each in ROUNDS if each != "languages"]:
        dice, faults = random.Random(f"{SEED} {name} {kind}"), {}
        for task, (seen, sizes) in exchanges.items():
            if at := exchange_to_spoil(kind, seen, sizes, dice):
                faults[task] = Fault(kind, at, dice.choice([3, 6, 8]) * (kind == "delay"))
        if faults and (kind != "logout" or has_login):
            runs += (await play(name, tmp_path / kind, faults))[0]
    for language in getattr(module_of(name), "LANGUAGES", ()) if "languages" in ROUNDS else ():
        runs += (await play(name, tmp_path / language, language=language))[0]
    routine = {
        without_origin(line)
        for run in runs
        for line in run["told"]
        if line.startswith("Event:") and not (run["spoilt"] or run["failure"])
    }
    runs = [run | {"verdict": verdict(run, routine)} for run in runs]
    RESULTS.mkdir(exist_ok=True)
    Path(RESULTS, f"{name}.json").write_text(json.dumps(runs, indent=1, ensure_ascii=False))
    wrong = [run for run in runs if run["verdict"] == "silently wrong"]
    assert not wrong, described(wrong)
