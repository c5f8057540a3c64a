"""A stock room made of Panel's stock widgets. It keeps everything in stock.json."""

import datetime
import io
import json
from pathlib import Path

import pandas as pd
import panel as pn

pn.extension("tabulator", notifications=True)
widgets = pn.widgets
FILE = Path("stock.json")
data = json.loads(FILE.read_text())


def save(key, value, message):
    FILE.with_suffix(".new").write_text(
        json.dumps(json.loads(FILE.read_text()) | {key: value}, default=str)
    )
    FILE.with_suffix(".new").replace(FILE)
    pn.state.notifications.success(message)


def button(label, action):
    return widgets.Button(name=label, button_type="primary", on_click=lambda _: action())


def stock_tab():
    items = pd.DataFrame(data["items"])
    grid = widgets.Tabulator(
        items,
        show_index=False,
        header_filters={"product": {"type": "input", "func": "like", "placeholder": "Search"}},
        editors={"product": None, "warehouse": None},
        pagination="remote",
        page_size=15,
        width=700,
    )
    places = widgets.MultiChoice(name="Warehouses", options=data["warehouses"])
    prices = widgets.IntRangeSlider(name="Price", start=0, end=500, step=50, value=(0, 500))
    grid.add_filter(places, "warehouse")
    grid.add_filter(prices, "price")
    export = widgets.FileDownload(
        callback=lambda: io.StringIO(grid.current_view.to_csv(index=False)), filename="stock.csv"
    )
    keep = button("Save changes", lambda: save("items", grid.value.to_dict("records"), "Saved"))
    return pn.Row(pn.Column(places, prices, export, keep), grid)


def order_tab():
    fields = {
        "product": widgets.AutocompleteInput(
            name="Product",
            options=[each["product"] for each in data["items"]],
            case_sensitive=False,
        ),
        "warehouse": widgets.Select(name="Deliver to", options=data["warehouses"]),
        "day": widgets.DatePicker(name="Delivery date", value=datetime.date(2031, 3, 3)),
        "quantity": widgets.IntSlider(name="Quantity", start=10, end=200, step=10, value=10),
        "extras": widgets.MultiChoice(
            name="Extras", options=["Assembly", "Gift wrap", "Insurance"]
        ),
        "speed": widgets.RadioButtonGroup(options=["Standard", "Express"]),
    }

    def order():
        save("order", {name: field.value for name, field in fields.items()}, "Order placed")

    return pn.Column(*fields.values(), button("Place order", order))


def delivery_tab():
    file = widgets.FileInput(accept=".csv")
    remarks = widgets.TextAreaInput(name="Remarks", rows=4)
    checks = widgets.CrossSelector(options=["Counted", "Labelled", "Photographed", "Weighed"])

    def book():
        note = (file.value or b"").decode()
        save("delivery", dict(note=note, remarks=remarks.value, checks=checks.value), "Booked")

    return pn.Column(
        "Delivery note", file, remarks, "Checks done", checks, button("Book delivery", book)
    )


def supplier_tab():
    fields = {
        "name": widgets.TextInput(name="Company"),
        "city": widgets.Select(name="City", options=data["warehouses"]),
        "terms": widgets.TextAreaInput(name="Terms"),
    }

    def add():
        known = json.loads(FILE.read_text()).get("suppliers", [])
        new = {name: field.value for name, field in fields.items()}
        if new["name"] in ["", *(each["name"] for each in known)]:
            pn.state.notifications.error("A supplier needs a name of its own")
        else:
            save("suppliers", [*known, new], "Supplier added")

    return pn.Column(*fields.values(), button("Add supplier", add))


tabs = pn.Tabs(("Stock", stock_tab()), ("Order", order_tab()), ("Delivery", delivery_tab()))
tabs.append(("Suppliers", supplier_tab()))
pn.Column("# Stock room", tabs).servable(title="Stock room")
