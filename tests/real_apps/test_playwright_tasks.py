"""The scripts of benchmarks/playwright_tasks, unchanged, as cells and as skills."""

import importlib
import re
from pathlib import Path

import pytest

from benchmarks import playwright_tasks
from tests.real_apps import APPS
from tests.real_apps.instance import module_of, started
from tests.real_apps.test_read_only import data_of
from tests.real_apps.test_tasks import cells_of, executor

SCRIPTS = Path(playwright_tasks.__file__).parent
NAMES = [each for each in [*APPS, "oscar"] if (SCRIPTS / f"{each}.py").exists()]
APP = """
from pathlib import Path
from types import SimpleNamespace
app = SimpleNamespace(url=URL, user=USER, workspace=Path(), folder=Path())
app.password = secret("PASSWORD")
"""
# Scripts that are compiled from their steps, with the other values that their replay gets.
REPLAYED = {
    "adminer": {
        "edit_row": {"moved@example.org": "again@example.org"},
        "create_table": {"coupons": "vouchers"},
    },
    "dokuwiki": {"add_user": {"mlopez": "kberg", "Marta Lopez": "Karin Berg"}},
    "gitea": {
        "open_issue": {"Basket forgets items": "Basket doubles items"},
        "publish_release": {"v1.0-rc1": "v1.0-rc2", "First candidate": "Second candidate"},
    },
    "mlflow": {"create_experiment": {"pricing": "forecasting"}},
    "nicegui": {
        "create_ticket": {"Wrong colour": "Wrong size"},
        "publish_notice": {"We are closed on Friday": "We open late on Monday"},
    },
    "panel": {"book_delivery": {"One box was wet": "Two boxes were open"}},
    "redmine": {"report_bug": {"Checkout crashes": "Search crashes"}},
    "roundcube": {
        "add_contact": {"Priya": "Noor", "priya@example.org": "noor@example.org"},
        "send_attachment": {"Monday meeting": "Tuesday meeting"},
    },
}
REPLAY = """
parameters = compile_recording(bridge.send("stop_recording"), "again")["parameters"]
recorded = {name: each["default"] for name, each in parameters.items()}
passwords = {name: "An0ther-pass-7722" for name, each in parameters.items() if each["secret"]}
values = {name: others[was] for name, was in recorded.items() if was in [*others]}
smart.run_skill("again", passwords | values)
"""

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1800)]


def source_of(name):
    """With the helpers that it imports."""
    own = re.sub(r"from benchmarks.*", "", (SCRIPTS / f"{name}.py").read_text())
    return f"{APP}\n{(SCRIPTS / '__init__.py').read_text()}\n{own}"


def skill_from(row):
    """`add_row` with its `app` at hand, so that only the row's values are parameters."""
    names = ", ".join(row)
    return f"""
def task(page, {names}):
    add_row(page, app, {", ".join(f"{each}={each}" for each in row)})

task(page, **{row!r})
compile_recording(task, "row")["warnings"]"""


@pytest.mark.parametrize("name", NAMES)
async def test_scripts(name, tmp_path):
    scripts, faults = importlib.import_module(f"{playwright_tasks.__name__}.{name}"), []
    module = module_of(name)
    with started(name, tmp_path / "workspace") as app:
        if name == "code_server":  # Its script reads the app's files, which a cell has to reach.
            app.workspace = app.folder
        secrets = {"secret_password": app.password} if app.password else {}
        async with executor(app, tmp_path / "home", **secrets) as execute:
            answer, failed = await execute(
                source_of(name) + "\nstart(page, app)" * hasattr(scripts, "start")
            )
            assert not failed, answer
            for task in [each for each in module.tasks.values() if each.name in cells_of(name)]:
                code = f"bridge.send('start_recording')\n{task.name}(page, app)"
                answer, failed = await execute(code)
                if failure := failed or task.failure(app, answer):
                    faults.append(f"{task.name}: {failure}\n{answer}")
                elif others := REPLAYED.get(name, {}).get(task.name):
                    answer, failed = await execute(f"others = {others!r}{REPLAY}")
                    if failed or not all(
                        word in repr(data_of(app)) for word in " ".join(others.values()).split()
                    ):
                        faults.append(f"The replay of {task.name}:\n{answer}")
            if hasattr(scripts, "add_row"):
                module.batch.prepare(app)
                rows = [module.batch.row(n, f"Name {'ABC'[n]}", f"Note {n}") for n in range(3)]
                replays = [f"smart.run_skill('row', {each!r})" for each in rows[1:]]
                for code, row in zip([skill_from(rows[0]), *replays], rows, strict=True):
                    answer, failed = await execute(code)
                    if failed or module.batch.saved(app).count(row) != 1:
                        faults.append(f"{code}\n{answer}")
                        break
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)
