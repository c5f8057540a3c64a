"""What must reach no file and no reply, and the data that must stay as it is."""

import csv
import json
from pathlib import Path

import pytest

from tabkernel import Session
from tests.support.servers import Shell

CARD, PASSWORD = "4111222233334444", "lamp-light-99"


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    secrets = dict(
        secret_word="admin", secret_year="2024", secret_short="739", secret_key="k3y-of-the-shop"
    )
    with Shell(tmp_path_factory.mktemp("home"), **secrets) as started:
        yield started


@pytest.fixture(scope="module")
def session(shell):
    shell("exec", "-s", "leaks", "-c", "1", check=True)
    with Session("leaks", home=shell.home) as joined:
        yield joined


def files_holding(folder, text):
    forms = [text.encode(each) for each in ("utf-8", "utf-16-le", "utf-16-be")]
    files = (each for each in folder.rglob("*") if each.is_file())
    return [file for file in files if any(each in file.read_bytes() for each in forms)]


def test_no_stored_file_has_a_shown_password_a_card_or_a_line_that_never_ran(tmp_path, site):
    page = site.add(f"""<form method=post action={site.add("Paid")}><input type=password name=word id=p>
      <input name=card autocomplete=cc-number><b onclick="p.type = 'text'">Show</b><button>Pay</button></form>""")
    with Shell(tmp_path) as shell:
        code = f"""smart.navigate({page!r}); smart.fill('#p', {PASSWORD!r}); smart.click('b')
smart.fill('[name=card]', {CARD!r}); smart.click('button'); sleep(3000)"""
        shell("exec", "-s", "shop", "-c", code, check=True)
        for never in (
            "1 / 0\nsmart.login('ann', 'never-typed-1')",
            "if:\nsmart.fill('#password', 'never-typed-2')",
        ):
            assert shell("exec", "-s", "shop", "-c", never).returncode == 1
        shell("session", "end", "shop", check=True)
        assert "smart.login('ann'" in shell("history", "show").stdout
        assert [files_holding(shell.home, each) for each in (PASSWORD, CARD, "never-typed")] == [
            []
        ] * 3


def test_a_secret_is_refused_if_it_is_too_short_or_first_meets_a_search_box(session, site):
    session.smart.navigate(site.add("<input type=search id=q><input type=password id=p>"))
    assert "fewer than 4" in session.execute("smart.fill('#p', secret('SHORT'))", check=False).text
    assert "has no origins" in session.execute("smart.fill('#q', secret('KEY'))", check=False).text
    assert session.smart.evaluate("q.value + p.value") == ""


def test_a_commonplace_secret_changes_no_data_and_another_is_told_of(session, site):
    session.smart.navigate(
        site.add("<input type=password><a href=/admin/2024>admin</a><p>k3y-of-the-shop")
    )
    for code in ("", "smart.fill('input', secret('WORD')); smart.fill('input', secret('YEAR'))"):
        session.execute(code)
        assert (
            'link "admin"' in (snapshot := session.smart.snapshot()) and "/admin/2024" in snapshot
        )
    assert "held the value of a secret" in session.execute("smart.read('p')").text


def test_a_table_file_has_no_formula_under_any_separator_and_keeps_figures(session, site):
    kept = ["-$5.00", "+44 20 7946 0958", "-1.234,50 €", "+1 (555) 010-2000", "a; -b"]
    changed = {
        "x;=1+1;": "x;'=1+1;",
        "x;@SUM(A1)": "x;'@SUM(A1)",
        "-2+cmd|' /c x'!A1": "'-2+cmd|' /c x'!A1",
        "+A1": "'+A1",
    }
    cells = "".join(f"<tr><td>{each}" for each in [*kept, *changed])
    session.smart.navigate(site.add(f"<table><tr><th>Text{cells}</table>"))
    path = session.smart.extract_table(path="texts.csv")["path"]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        assert [each for (each,) in csv.reader(file)][1:] == [*kept, *changed.values()]


def test_a_har_file_masks_tokens_and_keeps_large_bodies_and_each_cookie(session, site):
    def answer(_):
        headers = {"Set-Cookie": "a=1", "set-cookie": "b=2", "Content-Type": "application/json"}
        return 200, headers, '{"access_token": "given-token"}'

    site.add(answer, "/oauth")
    session.smart.navigate(site.add(""))
    session.smart.evaluate(
        "fetch('/oauth?api_key=in-query', {method: 'POST', body: `client_secret=sent-secret&pad=${'x'.repeat(40000)}`}).then((r) => r.text()).then(() => 0)"
    )
    hidden, shown = (
        Path(session.bridge.send("export_har", reveal=each)["path"]).read_text()
        for each in (False, True)
    )
    for each in ("given-token", "sent-secret", "in-query"):
        assert each in shown and each not in hidden
    entry = next(e for e in json.loads(shown)["log"]["entries"] if "/oauth" in e["request"]["url"])
    assert len(entry["request"]["postData"]["text"]) > 40_000
    assert [e["value"] for e in entry["response"]["headers"] if e["name"] == "set-cookie"] == [
        "a=1",
        "b=2",
    ]


def test_a_partitioned_cookie_stays_apart_from_the_login(session, site):
    plain = {
        "name": "sid",
        "value": "real",
        "domain": "shop.example",
        "secure": True,
        "sameSite": "None",
    }
    embedded = plain | {
        "value": "embedded",
        "partitionKey": "https://other.example",
        "_crHasCrossSiteAncestor": True,
    }
    state = {"cookies": [plain, embedded, plain | {"value": "old", "expires": 5}]}
    session.execute(f"open('state.json', 'w').write({json.dumps(state)!r})")
    assert session.bridge.send("import_storage_state", path="state.json")["skipped"] == [
        "the expired cookie sid of shop.example"
    ]
    saved = json.loads(
        Path(session.bridge.send("export_storage_state", path="again.json")["path"]).read_text()
    )
    found = {
        each["value"]: each.get("partitionKey")
        for each in saved["cookies"]
        if each["name"] == "sid"
    }
    assert found == {"real": None, "embedded": "https://other.example"}
