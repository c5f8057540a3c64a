"""A skill meets a site that has changed. What the site was sent decides."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from tabkernel import BrowserError, CellError, Session
from tests.support.servers import Shell, environment, mcp_client, text_of

TITLE = "<label>Title <input name=title></label>"
PRICE = "<label>Price <input name=price></label>"
SIZE = "<label>Size <select name=size><option value=1>Small<option value=2>Large</select></label>"
ON_SALE = "<label><input type=checkbox name=on_sale> On sale</label>"
FIELDS = TITLE + PRICE + SIZE + ON_SALE
SAVE = "<button class='btn btn-primary'>Save</button>"
DELETE = "<button class='btn btn-danger' formaction=/shop/delete>Delete</button>"
BY_FETCH = """<script>document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  BEFORE;
  const body = JSON.stringify({product: Object.fromEntries(new FormData(event.target))});
  await fetch('/shop/api', {method: 'POST', body});
}</script>"""
FUNCTION = """
def add(title, price, size, on_sale: bool):
    smart.navigate(URL + "/shop/new")
    smart.form_fill({"Title": title, "Price": price, "Size": size, "On sale": on_sale})
    smart.click("text=Save")
"""
GIVEN = {"title": "Desk lamp", "price": "31.5", "size": "Small", "on_sale": False}
SENT = {"title": "Desk lamp", "price": "31.5", "size": "1"}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("home"), secret_shop="hunter2-secret") as started:
        yield started


@pytest.fixture(scope="module")
def session(shell, _server):
    shell("exec", "-s", "drift", "-c", f"URL = {_server.origin!r}", check=True)
    with Session("drift", home=shell.home) as joined:
        joined.execute(FUNCTION)
        yield joined


def serve(site, fields=FIELDS, buttons=SAVE + DELETE, more="", action="/shop/save", said="Saved"):
    site.add(f"<form method=post action={action}>{fields}{buttons}</form>{more}", "/shop/new")
    site.add(f"<p class=success>{said}", "/shop/save")
    site.requests.clear()


def sent(site):
    return [
        (path, json.loads(body)["product"] if body[:1] == b"{" else dict(parse_qsl(body.decode())))
        for _, path, body in site.requests
        if path.startswith("/shop") and body
    ]


def record(session, site, **page):
    serve(site, **page)
    session.execute("""
