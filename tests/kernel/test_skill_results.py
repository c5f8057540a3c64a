"""A replay does the right thing or says that it did not, judged by the app's own data."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import skills_ref

from tabkernel import BrowserError, Session
from tests.support.servers import Shell
from tests.support.tracker import tracker

LOG_IN = "smart.navigate(URL + '/login'); smart.fill('label=Username', 'admin'); smart.fill('label=Password', secret('ADMIN')); smart.click('button')\n"
SECRETS = {"secret_admin": "hunter2-secret", "secret_new": "newcomers-word"}


@pytest.fixture(scope="module")
def _app():
    with tracker() as server:
        yield server


@pytest.fixture
def app(_app):
    _app.issues.clear()
    _app.logins.clear()
    _app.sessions.clear()
    _app.requests_per_login = 1_000_000
    return _app


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("home"), **SECRETS) as started:
        yield started


@pytest.fixture(scope="module")
def session(shell, _app):
    shell("exec", "-s", "skills", "-c", f"URL = {_app.origin!r}", check=True)
    with Session("skills", home=shell.home) as joined:
        yield joined


def compiled(session, name, code, before=LOG_IN, **options):
    session.execute(before + "bridge.send('start_recording')")
    session.execute(code)
    recording = session.execute("bridge.send('stop_recording')").value
    return session.smart.compile_recording(recording, name, **options)


def script_of(skill):
    return Path(skill["path"], "scripts/run.py").read_text()


def failure(session, skill, params=None):
    with pytest.raises(BrowserError) as caught:
        session.smart.run_skill(skill, params)
    return caught.value


def test_two_secrets_are_two_parameters_that_remember_their_names(session, app):
    code = LOG_IN + "smart.navigate(URL + '/users')\n"
    code += "smart.form_fill({'Name': 'cy', 'Password': secret('NEW'), 'Confirm password': secret('NEW')}, submit=True)"
    skill = compiled(session, "add-user", code, before="")
    assert {name: each.get("secret_name") for name, each in skill["parameters"].items()} == {
        "username": None,
        "password": "ADMIN",
        "name": None,
        "new_password": "NEW",
    }
    assert 'text="New user created."' in script_of(skill)
    app.sessions.clear()
    manifest = json.loads((file := Path(skill["path"], "scripts/skill.json")).read_text())
    manifest["parameters"]["username"]["aliases"] = ["username_required"]  # As format 2 has them.
    file.write_text(json.dumps(manifest))
    session.smart.run_skill("add-user", {"name": "di", "username_required": "admin"})
    assert (app.users["di"], app.logins) == ("newcomers-word", ["admin", "admin"])
    assert "logged in already" in session.smart.run_skill("add-user", {"name": "ed"})["warnings"][0]
    assert ("ed" in app.users, len(app.logins)) == (True, 2)
    other = failure(
        session, "add-user", {"name": "fi", "username": "bo", "password": "bos-own-word"}
    )
    assert ("Another user" in other.message, "fi" in app.users) == (True, False)


def test_two_typed_passwords_are_two_parameters(session, app):
    code = LOG_IN.replace("secret('ADMIN')", "'bos-own-word'").replace("'admin'", "'bo'")
    code += "smart.navigate(URL + '/users'); smart.fill('label=Password >> nth=0', 'another-one-7')"
    assert [*compiled(session, "typed", code, before="")["parameters"]] == [
        "username",
        "password",
        "password_2",
    ]


def test_a_value_that_was_read_stays_linked_and_an_address_varies(session, app):
    code = """smart.navigate(URL + '/orders/17'); total = smart.read('#total')
