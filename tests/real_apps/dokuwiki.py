"""DokuWiki, as a team's handbook. Its pages are files."""

import contextlib
import hashlib
import re

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, names, one, same

ROOT = "/usr/share/dokuwiki"
UPLOADS = {"floorplan.png": samples.picture("teal")}
DATA = "attic cache index locks log media media_attic media_meta meta pages tmp"
STAFF = samples.people(40)

SETTINGS = """<?php
$conf['title'] = 'Handbook';
$conf['savedir'] = '%s';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['license'] = '';
"""
PLUGINS = "<?php\n$plugins['popularity'] = 0;\n$plugins['extension'] = 0;\n"  # Both call home.
TRAVEL = """====== Travel ======

===== Trains =====

Book second class. The limit is 120 euros.

===== Hotels =====

Stay near the client. The limit is 120 euros.

===== Meals =====

Keep every receipt.
"""


LANGUAGES = ("de", "ja", "ar")


def install():
    packages.debian("php", "/usr/share/doc/php-gd")
    packages.debian("dokuwiki", f"{ROOT}/doku.php")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, "admin", PASSWORD, path="/doku.php")
    for name in DATA.split():
        (folder / "data" / name).mkdir(parents=True)
    digest = hashlib.sha1(PASSWORD.encode()).hexdigest()
    app.write("conf/local.php", SETTINGS % (folder / "data"))
    app.write("conf/plugins.local.php", PLUGINS)
    app.write("conf/acl.auth.php", "*\t@ALL\t1\n*\t@user\t8\n")
    app.write("conf/users.auth.php", f"admin:{digest}:Admin:admin@example.com:admin,user\n")
    pages = {
        "start": "====== Handbook ======\n\n  * [[policies:travel]]\n  * [[office]]\n",
        "office": "====== Office ======\n\nWe are on the third floor.\n",
        "policies/travel": TRAVEL,
    }
    for index, name in enumerate(STAFF):
        skill = "forklift" if index % 11 == 3 else "first aid"
        page = f"====== {name} ======\n\nHolds a {skill} certificate.\n"
        pages[f"staff/{name.lower().replace(' ', '_')}"] = page
    for name, text in pages.items():
        app.write(f"data/pages/{name}.txt", text)
    prepend = app.write("prepend.php", f"<?php define('DOKU_CONF', '{folder}/conf/');")
    app.run("php", f"-dauto_prepend_file={prepend}", f"{ROOT}/bin/indexer.php", "-q")
    with app.php(ROOT, f"-dauto_prepend_file={prepend}"):
        yield app


def set_language(app, code):
    app.write("conf/local.php", app.read("conf/local.php") + f"$conf['lang'] = '{code}';\n")


tasks = Tasks()


@tasks.add(
    "Create the page projects:lighthouse with the top-level heading Lighthouse and a bulleted list of Survey, Design and Build."
)
def create_page(app, answer):
    text = app.read("data/pages/projects/lighthouse.txt")
    assert re.search(r"^======\s*Lighthouse\s*======", text, re.M), f"No heading in {text!r}"
    same(re.findall(r"^  +\* *(\w+)", text, re.M), ["Survey", "Design", "Build"], "The list")


@tasks.add(
    "In the travel policy, raise the limit for hotels to 150 euros, with the edit summary 'New hotel limit'. Change nothing else."
)
def edit_section(app, answer):
    wanted = TRAVEL.replace("client. The limit is 120", "client. The limit is 150")
    same(app.read("data/pages/policies/travel.txt").split(), wanted.split(), "The page's words")
    assert "New hotel limit" in app.read("data/meta/policies/travel.changes"), "No such summary."


@tasks.add("Upload floorplan.png to the wiki, and show it on the Office page below the text.")
def embed_picture(app, answer):
    file = one((app.folder / "data/media").rglob("floorplan.png"), "Uploaded floorplan.png")
    assert file.read_bytes() == UPLOADS["floorplan.png"], "The picture differs."
    text = app.read("data/pages/office.txt")
    assert re.search(r"third floor.*\{\{[^}]*floorplan\.png", text, re.S), f"The page is {text!r}"


@tasks.add(
    "Add the user mlopez (Marta Lopez, marta@example.com, any password) in the groups user and editors, without notifying her."
)
def add_user(app, answer):
    users = [line.split(":") for line in app.read("conf/users.auth.php").splitlines()]
    _, _, name, mail, groups = one((each for each in users if each[0] == "mlopez"), "User mlopez")
    found = name, mail, sorted(groups.split(","))
    same(found, ("Marta Lopez", "marta@example.com", ["editors", "user"]), "The user")


@tasks.add("Which members of staff hold a forklift certificate? Give their full names.")
def find_certified(app, answer):
    pages = [path.read_text() for path in (app.folder / "data/pages/staff").iterdir()]
    names(answer, [page.split("======")[1].strip() for page in pages if "forklift" in page], STAFF)


def users(app):
    lines = [line.split(":") for line in app.read("conf/users.auth.php").splitlines()]
    return [
        dict(login=login, name=name, mail=mail, groups=groups.removesuffix("user"))
        for login, _, name, mail, groups in lines
    ]


batch = Batch(
    row=lambda n, name, note: dict(
        login=f"member{n}", name=name, mail=f"m{n}@example.com", groups="editors" * bool(note)
    ),
    rejected=[({"login": "admin"}, "already exists"), ({"name": ""}, "Please fill out this field")],
    saved=users,
)
