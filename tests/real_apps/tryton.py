"""Tryton, an ERP whose client reads and writes by JSON-RPC, and keeps a long poll open."""

import contextlib
import json
import shutil
from decimal import Decimal

from filelock import FileLock

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, gives_number, names, one, same

PARTIES = sorted(samples.people(80))
PRODUCTS = samples.products(30)
LANGUAGES = ("de",)

SETTINGS = """[web]
listen = 127.0.0.1:{port}
root = /usr/share/tryton-sao/www
[database]
uri = sqlite://
path = {folder}
[bus]
allow_subscribe = True
"""

SEED = """
import json, sys
from decimal import Decimal
from trytond.config import config
config.update_etc(sys.argv[1])
from trytond.pool import Pool
from trytond.transaction import Transaction
seed = json.load(sys.stdin)
Pool.start()
Pool("erp").init()
with Transaction().start("erp", 0):
    get = Pool("erp").get
    get("party.party").create([
        {"name": name, "addresses": [("create", [{"city": city}])]} for name, city in seed["parties"]])
    currency, = get("currency.currency").create([{"name": "Euro", "code": "EUR", "symbol": "€"}])
    company, = get("company.company").create([{"party": 1, "currency": currency.id}])
    admin = get("res.user").search([("login", "=", "admin")])
    get("res.user").write(admin, {"companies": [("add", [company.id])], "company": company.id})
    unit, = get("product.uom").search([("name", "=", "Unit")])
    with Transaction().set_context(company=company.id):
        get("product.template").create([
            {"name": name, "default_uom": unit.id, "list_price": Decimal(20 + 3 * n), "products": [("create", [{}])]}
            for n, name in enumerate(seed["products"])])
    items = get("ir.module.config_wizard.item")
    items.write(items.search([]), {"state": "done"})
"""


def install():
    packages.debian("tryton", "/usr/share/doc/tryton-modules-product")


def seeded_database(app, settings):
    """Making it takes a minute, so it is made once."""
    kept = packages.STORE / "tryton.sqlite"
    with FileLock(packages.STORE / "tryton.lock"):
        if not kept.exists():
            app.database.touch()
            app.env["TRYTONPASSFILE"] = str(app.write("password", PASSWORD))
            modules = ["-u", "party", "product", "--activate-dependencies", "-l", *LANGUAGES]
            app.run("trytond-admin", "-c", settings, "-d", "erp", "--email=", "-p", *modules)
            parties = [(name, samples.CITIES[n % 6]) for n, name in enumerate(PARTIES)]
            seed = json.dumps({"parties": parties, "products": PRODUCTS})
            app.run("/usr/bin/python3", app.write("seed.py", SEED), settings, input=seed)
            shutil.copy(app.database, kept)
    return kept


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, "admin", PASSWORD, database=folder / "erp.sqlite")
    settings = app.write("trytond.conf", SETTINGS.format(port=app.port, folder=folder))
    shutil.copy(seeded_database(app, settings), app.database)
    with app.serving("trytond", "-c", settings, "-d", "erp"):
        yield app


def price_of(app, name):
    query = """select p.list_price from product_list_price p
        join product_template t on t.id = p.template where t.name = ?"""
    price = one(app.column(query, name), f"Prices of {name}")
    return Decimal(price.decode() if isinstance(price, bytes) else str(price))


def set_language(app, code):
    app.sql("update res_user set language = (select id from ir_lang where code = ?)", code)


tasks = Tasks()


@tasks.add("How many parties are there? Count the rows of the list.")
def count_parties(app, answer):
    gives_number(answer, len(app.column("select id from party_party")))


@tasks.add("Which products cost more than 100?")
def dear_products(app, answer):
    names(answer, [name for name in PRODUCTS if price_of(app, name) > 100], PRODUCTS)


@tasks.add("Create the party Harbour Tools, with an address in Bergen.")
def create_party(app, answer):
    query = "select city from party_party p join party_address on party = p.id where p.name = ?"
    same(app.column(query, "Harbour Tools"), ["Bergen"], "Its cities")


@tasks.add(f"Set the list price of {PRODUCTS[4]} to 47.50.")
def change_price(app, answer):
    same(price_of(app, PRODUCTS[4]), Decimal("47.5"), "The price")


@tasks.add("Create the product Hemp rope, which is sold by the meter at 3.20.")
def create_product(app, answer):
    query = "select u.name from product_template t join product_uom u on u.id = default_uom where t.name = ?"
    same(app.column(query, "Hemp rope"), ["Meter"], "Its unit")
    same(price_of(app, "Hemp rope"), Decimal("3.2"), "The price")


batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}", price=str(1000 + n)),
    rejected=[({"name": ""}, "required")] * 2,
    saved=lambda app: [
        dict(name=name, price=f"{price_of(app, name):.0f}")
        for name in app.column("select name from product_template")
    ],
)
