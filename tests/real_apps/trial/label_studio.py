"""Label Studio, a React app for labelling data, with a filtered grid that loads as it scrolls."""

import contextlib
import csv
import io
import json
import random
import re
import shutil

from filelock import FileLock

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Tasks, names, one, same

USER = "admin@example.com"
TOKEN = "0123456789abcdef0123456789abcdef01234567"
PEOPLE = samples.people(160)
MESSAGES, REVIEWS, INBOX = "Support messages", "Product reviews", "Inbox"
TOPICS = ["Billing", "Delivery", "Returns", "Warranty"]
MOODS = ["Positive", "Neutral", "Negative"]
NEW_TEXTS = ["Do you ship to Malta?", "My parcel was left in the rain.", "Please call me back."]
UPLOADS = {"inbox.csv": "".join(f"{line}\n" for line in ["text", *NEW_TEXTS]).encode()}

# Its tips come from another host, as do the samples of some templates, and neither has a switch.
SETTINGS = """
from django.http import HttpResponseNotFound
from core.settings.base import *  # The next module reads these while it loads.
from label_studio.core.settings.label_studio import *
MIDDLEWARE.insert(0, "offline.middleware")
def middleware(answer):
    def offline(request):
        response = HttpResponseNotFound() if "heidi-tips" in request.path else answer(request)
        response["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
        return response
    return offline
"""


def _rows(prefix, sentences, choices, **columns):
    """Two thirds of them have a label."""
    dice = random.Random(prefix)
    for n, (name, product) in enumerate(zip(PEOPLE, samples.products(160), strict=True)):
        data = dict(ref=f"{prefix}-{1001 + n}", customer=name, city=dice.choice(samples.CITIES))
        data |= {key: dice.choices(values, [6, 6, 1])[0] for key, values in columns.items()}
        data["text"] = dice.choice(sentences).format(product.lower())
        yield data, dice.choice(choices) if n % 3 else None


ROWS = {
    MESSAGES: list(
        _rows(
            "M",
            ["I have a question about my {}.", "Who can help me with the {}?"],
            TOPICS,
            channel=["email", "phone", "fax"],
        )
    ),
    REVIEWS: list(
        _rows(
            "R",
            ["The {} is not what I expected.", "I have had the {} for a month."],
            MOODS,
            source=["shop", "app", "survey"],
        )
    ),
    INBOX: [],
}


def install():
    return packages.pypi("label_studio", "label-studio==1.23.2")


def migrated_database(app):
    """Making it takes a minute, so it is made once."""
    kept = install() / "migrated.sqlite3"
    with FileLock(packages.STORE / "label_studio_database.lock"):
        if not kept.exists():
            app.run(kept.parent / "bin/label-studio", "version")  # Every command migrates.
            app.sql("vacuum into ?", str(kept))
    return kept


