"""The tasks of tests/real_apps as Playwright scripts, which take the same steps as the cells.

Each app's module has a function `(page, app)` for each task, and `start` for the login. A function
returns as soon as the page shows that its task is done, with the answer if the task asks for one.
`add_row` is the task of the app's `batch`, for `make test-drift`.
"""


def download(button, app):
    with button.page.expect_download() as started:
        button.click()
    started.value.save_as(app.workspace / started.value.suggested_filename)


def paste_over(page, text):
    """Replace the text of the focused Monaco editor, which would reformat what is typed."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")


def upload(button, file):
    with button.page.expect_file_chooser() as chooser:
        button.click()
    chooser.value.set_files(file)
