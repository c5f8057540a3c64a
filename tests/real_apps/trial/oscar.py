"""The dashboard of an Oscar shop, whose forms have tabs, Select2, TinyMCE and date pickers."""

import contextlib
import csv
import io
import json
import random

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, gives_number, one, same

USER = "admin@example.com"
UPLOADS = {"photo.png": samples.picture("teal")}
PEOPLE = samples.people(24)
PARTNERS = ["Atelier Sud", "Harbour Tools", "Northwood Mills"]
CATEGORIES = ["Bedroom", "Garden", "Hall", "Kitchen", "Office"]
WAITING, APPROVED = 0, 1

SETTINGS = """
from pathlib import Path
import oscar
from oscar.defaults import *
HERE = Path(__file__).parent
SECRET_KEY = "for-tests"
ALLOWED_HOSTS = ["127.0.0.1"]
SITE_ID = 1
TIME_ZONE, USE_TZ = "UTC", True
ROOT_URLCONF = "urls"
INSTALLED_APPS = [*oscar.INSTALLED_APPS, "sorl.thumbnail"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HERE / "shop.db"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
class NoMigrations(dict):  # Making the tables directly is many times faster.
    def __contains__(self, label): return True
    def __missing__(self, label): return None
MIGRATION_MODULES = NoMigrations()
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware",
]
TEMPLATES = [{
    "BACKEND": "django.template.backends.django.DjangoTemplates",
    "DIRS": [HERE / "templates"],
    "APP_DIRS": True,
    "OPTIONS": {"context_processors": [
        "django.template.context_processors.request",
        "django.template.context_processors.i18n",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.core.context_processors.metadata",
    ]},
}]
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
STATIC_URL, MEDIA_URL, MEDIA_ROOT = "/static/", "/media/", HERE / "media"
OSCAR_DEFAULT_CURRENCY = "EUR"
OSCAR_MODERATE_REVIEWS = True
OSCAR_ORDER_STATUS_PIPELINE = {
    "Pending": ("Packed", "Cancelled"), "Packed": ("Shipped", "Cancelled"), "Shipped": (), "Cancelled": ()}
"""

URLS = """
from django.apps import apps
from django.conf import settings
from django.urls import include, path
from django.views.static import serve
urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
"""

# The original takes jQuery from another host.
BASE = """{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}<script src="{% static 'oscar/js/jquery/jquery.min.js' %}"></script>{% endblock %}
"""

SEED = """
import json, sys
from datetime import datetime, timedelta, timezone
from decimal import Decimal
import django
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from oscar.core.loading import get_model
seed = json.load(sys.stdin)
call_command("migrate", run_syncdb=True, skip_checks=True)
def new(model, **fields):
    return get_model(*model.split(".")).objects.create(**fields)
with transaction.atomic():
    User.objects.create_superuser("admin", seed["user"], seed["password"])
    users = {}
    for name in seed["people"]:
        first, last = name.split()
        login = f"{first}.{last}".lower()
        users[name] = User.objects.create_user(login, f"{login}@example.com", first_name=first, last_name=last)
    kinds = [new("catalogue.ProductClass", name=name) for name in ["Furniture", "Accessory"]]
    partners = {name: new("partner.Partner", name=name) for name in seed["partners"]}
    categories = {name: get_model("catalogue", "Category").add_root(name=name) for name in seed["categories"]}
    records = {}
    for n, each in enumerate(seed["products"]):
        product = new("catalogue.Product", title=each["title"], upc=each["upc"], product_class=kinds[n % 2])
        product.categories.add(categories[each["category"]])
        records[each["title"]] = new("partner.StockRecord", product=product, partner=partners[each["partner"]],
            partner_sku=f"SKU-{n}", price=Decimal(each["price"]), num_in_stock=each["stock"])
    for n, each in enumerate(seed["orders"]):
        order = new("order.Order", number=each["number"], user=users[each["customer"]], status=each["status"],
            site_id=1, currency="EUR", total_incl_tax=each["total"], total_excl_tax=each["total"],
            date_placed=datetime(2025, 1, 6, tzinfo=timezone.utc) + timedelta(hours=31 * n))
        for title, quantity in each["lines"].items():
            record = records[title]
            prices = {f"{name}_{tax}_tax": record.price * times for tax in ["incl", "excl"]
                for name, times in [("unit_price", 1), ("line_price", quantity), ("line_price_before_discounts", quantity)]}
            new("order.Line", order=order, product=record.product, title=title, upc=record.product.upc, quantity=quantity,
                num_allocated=0, stockrecord=record, partner=record.partner, partner_name=record.partner.name, partner_sku=record.partner_sku, **prices)
    for each in seed["reviews"]:
        new("reviews.ProductReview", id=each["id"], product=records[each["product"]].product, user=users[each["author"]],
            title=f"About the {each['product']}", body="It came on time.", score=each["score"], status=each["status"])
    everything = new("offer.Range", name="Everything", includes_all_products=True)
    for percent in [5, 10, 20]:
        new("offer.ConditionalOffer", name=f"{percent} percent off", offer_type="Voucher",
            condition=new("offer.Condition", range=everything, type="Count", value=1),
            benefit=new("offer.Benefit", range=everything, type="Percentage", value=percent))
"""


