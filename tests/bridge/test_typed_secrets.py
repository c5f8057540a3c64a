"""What a person types into a secret field, by keys that no command of the agent sent."""

import asyncio

import pytest

from tabkernel_bridge.core.secrets import Secrets
from tabkernel_bridge.page import keyboard
from tests.support.field_kits import field_url
from tests.support.servers import until

pytestmark = pytest.mark.shared_tab

FIELDS = {
    "Zq~5-plain": "<input id=a type=password>",
    "Zq~5-shown": "<label>Kennwort <input id=a name=userPassword></label>",
    "Zq~5-new": "<input id=a autocomplete=new-password>",
    "Zq~5-closed": "<p id=h></p><script>r = h.attachShadow({mode: 'closed'}); r.innerHTML = '<input type=password>'; a = r.firstChild</script>",
    "830417": "<form oninput='event.target.nextSibling?.focus()'>"
    + "<input id=a maxlength=1 autocomplete=one-time-code>"
    + "<input maxlength=1 autocomplete=one-time-code>" * 5,
}


@pytest.fixture(autouse=True)
def _own_secrets(page, monkeypatch):
    monkeypatch.setattr(page.shared, "secrets", Secrets({}))


async def person_types(page, keys):
    await page.evaluate("(a[0] ?? a).focus()")
    for key in keys:
        await keyboard.press(page.shared.tab(), keyboard.key_named(key))
    await page.evaluate("1")


@pytest.mark.parametrize("value", FIELDS)
async def test_it_is_withheld_and_its_start_is_not(page, value):
    await page.show(FIELDS[value])
    await person_types(page, value)
    assert (
        await page.evaluate("(text) => text", f"{value} {value[:4]}") == f"[withheld] {value[:4]}"
    )


async def test_what_the_page_sent_by_itself_stays_withheld_once_the_field_is_emptied(page):
    await page.show(
        "<input id=a type=password oninput='if (value.length == 6) fetch(`/api?v=${value}`)'>"
    )
    await person_types(page, "Xy7-k2")
    await page.send("wait_for_network_idle", idle_time=100)
    await person_types(page, ["Backspace"] * 6)
    assert "?v=[withheld]" in str(await page.send("get_network_requests"))


async def test_ordinary_text_a_common_word_and_a_scripts_edit_spoil_nothing(page):
    await page.show("<input id=a type=password><input id=b>")
    await person_types(page, [*"admin", "Tab", *"Oslo-7"])
    await page.evaluate(
        "a.value = ''; a.focus(); document.execCommand('insertText', false, 'Bad-news')"
    )
    text = "/admin/users Oslo-7 Bad-news"
    assert await page.evaluate("(text) => ({admin: text})", text) == {"admin": text}


@pytest.mark.parametrize("waiting", ["evaluate", "click"])
async def test_it_is_withheld_while_a_command_of_the_agent_waits(page, waiting):
    await page.show(
        "<input id=a type=password oninput='b.disabled = value.length < 9'>"
        "<button id=b disabled>Sign in</button>"
    )
    await page.evaluate(
        "a.focus(); typed = new Promise((done) => a.addEventListener('input', () => b.disabled || done())); 1"
    )
    command = asyncio.create_task(
        page.evaluate("typed") if waiting == "evaluate" else page.click("#b", timeout=60_000)
    )
    await asyncio.sleep(0)
    await page.shared.tab().session.send_raw("Input.insertText", {"text": "Zq~5-wait"})
    await command
    assert await page.evaluate("a.value") == "[withheld]"


async def test_the_browsers_request_for_an_icon_does_not_make_the_start_a_secret(page):
    await page.show("<input id=a type=password>")
    await person_types(page, "Zq~5")
    icon = f"{page.site.other_origin}/favicon.ico"
    await page.evaluate(
        "(href) => document.head.append(Object.assign(document.createElement('link'), {rel: 'icon', href}))",
        icon,
    )
    await until(lambda: any(each.url == icon for each in page.shared.tab().network.exchanges))
    await person_types(page, "-icon")
    assert await page.evaluate("[a.value, a.value.slice(0, 4)]") == ["[withheld]", "Zq~5"]


@pytest.mark.parametrize(
    ("command", "params"),
    [
        ("browser_fill", {"selector": "#a", "value": "Zq~5-own!", "settle": False}),
        ("browser_type", {"text": "!", "settle": False}),
        ("browser_press_key", {"key": "!", "settle": False}),
        ("cdp", {"method": "Input.insertText", "params": {"text": "!"}}),
    ],
)
async def test_what_the_agent_types_it_can_read_back(page, command, params):
    await page.show("<input id=a type=password value=Zq~5-own>")
    await page.evaluate("a.focus(); a.setSelectionRange(8, 8)")
    await page.send(command, **params)
    assert await page.evaluate("a.value") == "Zq~5-own!"


@pytest.mark.parametrize("call", [("select_option",), ("search_select", "Depot 240")])
async def test_what_the_agent_searches_for_in_a_list_is_not_a_persons_secret(page, call):
    await page.navigate(field_url(page.site, "antd.jsx#searched"))
    await page.wait_for("label=Field")
    await page.evaluate("field.labels[0].textContent = 'Card number'")
    await getattr(page, call[0])("label=Card number", *call[1:], "Depot 240")
    assert await page.evaluate("held()") == "Depot 240"


async def test_a_combobox_that_turns_off_autofill_is_not_a_password_field(page):
    await page.navigate(field_url(page.site, "antd.jsx#searched"))
    await page.fill("label=Field", "Depot 17")
    assert page.shared.recorder.steps[-1]["args"]["value"] == "Depot 17"
    await page.evaluate("void (a = field)")
    await person_types(page, "5")
    assert await page.evaluate("[a.autocomplete, a.value]") == ["new-password", "Depot 175"]