smart.navigate(URL + '/new'); smart.fill('label=Title', 'Refund of order 17')
smart.fill('textarea', total.split('$')[1]); smart.click('text=Create')"""
    assert {"step": 1, "value": "17", "as": "address"} in compiled(session, "fixed", code)["fixed"]
    app.issues.clear()
    skill = compiled(session, "refund", code, before="", parameters={"order": "17"})
    assert ([*skill["parameters"]], skill["fixed"], skill["warnings"]) == (["order"], [], [])
    result = session.smart.run_skill("refund", {"order": "23"})
    assert (app.issues[-1]["title"], app.issues[-1]["text"]) == ("Refund of order 23", "23.75")
    assert result["url"] == f"{app.origin}/issues/2"


FILING = """smart.navigate(URL + '/new'); smart.fill('label=Title', 'First thing'); smart.fill('textarea', 'Words')
smart.fill('label=Code', 'a1'); smart.select_option('label=Labels', ['bug', 'docs']); smart.click('text=Red'); smart.click('text=Create')"""


def test_a_clicked_value_and_a_list_vary_and_what_differs_fails(session, app):
    skill = compiled(session, "file", FILING, parameters={"team": "Red"})
    assert [*skill["parameters"]] == ["team", "title", "body", "code", "labels"]
    assert skills_ref.validate(Path(skill["path"])) == []
    assert "Click the button «Create»" in skill["skill_markdown"]
    session.smart.run_skill(
        "file", {"title": 'É "q"', "body": "", "labels": "idea; bug", "team": "Blue"}
    )
    assert app.issues[-1] == {
        "title": 'É "q"',
        "code": "a1",
        "labels": "bug;idea",
        "team": "Blue",
        "by": "admin",
    }
    cut = failure(session, "file", {"title": "Cut", "code": "too long"})
    assert (cut.code, cut.details["submitted"], "'too l'" in cut.message) == (
        "check_failed",
        False,
        True,
    )
    twin = failure(session, "file", {"title": "First thing"})
    assert (twin.code, twin.details["submitted"]) == ("check_failed", True)
    assert twin.details["page_message"] == "That title is taken."
    assert len(app.issues) == 2
    with pytest.raises(BrowserError, match="No step entered"):
        session.smart.compile_recording(
            None, "file", first=-4, last=-2, parameters={"team": "Green"}
        )


def test_a_date_that_does_not_exist_is_refused(session, app):
    compiled(
        session, "dated", "smart.navigate(URL + '/new'); smart.fill('label=Title', '2027-03-01')"
    )
    assert "a date that exists" in failure(session, "dated", {"title": "2027-02-31"}).message


def test_a_second_context_and_a_mock_are_kept_and_the_rest_is_named(session, app):
    code = """first = smart.tab(bridge.send('get_active_tab')['id']); first.navigate(URL + '/')
bridge.send('create_browser_context'); smart.navigate(URL + '/login'); smart.login('bo', 'bos-own-word')
bridge.send('set_extra_headers', headers={'X-Trace': '1'})
bridge.send('browser_intercept', pattern='/orders', action='mock', body='<h1>Mocked</h1>', headers={'content-type': 'text/html'})
smart.navigate(URL + '/orders/1'); smart.read('h1'); bridge.send('close_tab')
third = first.new_tab(URL + '/new'); third.fill('label=Title', 'Mine'); third.click('text=Create')
bridge.send('switch_tab', tab_id=first.tab_id)"""
    skill = compiled(session, "two-users", code)
    assert app.issues[0]["by"] == "admin"
    assert [each.partition(".")[0] for each in skill["warnings"]] == [
        "A replay will not repeat: set_extra_headers"
    ]
    result = session.smart.run_skill("two-users", {"title": "Again", "password": "bos-own-word"})
    assert ([*result["data"].values()], app.issues[1]["by"]) == (["Mocked"], "admin")


EXPORTING = """import csv
from decimal import Decimal as D
NAME, seen = 'totals.csv', []

def total():
    return D(smart.read('#total').split('$')[1])

def export(first: int, name=NAME):
    '''Writes the totals of some orders.

    first: The number of the first order
    '''
    smart.navigate(f'{URL}/orders/{first}')
    seen.append(total())
    while smart.read_all('text=Next'):  # The last page has none.
        smart.click('text=Next')
        seen.append(total())
    with open(name, 'w') as file:
        csv.writer(file).writerow(seen)
    return {'sum': str(sum(seen))}
