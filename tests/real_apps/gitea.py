"""Gitea on SQLite, with a repository, its issues and a pull request."""

import base64
import contextlib

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, names, one, same

UPLOADS = {"price-list.txt": b"Oak desk 420\nBrass lamp 85\n"}
REPO = "/api/v1/repos/sam/shop"
PRODUCTS = samples.products(45)
CONFIG = "[shop]\ncurrency = EUR\npage_size = 20\ntheme = light\n"

SETTINGS = """WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


LANGUAGES = ("de", "ja")


def install():
    return packages.conda_forge("gitea", "gitea=1.25.5")


def seed(app):
    app.api("POST", "/api/v1/user/repos", dict(name="shop", auto_init=True, default_branch="main"))

    def add(path, text, **options):
        content = base64.b64encode(text.encode()).decode()
        app.api("POST", f"{REPO}/contents/{path}", dict(content=content, **options))

    add("config/shop.ini", CONFIG)
    add("SHIPPING.md", "We ship on weekdays.\n", new_branch="shipping")
    labels = [
        app.api("POST", f"{REPO}/labels", dict(name=name, color=colour))["id"]
        for name, colour in [("bug", "#cc2222"), ("design", "#2255cc"), ("blocked", "#444444")]
    ]
    app.api("POST", f"{REPO}/milestones", dict(title="Version 2"))
    for index, product in enumerate(PRODUCTS):
        chosen = [labels[index % 2], *([labels[2]] if index % 7 == 1 else [])]
        issue = dict(title=f"{product} has no picture", labels=chosen, closed=index % 5 == 3)
        app.api("POST", f"{REPO}/issues", issue)
    app.api("POST", f"{REPO}/pulls", dict(title="Describe shipping", head="shipping", base="main"))


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, "sam", PASSWORD, database=folder / "gitea.db")
    app.env["PATH"] = f"{install()}/bin:{app.env['PATH']}"
    gitea = ["gitea", "-c", app.write("app.ini", SETTINGS.format(folder=folder, port=app.port))]
    app.run(*gitea, "migrate")
    user = (
        f"--username sam --password {PASSWORD} --email sam@example.com --must-change-password=false"
    )
    app.run(*gitea, "admin", "user", "create", *user.split())
    token = app.run(*gitea, "admin", "user", "generate-access-token", "--username=sam", "--raw")
    app.http.headers["Authorization"] = f"token {token.split()[-1]}"
    with app.serving(*gitea, "web"):
        seed(app)
        yield app


tasks = Tasks()


@tasks.add(
    "In sam/shop, open an issue 'Basket forgets items' with the text 'It happens after logging in.', the labels bug and design and the milestone Version 2, assigned to yourself."
)
def open_issue(app, answer):
    number = one(
        app.column("select `index` from issue where name = 'Basket forgets items'"), "Such issues"
    )
    issue = app.api("GET", f"{REPO}/issues/{number}")
    same(issue["body"].strip(), "It happens after logging in.", "The text")
    same(sorted(each["name"] for each in issue["labels"]), ["bug", "design"], "Labels")
    same((issue["milestone"] or {}).get("title"), "Version 2", "The milestone")
    same([each["login"] for each in issue["assignees"] or []], ["sam"], "Assignees")


# Before the next task: after a commit to main, Gitea refuses to merge until it has checked again.
@tasks.add("Squash and merge the pull request 'Describe shipping', and delete its branch.")
def squash_merge(app, answer):
    pull = app.api("GET", f"{REPO}/pulls/{len(PRODUCTS) + 1}")
    assert pull["merged"], "It is not merged."
    commit = app.api("GET", f"{REPO}/git/commits/{pull['merge_commit_sha']}")
    squashed = len(commit["parents"]) == 1 and "Describe shipping" in commit["commit"]["message"]
    assert squashed, "It was merged in another way."
    branches = [each["name"] for each in app.api("GET", f"{REPO}/branches")]
    assert "shipping" not in branches, "The branch is still there."


@tasks.add(
    "In sam/shop, change page_size to 50 in config/shop.ini, and commit to main with the message 'Show more products'."
)
def edit_file(app, answer):
    file = app.api("GET", f"{REPO}/contents/config/shop.ini")
    found = base64.b64decode(file["content"]).decode().strip().splitlines()
    same(found, CONFIG.replace("20", "50").splitlines(), "The file")
    commit = app.api("GET", f"{REPO}/git/commits/{file['last_commit_sha']}")
    same(commit["commit"]["message"].strip(), "Show more products", "The message")


@tasks.add(
    "Publish a pre-release of sam/shop with the new tag v1.0-rc1, the title 'First candidate' and price-list.txt attached."
)
def publish_release(app, answer):
    release = one(app.api("GET", f"{REPO}/releases"), "Releases")
    found = [release[key] for key in ("tag_name", "name", "prerelease", "draft")]
    same(found, ["v1.0-rc1", "First candidate", True, False], "Tag, title, pre-release and draft")
    files = [(each["name"], each["size"]) for each in release["assets"]]
    same(files, [("price-list.txt", len(UPLOADS["price-list.txt"]))], "Files")


@tasks.add("Give the titles of the open issues of sam/shop that have the label blocked.")
def blocked_issues(app, answer):
    found = app.api("GET", f"{REPO}/issues?state=open&labels=blocked")
    names(answer, [each["title"].removesuffix(" has no picture") for each in found], PRODUCTS)


batch = Batch(
    row=lambda n, name, note: dict(name=f"project-{n}", description=note),
    rejected=[({"name": "shop"}, "already used"), ({"name": ""}, "Please fill out this field")],
    saved=lambda app: [
        dict(name=name, description=description)
        for name, description in app.sql("select name, description from repository")
    ],
)
