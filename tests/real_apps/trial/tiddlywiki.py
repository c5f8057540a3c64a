"""TiddlyWiki, a notebook that is one page, and saves to its server in the background."""

import contextlib
import json
import random
from urllib.parse import quote

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Tasks, gives_number, names, same

PEOPLE = samples.people(120)
PRODUCTS = samples.products(90)
IMPORTED = [
    dict(title=name, tags="Supplier", text=f"Delivers on {day}.")
    for name, day in [("Northwood Mills", "Mondays"), ("Atelier Sud", "Fridays")]
]
UPLOADS = {"suppliers.json": json.dumps(IMPORTED).encode()}
EDITION = {
    "plugins": ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"],
    "themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"],
}
HOME = "Our contacts and products, by tag: " + " ".join(
    f"<<tag {tag}>>" for tag in ["Customer", "Lead", "Partner", "Product", "Meeting", "Scratch"]
)


def _tiddlers():
    dice = random.Random(1)
    for n, name in enumerate(PEOPLE):
        yield dict(
            title=name,
            tags="Partner" if n % 20 == 7 else dice.choice(["Customer", "Customer", "Lead"]),
            city=dice.choice(samples.CITIES),
            phone=f"555-01{n % 100:02}",
            text="Based in {{!!city}}. Phone {{!!phone}}.",
        )
    for n, name in enumerate(PRODUCTS):
        yield dict(
            title=name,
            tags="Product Discontinued" if n % 9 == 4 else "Product",
            price=str(dice.randint(12, 240)),
            stock=str(dice.randint(2, 60)),
            text="It costs {{!!price}} euros, and {{!!stock}} are in stock.",
        )
    for n in range(1, 41):
        topic = ["hiring", "pricing", "the catalogue", "the trade fair", "shipping"][n % 5]
        text = f"We talked about {topic} for {dice.randint(15, 95)} minutes."
        yield dict(title=f"Meeting {n:02}", tags="Meeting", text=text)
    for n in range(1, 15):
        yield dict(title=f"Jotting {n:02}", tags="Idea" if n % 4 == 0 else "Scratch", text="To do.")
    yield dict(title="Home", tags="", text=HOME)


TIDDLERS = {each["title"]: each for each in _tiddlers()}


def tagged(tag):
    return [title for title, each in TIDDLERS.items() if tag in each["tags"].split()]


def install():
    return packages.npm("tiddlywiki", "tiddlywiki@5.4.1")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace)
    app.write("wiki/tiddlywiki.info", json.dumps(EDITION))
    settings = {"$:/DefaultTiddlers": "Home", "$:/SiteTitle": "Shop notebook"}
    system = [dict(title=title, text=text) for title, text in settings.items()]
    for n, tiddler in enumerate([*TIDDLERS.values(), *system]):
        fields = tiddler | {"modified": f"2025{1 + n % 12:02}{1 + n % 28:02}090000000"}
        head = "".join(f"{key}: {value}\n" for key, value in fields.items() if key != "text")
        app.write(f"wiki/tiddlers/{n}.tid", f"{head}\n{tiddler['text']}")
    program = install() / "node_modules/tiddlywiki/tiddlywiki.js"
    with app.serving("node", program, "wiki", "--listen", "host=127.0.0.1", f"port={app.port}"):
        yield app


def titles(app):
    return {each["title"] for each in app.api("GET", "/recipes/default/tiddlers.json")}


def saved(app, title):
    assert title in titles(app), f"There is no tiddler called {title}."
    found = app.api("GET", f"/recipes/default/tiddlers/{quote(title)}")
    return found | found.get("fields", {}) | {"tags": sorted(found.get("tags", "").split())}


def has(app, title, /, **wanted):
    found = saved(app, title)
    found["text"] = found.get("text", "").strip()
    same({key: found.get(key) for key in wanted}, wanted, title)


def deleted(app, among):
    return set(among) - titles(app)


tasks = Tasks()
LEAVER, MOVER = tagged("Customer")[61], tagged("Lead")[-4]
OBSOLETE = tagged("Discontinued")


@tasks.add(
    "Add a tiddler called 'Nora Vidal' with the text 'Met at the fair.', the tag Lead and a field city set to Ghent. Its content type is plain text."
)
def a_create_contact(app, answer):
    has(app, "Nora Vidal", text="Met at the fair.", tags=["Lead"], city="Ghent", type="text/plain")


@tasks.add(f"{LEAVER} has asked to be forgotten. Delete that tiddler.")
def a_delete_contact(app, answer):
    same(deleted(app, PEOPLE), {LEAVER}, "Deleted contacts")


@tasks.add("Delete all of the tiddlers that are tagged Scratch.")
def a_delete_scratch(app, answer):
    others = TIDDLERS.keys() - {*PEOPLE, *PRODUCTS}
    same(deleted(app, others), set(tagged("Scratch")), "Deleted notes")


@tasks.add("Import the tiddlers of suppliers.json.")
def a_import_suppliers(app, answer):
    for each in IMPORTED:
        has(app, each["title"], text=each["text"], tags=["Supplier"])


@tasks.add("For how many minutes in all did our meetings talk about the trade fair?")
def a_sum_minutes(app, answer):
    texts = [TIDDLERS[title]["text"] for title in tagged("Meeting")]
    gives_number(answer, sum(int(text.split()[-2]) for text in texts if "trade fair" in text))


@tasks.add(
    "Add a tiddler called 'Hemp rope' with the text 'Sold by the metre.', the tag Product and a field price set to 3. Its content type is plain text."
)
def b_create_product(app, answer):
    has(app, "Hemp rope", text="Sold by the metre.", tags=["Product"], price="3", type="text/plain")


@tasks.add(
    f"{MOVER} has placed an order. Replace that contact's tag Lead with Customer, and set the phone field to 555-0777."
)
def b_edit_contact(app, answer):
    has(app, MOVER, **TIDDLERS[MOVER] | {"tags": ["Customer"], "phone": "555-0777"})


@tasks.add("Delete all of the products that are tagged Discontinued.")
def b_delete_discontinued(app, answer):
    same(deleted(app, PRODUCTS), set(OBSOLETE), "Deleted products")


@tasks.add("Download the tiddlers that are tagged Meeting, and no others, as one JSON file.")
def b_export_meetings(app, answer):
    def exported(file):
        with contextlib.suppress(ValueError, TypeError, KeyError):
            return {each["title"] for each in json.loads(file)}

    found = map(exported, app.downloads("*.json"))
    assert set(tagged("Meeting")) in found, "No JSON file has exactly those tiddlers."


@tasks.add("In which cities are the contacts that are tagged Partner? Name only those cities.")
def b_partner_cities(app, answer):
    names(answer, {TIDDLERS[title]["city"] for title in tagged("Partner")}, samples.CITIES)