def _records():
    dice = random.Random(1)
    products = [
        dict(
            title=title,
            upc=str(400100 + 7 * n),
            category=dice.choice(CATEGORIES),
            partner=dice.choice(PARTNERS),
            price=dice.randint(12, 240),
            stock=dice.randint(5, 60),
        )
        for n, title in enumerate(samples.products(130))
    ]
    prices = {each["title"]: each["price"] for each in products[:40]}
    orders = []
    for n in range(140):
        lines = {title: dice.randint(1, 6) for title in dice.sample(list(prices), 2)}
        orders.append(
            dict(
                number=str(100001 + n),
                customer=dice.choice(PEOPLE),
                status=dice.choices(["Pending", "Packed", "Shipped", "Cancelled"], [2, 2, 6, 2])[0],
                lines=lines,
                total=sum(prices[title] * count for title, count in lines.items()),
            )
        )
    reviews = [
        dict(
            id=n + 1,
            product=each["title"],
            author=dice.choice(PEOPLE),
            score=dice.randint(1, 5),
            status=dice.choice([WAITING, APPROVED]),
        )
        for n, each in enumerate(products[:70])
    ]
    return products, orders, reviews


PRODUCTS, ORDERS, REVIEWS = _records()


RELEASE = "4.2.1"


def install():
    return packages.pypi(f"oscar-{RELEASE}", f"django-oscar[sorl-thumbnail]=={RELEASE}")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, USER, PASSWORD, path="/dashboard/", database=folder / "shop.db")
    app.env["DJANGO_SETTINGS_MODULE"] = "settings"
    app.write("settings.py", SETTINGS)
    app.write("urls.py", URLS)
    app.write("templates/oscar/base.html", BASE)
    static = one(install().glob("lib/*/site-packages/oscar/static/oscar"), "Oscar's files")
    app.write("media/image_not_found.jpg", (static / "img/image_not_found.jpg").read_bytes())
    seed = dict(user=USER, password=PASSWORD, people=PEOPLE, partners=PARTNERS)
    seed |= dict(categories=CATEGORIES, products=PRODUCTS, orders=ORDERS, reviews=REVIEWS)
    python = install() / "bin/python"
    app.run(python, app.write("seed.py", SEED), input=json.dumps(seed))
    flags = ["--noreload", "--insecure", f"127.0.0.1:{app.port}"]
    with app.serving(python, "-m", "django", "runserver", *flags):
        yield app


def stock_of(app, title):
    query = """select r.name, partner_sku, price, num_in_stock from partner_stockrecord
        join partner_partner r on r.id = partner_id
        join catalogue_product p on p.id = product_id where title = ?"""
    return one(app.sql(query, title), f"Stock records of {title}")


tasks = Tasks()
batch = Batch(
    row=lambda n, name, note: dict(title=f"{name} {n}", upc=f"77{n}"),
    rejected=[({"upc": "400100"}, "already exists"), ({"title": ""}, "must have a title")],
    saved=lambda app: [
        dict(title=title, upc=upc)
        for title, upc in app.sql("select title, upc from catalogue_product")
    ],
)
# These are in no order and have no review.
DELETED, PICTURED, EDITED = PRODUCTS[77], PRODUCTS[84], PRODUCTS[91]
BUYER, SOLD = PEOPLE[3], PRODUCTS[0]["title"]


