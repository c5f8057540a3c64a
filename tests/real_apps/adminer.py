"""Adminer, on a shop's SQLite database."""

import contextlib
import csv
import io
import random
import sqlite3

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, gives_number, same

SUPPLIERS = [("Northwood Mills", "Bergen"), ("Atelier Sud", "Lyon"), ("Ferro & Figli", "Turin")]
UPLOADS = {
    "suppliers.csv": "".join(f"{a},{b}\n" for a, b in [("name", "city"), *SUPPLIERS]).encode()
}

# SQLite has no passwords, and Adminer refuses a login without one.
INDEX = """<?php
function adminer_object() {
    foreach (['plugin', 'version-noverify', 'login-password-less'] as $name) {
        include_once "/usr/share/adminer/plugins/$name.php";
    }
    $login = new AdminerLoginPasswordLess(password_hash('%s', PASSWORD_BCRYPT, ['cost' => 4]));
    return new AdminerPlugin([new AdminerVersionNoverify(), $login]);
}
include '/usr/share/adminer/adminer.php';
"""

SCHEMA = """
create table customers (id integer primary key, name text not null, city text, email text);
create table orders (id integer primary key, customer_id integer references customers(id), status text, total real);
create table suppliers (id integer primary key, name text not null, city text);
"""


LANGUAGES = ("de", "ja", "ar")


def install():
    packages.debian("adminer", "/usr/share/adminer/adminer.php")


@contextlib.contextmanager
def start(folder, workspace):
    note = "The system is SQLite 3, and the database is ../shop.db"
    app = App(folder, workspace, "admin", PASSWORD, note, database=folder / "shop.db")
    dice = random.Random(1)
    with contextlib.closing(sqlite3.connect(app.database)) as db, db:
        db.executescript(SCHEMA)
        for name in samples.people(180):
            row = name, dice.choice(samples.CITIES), f"{name.lower().replace(' ', '.')}@example.com"
            db.execute("insert into customers values (null, ?, ?, ?)", row)
        for _ in range(600):
            status = dice.choices(["paid", "shipped", "cancelled"], [5, 5, 1])[0]
            row = dice.randint(1, 180), status, dice.randint(20, 900)
            db.execute("insert into orders values (null, ?, ?, ?)", row)
    app.kept = app.sql("select * from orders where status != 'cancelled'")
    app.env["TMPDIR"] = str(folder)  # Where it keeps its key and counts failed logins.
    with app.php(app.write("www/index.php", INDEX % PASSWORD).parent):
        yield app


tasks = Tasks()
MOVER = samples.people(180)[142]


@tasks.add(f"The customer {MOVER} has a new e-mail address, moved@example.org. Edit that record.")
def edit_row(app, answer):
    found = app.column("select name from customers where email = 'moved@example.org'")
    same(found, [MOVER], "Customers with the new address")


@tasks.add(
    "With the table designer, not SQL, create a table called coupons with the columns id (integer, auto increment), code (text) and discount (real, may be null)."
)
def create_table(app, answer):
    columns = app.sql("select name, lower(type), pk, `notnull` from pragma_table_info('coupons')")
    wanted = [("id", "integer", 1), ("code", "text", 0), ("discount", "real", 0)]
    same([each[:3] for each in columns], wanted, "Name, type and key of the columns")
    assert not columns[2][3], "discount may not be null."


@tasks.add("Import the rows of suppliers.csv into the suppliers table.")
def import_csv(app, answer):
    same(sorted(app.sql("select name, city from suppliers")), sorted(SUPPLIERS), "Suppliers")


@tasks.add("Download the orders whose status is not cancelled, and no others, as a CSV file.")
def export_orders(app, answer):
    def ids(file):
        rows = csv.reader(io.StringIO(file.decode("utf-8-sig").replace(";", ",")))
        return {int(row[0]) for row in rows if row and row[0].isdigit()}

    found = [ids(file) for file in app.downloads("*.csv")]
    assert {row[0] for row in app.kept} in found, "No CSV file has exactly those orders."


@tasks.add("What is the sum of the totals of the paid orders of customers in Porto?")
def paid_in_porto(app, answer):
    query = "select sum(total) from orders join customers c on c.id = customer_id where city = 'Porto' and status = 'paid'"
    gives_number(answer, *app.column(query))


MEMBERS = "create table members (id integer primary key, name text not null unique, note text, age integer check (age < 130))"
batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}", note=note, age=str(20 + n % 70)),
    rejected=[
        ({"name": "First example 1"}, "UNIQUE constraint"),
        ({"age": "140"}, "CHECK constraint"),
    ],
    saved=lambda app: [
        dict(name=name, note=note or "", age=str(age))
        for name, note, age in app.sql("select name, note, age from members")
    ],
    prepare=lambda app: app.sql(MEMBERS),
)
