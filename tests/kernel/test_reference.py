import json
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
from mcp import Client

from tabkernel.mcp.server import McpServer
from tabkernel.reference.entries import entries
from tabkernel.reference.ranking import rank
from tabkernel_bridge.core.registry import commands, distinct_commands
from tests.support.apps import app_url
from tests.support.servers import COMMAND, environment, mcp_client, text_of
from tools.generate import GENERATED, ROOT


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("take a picture of the page", "smart.screenshot("),
        ("wait until loaded", "smart.wait_for("),
        ("go to a website", "smart.navigate("),
        ("choose from a dropdown", "smart.select_option("),
        ("accept an alert", "smart.handle_dialog("),
        ("upload a file", "smart.file_upload("),
        ("run some JavaScript", "smart.evaluate("),
        ("tick a checkbox", "smart.check("),
        ("how do I log in with a password", "Recipe: log in"),
        ("get all links", "Recipe: collect links"),
        ("browser_click", "smart.click("),
    ],
)
async def test_search_puts_the_right_answer_first(agent, query, first):
    found = text_of(await agent.client.call_tool("search", {"query": query, "limit": 2}))
    assert found.startswith(first)
    assert found.count("Example:") <= 2


async def test_help(agent):
    assert "smart.fill(target, value, submit=False)" in await agent.ok("help(smart)")
    assert '"handle_dialog"' in await agent.ok("help(bridge)")
    assert "Example:" in await agent.ok("help(smart.drag)")
    assert "milliseconds" in await agent.ok("help(sleep)")
    assert "smart.screenshot(" in await agent.ok("help('take a photo')")


PAGE = """<h1>Account</h1><label>Email <input></label><label>Password <input type=password></label>
    <label>Search <input></label><label>Country <select><option>Chad<option>Norway</select></label>
    <label><input type=checkbox> Subscribe</label><input type=file><input type=range>
    <label>Start <input type=date></label><label>City <input list=cities></label><datalist id=cities><option>Oslo</datalist>
    <b role=tab onclick='ariaSelected = true'>Billing</b><iframe srcdoc='<p>Inside'></iframe><button onclick='document.body.append(Object.assign(document.createElement(`p`), {className: `toast`, textContent: `Saved`}))'>Save</button><button>Sign in</button>
    <button onclick='confirm("Sure?")'>Delete</button><a href=/api target=_blank>Help</a><a href=/api download>Export</a>
    <p id=card draggable=true>Card</p><p id=done>Done</p><table><tr><td>1</table><button onclick='disabled = true; document.querySelector(`td`).textContent++'>Next</button>"""


def only_looks(entry):
    command = commands("bridge").get(entry.names[0])
    is_plain = not re.search(r"smart\.(click|fill)", entry.example)
    return is_plain and (command.effect == "none" if command else "hasattr" in entry.example)


GROUPS = {entry.names[0]: [entry] for entry in entries() if not only_looks(entry)}
GROUPS["those that only look"] = [*filter(only_looks, entries())]


# An example may have changed the tab's size or network.
NEW_TAB = "old = bridge.send('list_tabs'); bridge.send('create_tab')\nfor tab in old: bridge.send('close_tab', tab_id=tab['id'])"


@pytest.fixture(scope="module")
async def _leaves_a_new_tab(agent):
    yield
    await agent.ok(NEW_TAB)


@pytest.mark.usefixtures("_leaves_a_new_tab")
@pytest.mark.parametrize("group", GROUPS)
async def test_every_example_runs(agent, site, group):
    url = site.add(PAGE)
    await agent.ok(f"{NEW_TAB}\nsmart.navigate({url!r})")
    for entry in GROUPS[group]:
        await agent.ok(entry.example.replace("https://example.com", url))


def test_nine_in_ten_plain_queries_have_their_answer_among_the_first_three():
    queries = dict(
        line.split("|") for line in Path(__file__).with_name("queries.txt").read_text().splitlines()
    )
    missed = [
        q
        for q, name in queries.items()
        if not any(name in hit.names for hit in rank(q, entries())[:3])
    ]
    assert len(queries) >= 50
    assert len(missed) <= 5, missed


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "Run make docs."


def untyped(schema):
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    inner += [schema.get("items", {})] * (schema.get("type") == "array")
    return not schema.keys() & {"type", "anyOf"} or any(map(untyped, inner))


async def test_a_limit_on_the_number_of_tools_keeps_the_most_useful():
    async with Client(McpServer(None, full=True, step=False, max_tools=80).server) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert len(names) == 80
    assert names >= {"execute", "search", "connect_tab", "handle_dialog", "list_tabs"}
    assert names >= {"browser_click", "browser_fill", "paginate", "load_skill", "login"}
    assert len({each.type for each in distinct_commands() if each.smart} - names) < 10


async def test_full_mode_serves_every_command(tmp_path, site):
    listed = json.loads(subprocess.check_output([COMMAND, "tools", "--json"]))
    async with mcp_client(environment(tmp_path, secret_pin="4321-pin"), "--full") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {"execute", "search", *(each["name"] for each in listed)}
        for tool in tools.values():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        jsonschema.validate(
            {"selector": "input", "value": {"$secret": "PIN"}}, tools["browser_fill"].input_schema
        )
        assert not [name for name, tool in tools.items() if untyped(tool.input_schema)]
        reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert reading >= {"search", "get_cookies", "browser_snapshot"}
        assert not reading & {"execute", "connect_tab", "take_screenshot", "compare_pages"}
        assert not [name for name in reading if "path" in tools[name].input_schema["properties"]]
        assert tools["clear_storage"].annotations.destructive_hint
        assert tools["browser_fill"].input_schema["required"] == ["selector", "value"]
        await client.call_tool("browser_navigate", {"url": site.add("<input name=pin>")})
        await client.call_tool("browser_fill", {"selector": "input", "value": {"$secret": "PIN"}})
        read = text_of(
            await client.call_tool(
                "browser_evaluate", {"expression": "document.querySelector('input').value"}
            )
        )
        assert read.startswith("[PAGE_CONTENT") and "[secret PIN]" in read
        picture = await client.call_tool("take_screenshot", {})
        assert [part.type for part in picture.content] == ["text", "image"]
        wrong = await client.call_tool("emulate_device", {"device": "Nokia"})
        assert wrong.is_error and "Pixel 7" in text_of(wrong)


async def test_namespaces_follow_the_page_and_outlive_the_worker(agent, site):
    await agent.ok(NEW_TAB)
    react, plain = app_url(site, "store.jsx"), site.add("<p>Plain")
    probe = "print(hasattr(smart, 'react'))"
    assert (
        await agent.value(f"smart.navigate({plain!r}); {probe}; smart.navigate({react!r}); {probe}")
        == "False\nTrue"
    )
    assert "which uses react, redux" in await agent.fails("smart.vue")
    await agent.fails(
        "while True:\n    try: sleep(5000)\n    except BaseException: pass", timeout_ms=100
    )
    assert (
        await agent.value(
            "smart.detect_framework('react')['cached'], smart.react.get_state('button')['props']"
        )
        == "(True, {'label': 'Lamps'})"
    )
    shown = await agent.call("smart.scroll_capture()")
    assert [part.type for part in shown.content] == ["text", "image"] and len(text_of(shown)) < 500
