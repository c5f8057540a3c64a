import re

from playwright.sync_api import expect

from benchmarks.playwright_tasks import download


def start(page, app):
    page.goto(app.url + "#/experiments")
    page.get_by_role("button", name="Close", exact=True).first.click()
    page.get_by_text("Model training").click()


def _runs_found(page, words):
    return page.expect_response(
        lambda found: found.url.endswith("/runs/search") and words in found.request.post_data
    )


def _runs_where(page, app, condition):
    page.goto(app.url + "#/experiments")
    page.get_by_role("link", name="churn").click()
    search = page.get_by_placeholder("metrics.rmse")
    search.fill(condition)
    with _runs_found(page, condition):
        search.press("Enter")


def _open_run(page, app, name):
    _runs_where(page, app, f"attributes.run_name = '{name}'")
    page.get_by_role("link", name=name).click()


def create_experiment(page, app):
    page.goto(app.url + "#/experiments")
    page.get_by_role("button", name="Create", exact=True).click()
    page.get_by_label("Experiment Name").fill("pricing")
    page.get_by_role("dialog").get_by_role("button", name="Create").click()
    page.wait_for_url(re.compile(r"/experiments/\d+/"))


def rename_and_tag(page, app):
    _open_run(page, app, "walnut-mirror")
    page.get_by_role("button", name="Open header dropdown menu").click()
    page.get_by_role("menuitem", name="Rename").click()
    page.get_by_label("New run name").fill("baseline")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Add tags").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("combobox").fill("reviewed")
    page.get_by_text('Add tag "reviewed"').click()
    dialog.get_by_label("Value").fill("yes")
    dialog.get_by_role("button", name="Add tag").click()
    with page.expect_response("**/runs/set-tag"):
        page.get_by_text("Save tags").click()


def delete_failed(page, app):
    _runs_where(page, app, "attributes.status = 'FAILED'")
    expect(page.get_by_text("40 matching runs")).to_be_hidden()
    page.get_by_role("checkbox", name="Select all runs").check()
    page.get_by_role("button", name="Delete").click()
    with page.expect_response("**/runs/search"):
        page.get_by_text("Delete selected").click()


def download_artifact(page, app):
    _open_run(page, app, "ash-shelf")
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("reports").click()
    page.get_by_text("classes.csv").click()
    download(page.locator("button[data-component-id*=artifactview]"), app)


def best_run(page, app):
    _runs_where(page, app, "attributes.status = 'FINISHED' and params.optimizer = 'sgd'")
    page.get_by_role("button", name="Sort: Created").click()
    with _runs_found(page, "accuracy") as found:
        page.get_by_role("menu").get_by_text("accuracy").click()
    # The grid shows the old order until it has drawn the response.
    best = found.value.json()["runs"][0]["info"]["run_name"]
    top = page.locator(".ag-row[row-index='0'] a[href*='/runs/']")
    expect(top).to_have_text(best)
    return top.inner_text()


def add_row(page, app, name, location):
    page.goto(app.url + "#/experiments")
    page.get_by_role("button", name="Create", exact=True).click()
    page.get_by_label("Experiment Name").fill(name)
    page.get_by_label("Artifact Location").fill(location)
    page.get_by_role("dialog").get_by_role("button", name="Create").click()
    page.wait_for_url(re.compile(r"/experiments/\d+"))
