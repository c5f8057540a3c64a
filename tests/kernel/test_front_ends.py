"""One table of behaviours, through every front end. They all use one named session."""

import json
import re
from dataclasses import dataclass

import anyio.from_thread
import pytest

from tabkernel import BrowserError, Session
from tests.support.http import server
from tests.support.servers import Shell, mcp_client, text_of

SECRET = "Aq7~tilde9"
PAGE = """<label>Name <input id=name></label><label>Word <input id=word autocomplete=one-time-code oninput="echo.textContent = value"></label>
<p id=echo></p><button onclick="out.textContent = 'Saved'">Save</button><p id=out></p><i>a</i><i>b</i>"""
_CELL = """import json
_params = json.loads({params!r}, object_hook=lambda d: secret(d["$secret"]) if "$secret" in d else d)
try:
    _reply = {{"result": bridge.send({type!r}, **_params)}}
except BrowserError as error:
    _reply = {{"error": error.code, "suggestion": error.suggestion}}
print(json.dumps(_reply, ensure_ascii=False))"""


@dataclass
class Failed:
    code: str
    has_remedy: bool = True


def _read(reply):
    return (
        Failed(reply["error"], bool(reply["suggestion"])) if "error" in reply else reply["result"]
    )


def _unfenced(result):
    return re.search(r"(?s)instructions\]\n(.*?)\n\[/PAGE_CONTENT", text_of(result))[1]


class FrontEnds:
    """Each method runs one command, and gives its result or a `Failed`."""

    def __init__(self, shell, session, http, call_tool):
        self.shell, self.session, self.http, self.call_tool = shell, session, http, call_tool

    def cell(self, type, **params):
        code = _CELL.format(type=type, params=json.dumps(params))
        result = self.call_tool("execute", {"code": code, "session": "one"})
        return _read(json.loads(_unfenced(result).splitlines()[0]))

    def api(self, type, **params):
        try:
            return self.session.bridge.send(type, **params)
        except BrowserError as error:
            return Failed(error.code, bool(error.suggestion))

    def cli(self, type, **params):
        flags = [
            f"--secret={value['$secret']}" if isinstance(value, dict) else f"--{name}={value}"
            for name, value in params.items()
        ]
        result = _read(self.shell.answer("run", "one", type, *flags, "--no-snapshot"))
        return result.get("result", result) if isinstance(result, dict) else result

    def rest(self, type, **params):
        body = params | {"screenshot": {"area": "none"}}
        return _read(self.http.request("POST", f"/commands/{type}?session=one", json=body).json())

    def mcp(self, type, **params):
        result = self.call_tool(type, params | {"session": "one"})
        if result.is_error:
            code = re.search(r"BrowserError: (\w+)", text_of(result))[1]
            return Failed(code, "Suggestion: " in text_of(result))
        text = _unfenced(result)
        return json.loads(text) if text[0] in '[{"' and not text.startswith("[secret") else text


@pytest.fixture(scope="module")
def front_ends(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with (
        Shell(home, secret_word=SECRET) as shell,
        Session("one", home=home) as session,
        server(home, "--no-pause") as http,
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp_client(shell.env, "--full")) as client,
    ):
        shell.answer("session", "start", "one")
        yield FrontEnds(shell, session, http, lambda *call: portal.call(client.call_tool, *call))


@pytest.fixture(params=["cell", "api", "cli", "rest", "mcp"])
def send(request, front_ends, site):
    front_ends.session.smart.navigate(site.add(PAGE))
    return getattr(front_ends, request.param)


@pytest.mark.parametrize(
    ("type", "params", "expected"),
    [
        (
            "browser_evaluate",
            {"expression": "[1, 2.5, null, {a: true}]"},
            [1, 2.5, None, {"a": True}],
        ),
        ("browser_evaluate", {"expression": "'é😀' + '😀'.slice(0, 1)"}, "é😀?"),
        ("browser_evaluate", {"expression": "[{$secret: 'WORD'}]"}, [{"$secret": "WORD"}]),
        ("browser_evaluate", {"expression": "missing()"}, Failed("script_error")),
        ("get_text", {"selector": "button"}, "Save"),
        ("browser_click", {"selector": "#none", "timeout": 60}, Failed("element_not_found")),
        ("browser_click", {"selector": "#none", "timeout": 0}, Failed("element_not_found")),
        ("browser_click", {"selector": "i", "timeout": 60}, Failed("ambiguous_selector")),
        ("browser_click", {"selector": "button", "colour": "red"}, Failed("invalid_argument")),
        ("browser_click", {}, Failed("invalid_argument")),
        ("browser_navigate", {"url": "file:///canary"}, Failed("policy_denied")),
        ("take_screenshot", {"path": "../outside.png"}, Failed("policy_denied")),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_command(send, type, params, expected):
    assert send(type, **params) == expected


def test_an_action_gives_its_outcome(send, front_ends):
    outcome = send("browser_click", selector="text=Save")
    assert outcome.keys() >= {"url", "changes", "events", "warnings", "settled"}
    assert ("Saved" in outcome["changes"], outcome["settled"]) == (True, True)
    assert front_ends.session.smart.read("#out") == "Saved"


def test_text_stays_text(send, front_ends):
    text = """'"; $(x) `y` \\n {z} <b> --flag é"""
    send("browser_fill", selector="#name", value=text)
    assert front_ends.session.smart.evaluate("document.querySelector('#name').value") == text


def test_a_secret_is_typed_and_not_shown(send, front_ends):
    outcome = send("browser_fill", selector="#word", value={"$secret": "WORD"})
    assert SECRET not in json.dumps(outcome)
    assert send("get_text", selector="#echo") == "[secret WORD]"
    assert front_ends.session.smart.evaluate("word.value.length") == len(SECRET)


@pytest.mark.parametrize(
    "expression",
    [
        "[hasattr(smart, name) for name in ('react', 'click', 'waitFor', '_x')]",
        "sorted(name for name in dir(smart) if name[0] != '_')",
        "bridge.send('browser_click', 0, selector='#none')",
        "bridge.send({'type': 'browser_click', 'selector': '#none'}, 0)",
        "bridge.send('browser_evaluate', {'expression': '6 * 7'})",
        "bridge.send(command='get_text', selector='button', timeout=None)",
        "bridge.send({})",
        "bridge.send('browser_clik')",
        "bridge.send_all('ping')",
        "bridge.click",
        "smart.waitFor",
        "repr(smart), repr(smart.click), repr(bridge)",
    ],
)
def test_a_cell_and_the_api_have_the_same_objects(front_ends, site, expression):
    session, there = front_ends.session, {}
    session.smart.navigate(site.add(PAGE))
    code = (
        f"try:\n    seen = repr(({expression}))\n"
        "except BrowserError as error:\n    seen = [error.code, error.message, error.suggestion, error.details]\n"
        "except Exception as error:\n    seen = repr(error)\n"
    )
    exec(
        code,
        {"smart": session.smart, "bridge": session.bridge, "BrowserError": BrowserError},
        there,
    )
    assert session.execute(code + "seen").value == there["seen"]


def test_reading_over_rest_leaves_a_named_session_running(front_ends, site):
    with server(front_ends.shell.home / "other") as http:
        assert http.get("/tabs", session="theirs")
        (tab,) = http.get("/tabs", session="theirs")
        assert not http.get(f"/tabs/{tab['id']}/execution", session="theirs")["paused"]
