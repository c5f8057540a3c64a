"""Third-party web apps with tasks whose outcome is checked outside the browser.

Each app is a module with `install()`, `start(folder, workspace)`, `tasks`, `batch` and, if a task uploads
something, `UPLOADS`. One that speaks other `LANGUAGES` has `set_language(app, code)`, unless it follows the
browser's, and cells in `any_language` that name no word of its pages.
"""

APPS = [
    "adminer",
    "code_server",
    "dokuwiki",
    "gitea",
    "marimo",
    "mediawiki",
    "mlflow",
    "nicegui",
    "node_red",
    "panel",
    "redmine",
    "roundcube",
    "tryton",
]

# Kept for trials with a model, so they have no cells for their tasks. They are in `trial`.
TRIAL_APPS = ["label_studio", "oscar", "tiddlywiki", "trac"]
