"""Redmine on SQLite, with one project and sixty issues."""

import contextlib
import csv
import io
import json

from tests.real_apps import packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, gives_number, one, same

ROOT = "/usr/share/redmine"
UPLOADS = {"crash.log": b"12:01:07 checkout failed: the basket is empty\n"}
TEAM = samples.people(4)
SUBJECTS = [f"Photograph the {each}" for each in samples.products(60)]

SEED = """
seed = JSON.parse(STDIN.read)
Redmine::DefaultData::Loader.load("en")
Setting.notified_events = []
admin = User.current = User.find_by!(login: "admin")
admin.update!(password: seed["password"], must_change_passwd: false)
project = Project.create!(name: "Web shop", identifier: "shop")
team = seed["team"].map do |name|
  first, last = name.split
  user = User.new(firstname: first, lastname: last, mail: "#{first}.#{last}@example.com")
  user.login = "#{first}.#{last}".downcase
  user.save!
  Member.create!(project: project, user: user, roles: [Role.find_by!(name: "Developer")])
  user
end
["Spring release", "Autumn release"].each { |name| Version.create!(project: project, name: name) }
seed["subjects"].each_with_index do |subject, n|
  issue = Issue.create!(
    project: project, subject: subject, author: admin, assigned_to: team[n % 4],
    tracker: Tracker.sorted[n % 3], priority: IssuePriority.find_by!(name: n % 13 == 5 ? "Urgent" : "Normal"))
  next if n.odd?
  TimeEntry.create!(
    project: project, issue: issue, user: team[n % 4], author: admin, hours: 1.25 + n % 7,
    spent_on: Date.new(2025, 3, 1) + n, activity: TimeEntryActivity.sorted[n % 3 % 2])
end
"""


LANGUAGES = ("de", "ja", "ar")


def install():
    packages.debian("redmine", f"{ROOT}/config.ru")


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, "admin", PASSWORD, database=folder / "redmine.db")
    settings = {
        "production": {"adapter": "sqlite3", "database": str(app.database), "timeout": 20000}
    }
    app.write("config/database.yml", json.dumps(settings))
    for name in ("files", "log", "tmp", "public"):
        (folder / name).mkdir()
    app.env |= {
        "RAILS_ENV": "production",
        "RAILS_SERVE_STATIC_FILES": "1",
        "REDMINE_INSTANCE": f"../../../..{folder}",  # Debian takes it as a path under its own.
        "SECRET_KEY_BASE": "only-for-a-local-test",
        "SCHEMA": str(folder / "schema.rb"),
    }
    app.run("ruby", "bin/rake", "db:migrate", cwd=ROOT)
    seed = json.dumps({"password": PASSWORD, "team": TEAM, "subjects": SUBJECTS})
    app.run("ruby", "bin/rails", "runner", app.write("seed.rb", SEED), cwd=ROOT, input=seed)
    # WEBrick is not in Redmine's Gemfile, so it has to be loaded before Bundler hides it.
    server = f"ruby -rwebrick /usr/bin/rackup -s webrick -E production -o 127.0.0.1 -p {app.port}"
    with app.serving(*server.split(), cwd=ROOT):
        yield app


def issues(app, columns, condition, *values):
    query = f"""select {columns} from issues i
        join trackers tracker on tracker.id = tracker_id
        join enumerations priority on priority.id = priority_id
        join issue_statuses status on status.id = status_id
        left join versions version on version.id = fixed_version_id
        left join users user on user.id = assigned_to_id where {condition} order by i.id"""
    return app.sql(query, *values)


def set_language(app, code):
    app.sql("update users set language = ?", code)


tasks = Tasks()


@tasks.add(
    f"In Web shop, report a bug 'Checkout crashes' with high priority, assigned to {TEAM[1]}, due on 15 June 2040, with crash.log attached."
)
def report_bug(app, answer):
    columns = "i.id, tracker.name, priority.name, firstname || ' ' || lastname, due_date"
    number, *found = one(issues(app, columns, "subject = 'Checkout crashes'"), "Such issues")
    same(found, ["Bug", "High", TEAM[1], "2040-06-15"], "The issue")
    files = app.sql("select filename, filesize from attachments where container_id = ?", number)
    same(files, [("crash.log", len(UPLOADS["crash.log"]))], "Attachments")


@tasks.add("Set the target version of all urgent issues, and of no others, to Spring release.")
def bulk_edit(app, answer):
    found = issues(app, "i.id", "version.name = 'Spring release'")
    same(found, issues(app, "i.id", "priority.name = 'Urgent'"), "Issues in Spring release")


@tasks.add(
    f"Mark the issue '{SUBJECTS[7]}' as resolved and 100% done with the note 'Pictures are online', and add {TEAM[0]} as a watcher."
)
def resolve_issue(app, answer):
    columns = "i.id, status.name, done_ratio"
    number, *found = one(issues(app, columns, "subject = ?", SUBJECTS[7]), "Such issues")
    same(found, ["Resolved", 100], "Status and progress")
    notes = app.column("select notes from journals where journalized_id = ?", number)
    assert any("Pictures are online" in (each or "") for each in notes), f"The notes are {notes}"
    query = "select firstname || ' ' || lastname from watchers join users u on u.id = user_id where watchable_id = ?"
    assert TEAM[0] in app.column(query, number), f"{TEAM[0]} is not watching."


@tasks.add("Download a CSV file of the issues of the tracker Feature, and no others.")
def export_features(app, answer):
    def ids(file):
        return {
            row[0] for row in csv.reader(io.StringIO(file.decode("latin-1"))) if row[0].isdigit()
        }

    wanted = {str(number) for (number,) in issues(app, "i.id", "tracker.name = 'Feature'")}
    assert wanted in map(ids, app.downloads("*.csv")), "No CSV file has exactly those issues."


@tasks.add(f"How many hours has {TEAM[2]} logged on the activity Design, in all?")
def hours_logged(app, answer):
    query = """select sum(hours) from time_entries join users u on u.id = user_id
        join enumerations e on e.id = activity_id
        where e.name = 'Design' and firstname || ' ' || lastname = ?"""
    hours = one(app.column(query, TEAM[2]), "Sums")
    if f"{int(hours)}:{round(hours % 1 * 60):02}" not in answer:  # As Redmine shows hours.
        gives_number(answer, hours)


batch = Batch(
    row=lambda n, name, note: dict(
        subject=f"{name} {n}",
        description=note,
        priority=["Low", "High"][n % 2],
        due=f"2040-06-{10 + n % 19}",
    ),
    rejected=[
        ({"due": "2001-01-01"}, "greater than start date"),
        ({"subject": ""}, "cannot be blank"),
    ],
    saved=lambda app: [
        dict(subject=subject, description=description or "", priority=priority, due=due)
        for subject, description, priority, due in issues(
            app, "subject, i.description, priority.name, due_date", "true"
        )
    ],
)
