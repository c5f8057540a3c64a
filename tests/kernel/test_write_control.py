"""The setting `writes`, judged by what reaches the site."""

import asyncio
import json
import os
import pty
import socket
import subprocess
import sys
import threading

import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters

from tabkernel import BrowserError, Session
from tabkernel.errors import SessionError
from tabkernel_bridge.policy.write_rules import allows, rule_for
from tests.support.http import server
from tests.support.people import Person
from tests.support.servers import COMMAND, Shell, environment, mcp_client, text_of

FORM = "<form method=post action=/saved><label>Price <input name=price></label><button>Save</button></form>"
LOGIN = "<form method=post action=/enter><input name=user><input type=password name=word><button>Log in</button></form>"
SEND = "fetch('/saved', {method: 'POST', body: 'x'})"
WORKER = f"window.URL.createObjectURL(new Blob([`{SEND.replace('/saved', '${location.origin}/saved')}`]))"


def saves(site):
    return [body.decode() for _, path, body in site.requests if path.startswith("/saved")]


def button(script):
    return f'<button onclick="{script}">Save</button>'


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "policy.toml").write_text('[writes]\nallow = ["post /rpc *.read *.search"]')
    settings = dict(writes="deny", policy=home / "policy.toml", secret_shop="hunter2-secret")
    with Shell(home, **settings) as shell:
        shell("exec", "-s", "reader", "-c", "1", check=True)
        with Session("reader", home=shell.home) as session:
            yield session


def denied(call, *args, **kwargs):
    with pytest.raises(BrowserError) as caught:
        call(*args, **kwargs)
    assert caught.value.code == "policy_denied", caught.value
    return caught.value.message


@pytest.mark.parametrize(
    "page",
    [
        FORM,
        FORM.replace("<form", "<form target=_blank"),
        f"<iframe srcdoc='{FORM}'></iframe>",
        button(SEND),
        button(SEND.replace("POST", "DELETE").replace("body: 'x'", "keepalive: true")),
        button("with (new XMLHttpRequest) { open('PUT', '/saved'); send('x') }"),
    ],
)
def test_an_actions_write_is_denied_and_named(read_only, site, page):
    read_only.smart.navigate(site.add(page))
    message = denied(read_only.smart.click, "text=Save")
    assert "/saved was not sent" in message and '127.0.0.1/saved"]' in message
    assert saves(site) == []


@pytest.mark.parametrize(
    "script",
    [
        "navigator.sendBeacon('/saved', 'x')",
        f"new Worker({WORKER})",
        f"new SharedWorker({WORKER})",
        "navigator.serviceWorker.register('/worker.js')",
    ],
)
def test_no_write_leaves_by_another_way(read_only, site, script):
    site.add(SEND, "/worker.js", headers={"Content-Type": "text/javascript"})
    read_only.smart.navigate(site.add(button(script)))
    read_only.execute("""
before = len(smart.writes(1000))
try:
    smart.click('button')
except BrowserError:
    pass
while len(smart.writes(1000)) == before:
    sleep(50)
while smart.writes()[-1]["state"] == "pending":
    sleep(50)""")
    assert (read_only.smart.writes()[-1]["state"], saves(site)) == ("stopped", [])


def test_no_socket_opens(read_only, site):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        read_only.smart.navigate(site.add(""))
        opening = f"new WebSocket('ws://127.0.0.1:{listening.getsockname()[1]}')"
        closed = f"new Promise((resolve) => {opening}.onclose = resolve).then(() => 1)"
        assert "WEBSOCKET 127.0.0.1" in denied(read_only.smart.evaluate, closed)
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()