export(3)"""


def test_a_function_keeps_its_loop_and_its_file_and_a_recording_says_that_it_does_not(
    session, shell, app
):
    lost = " ".join(compiled(session, "unrolled", EXPORTING)["warnings"])
    assert ("A loop became" in lost, "wrote a file" in lost, "compile the function" in lost) == (
        True,
    ) * 3
    skill = session.execute("compile_recording(export, 'export')").value
    assert skill["warnings"] == []
    assert (
        "| `first` | integer | required | The number of the first order |"
        in skill["skill_markdown"]
    )
    assert 'description: "Writes the totals of some orders."' in skill["skill_markdown"]
    assert "# The last page has none." in script_of(skill)
    assert session.smart.run_skill("export", {"first": "7"})["result"] == {"sum": "36.00"}
    assert (shell.home / "workspace/totals.csv").read_text().strip() == "7.50,8.50,9.50,10.50"


def test_a_function_replays_its_refs_and_is_checked_without_its_password(session, shell, app):
    session.execute(LOG_IN + "smart.navigate(URL + '/new')")
    title, button = (
        re.findall(r"ref=(e\d+)", session.smart.find(w))[-1] for w in ("Title", "Create")
    )
    session.execute(f"""BUTTON = {button!r}
async def file(title, password='plain-Passw0rd'):
    await smart.fill({title!r}, title); smart.click(BUTTON)
    smart.navigate(URL + '/users'); smart.fill('[name=password]', password); smart.fill('label=Confirm', 'other-Passw0rd')