def seed(app):
    for title, choices in [(MESSAGES, TOPICS), (REVIEWS, MOODS), (INBOX, TOPICS)]:
        options = "".join(f'<Choice value="{each}"/>' for each in choices)
        config = f'<View><Text name="text" value="$text"/><Choices name="label" toName="text">{options}</Choices></View>'
        project = app.api("POST", "/api/projects/", dict(title=title, label_config=config))
        rows = []
        for data, label in ROWS[title]:
            result = dict(from_name="label", to_name="text", type="choices")
            annotation = {"result": [result | {"value": {"choices": [label]}}]}
            rows.append(dict(data=data, annotations=[annotation] if label else []))
        if rows:
            app.api("POST", f"/api/projects/{project['id']}/import", rows)


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, USER, PASSWORD, database=folder / "label_studio.sqlite3")
    app.write("offline.py", SETTINGS)
    app.env |= {
        "PYTHONPATH": str(folder),
        "DJANGO_SETTINGS_MODULE": "offline",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "ENABLE_CSP": "false",  # Its own only reports, and allows other hosts.
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    shutil.copy(migrated_database(app), app.database)
    flags = f"--no-browser --internal-host 127.0.0.1 --port {app.port} --username {USER} --password {PASSWORD} --user-token {TOKEN}"
    with app.serving(install() / "bin/label-studio", "start", *flags.split()):
        app.http.headers["Authorization"] = f"Token {TOKEN}"
        seed(app)
        yield app


def labels(app, project):
    """The labels that were submitted for each row, by its ref or else its text."""
    query = """select t.data, c.result from task t join project p on p.id = t.project_id
        left join task_completion c on c.task_id = t.id and not c.was_cancelled where p.title = ?"""
    found = {}
    for data, result in app.sql(query, project):
        row = json.loads(data)
        chosen = found.setdefault(row.get("ref", row.get("text")), [])
        for each in json.loads(result or "[]"):
            chosen += each["value"].get("choices", [])
    return found


def rows(project, **fields):
    return [(data, label) for data, label in ROWS[project] if fields.items() <= data.items()]


def has_project(app, title, description, tag, values):
    query = "select description, label_config from project where title = ? and deleted_at is null"
    found, config = one(app.sql(query, title), f"Projects called {title}")
    same(found.strip(), description, "Its description")
    same(sorted(re.findall(rf'<{tag} [^>]*?\bvalue="([^"]*)"', config)), sorted(values), "Labels")


tasks = Tasks()
# Neither is touched by a bulk action or counted by a question.
UNLABELLED = [data for data, label in rows(MESSAGES, channel="email") if not label][-3]
MISLABELLED = [data for data, label in rows(REVIEWS, source="shop") if label == "Neutral"][-3]


@tasks.add(
    "Create a project called Newsletter, described as 'Replies from readers', from the template Text Classification. Its only choices are Keep and Unsubscribe."
)
def a_create_project(app, answer):
    has_project(app, "Newsletter", "Replies from readers", "Choice", ["Keep", "Unsubscribe"])


@tasks.add(f"In {MESSAGES}, label the message of {UNLABELLED['customer']} as Warranty.")
def a_label_message(app, answer):
    same(labels(app, MESSAGES).get(UNLABELLED["ref"]), ["Warranty"], "Its labels")


@tasks.add(f"In {MESSAGES}, delete all of the tasks whose channel is fax.")
def a_delete_faxes(app, answer):
    gone = {data["ref"] for data, _ in ROWS[MESSAGES]} - labels(app, MESSAGES).keys()
    same(gone, {data["ref"] for data, _ in rows(MESSAGES, channel="fax")}, "Deleted tasks")


@tasks.add(f"Import inbox.csv into the project {INBOX}, with one task for each row.")
def a_import_messages(app, answer):
    query = "select data from task join project p on p.id = project_id where title = ?"
    found = [json.loads(data).get("text", "") for data in app.column(query, INBOX)]
    same(sorted(found), sorted(NEW_TEXTS), "Its tasks")


@tasks.add(
    f"In {MESSAGES}, which customers in Ghent have a message that came by phone and is labelled Billing? Name only those."
)
def a_billing_customers(app, answer):
    found = rows(MESSAGES, city="Ghent", channel="phone")
    names(answer, [data["customer"] for data, label in found if label == "Billing"], PEOPLE)


@tasks.add(
    "Create a project called Contracts, described as 'Signed last year', from the template Named Entity Recognition. Its only labels are Party and Deadline."
)
def b_create_project(app, answer):
    has_project(app, "Contracts", "Signed last year", "Label", ["Party", "Deadline"])


@tasks.add(
    f"In {REVIEWS}, the review of {MISLABELLED['customer']} is labelled Neutral. Change that annotation to Positive."
)
def b_relabel_review(app, answer):
    same(labels(app, REVIEWS).get(MISLABELLED["ref"]), ["Positive"], "Its labels")


@tasks.add(
    f"In {REVIEWS}, delete the annotations of all of the tasks whose source is survey, but keep the tasks."
)
def b_clear_surveys(app, answer):
    found = labels(app, REVIEWS)
    same(len(found), len(ROWS[REVIEWS]), "Tasks")
    cleared = {data["ref"] for data, label in ROWS[REVIEWS] if label and not found[data["ref"]]}
    wanted = {data["ref"] for data, label in rows(REVIEWS, source="survey") if label}
    same(cleared, wanted, "Tasks that lost their annotation")


@tasks.add(f"Export the annotations of the whole project {REVIEWS} as a CSV file.")
def b_export_reviews(app, answer):
    def refs(file):
        table = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
        return {row.get("ref") for row in table if row.get("label")}

    wanted = {data["ref"] for data, label in ROWS[REVIEWS] if label and data["source"] != "survey"}
    assert any(refs(file) >= wanted for file in app.downloads("*.csv")), "No CSV file has them all."


@tasks.add(
    f"In {REVIEWS}, which customers in Leeds have a review whose source is app and that is labelled Negative? Name only those."
)
def b_unhappy_customers(app, answer):
    found = rows(REVIEWS, city="Leeds", source="app")
    names(answer, [data["customer"] for data, label in found if label == "Negative"], PEOPLE)
