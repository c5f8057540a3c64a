"""Generated secrets, through every encoding and every output."""

import html
import json
import random
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabkernel import Session, secret
from tabkernel_bridge.core.redaction import Redactor
from tests.support.servers import Shell

_ODD = string.punctuation + "  éü€日😀"
ENCODINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(text, safe="").replace("~", "%7E").replace("-", "%2d"),
    lambda text: quote_plus(text, encoding="cp1252", errors="xmlcharrefreplace"),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    lambda text: ascii(text)[1:-1],
    html.escape,
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.text(_ODD + "aZ9", max_size=30), st.lists(st.sampled_from(ENCODINGS), max_size=2))
def test_a_secret_is_found_under_any_two_encodings(middle, encodings):
    text = value = f"Qx7k{middle}Wm4j"
    redactor = Redactor()
    redactor.learn(value, "[hidden]")
    for encode in encodings:
        text = encode(text)
    assert redactor.redact(f"before={text}&after") == "before=[hidden]&after"


def generated(seed):
    """Its two marks survive any encoding, so a search for them finds a leak in any spelling."""
    chance = random.Random(seed)
    first, last = ("".join(chance.choices("BCDFGHJKLMNPQ", k=6)) for _ in "12")
    middle = "".join(chance.choices(_ODD + string.ascii_lowercase, k=chance.choice([1, 8, 90])))
    return first + "~" + middle + last


ECHOING = """<form method=post action=/api accept-charset={charset} target=sink><input name=user value=ann>
<label>Password <input type=password name=password id=field></label><button onclick="tell(field.value)">Send</button></form>
<iframe name=sink></iframe><p id=out role=status></p><a id=link href=#></a><table><tr><th>Said<tr><td id=cell></table>
<script>function tell(text) {{
  document.title = out.textContent = cell.textContent = `You typed ${{text}}.`;
  link.textContent = text; link.href = '/api?' + new URLSearchParams({{text}});
  console.log(text, {{text}});
  fetch('/api?q=' + encodeURIComponent(text), {{method: 'POST', body: JSON.stringify({{inner: JSON.stringify({{text}})}})}});
  setTimeout(() => {{ throw new Error(text) }});
}}</script>"""
USING = """
bridge.send("start_recording")
smart.navigate({url!r})
print(smart.fill("#field", {given}), smart.click("text=Send"))
print(smart.read(), smart.snapshot(), smart.overview(), smart.find("typed"), smart.diagnose())
print(smart.extract_table("table", path="table{n}.csv"), smart.steps(), bridge.send("list_tabs"))
print(bridge.send("get_console_logs"), bridge.send("get_network_requests"), bridge.send("get_html"))
print(compile_recording(bridge.send("stop_recording"), "skill{n}"), bridge.send("export_har"))
smart.click("role=link[name='You typed']", timeout=60)
"""


def stored_by(shell):
    for kind in ("jsonl", "ipynb"):
        done = shell("history", "export", "--format", kind, "--out", shell.home / f"export.{kind}")
        assert done.returncode == 0, done.stderr
    return {file: file.read_bytes() for file in shell.home.rglob("*") if file.is_file()}


@pytest.mark.parametrize("is_stored", [True, False], ids=["secret", "typed password"])
def test_no_output_holds_a_part_of_one(tmp_path, site, monkeypatch, is_stored):
    values, replies = [generated(seed) for seed in range(6)], []
    for number, value in enumerate(values if is_stored else ()):
        monkeypatch.setenv(f"TABKERNEL_SECRET_S{number}", value)
    with Session(home=tmp_path, headless=True) as session:
        for n, value in enumerate(values):
            url = site.add(ECHOING.format(charset=["utf-8", "windows-1252"][n % 2]))
            given = f"secret('S{n}')" if is_stored else repr(value)
            result = session.execute(USING.format(url=url, given=given, n=n), check=False)
            assert "element_not_found" in result.text
            assert any(value[-6:].encode() in body for _, _, body in site.requests)
            replies.append(result.text.encode())
    outputs = stored_by(Shell(tmp_path)) | (dict(enumerate(replies)) if is_stored else {})
    if not is_stored:  # Its caller knows the password, and asked for this file's content.
        outputs = {name: each for name, each in outputs.items() if name.suffix != ".csv"}
    marks = [mark.encode() for value in values for mark in (value[:6], value[-6:])]
    leaks = [
        (name, content[max(at - 80, 0) : at + 120])
        for name, content in outputs.items()
        for mark in marks
        if (at := content.find(mark)) >= 0
    ]
    assert not leaks, "\n".join(map(str, leaks))


def test_a_password_in_an_address_is_not_echoed(tmp_path, site):
    url = site.add("<a href=/next>Next</a>").replace(
        "//", f"//ann:{quote('Kq8xT3vb@pass/word', safe='')}@"
    )
    with Session(home=tmp_path, headless=True) as session:
        session.bridge.send("start_recording")
        seen = [
            session.smart.navigate(url),
            session.smart.click("a"),
            session.bridge.send("list_tabs"),
        ]
        seen.append(session.smart.compile_recording(session.bridge.send("stop_recording"), "in"))
    assert "Kq8xT3vb" not in json.dumps(seen)
    assert seen[-1]["parameters"]["url"]["required"]
    stored = stored_by(Shell(tmp_path))
    assert [file for file, content in stored.items() if b"Kq8xT3vb" in content] == []


def test_it_changes_nothing_that_a_program_computes(tmp_path, site, monkeypatch):
    monkeypatch.setenv("TABKERNEL_SECRET_PIN", "1234")
    with Session(home=tmp_path, headless=True) as session:
        value = {"n": 912345, "same": 1234, "order": "A912345"}
        assert session.execute(repr(value)).value == value
        session.smart.navigate(site.add("<input id=pin>"))
        session.smart.fill("#pin", secret("PIN"))
        assert session.smart.evaluate(f"({json.dumps(value)})") == value
        assert session.smart.evaluate("pin.value") == "[secret PIN]"


def test_a_common_word_as_password_spoils_no_export(tmp_path, site):
    url = site.add("<input type=password id=p><table><tr><th>A<tr><td>1</table>")
    code = f"smart.navigate({url!r}); smart.fill('#p', 'table'); smart.extract_table('table')"
    with Session(home=tmp_path, headless=True) as session:
        session.execute(code)
    exported = Shell(tmp_path)("history", "export", "--format", "ipynb").stdout
    assert "smart.extract_table('table')" in exported
    assert "'#p', 'table'" not in exported
