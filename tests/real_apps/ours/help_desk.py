"""A help desk made of NiceGUI's stock widgets. It keeps everything in desk.json."""

import json
import sys
from pathlib import Path

from nicegui import ui

FILE = Path("desk.json")
desk = json.loads(FILE.read_text())


def save(message):
    FILE.with_suffix(".new").write_text(json.dumps(desk))
    FILE.with_suffix(".new").replace(FILE)
    ui.notify(message)


def ticket_list():
    def edited(event):
        row = event.args["data"]
        next(each for each in desk["tickets"] if each["id"] == row["id"]).update(row)
        save(f"Ticket {row['id']} saved")

    async def delete():
        chosen = {row["id"] for row in await grid.get_selected_rows()}
        question.text = f"Delete {len(chosen)} tickets?"
        if await dialog:
            desk["tickets"] = [each for each in desk["tickets"] if each["id"] not in chosen]
            save(f"{len(chosen)} tickets deleted")
            show()

    def show():
        grid.options["rowData"] = [dict(each) for each in desk["tickets"]]
        grid.update()

    states = {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": desk["states"]}}
    columns = [
        {"field": "id", "filter": "agNumberColumnFilter"},
        {"field": "subject", "flex": 2},
        {"field": "customer"},
        {"field": "city"},
        {"field": "state", "editable": True} | states,
        {"field": "hours", "editable": True},
    ]
    options = {
        "columnDefs": columns,
        "defaultColDef": {"filter": True, "floatingFilter": True, "flex": 1},
        "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
    }
    grid = (
        ui.aggrid(options, auto_size_columns=False).classes("h-96").on("cellValueChanged", edited)
    )
    show()
    with ui.dialog() as dialog, ui.card():
        question = ui.label()
        with ui.row():
            ui.button("Delete", on_click=lambda: dialog.submit(True))
            ui.button("Cancel", on_click=lambda: dialog.submit(False))
    ui.button("Delete selected", icon="delete", on_click=delete)
    return show


def ticket_form(show):
    def create():
        if not (fields["subject"].value and fields["customer"].value):
            ui.notify("A ticket needs a subject and a customer", type="negative")
            return
        number = max(each["id"] for each in desk["tickets"]) + 1
        values = {name: field.value for name, field in fields.items()}
        desk["tickets"].append(values | {"id": number, "state": "open", "hours": 0})
        save(f"Ticket {number} created")
        show()

    fields = {
        "subject": ui.input("Subject"),
        "customer": ui.select(desk["customers"], label="Customer", with_input=True),
        "topics": ui.select(desk["topics"], label="Topics", multiple=True).props("use-chips"),
        "due": ui.date_input("Due date"),
    }
    ui.label("Urgency")
    fields["urgency"] = ui.slider(min=1, max=10, value=3).props("label-always")
    for field in fields.values():
        field.classes("w-96")
    fields["call_back"] = ui.switch("Call back")
    ui.button("Create ticket", on_click=create)


def notice_form():
    files = {}

    async def uploaded(event):
        files[event.file.name] = await event.file.text()

    def publish():
        desk["notice"] = {"html": editor.value, "files": dict(files)}
        save("Notice published")

    editor = ui.editor(placeholder="Write a notice for all customers").classes("w-full")
    ui.upload(label="Attachment", on_upload=uploaded)
    ui.button("Publish", on_click=publish)


@ui.page("/")
def home():
    with ui.header(), ui.tabs() as tabs:
        for name in ("Tickets", "New ticket", "Notice"):
            ui.tab(name)
    with ui.tab_panels(tabs, value="Tickets").classes("w-full"):
        with ui.tab_panel("Tickets"):
            show = ticket_list()
        with ui.tab_panel("New ticket"):
            ticket_form(show)
        with ui.tab_panel("Notice"):
            notice_form()


ui.run(host="127.0.0.1", port=int(sys.argv[1]), title="Help desk", show=False, reload=False)
