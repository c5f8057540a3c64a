"""MediaWiki on SQLite, with its visual editor, as an encyclopedia of made-up lighthouses."""

import contextlib
import hashlib
import re

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, names, same

UPLOADS = {"harbour.png": samples.picture("navy")}
LIGHTS = [f"{name.split()[1]} {name.split()[0]} Light" for name in samples.people(30)]
HISTORY = "The harbour opened in 1871.\n\n== Trade ==\nIts main cargo is timber."

SETTINGS = """
$wgPingback = false;
$wgEnableEmail = false;
$wgEnableUploads = true;
$wgUploadDirectory = '%(folder)s/www/uploads';
$wgUploadPath = '/uploads';
$wgCacheDirectory = '%(folder)s/cache';
$wgExtensionDirectory = "$IP/extensions-core";
$wgExtensionAssetsPath = '/extensions-core';
$wgGroupPermissions['*']['edit'] = false;
wfLoadExtensions(['VisualEditor', 'WikiEditor']);
"""


LANGUAGES = ("de", "ja", "ar")


def install():
    packages.debian("php", "/usr/share/doc/php-gd")
    unpacked = packages.debian_unpacked("mediawiki", "mediawiki", "mediawiki-classes")
    return unpacked / "usr/share/mediawiki"


def dump():
    pages = [("Old Harbour", HISTORY), ("Ferry timetabel", "Ferries leave on the hour.")]
    for index, name in enumerate(LIGHTS):
        state = "Automated" if index % 7 == 2 else "Staffed"
        pages.append((name, f"It is {20 + index} metres tall.\n[[Category:{state} lighthouses]]"))
    page = "<page><title>%s</title><revision><timestamp>2024-03-01T10:00:00Z</timestamp><contributor><username>Admin</username></contributor><text>%s</text></revision></page>"
    return f'<mediawiki version="0.11">{"".join(page % each for each in pages)}</mediawiki>'


@contextlib.contextmanager
def start(folder, workspace):
    root = install()
    app = App(folder, workspace, "Admin", PASSWORD, path="/index.php")
    app.database = folder / "data/wiki.sqlite"
    (folder / "www/uploads").mkdir(parents=True)
    for each in root.iterdir():
        (folder / "www" / each.name).symlink_to(each)
    app.env["MW_CONFIG_FILE"] = str(folder / "LocalSettings.php")
    options = f"--dbtype=sqlite --dbname=wiki --dbpath={folder}/data --confpath={folder} --server={app.origin} --scriptpath= --skins=Vector --pass={PASSWORD}"
    app.run("php", root / "maintenance/install.php", *options.split(), "Coastpedia", app.user)
    app.write("LocalSettings.php", app.read("LocalSettings.php") + SETTINGS % {"folder": folder})
    app.run("php", root / "maintenance/importDump.php", app.write("dump.xml", dump()))
    app.run("php", root / "maintenance/runJobs.php")
    with app.php(folder / "www"):
        yield app


def latest(app, title):
    query = dict(action="query", prop="revisions", rvprop="content|comment|tags", titles=title)
    found = app.api("GET", "/api.php", params=query | dict(format="json", formatversion=2))
    page = found["query"]["pages"][0]
    assert "revisions" in page, f"There is no page {title}."
    return page["revisions"][0]


def set_language(app, code):
    app.write("LocalSettings.php", app.read("LocalSettings.php") + f"$wgLanguageCode = '{code}';\n")


tasks = Tasks()


@tasks.add(
    "With the visual editor, add the sentence 'A new pier was built in 1924.' at the end of the article Old Harbour, and save with the summary 'Add the pier'."
)
def visual_edit(app, answer):
    revision = latest(app, "Old Harbour")
    same(revision["content"].split(), f"{HISTORY} A new pier was built in 1924.".split(), "Words")
    assert "Add the pier" in revision["comment"], f"The summary is {revision['comment']!r}"
    assert "visualeditor" in revision["tags"], "The edit was not made with the visual editor."


@tasks.add("Rename the page 'Ferry timetabel' to 'Ferry timetable', leaving no redirect behind.")
def move_page(app, answer):
    found = app.column("select page_title from page where page_title like 'Ferry_time%'")
    same(found, ["Ferry_timetable"], "Pages")
    assert app.sql("select 1 from logging where log_type = 'move'"), "The page was not moved."


@tasks.add("Upload harbour.png as 'Harbour at dusk.png', described as 'Seen from the north pier'.")
def upload_picture(app, answer):
    text = latest(app, "File:Harbour at dusk.png")["content"]
    assert "Seen from the north pier" in text, f"The description is {text!r}"
    found = app.column("select img_sha1 from image where img_name = 'Harbour_at_dusk.png'")
    wanted = int(hashlib.sha1(UPLOADS["harbour.png"]).hexdigest(), 16)
    assert [int(each, 36) for each in found] == [wanted], "The picture differs."


@tasks.add(
    "In your preferences, set the time zone to Europe/Lisbon, and have minor edits hidden from recent changes."
)
def set_preferences(app, answer):
    found = dict(app.sql("select up_property, cast(up_value as text) from user_properties"))
    zone = found.get("timecorrection", "")
    assert re.search("Europe/Lisbon$", zone), f"The time zone is {zone!r}"
    same(found.get("hideminor"), "1", "Hiding minor edits")


@tasks.add("Which lighthouses does the wiki class as automated?")
def list_category(app, answer):
    query = "select replace(page_title, '_', ' ') from page join categorylinks on cl_from = page_id where cl_to = 'Automated_lighthouses'"
    names(answer, app.column(query), LIGHTS)


def articles(app):
    query = "select replace(page_title, '_', ' ') from page where page_title like '%light_no.%'"
    revisions = {title: latest(app, title) for title in app.column(query)}
    # A page that was made without a summary gets one from MediaWiki.
    return [
        dict(
            title=title,
            text=each["content"],
            summary=re.sub("^Created page.*", "", each["comment"]),
        )
        for title, each in revisions.items()
    ]


batch = Batch(
    row=lambda n, name, note: dict(
        title=f"{name} light no. {n}", text=f"It is {n + 7} metres tall.", summary=note
    ),
    rejected=[
        ({"title": "A [bracketed] light"}, "invalid characters"),
        ({"title": "Talk:"}, "title is empty"),
    ],
    saved=articles,
)
