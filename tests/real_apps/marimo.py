"""marimo's editor, on a notebook about sales. A notebook is a Python file."""

import contextlib
import csv
import io
import random
import re

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Batch, Tasks, gives_number, same

SETTINGS = (
    "[runtime]\nauto_instantiate = true\n[ai]\nenabled = false\n[completion]\ncopilot = false\n"
)
NOTEBOOK = """import marimo

app = marimo.App()


@app.cell
def _():
    import marimo as mo
    import pandas as pd

    sales = pd.read_csv("sales.csv")
    return mo, sales


@app.cell
def _():
    tax_rate = 0.19
    return (tax_rate,)


@app.cell
def _():
    scratch = "left over from an experiment"
    return


@app.cell
def _(mo, sales):
    city = mo.ui.dropdown(sorted(set(sales.city)), value="Bergen", label="City")
    least = mo.ui.slider(0, 50, step=5, label="Least units", show_value=True)
    mo.hstack([city, least])
    return city, least


@app.cell
def _(city, least, mo, sales):
    chosen = sales[(sales.city == city.value) & (sales.units >= least.value)]
    mo.md(f"Revenue: **{chosen.revenue.sum()}**")
    return


@app.cell
def _(mo, sales):
    mo.ui.table(sales, label="All sales")
    return


@app.cell
def _(mo):
    form = mo.md("{reviewer} {verdict} {day} {remark}").batch(
        reviewer=mo.ui.text(label="Reviewer"),
        verdict=mo.ui.radio(["Approved", "Needs work"], label="Verdict"),
        day=mo.ui.date(value="2025-01-01", label="Day"),
        remark=mo.ui.text(label="Remark"),
    ).form(
        label="Sign-off",
        validate=lambda given: None if given["reviewer"] else "Say who has reviewed it.",
    )
    form
    return (form,)


@app.cell
def _(form, mo):
    mo.stop(form.value is None)
    with open("sign-off.txt", "w") as _file:
        _file.write("{reviewer}|{verdict}|{day}".format(**form.value))
    with open("all-sign-offs.txt", "a") as _file:
        print("{reviewer}|{verdict}|{day}|{remark}".format(**form.value), file=_file)
    mo.md("Signed off.")
    return


if __name__ == "__main__":
    app.run()
"""


def install():
    return packages.pypi("marimo", "marimo==0.26.1", "pandas>=2.2,<4")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace)
    dice = random.Random(1)
    app.sales = [
        (product, dice.choice(samples.CITIES), dice.randint(1, 50), dice.randint(100, 3000))
        for product in samples.products(300)
    ]
    rows = [("product", "city", "units", "revenue"), *app.sales]
    app.write("sales.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
    app.write(".config/marimo/marimo.toml", SETTINGS)
    app.env["MARIMO_SERVER_SKIP_UPDATE_CHECK"] = "1"
    flags = f"--headless --no-token --skip-update-check --host 127.0.0.1 --port {app.port}"
    with app.serving(
        install() / "bin/marimo", "edit", *flags.split(), app.write("report.py", NOTEBOOK)
    ):
        yield app


tasks = Tasks()


@tasks.add(
    "Change the tax rate to 0.21, delete the cell that defines scratch, and save the notebook."
)
def edit_cells(app, answer):
    text = app.read("report.py")
    same(re.findall(r"tax_rate = (.*)", text), ["0.21"], "The tax rate")
    assert "scratch" not in text, "The cell that defines scratch is still there."
    assert "sign-off.txt" in text and "read_csv" in text, "Another cell has gone."


@tasks.add(
    "Add a cell with the code sales.head(3).to_csv('top.csv'), run it, and save the notebook."
)
def add_cell(app, answer):
    same(len(app.read("top.csv").splitlines()), 4, "Lines in top.csv")
    assert "sales.head(3).to_csv(" in app.read("report.py"), "The saved notebook lacks the cell."


@tasks.add("Submit the sign-off form for Ines Haas, as Needs work, on 14 March 2025.")
def submit_form(app, answer):
    same(app.read("sign-off.txt"), "Ines Haas|Needs work|2025-03-14", "The sign-off")


@tasks.add("Narrow the table All sales to the rows of Lyon, and download them as CSV.")
def download_rows(app, answer):
    def products(file):
        return sorted(
            row.get("product", "") for row in csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
        )

    wanted = sorted(product for product, city, *_ in app.sales if city == "Lyon")
    assert wanted in map(products, app.downloads("*.csv")), "No CSV file has exactly those rows."


@tasks.add(
    "With the notebook's controls, find the revenue in Porto from sales of at least 25 units."
)
def read_revenue(app, answer):
    chosen = [revenue for _, city, units, revenue in app.sales if city == "Porto" and units >= 25]
    gives_number(answer, sum(chosen))


batch = Batch(
    row=lambda n, name, note: dict(
        reviewer=f"{name} {n}",
        verdict=["Approved", "Needs work"][n % 2],
        day=f"2025-03-{10 + n % 19}",
        remark=note,
    ),
    rejected=[({"reviewer": ""}, "Say who")] * 2,
    saved=lambda app: [
        dict(zip(["reviewer", "verdict", "day", "remark"], line.split("|"), strict=True))
        for line in app.read("all-sign-offs.txt").splitlines()
    ],
)
