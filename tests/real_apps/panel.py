"""A stock room of ours in Panel, whose Bokeh widgets and Tabulator grid are in shadow roots."""

import contextlib
import csv
import io
import json
import random
from pathlib import Path

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Batch, Tasks, gives_number, same

UPLOADS = {"delivery-note.csv": b"product,units\nOak desk,12\nBrass lamp,30\n"}
PRODUCTS = samples.products(300)


def install():
    return packages.pypi("panel", "panel==1.9.6")


def seed():
    dice = random.Random(1)
    return [
        dict(
            product=name,
            warehouse=dice.choice(samples.CITIES),
            units=dice.randint(1, 90),
            price=dice.randint(5, 495),
        )
        for name in PRODUCTS
    ]


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, path="/stock_room")
    app.write("stock.json", json.dumps({"items": seed(), "warehouses": samples.CITIES}))
    app.env["BOKEH_RESOURCES"] = "server"
    script = Path(__file__).with_name("ours") / "stock_room.py"
    flags = f"--address 127.0.0.1 --port {app.port} --allow-websocket-origin 127.0.0.1:{app.port}"
    with app.serving(install() / "bin/panel", "serve", script, *flags.split()):
        yield app


def saved(app, key):
    data = app.json("stock.json")
    assert key in data, f"No {key} has been saved."
    return data[key]


tasks = Tasks()


@tasks.add(
    f"Order 120 of the {PRODUCTS[77]} for Porto, to be delivered on 18 April 2031 by express, with assembly and insurance."
)
def place_order(app, answer):
    order = saved(app, "order")
    same(sorted(order.pop("extras")), ["Assembly", "Insurance"], "Extras")
    wanted = dict(
        product=PRODUCTS[77], warehouse="Porto", day="2031-04-18", quantity=120, speed="Express"
    )
    same(order, wanted, "The order")


@tasks.add(f"Correct the units of the {PRODUCTS[222]} to 140, and save.")
def correct_units(app, answer):
    before = seed()
    changed = [
        (each["product"], each["units"]) for each in saved(app, "items") if each not in before
    ]
    same(changed, [(PRODUCTS[222], 140)], "Changed rows")


@tasks.add(
    "Book a delivery with the note delivery-note.csv, the remark 'One box was wet' and the checks Counted and Weighed."
)
def book_delivery(app, answer):
    delivery = saved(app, "delivery")
    same(delivery["note"], UPLOADS["delivery-note.csv"].decode(), "The note")
    same(delivery["remarks"].strip(), "One box was wet", "The remark")
    same(sorted(delivery["checks"]), ["Counted", "Weighed"], "Checks")


@tasks.add("Download the stock in Cork and Ghent whose price is from 100 to 300.")
def download_stock(app, answer):
    def products(file):
        return {row["product"] for row in csv.DictReader(io.StringIO(file.decode()))}

    there = [each for each in seed() if each["warehouse"] in ("Cork", "Ghent")]
    wanted = {each["product"] for each in there if 100 <= each["price"] <= 300}
    assert wanted in map(products, app.downloads("stock*.csv")), "No file has exactly those rows."


@tasks.add("How many units of lamps, of all kinds, are in stock?")
def count_lamps(app, answer):
    lamps = [each for each in saved(app, "items") if each["product"].endswith("lamp")]
    gives_number(answer, sum(each["units"] for each in lamps))


batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}", city=samples.CITIES[n % 5], terms=note),
    rejected=[({"name": "First example 1"}, "name of its own"), ({"name": ""}, "name of its own")],
    saved=lambda app: saved(app, "suppliers"),
)
