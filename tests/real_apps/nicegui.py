"""A help desk of ours in NiceGUI, which brings Quasar and AG Grid."""

import contextlib
import json
import random
import re
from pathlib import Path

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Batch, Tasks, gives_number, one, same

UPLOADS = {"opening-hours.txt": b"Monday to Thursday, 9 to 17\n"}
CUSTOMERS = sorted(samples.people(80))


def install():
    return packages.pypi("nicegui", "nicegui==4.2.0")


def seed():
    dice = random.Random(1)
    tickets = [
        {
            "id": number,
            "subject": f"{product} arrived damaged",
            "customer": dice.choice(CUSTOMERS),
            "city": dice.choice(samples.CITIES),
            "state": "spam" if number % 70 == 9 else dice.choice(["open", "waiting"]),
            "hours": dice.randint(10, 40),
        }
        for number, product in enumerate(samples.products(300), 1)
    ]
    return {
        "tickets": tickets,
        "customers": CUSTOMERS,
        "states": ["open", "waiting", "solved", "spam"],
        "topics": ["Billing", "Delivery", "Quality", "Returns", "Warranty"],
    }


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace)
    app.write("desk.json", json.dumps(seed()))
    script = Path(__file__).with_name("ours") / "help_desk.py"
    with app.serving(install() / "bin/python", script, app.port):
        yield app


def tickets(app, **wanted):
    return [each for each in app.json("desk.json")["tickets"] if wanted.items() <= each.items()]


tasks = Tasks()


@tasks.add(
    f"Create a ticket 'Wrong colour' for {CUSTOMERS[66]} with the topics Quality and Returns, due on 20 May 2031, with urgency 8 and a call back."
)
def create_ticket(app, answer):
    ticket = one(tickets(app, subject="Wrong colour"), "Such tickets")
    wanted = dict(customer=CUSTOMERS[66], due="2031-05-20", urgency=8, call_back=True)
    same({key: ticket[key] for key in wanted}, wanted, "The ticket")
    same(sorted(ticket["topics"] or []), ["Quality", "Returns"], "Topics")


@tasks.add("Set the state of ticket 247 to solved, and its hours to 6.")
def edit_ticket(app, answer):
    ticket = one(tickets(app, id=247), "Tickets 247")
    same((ticket["state"], ticket["hours"]), ("solved", 6), "State and hours")


@tasks.add("Delete all tickets whose state is spam, and no others.")
def delete_spam(app, answer):
    left = {each["id"] for each in tickets(app)}
    deleted = [each["id"] for each in seed()["tickets"] if each["id"] not in left]
    same(deleted, [each["id"] for each in seed()["tickets"] if each["state"] == "spam"], "Deleted")


@tasks.add(
    "Publish the notice 'We are closed on Friday', with only the word Friday in bold, and opening-hours.txt attached."
)
def publish_notice(app, answer):
    notice = app.json("desk.json").get("notice")
    assert notice, "No notice is published."
    html = notice["html"].replace("&nbsp;", " ")
    same(re.sub("<.*?>", "", html).strip(" ."), "We are closed on Friday", "The text")
    bold = re.findall(r"<(?:b|strong)\b[^>]*>(.*?)</", html)
    same("".join(bold).strip(" ."), "Friday", "What is bold")
    same(notice["files"], {name: text.decode() for name, text in UPLOADS.items()}, "Files")


@tasks.add("How many hours do the waiting tickets from Leeds have in all?")
def sum_hours(app, answer):
    gives_number(answer, sum(each["hours"] for each in tickets(app, city="Leeds", state="waiting")))


batch = Batch(
    row=lambda n, name, note: dict(
        subject=f"{name} {n}", customer=CUSTOMERS[n % 80], due=note and f"2031-05-{10 + n % 19}"
    ),
    rejected=[({"subject": ""}, "needs a subject")] * 2,
    saved=lambda app: [
        dict(subject=each["subject"], customer=each["customer"], due=each.get("due") or "")
        for each in tickets(app)
    ],
)
