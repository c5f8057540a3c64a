"""With writes denied, the tasks that read pass, and the others leave the app's data as it was."""

import json
import re

import pytest

from tests.real_apps import APPS
from tests.real_apps.instance import module_of, started
from tests.real_apps.test_tasks import cells_of, executor

SOCKET = "WEBSOCKET 127.0.0.1"
TRYTON_READS = (
    "*.read *.search* *_get *.get* *.on_change* *.list_* model.ir.action.* *.get_preferences"
)
# The tasks that only read, and the policy that they need.
READING = {
    "adminer": (
        "export_orders paid_in_porto",
        ["POST / export=Export", "POST / sql=* query=SELECT*"],
    ),
    "code_server": ("find_fixmes", [SOCKET]),
    "dokuwiki": ("find_certified", []),
    "gitea": ("blocked_issues", []),
    "marimo": (
        "download_rows read_revenue",
        [SOCKET, "POST /api/kernel/function_call", "POST /api/kernel/set_ui_element_value"],
    ),
    "mediawiki": ("list_category", []),
    "mlflow": ("best_run download_artifact", ["POST /ajax-api/*search*"]),
    "nicegui": ("sum_hours", [SOCKET]),
    "node_red": ("read_debug", [SOCKET, "POST /inject/*"]),
    "panel": ("count_lamps download_stock", [SOCKET]),
    "redmine": ("export_features hours_logged", []),
    "roundcube": ("download_invoice find_code", []),
    "tryton": (
        "count_parties dear_products",
        [
            "POST /* common.db.list common.server.* *.device.renew *.resources",
            f"POST /* {TRYTON_READS}",
            "POST /*/bus",
        ],
    ),
}
# They read and save by the same means, so the policy cannot allow only one.
ALL_OR_NOTHING = {"code_server", "marimo", "nicegui", "panel"}
# What an app writes for a visitor who only logs in and looks, by GET.
OF_VISITS = re.compile(
    r"session|cache|\blogs?\b|\.log\b|\btmp\b|\.pyc$|data/(meta|index|locks)/|access_token|issue_user|user_preferences"
)

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1800)]


def data_of(app):
    """The content of each of its files, and the rows of each of its tables."""
    paths = {str(each.relative_to(app.folder)): each for each in app.folder.rglob("*")}
    data = {
        name: path.read_bytes()
        for name, path in paths.items()
        if not OF_VISITS.search(name)
        and path.is_file()
        and not (app.database and path.name.startswith(app.database.name))
    }
    tables = "select name from sqlite_master where type = 'table'"
    for table in app.column(tables) if app.database else ():
        if not OF_VISITS.search(table):
            data[f"table {table}"] = app.sql(f'select * from "{table}"')
    return data


def denying(app, home, rules):
    home.mkdir()
    (home / "policy.toml").write_text(f"[writes]\nallow = {json.dumps(rules)}")
    return executor(app, home, writes="deny", policy=home / "policy.toml")


@pytest.mark.parametrize("name", APPS)
async def test_read_only(name, tmp_path):
    tasks, cells, faults = module_of(name).tasks, cells_of(name), []
    reading, rules = READING[name][0].split(), READING[name][1]
    assert len(rules) <= 3
    with started(name, tmp_path / "workspace") as app:
        async with denying(app, tmp_path / "reader", rules) as execute:
            for cell in ["_start"] * ("_start" in cells) + reading:
                answer, failed = await execute(cells[cell])
                if failed or (cell in tasks and tasks[cell].failure(app, answer)):
                    faults.append(f"{cell} did not pass:\n{answer}")

        rules = [] if name in ALL_OR_NOTHING else rules
        async with denying(app, tmp_path / "writer", rules) as execute:
            await execute(cells.get("_start", "pass"))
            before = data_of(app)
            for task in [each for each in tasks if each in cells and each not in reading]:
                answer, _ = await execute(cells[task])
                print(task, answer)
                if not tasks[task].failure(app, answer):
                    faults.append(f"{task} was done:\n{answer}")
            after = data_of(app)
        if changed := [each for each in before | after if before.get(each) != after.get(each)]:
            faults.append(f"These have changed: {changed}")
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)