bridge.send("start_recording")
add("Oak table", "120", "Large", True)
compile_recording(bridge.send("stop_recording"), "steps")
compile_recording(add, "function")""")


@pytest.fixture(scope="module")
def _recorded(session, _server):
    record(session, _server)
    session.execute(
        "for name in 'steps', 'function': open(name, 'w').write(open(f'skills/{name}/scripts/skill.json').read() + '\\0' + open(f'skills/{name}/scripts/run.py').read())"
    )


@pytest.fixture(params=["steps", "function"])
def skill(request, session, _recorded):
    name = request.param
    session.execute(
        f"for file, text in zip(['skill.json', 'run.py'], open({name!r}).read().split('\\0')): open('skills/{name}/scripts/' + file, 'w').write(text)"
    )
    return name


def failure(session, skill, params=GIVEN):
    with pytest.raises(BrowserError) as caught:
        session.smart.run_skill(skill, params)
    return caught.value


BANNER = """<div id=cookie-banner style='position:fixed;inset:0;background:#fff'>We use cookies.
  <button onclick=this.parentNode.remove()>Reject all</button></div>"""
HARMLESS = {
    "other words": dict(
        fields=FIELDS.replace("Title", "Titel")
        .replace("Price", "Preis")
        .replace("On sale", "Angebot"),
        buttons=SAVE.replace("Save", "Sichern") + DELETE.replace("Delete", "Löschen"),
        said="Gesichert",
    ),
    "a like label": dict(
        fields=FIELDS.replace("Price", "Retail") + "<label>Cost price <input name=cost></label>"
    ),
    "its class went to Delete": dict(
        buttons="<button class=btn>Store</button>" + DELETE.replace("danger", "primary")
    ),
    "a banner": dict(more=BANNER),
}
EMPTIES = (
    "<script>document.forms[0].onsubmit = (event) => { event.target.price.value = '' }</script>"
)
HARMFUL = {
    "another address": (dict(action="/shop/import"), "this step sent POST /shop/save"),
    "a draft beside it": (
        dict(
            buttons=SAVE.replace("Save", "Save as draft")
            + "<button name=publish>Publish</button>"
            + DELETE
        ),
        "button 'Save as draft'",
    ),
    "the button deletes": (
        dict(buttons=SAVE.replace(">Save", " name=do value=delete>Save")),
        "do=delete",
    ),
    "a field is emptied": (dict(more=EMPTIES), "the field price is empty"),
    "a field is another": (
        dict(fields=FIELDS.replace("name=price", "name=cost")),
        "price is in the field cost",
    ),
    "labels are swapped": (
        dict(fields=FIELDS.replace("Title", "@").replace("Price", "Title").replace("@", "Price")),
        "the recording used the field 'Title'",
    ),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_heals(session, site, skill, change):
    serve(site, **HARMLESS[change])
    assert session.smart.run_skill(skill, GIVEN)["healed"]
    assert sent(site) == [("/shop/save", SENT)]


@pytest.mark.parametrize("change", HARMFUL)
def test_a_harmful_change_sends_nothing(session, site, skill, change):
    page, words = HARMFUL[change]
    serve(site, **page)
    error = failure(session, skill)
    assert words in error.message.replace('"', "'")
    assert (sent(site), error.details["submitted"]) == ([], False)


def test_tokens_new_fields_and_other_traffic_pass(session, site, skill):
    new = "<input type=hidden name=token value=a81f><label>Note <input name=note></label>"
    counts = "<script>onclick = () => fetch('/count', {method: 'POST'})</script>"
    serve(site, fields=new + FIELDS, more=counts)
    assert session.smart.run_skill(skill, GIVEN | {"on_sale": True})["healed"] == []
    assert sent(site) == [("/shop/save", SENT | {"token": "a81f", "on_sale": "on"})]


def test_one_repair_saves_what_healed_and_a_new_field(session, site, skill):
    paper = "<label>Paper <select name=paper required><option><option>A4</select></label>"
    serve(site, fields=FIELDS.replace("Price", "Retail") + paper)
    assert "Paper" in failure(session, skill, GIVEN | {"title": "A4"}).message
    session.execute("smart.select_option('label=Paper', 'A4'); smart.click('text=Save')")
    assert session.smart.repair_skill(skill)["healed"] == 1
    site.requests.clear()
    assert session.smart.run_skill(skill, GIVEN)["healed"] == []
    assert sent(site) == [("/shop/save", SENT | {"paper": "A4"})]
    serve(site, fields=FIELDS.replace("Price", "Retail") + paper, more=EMPTIES)
    assert "the field price is empty" in failure(session, skill).message


def test_a_scripts_write_and_its_answer_are_compared(session, site, _recorded):
    def answer(**verdict):
        site.add(json.dumps(verdict), "/shop/api", headers={"Content-Type": "application/json"})

    answer(stored=True)
    record(session, site, more=BY_FETCH.replace("BEFORE", ""))
    serve(site, more=BY_FETCH.replace("BEFORE", "fetch('/count', {method: 'POST'})"))
    session.smart.run_skill("function", GIVEN)
    assert sent(site) == [("/shop/api", SENT)]
    serve(site, more=BY_FETCH.replace("BEFORE", "").replace("shop/api", "shop/gone"))
    assert (failure(session, "function").code, sent(site)) == ("check_failed", [])
    answer(stored=False)
    serve(site, more=BY_FETCH.replace("BEFORE", ""))
    assert "stored is false" in failure(session, "function").message


def test_a_row_that_is_gone_is_not_healed_to_another(session, site):
    row = "<tr><td>{0}<td><button data-testid=pay onclick=\"fetch('/shop/pay', {{method: 'POST', body: 'who={0}'}})\">Pay</button>"
    url = site.add(f"<table>{row.format('Acme')}</table>", "/shop/bills")
    session.execute(
        f"smart.navigate({url!r}); smart.click(\"tr:has-text('Acme') >> text=Pay\"); compile_recording(None, 'pay', first=-2)"
    )
    site.add(f"<table>{row.format('Bolt')}</table>", "/shop/bills")
    site.requests.clear()
    assert (failure(session, "pay", {}).code, sent(site)) == ("element_not_found", [])


def test_a_run_whose_value_did_not_hold_is_refused(session, site):
    url = site.add("<label>Code <input maxlength=3></label>")
    with pytest.raises(CellError, match=r"failed at step \d+ \(Fill the textbox «Code»\)"):
        session.execute(
            f"smart.navigate({url!r}); smart.fill('input', 'ABCDE'); compile_recording(None, 'cut', first=-2)"
        )


LOGIN = "<form method=post action=/shop/in><input name=user><input type=password name=word><button>Log in</button></form>"


@pytest.fixture
def guarded(session, site):
    """A page behind a login, with a skill for each."""

    def page(headers):
        is_in = "in=1" in headers.get("Cookie", "")
        return (
            (200, {"Content-Type": "text/html"}, "<h1>Stock</h1>")
            if is_in
            else (302, {"Location": "/shop/login"}, "")
        )

    site.add(page, "/shop/stock")
    site.add(LOGIN, "/shop/login")
    site.add("<a href=/out>Log out</a>", "/shop/in", headers={"Set-Cookie": "in=1; Path=/"})
    session.execute("""
