"""code-server, which is VS Code in a browser, on a small project."""

import contextlib
import json
import re

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, names, same

MODULES = [each.lower().replace(" ", "_") for each in samples.products(25)]
FILES = {
    "README.md": "# Shop\n\nPrices and stock.\n",
    "settings.py": 'CURRENCY = "EUR"\nTAX_RATE = 0.19\nPAGE_SIZE = 20\n',
    "notes.txt": "Ask about delivery times.\n",
    "docs/install.md": "# Install\n\nAcme Stores needs Python.\n",
    "docs/support.md": "# Support\n\nWrite to Acme Stores. Acme Stores answers in a day.\n",
    "docs/legal.md": "# Legal\n\nThe shop belongs to Acme Stores.\n",
} | {
    f"products/{name}.py": f"PRICE = {20 + index}\n"
    + "# FIXME: check the weight\n" * (index % 9 == 4)
    for index, name in enumerate(MODULES)
}
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",  # A recording would expect the page that is shown only once.
    "workbench.settings.enableNaturalLanguageSearch": False,
    "json.schemaDownload.enable": False,
    "chat.disableAIFeatures": True,
}


def install():
    return packages.conda_forge("code_server", "code-server=4.114.0")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, password=PASSWORD)
    for name, text in FILES.items():
        app.write(f"shop/{name}", text)
    app.write("data/User/settings.json", json.dumps(SETTINGS, indent=4))
    path = f"{install()}/bin:{app.env['PATH']}"
    app.env |= {"PATH": path, "PASSWORD": PASSWORD, "EXTENSIONS_GALLERY": "{}"}
    flags = f"--bind-addr 127.0.0.1:{app.port} --user-data-dir {folder}/data --disable-telemetry --disable-update-check --disable-proxy"
    with app.serving("code-server", *flags.split(), folder / "shop"):
        yield app


tasks = Tasks()


@tasks.add("In settings.py, change the tax rate to 0.21, and save.")
def edit_file(app, answer):
    wanted = FILES["settings.py"].replace("0.19", "0.21")
    same(app.read("shop/settings.py").strip(), wanted.strip(), "settings.py")


@tasks.add(
    "Create the file tools/greet.py with a function greet(name) whose body, on a line of its own, is: return 'Hello ' + name"
)
def create_file(app, answer):
    text = app.read("shop/tools/greet.py")
    wanted = r"""def greet\(name\):\n[ \t]+return (['"])Hello \1 \+ name"""
    assert re.fullmatch(wanted, text.strip()), f"The file is {text!r}"


@tasks.add("Replace 'Acme Stores' with 'Lumen Goods' throughout the project, and save.")
def replace_everywhere(app, answer):
    for name, text in FILES.items():
        if "Acme" in text:
            same(app.read(f"shop/{name}"), text.replace("Acme Stores", "Lumen Goods"), name)


@tasks.add("Move notes.txt into the docs folder, and rename it to questions.txt.")
def move_file(app, answer):
    same(app.read("shop/docs/questions.txt"), FILES["notes.txt"], "questions.txt")
    assert not list((app.folder / "shop").rglob("notes.txt")), "notes.txt is still there."


@tasks.add("Which files have a FIXME comment?")
def find_fixmes(app, answer):
    files = (app.folder / "shop").rglob("*.py")
    names(answer, [each.stem for each in files if "FIXME" in each.read_text()], MODULES)


batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}.txt", text=note),
    rejected=[
        ({"name": "notes.txt"}, "already exists"),
        ({"name": "/top.txt"}, "cannot start with a slash"),
    ],
    saved=lambda app: [
        dict(name=each.name, text=each.read_text()) for each in (app.folder / "shop").glob("*.txt")
    ],
)