def test_our_own_commands_are_denied_and_reads_pass(read_only, site):
    smart, query = read_only.smart, {"query": "query { products { name } }"}

    def post(url, body):
        return read_only.bridge.send("replay_request", url=url, method="POST", body=body)

    smart.navigate(site.add("<form action=/found><input name=q></form>"))
    denied(smart.evaluate, f"{SEND}.catch(() => 0)")
    denied(post, "/saved", "x")
    denied(post, "/saved", query)
    denied(post, "/graphql", {"query": "mutation { remove }"})
    denied(
        post,
        "/rpc",
        [{"method": "party.read", "params": []}, {"method": "party.delete", "params": []}],
    )
    assert post("/graphql", query)["status"] == 200
    assert post("/rpc", {"method": "party.search", "params": []})["status"] == 200
    assert smart.fill("input", "lamp", submit=True)["url"].endswith("/found?q=lamp")
    assert saves(site) == []


def test_a_login_passes_and_a_form_with_a_password_does_not(read_only, site):
    site.add("<a href=/out>Log out</a>", "/enter")
    read_only.execute(f"smart.navigate({site.add(LOGIN)!r}); smart.login('ann', secret('SHOP'))")
    assert read_only.smart.writes()[-1]["fields"] == {"user": "ann", "word": "[secret SHOP]"}
    read_only.smart.navigate(site.add(LOGIN))
    assert read_only.smart.fill("[name=word]", "typed-by-hand-7", submit=True)["writes"]
    for page, script in [
        (LOGIN.replace("Log in", "Add user").replace("enter", "saved"), ""),
        (LOGIN, "smart.evaluate('document.forms[0].action = `/saved`')"),
    ]:
        code = f"smart.navigate({site.add(page)!r})\n{script}\nsmart.login('bo', secret('SHOP'))"
        assert "policy_denied" in read_only.execute(code, check=False).text
    assert saves(site) == []


def test_it_refuses_where_it_cannot_hold(tmp_path):
    with Shell(tmp_path) as shell:
        refused = shell("exec", "--writes", "deny", "--extension", "-c", "1")
        assert refused.returncode and "cannot be enforced with extension" in refused.stderr
        shell("exec", "-s", "open", "-c", "1", check=True)
        with (
            Session("open", home=shell.home, writes="ask") as session,
            pytest.raises(SessionError, match='started with "allow"'),
        ):
            session.execute("1")
        answer = shell.answer("run", "open", "get_title", "--writes", "deny")
        assert 'started with "allow"' in answer["message"]


def saving(site, price):
    return {
        "code": f"smart.navigate({site.add(FORM)!r}); smart.form_fill({{'Price': '{price}'}}, submit=True)"
    }


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_person_decides_through_their_mcp_client(tmp_path, site, mode):
    answers, asked = ["Refuse", None, "Allow it once", "Allow its kind for this session"], []

    async def person(context, params):
        asked.append(params.message)
        if not (answer := answers[len(asked) - 1]):
            return types.ElicitResult(action="cancel")
        await asyncio.sleep(4 * (answer == "Allow it once"))  # Longer than the cell may take.
        return types.ElicitResult(action="accept", content={"decision": answer})

    env = environment(tmp_path, writes="ask")
    async with mcp_client(env, mode=mode, elicitation_callback=person) as client:
        limits = [{}, {}, {"timeout_ms": 3500}, {}, {}]
        replies = [
            await client.call_tool("execute", saving(site, n) | e) for n, e in enumerate(limits)
        ]
    assert [bool(each.is_error) for each in replies] == [True, True, False, False, False], [
        *map(text_of, replies)
    ]
    assert "the user refused it" in text_of(replies[0])
    assert (saves(site), len(asked)) == (["price=2", "price=3", "price=4"], 4)
    assert asked[0].startswith(
        f'{site.origin} is about to be sent "POST /saved", by the button "Save"\n  "price": "0"'
    )


async def test_a_persons_answer_may_come_after_the_call_has_had_to_return(tmp_path, site):
    has_returned = asyncio.Event()

    async def person(context, params):
        await has_returned.wait()
        return types.ElicitResult(action="accept", content={"decision": "Allow it once"})

    hasty = (
        "from tabkernel.mcp import running; running.SECONDS_PER_CALL = 0; import tabkernel.__main__"
    )
    env = environment(tmp_path, writes="ask")
    program = StdioServerParameters(command=sys.executable, args=["-c", hasty, "mcp"], env=env)
    async with Client(program, mode="legacy", elicitation_callback=person) as client:
        assert "waiting" in text_of(await client.call_tool("execute", saving(site, 5)))
        assert saves(site) == []
        has_returned.set()
        while "waiting" in (reply := text_of(await client.call_tool("execute", {"code": ""}))):
            pass
    assert ("sent: POST /saved" in reply, saves(site)) == (True, ["price=5"])


