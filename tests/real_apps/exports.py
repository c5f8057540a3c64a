"""Lists that run over pages, read in one call and held against the app's own data."""

import csv

from tests.real_apps import roundcube
from tests.real_apps.tasks import Task, same

# The way to a list, the arguments of its one call, and its rows as the app stores them.
EXPORTS = {
    "adminer": (
        "smart.navigate(smart.evaluate('location.href') + '&select=orders')",
        "'#table', table=True, columns=['id', 'status']",
        lambda app: app.sql("select id, status from orders"),
    ),
    "gitea": (
        "smart.navigate(SHOP + '/issues?state=all')",
        "'#issue-list > .flex-item', fields={'n': {'selector': '.index', 'type': 'integer'}, 'title': '.issue-title'}",
        lambda app: app.sql("select `index`, name from issue where not is_pull"),
    ),
    "mediawiki": (
        "smart.navigate(URL + '?title=Special:Search&search=tall&fulltext=1&limit=7')",
        "'.mw-search-result', fields={'title': '.mw-search-result-heading a'}",
        lambda app: app.sql(
            "select replace(page_title, '_', ' ') from page where page_title like '%Light'"
        ),
    ),
    "panel": (
        "smart.navigate(URL)",
        "'role=grid', table=True, columns=['product', 'units']",
        lambda app: [(each["product"], each["units"]) for each in app.json("stock.json")["items"]],
    ),
    "redmine": (
        "smart.navigate(URL + 'issues?set_filter=1&per_page=25&sort=id')",
        "'table.issues tbody tr', fields={'subject': 'td.subject'}",
        lambda app: app.sql("select subject from issues"),
    ),
    "roundcube": (
        "pass",
        "'#messagelist tbody tr', fields={'subject': '.subject a'}",
        lambda app: [[each["Subject"]] for each in roundcube.inbox()],
    ),
}


def export_cell(name):
    way, arguments, _ = EXPORTS[name]
    return f"{way}\nfound = smart.paginate({arguments}, path='all.csv')"


def export_task(name):
    def check(app, answer):
        (content,) = app.downloads("all.csv")
        rows = [*csv.reader(content.decode("utf-8-sig").splitlines())][1:]
        stored = [[*map(str, row)] for row in EXPORTS[name][2](app)]
        same(len(rows), len(stored), "Rows")
        same(sorted(rows), sorted(stored), "The rows")

    return Task("export_list", "Export the whole list.", check)