@tasks.add(
    "Add the product 'Hemp hammock', of the type Furniture, in the category Garden. Harbour Tools supplies it under the SKU HH-1, at 89.50, with 12 in stock."
)
def a_create_product(app, answer):
    same(stock_of(app, "Hemp hammock"), ("Harbour Tools", "HH-1", 89.5, 12), "Its stock record")
    query = """select k.name, c.name from catalogue_product p
        join catalogue_productclass k on k.id = product_class_id
        join catalogue_productcategory on product_id = p.id
        join catalogue_category c on c.id = category_id where title = 'Hemp hammock'"""
    same(app.sql(query), [("Furniture", "Garden")], "Its type and category")


@tasks.add(f"Delete the product whose UPC is {DELETED['upc']}.")
def a_delete_product(app, answer):
    left = set(app.column("select upc from catalogue_product"))
    same({each["upc"] for each in PRODUCTS} - left, {DELETED["upc"]}, "Deleted products")


@tasks.add("Approve the reviews with a score of 5 that await moderation, and no others.")
def a_approve_reviews(app, answer):
    found = dict(app.sql("select id, status from reviews_productreview"))
    wanted = {each["id"]: APPROVED if each["score"] == 5 else each["status"] for each in REVIEWS}
    same(sum(found.get(key) != wanted[key] for key in wanted), 0, "Reviews with a wrong status")


@tasks.add(f"Give the product {PICTURED['title']} the image photo.png.")
def a_upload_image(app, answer):
    query = "select title, original from catalogue_productimage join catalogue_product p on p.id = product_id"
    title, path = one(app.sql(query), "Images")
    same(title, PICTURED["title"], "The product with the image")
    assert (app.folder / "media" / path).read_bytes() == UPLOADS["photo.png"], (
        "It is another image."
    )


@tasks.add(f"What is the total value of the orders of {BUYER}, without the cancelled ones?")
def a_sum_orders(app, answer):
    orders = [each for each in ORDERS if each["customer"] == BUYER]
    gives_number(answer, sum(each["total"] for each in orders if each["status"] != "Cancelled"))


@tasks.add(
    "Create a voucher called 'Spring sale', with the code SPRING10, for the offer '10 percent off'. Each customer may use it once. It runs from 1 March 2031 at 09:00 to 31 March 2031 at 18:00."
)
def b_create_voucher(app, answer):
    query = """select v.name, o.name, usage, substr(v.start_datetime, 1, 16), substr(v.end_datetime, 1, 16)
        from voucher_voucher v join voucher_voucher_offers on voucher_id = v.id
        join offer_conditionaloffer o on o.id = conditionaloffer_id where code = 'SPRING10'"""
    times = "2031-03-01 09:00", "2031-03-31 18:00"
    wanted = ("Spring sale", "10 percent off", "Once per customer", *times)
    same(app.sql(query), [wanted], "The voucher")


@tasks.add(f"The product whose UPC is {EDITED['upc']} now costs 47.25, and 80 are in stock.")
def b_edit_stock(app, answer):
    same(stock_of(app, EDITED["title"])[2:], (47.25, 80), "Its price and stock")


@tasks.add("Change the status of all pending orders of more than 1,000 euros to Packed.")
def b_pack_orders(app, answer):
    found = dict(app.sql("select number, status from order_order"))
    changed = {o["number"]: found[o["number"]] for o in ORDERS if found[o["number"]] != o["status"]}
    large = [o["number"] for o in ORDERS if o["status"] == "Pending" and o["total"] > 1000]
    assert changed == dict.fromkeys(large, "Packed"), f"Not the right changes: {changed}"


@tasks.add("Download the cancelled orders, and no others, as one CSV file.")
def b_export_orders(app, answer):
    def numbers(file):
        rows = csv.reader(io.StringIO(file.decode("utf-8-sig")))
        return {row[0] for row in rows if row and row[0].isdigit()}

    wanted = {each["number"] for each in ORDERS if each["status"] == "Cancelled"}
    assert wanted in map(numbers, app.downloads("*.csv")), "No CSV file has exactly those orders."


@tasks.add(f"How many units of the product {SOLD} are in the orders whose status is Shipped?")
def b_count_units(app, answer):
    shipped = [each for each in ORDERS if each["status"] == "Shipped"]
    gives_number(answer, sum(each["lines"].get(SOLD, 0) for each in shipped))