await file('Résumé one')""")
    skill = session.execute("compile_recording(file, 'by-ref')").value
    assert ("Passw0rd" in script_of(skill), "opens no page" in skill["warnings"][0]) == (
        False,
        True,
    )
    given = {"password": "x", "password_2": "y"}
    session.smart.navigate(f"{app.origin}/new")
    session.smart.run_skill("by-ref", given | {"title": "Second"})
    session.smart.navigate(f"{app.origin}/new")
    assert (
        failure(session, "by-ref", given | {"title": "Second"}).details["page_message"]
        == "That title is taken."
    )
    assert [each["title"] for each in app.issues] == ["Résumé one", "Second"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def idle(): smart.read()\nf = idle", "has not done anything"),
        (
            "other = smart.tab(bridge.send('get_active_tab')['id'])\ndef f(): other.read()\nf()",
            "a tab of this session",
        ),
        ("def f(*names): smart.read()\nf()", "cannot be passed by name"),
    ],
)
def test_a_function_that_cannot_be_a_skill_names_the_cause(session, code, said):
    assert said in session.execute(f"{code}\ncompile_recording(f, 'no')", check=False).text


def test_a_failed_step_and_a_healed_one_are_repaired(session, site):
    def serve(field, button):
        site.add(f"<label>{field}</label>{button}<p role=status id=s>", "/repair")

    send = "onclick=\"fetch('/sent?' + document.querySelector('input').value).then(() => s.textContent = 'Sent')\""
    serve("Word <input name=w>", f"<button {send}>Send</button>")
    code = f"smart.navigate('{site.origin}/repair'); smart.fill('input', 'first'); smart.click('text=Send')"
    compiled(session, "changing", code, before="")
    serve(
        "Phrase <input name=w>",
        f"<details><summary>More</summary><a href=# {send}>Post</a></details>",
    )
    script = Path(
        session.bridge.send("get_connection_status")["workspace"], "skills/changing/scripts/run.py"
    )
    assert failure(session, "changing", {"word": "second"}).details["step"] == 3
    session.execute("smart.read(); smart.click('text=More'); smart.click('text=Post')")
    assert session.smart.repair_skill("changing") | {"path": ""} == {
        "path": "",
        "step": 3,
        "steps": [3],
        "healed": 1,
    }
    result = session.smart.run_skill("changing", {"word": "third"})
    assert (result["healed"], site.visits[-1], "Phrase" in script.read_text()) == (
        [],
        "/sent?third",
        True,
    )


def test_rows_log_in_once_and_again_when_the_login_lapses(session, shell, app, tmp_path):
    compiled(session, "log-in", LOG_IN, before="")
    compiled(session, "file", FILING, before="")
    app.logins.clear()
    app.requests_per_login = 8  # It lapses at a form's submission, and at a page's opening.
    fixed = ["--param", "body=Words", "--param", "code=A1", "--param", "labels=bug"]
    titles = ["Row a", "Row b", "Row c", "Row b", "Row d", "Row e", "Row f"]
    (rows := tmp_path / "rows.csv").write_text("\n".join(["Title", *titles]))
    done = shell("replay", "file", "--rows", rows, "--login", "log-in", *fixed)
    assert [each["title"] for each in app.issues[1:]] == [*dict.fromkeys(titles)], done.stderr
    assert (done.returncode, len(app.logins)) == (1, 3)
    lines = [*map(json.loads, rows.with_suffix(".results.jsonl").read_text().splitlines())]
    # The login ends between the saving of "Row d" and the page that would confirm it.
    assert [each["status"] for each in lines] == ["ok", "ok", "ok", "failed", "unknown", "ok", "ok"]
    assert lines[0]["url"] == f"{app.origin}/issues/2"
    assert (lines[3]["page_message"], lines[3]["submitted"]) == ("That title is taken.", True)


def test_an_exported_test_logs_in_first(session, shell, app, tmp_path):
    compiled(session, "log-in", LOG_IN, before="")
    compiled(session, "file", FILING, before="")
    words = ["skill", "export", "--pytest", "file", "--login", "log-in", "--param", "title=Tested"]
    assert shell(*words, cwd=tmp_path).returncode == 0
    test = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    done = subprocess.run(test, cwd=tmp_path, env=shell.env, capture_output=True, text=True)
    assert (done.returncode, app.issues[-1]["title"]) == (0, "Tested"), done.stdout


def test_the_log_of_an_unattended_run_has_times_a_screenshot_and_the_cause_last(
    session, shell, app
):
    compiled(session, "whole", LOG_IN + FILING, before="")
    done = shell("replay", "whole")
    lines = done.stderr.splitlines()
    assert all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d ", line) for line in lines)
    assert (done.returncode, "check_failed: Step 11" in lines[-1], "is taken" in lines[-1]) == (
        1,
        True,
        True,
    )
    assert Path(re.search("Screenshot: (.*)", done.stderr)[1]).is_file()
    assert shell("replay", "whole", "--param", "titel=x").returncode == 2


def test_a_skill_travels_with_its_files(session, shell, site, tmp_path):
    url = site.add(
        "<form method=post action=/got enctype=multipart/form-data><input type=file name=f><button>Send</button></form>"
    )
    code = f"open('terms.txt', 'w').write('carried along'); smart.navigate({url!r}); smart.file_upload('input', 'terms.txt'); smart.click('button')"
    compiled(session, "send-terms", code, before="", description="Sends the greenhouse terms")
    (project := tmp_path / "project/docs").mkdir(parents=True)
    assert shell("skill", "install", "send-terms", cwd=project.parent).returncode == 0
    colleague = Shell(tmp_path / "home")
    markdown = (project.parent / ".claude/skills/send-terms/SKILL.md").read_text()
    assert "```sh\ntabkernel replay send-terms" in markdown
    site.requests.clear()
    assert colleague("replay", "send-terms", cwd=project).returncode == 0
    assert b"carried along" in b"".join(body for *_, body in site.requests)
    assert "send-terms(file)" in colleague("skill", "list", cwd=project).stdout
    assert colleague("skill", "show", "send-terms", cwd=project).stdout == markdown
    with Session(home=tmp_path / "third", skill_paths=[project.parent / ".claude/skills"]) as third:
        assert "Saved skill: send-terms" in third.execute("help('greenhouse terms')").output
    assert colleague("skill", "export", "--pytest", "send-terms", cwd=project).returncode == 0
    site.requests.clear()
    test = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    done = subprocess.run(test, cwd=project, env=colleague.env, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
    assert b"carried along" in b"".join(body for *_, body in site.requests)
