"""Trac, an issue tracker whose pages are made on the server."""

import contextlib
import csv
import io
import json
import random
from collections import Counter

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Tasks, gives_number, names, one, same

OWNERS = ["amara", "bjorn", "chloe", "dmitri", "esther", "farouk"]
COMPONENTS = ["Billing", "Catalogue", "Checkout", "Search", "Shipping"]
MILESTONES = ["Spring", "Summer", "Autumn", "Winter"]
UPLOADS = {"crash.log": b"12:00:01 worker 3 ran out of memory\n"}

SEED = """
import json, sys
from datetime import datetime, timedelta, timezone
from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
seed = json.load(sys.stdin)
env = Environment(sys.argv[1], create=True, options=[
    ("project", "name", "Web shop"),
    ("header_logo", "src", ""),
    ("components", "tracopt.ticket.deleter.*", "enabled"),
    ("ticket-custom", "hours", "text"),
    ("ticket-custom", "hours.label", "Estimated hours"),
])
PermissionSystem(env).grant_permission("anonymous", "TRAC_ADMIN")
with env.db_transaction as db:
    for table, names in seed["lists"].items():
        db(f"delete from {table}")
        db.executemany(f"insert into {table} (name) values (%s)", [(name,) for name in names])
    for n, fields in enumerate(seed["tickets"]):
        ticket = Ticket(env)
        ticket.populate(fields)
        ticket.insert(datetime(2025, 1, 6, tzinfo=timezone.utc) + timedelta(hours=17 * n))
"""


def _tickets():
    dice = random.Random(1)
    faults = ["has the wrong price", "has no picture", "is listed twice", "loads slowly"]
    for number, product in enumerate(samples.products(260), 1):
        closed = dice.random() < 0.25
        yield dict(
            id=number,
            summary=f"{product} {dice.choice(faults)}",
            description=f"Reported by a customer in {dice.choice(samples.CITIES)}.",
            type=dice.choice(["defect", "defect", "enhancement", "task"]),
            priority=dice.choice(["critical", "major", "major", "minor", "trivial"]),
            component=dice.choice(COMPONENTS),
            milestone=dice.choice(MILESTONES),
            owner=dice.choice(OWNERS),
            reporter=dice.choice(OWNERS),
            status="closed" if closed else dice.choice(["assigned", "accepted"]),
            resolution="fixed" if closed else "",
            hours=str(dice.randint(1, 24)),
        )


TICKETS = list(_tickets())


def seeded(is_open=True, **fields):
    return [
        each
        for each in TICKETS
        if (each["status"] != "closed") == is_open and fields.items() <= each.items()
    ]


def install():
    return packages.pypi("trac", "Trac==1.6", "setuptools<81")  # It needs pkg_resources.


@contextlib.contextmanager
def start(folder, workspace):
    note = "No login is needed, and the visitor has every permission."
    app = App(folder, workspace, note=note, path="/query", database=folder / "env/db/trac.db")
    programs = install() / "bin"
    seed = {
        "lists": {"component": COMPONENTS, "milestone": MILESTONES, "version": ["1.0", "2.0"]},
        "tickets": TICKETS,
    }
    app.run(programs / "python", app.write("seed.py", SEED), folder / "env", input=json.dumps(seed))
    with app.serving(programs / "tracd", "-s", "-b", "127.0.0.1", "-p", app.port, folder / "env"):
        yield app


def fields_of(app, summary, fields):
    found = app.sql(f"select {fields} from ticket where summary = ?", summary)
    return one(found, f"Tickets called {summary}")


def changed(app, field):
    """The new value of each seeded ticket that has one."""
    now = dict(app.sql(f"select id, coalesce({field}, '') from ticket"))
    return {t["id"]: now[t["id"]] for t in TICKETS if now.get(t["id"], t[field]) != t[field]}


tasks = Tasks()
# Of a component that no bulk action or question is about.
EDITED, ATTACHED, DELETED = seeded(component="Catalogue", priority="minor")[-3:]


@tasks.add(
    "File a ticket with the summary 'Gift wrap option' and the description 'Customers ask for it.' It is an enhancement of minor priority, for the component Catalogue and the milestone Autumn."
)
def a_create_ticket(app, answer):
    found = fields_of(app, "Gift wrap option", "description, type, priority, component, milestone")
    wanted = ("Customers ask for it.", "enhancement", "minor", "Catalogue", "Autumn")
    same(found, wanted, "The ticket")


@tasks.add(f"Make the ticket '{EDITED['summary']}' a blocker, with the comment 'Seen again today.'")
def a_raise_priority(app, answer):
    same(changed(app, "priority"), {EDITED["id"]: "blocker"}, "New priorities")
    query = "select newvalue from ticket_change where field = 'comment' and ticket = ?"
    assert "Seen again today" in " ".join(app.column(query, EDITED["id"])), "It lacks the comment."


@tasks.add("Move all of the open Search tickets of the milestone Spring to the milestone Summer.")
def a_move_tickets(app, answer):
    wanted = {each["id"]: "Summer" for each in seeded(component="Search", milestone="Spring")}
    same(changed(app, "milestone"), wanted, "New milestones")


@tasks.add(
    f"Attach crash.log to the ticket '{ATTACHED['summary']}', with the description 'From the night shift'."
)
def a_attach_log(app, answer):
    found = app.sql("select type, id, filename, size, description from attachment")
    size = len(UPLOADS["crash.log"])
    wanted = ("ticket", str(ATTACHED["id"]), "crash.log", size, "From the night shift")
    same(found, [wanted], "Attachments")


@tasks.add("How many hours in all are estimated for the open Billing tickets that esther owns?")
def a_sum_hours(app, answer):
    tickets = seeded(component="Billing", owner="esther")
    gives_number(answer, sum(int(each["hours"]) for each in tickets))


@tasks.add(
    "File a ticket with the summary 'Renew the certificate' and the keyword security. It is a task of critical priority, for the component Catalogue and version 2.0."
)
def b_create_ticket(app, answer):
    found = fields_of(app, "Renew the certificate", "keywords, type, priority, component, version")
    same(found, ("security", "task", "critical", "Catalogue", "2.0"), "The ticket")


@tasks.add(f"The ticket '{DELETED['summary']}' is spam. Delete it for good, do not just close it.")
def b_delete_ticket(app, answer):
    gone = {each["id"] for each in TICKETS} - set(app.column("select id from ticket"))
    same(gone, {DELETED["id"]}, "Deleted tickets")


@tasks.add("Close all of the open Shipping tickets of trivial priority as wontfix.")
def b_close_tickets(app, answer):
    ids = [each["id"] for each in seeded(component="Shipping", priority="trivial")]
    same(changed(app, "status"), dict.fromkeys(ids, "closed"), "New statuses")
    same(changed(app, "resolution"), dict.fromkeys(ids, "wontfix"), "New resolutions")


@tasks.add("Download the closed tickets of the component Checkout, and no others, as a CSV file.")
def b_export_tickets(app, answer):
    def ids(file):
        rows = csv.reader(io.StringIO(file.decode("utf-8-sig")))
        return {int(row[0]) for row in rows if row and row[0].isdigit()}

    wanted = {each["id"] for each in seeded(is_open=False, component="Checkout")}
    assert wanted in map(ids, app.downloads("*.csv")), "No CSV file has exactly those tickets."


@tasks.add("Who owns the most open defects of the component Checkout? Give only that name.")
def b_busiest_owner(app, answer):
    counts = Counter(each["owner"] for each in seeded(component="Checkout", type="defect"))
    names(answer.lower(), [name for name in OWNERS if counts[name] == max(counts.values())], OWNERS)