async def test_with_nobody_to_ask_it_is_refused(tmp_path, site):
    async with mcp_client(environment(tmp_path, writes="ask")) as client:
        assert "nobody could be asked" in text_of(
            await client.call_tool("execute", saving(site, 1))
        )
    assert saves(site) == []


def test_a_person_decides_at_a_terminal(tmp_path, site):
    ours, theirs = pty.openpty()
    words = [COMMAND, "exec", "-c", saving(site, 7)["code"]]
    with subprocess.Popen(
        words, env=environment(tmp_path, writes="ask"), stdin=theirs, stdout=theirs, stderr=theirs
    ) as running:
        shown = b""
        while b"[r]efuse?" not in shown:
            shown += os.read(ours, 1000)
        assert saves(site) == []
        os.write(ours, b"o\n")
    os.close(ours), os.close(theirs)
    assert (running.returncode, saves(site)) == (0, ["price=7"])


async def test_a_person_decides_in_the_web_ui_and_sees_it_in_the_timeline(tmp_path, site, page):
    with server(tmp_path, "--writes", "ask") as api:
        running = threading.Thread(target=api.cell, args=(saving(site, 9)["code"], "work"))
        api.cell("1", "work")
        running.start()
        await (person := Person(page, api)).open("live=work")
        await page.wait_for("#question >> text=price", timeout=30_000)
        await person.finds_it_accessible("question")
        await page.click("text=Allow once")
        await asyncio.to_thread(running.join)
        assert saves(site) == ["price=9"]
        await page.click("#to-timeline")
        await page.check("label=Writes")
        await page.wait_for("text=1 of 2 in all", timeout=30_000)
        await page.wait_for("#detail >> text=/POST .*saved/", timeout=30_000)
        await page.navigate("about:blank")


def test_a_rehearsal_sends_nothing_and_the_account_has_what_was_sent(tmp_path, site):
    (rows := tmp_path / "rows.csv").write_text("price\n11\n12\n")
    with Shell(tmp_path / "home") as shell:
        shell(
            "exec", "-c", saving(site, 5)["code"] + "; compile_recording(None, 'price')", check=True
        )
        (sent,) = json.loads(shell("history", "writes", "--json").stdout)
        assert (sent["fields"], sent["status"], sent["button"]) == ({"price": "5"}, 200, "Save")
        assert "'price': '5'" in shell("history", "writes").stdout
        one = json.loads(
            shell("replay", "price", "--param", "price=8", "--rehearse", check=True).stdout
        )
        assert (one["request"], one["fields"]) == ("POST /saved", {"price": "8"})
        lines = shell(
            "replay", "price", "--rows", rows, "--rehearse", check=True
        ).stdout.splitlines()
    assert [(e["line"], e["fields"]["price"]) for e in map(json.loads, lines)] == [
        (2, "11"),
        (3, "12"),
    ]
    assert (saves(site), [*tmp_path.glob("rows.results*")]) == (["price=5"], [])


def test_a_kind_is_narrower_than_the_address_of_an_app_that_has_only_one():
    url, export = "http://db.example/?select=orders", {"export": "To CSV", "token": "1"}
    rule = rule_for("POST", url, None, export, "export=To CSV")
    assert allows(rule, "POST", url, None, export | {"token": "2"})
    assert not allows(rule, "POST", url, None, {"delete": "Delete", "token": "2"})
    rule = rule_for("POST", url, None, {"where": "1"}, "")
    assert not allows(rule, "POST", "http://db.example/?edit=orders", None, {"where": "1"})
    assert not allows("POST / action=list", "POST", f"{url}&action=drop", None, {"action": "list"})