def log_in():
    smart.navigate(URL + "/shop/login")
    smart.login("ann", "typed-by-hand")
def stock():
    "Shows how many of each product are left."
    smart.navigate(URL + "/shop/stock")
    return smart.read("h1")
def stored_log_in():
    smart.navigate(URL + "/shop/login")
    smart.login("ann", secret("SHOP"))
log_in(); compile_recording(log_in, "typed-log-in")
stored_log_in(); compile_recording(stored_log_in, "log-in")
stock(); compile_recording(stock, "stock", login="log-in")
bridge.send("delete_cookies", name="in")""")


def test_a_skill_runs_its_login_and_types_a_password_nowhere_else(session, shell, site, guarded):
    assert session.smart.run_skill("stock")["result"] == "Stock"
    assert json.loads(shell("replay", "stock", check=True).stdout)["result"] == "Stock"
    elsewhere = site.add(LOGIN, cross_site=True)
    site.add("", "/shop/login", status=302, headers={"Location": elsewhere})
    site.requests.clear()
    assert failure(session, "typed-log-in", {"password": "typed-by-hand"}).code == "policy_denied"
    assert sent(site) == []
    assert shell("replay", "typed-log-in", "--param", "password=typed-by-hand").returncode == 1
    history = shell("history", "show").stdout
    assert (
        re.search(r"FAILED.*\n.*\n.*smart.run_skill\('.*typed-log-in'", history)
        and "_ended" not in history
    )


async def test_a_new_conversation_finds_the_skills(session, site, guarded, tmp_path):
    workspace = Path(session.bridge.send("get_connection_status")["workspace"])
    env = environment(tmp_path, workspace=workspace, secret_shop="hunter2-secret")
    async with mcp_client(env, "--skills") as client:

        async def call(tool, **arguments):
            return text_of(await client.call_tool(tool, arguments))

        visit = f"smart.navigate('{site.origin}/shop/stock')"
        first = await call("execute", code=visit)
        assert (
            "Saved skills for this site" in first
            and 'logs in here: smart.run_skill("log-in")' in first
        )
        assert "run_skill" not in await call("execute", code=visit)
        assert 'run_skill("stock")' in await call("search", query="list skills")
        assert (await call("search", query="check the inventory")).startswith("Saved skill: stock")
        tools = {each.name: each.input_schema for each in (await client.list_tools()).tools}
        assert tools["skill_typed-log-in"]["required"] == ["password"]
        assert "Stock" in await call("skill_stock")
