"""Node-RED's editor, whose flows are drawn on a canvas. Only what is deployed counts."""

import contextlib
import json

from tests.real_apps import packages
from tests.real_apps.instance import App
from tests.real_apps.tasks import Batch, Tasks, gives_number, one, same

SETTINGS = {
    "uiHost": "127.0.0.1",
    "flowFile": "flows.json",
    "credentialSecret": False,
    "telemetry": {"enabled": False, "updateNotification": False},
    "externalModules": {"palette": {"allowInstall": False}, "modules": {"allowInstall": False}},
    "editorTheme": {"tours": False, "palette": {"catalogues": []}},
}


def chain(tab, label, *nodes):
    """A tab whose nodes are wired in a row."""
    placed = [{"id": tab, "type": "tab", "label": label}]
    for index, (kind, name, settings) in enumerate(nodes):
        wires = [[f"{tab}{index + 1}"]] if index + 1 < len(nodes) else []
        place = dict(id=f"{tab}{index}", z=tab, x=140 + 200 * index, y=100, wires=wires)
        placed.append(place | dict(type=kind, name=name) | settings)
    return placed


def sensor(name, value):
    settings = dict(payload=str(value), payloadType="num", repeat="", crontab="", topic="")
    return "inject", name, settings | {"props": [{"p": "payload"}]}


def function(name, code):
    return "function", name, {"func": code, "outputs": 1}


def debug(name):
    return "debug", name, {"active": True, "tosidebar": True, "complete": "payload"}


FLOWS = [
    *chain("heating", "Heating", sensor("Thermometer", 21), function("Convert", "return msg;"), debug("Display")),
    *chain("garden", "Garden", sensor("Soil probe", 40), debug("Moisture")),
    *chain("meter", "Meter", sensor("Read meter", 1873), function("Cost", "msg.payload = msg.payload * 29 + 450;\nreturn msg;"), debug("Bill")),
]  # fmt: skip
UPLOADS = {
    "doorbell.json": json.dumps(
        chain("door", "Doorbell", sensor("Button", 1), debug("Chime"))
    ).encode()
}


LANGUAGES = ("de", "ja")


RELEASE = "4.1.18"


def install():
    return packages.npm(f"node_red-{RELEASE}", f"node-red@{RELEASE}")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace)
    app.write("flows.json", json.dumps(FLOWS))
    app.write("settings.js", f"module.exports = {json.dumps(SETTINGS)}")
    red = install() / "node_modules/node-red/red.js"
    quiet = ["--no-telemetry"] * (RELEASE >= "4.1")  # Earlier releases have none.
    with app.serving("node", red, "--userDir", folder, "--port", app.port, *quiet):
        yield app


def deployed(app, **wanted):
    found = [each for each in app.json("flows.json") if wanted.items() <= each.items()]
    return one(found, f"Deployed nodes with {wanted}")


tasks = Tasks()


@tasks.add(
    "Add a flow called Alarm, with an inject node wired to a debug node, both from the palette. Deploy."
)
def build_flow(app, answer):
    tab = deployed(app, type="tab", label="Alarm")["id"]
    target = deployed(app, z=tab, type="debug")["id"]
    same(deployed(app, z=tab, type="inject")["wires"], [[target]], "The inject node's wires")


@tasks.add(
    "In the flow Heating, make the code of Convert these two lines: 'msg.payload = msg.payload * 1.8 + 32;' and 'return msg;'. Deploy."
)
def edit_function(app, answer):
    found = deployed(app, name="Convert")["func"].split()
    same(" ".join(found), "msg.payload = msg.payload * 1.8 + 32; return msg;", "The code")


@tasks.add(
    "In the flow Garden, make Soil probe send the string 'dry' in place of a number, every 15 minutes. Deploy."
)
def set_interval(app, answer):
    node = deployed(app, name="Soil probe")
    found = [node.get(key) for key in ("payloadType", "payload", "repeat")]
    same(found, ["str", "dry", "900"], "Type, payload and seconds")


@tasks.add("Import the flow in the file doorbell.json. Deploy.")
def import_flow(app, answer):
    tab = deployed(app, type="tab", label="Doorbell")["id"]
    chime = deployed(app, z=tab, name="Chime")["id"]
    same(deployed(app, z=tab, name="Button")["wires"], [[chime]], "The button's wires")


@tasks.add("In the flow Meter, trigger Read meter. What value appears among the debug messages?")
def read_debug(app, answer):
    gives_number(answer, int(deployed(app, name="Read meter")["payload"]) * 29 + 450)


batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}", topic=note, seconds=str(4000 + n)),
    rejected=[
        ({"seconds": "soon"}, "not properly configured"),
        ({"seconds": "-5"}, "not properly configured"),
    ],
    saved=lambda app: [
        dict(name=each["name"], topic=each["topic"], seconds=each["repeat"])
        for each in app.json("flows.json")
        if each["type"] == "inject"
    ],
)
