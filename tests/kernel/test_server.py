import asyncio
import base64
import contextlib
import io
import stat
import subprocess
import time

import psutil
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from PIL import Image
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.support.http import server
from tests.support.servers import COMMAND, mcp_client, still_running, text_of, until

TOAST = """<button style="position: absolute; left: 100px; top: 100px; width: 80px; height: 40px; cursor: pointer"
  onclick="out.textContent = 'Saved'; setTimeout(() => out.textContent = '', 3000)">Save</button>
  <p id=out role=status></p><input><div style="height: 3000px"></div>"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with server(tmp_path_factory.mktemp("home"), "--full") as running:
        yield running


def event(envelope, kind):
    (found,) = (each for each in envelope["events"] if each["type"] == kind)
    return found["data"]


def value(api, tab, script):
    return api.post(f"{tab}/execute", script=script)["result"]["value"]


def decoded(picture):
    return Image.open(io.BytesIO(base64.b64decode(picture["data"])))


def test_a_step_answers_with_its_envelope_and_leaves_the_page_frozen(api, site):
    tab = api.tab(site.add(TOAST))
    step = api.post(f"{tab}/click", x=140, y=120)
    assert "Saved" in step["changes"]
    assert step["cursor"] == {"x": 140, "y": 120, "cursor_type": "pointer"}
    assert step["scroll"]["pageHeight"] > 3000 > step["scroll"]["viewportHeight"]
    before, after = step["screenshot_before"], step["screenshot_after"]
    assert before != after
    assert decoded(after).size == (
        step["scroll"]["viewportWidth"],
        step["scroll"]["viewportHeight"],
    )
    time.sleep(3.5)
    assert api.post(f"{tab}/text", selector="#out")["result"] == {"text": "Saved"}
    assert api.post(f"{tab}/screenshot")["screenshot_after"]["data"] == after["data"]
    assert api.get(f"{tab}/execution")["paused"]
    kept = api.request("GET", f"/history/actions/{step['action_id']}/screenshot?type=before")
    assert kept.content == base64.b64decode(before["data"])


def test_markup_and_the_cursor_leave_nothing_in_the_page(api, site):
    tab = api.tab(site.add(TOAST))
    html = value(api, tab, "document.documentElement.outerHTML")
    look = {"format": "png", "markup": ["clickable", "typeable", "grid"], "cursor": True}
    picture = decoded(api.post(f"{tab}/move", x=500, y=350, screenshot=look)["screenshot_after"])
    assert picture.getpixel((101, 120))[:3] == (0x0A, 0x7D, 0x33)
    assert picture.getpixel((503, 360))[:3] == (0, 0, 0)
    assert value(api, tab, "document.documentElement.outerHTML") == html
    assert api.post(f"{tab}/wait", ms=1, screenshot={"area": "none"})["screenshot_after"] is None
    assert api.request("GET", f"{tab}/screenshot?markup=grid,selected").content[:4] == b"\x89PNG"


def test_the_input_routes(api, site):
    first = site.add(
        "<input id=a><input id=r type=range><div style='height: 3000px'></div>"
        "<script>log = []; onmouseup = e => log.push([e.x, e.y, e.shiftKey])</script>"
    )
    tab = api.tab(first)
    actions = [{"type": "click", "selector": "#a"}, {"type": "type", "text": "abc"}]
    batch = api.post(
        f"{tab}/batch", actions=[*actions, {"type": "keyboard/press", "key": "Backspace"}]
    )
    assert len(batch["result"]) == 3
    faulty = api.request("POST", f"{tab}/batch", json={"actions": [*actions, {"type": "wait"}]})
    assert faulty.status_code == 400
    assert value(api, tab, "a.value") == "ab"
    api.post(f"{tab}/clear_text", selector="#a")
    api.post(f"{tab}/slider", selector="#r", value=70)
    api.post(f"{tab}/drag", start_x=300, start_y=300, end_x=400, end_y=350)
    api.post(f"{tab}/keyboard/down", key="Shift")
    api.post(f"{tab}/click", x=200, y=200)
    api.post(f"{tab}/keyboard/up", key="Shift")
    assert value(api, tab, "[a.value, r.value, ...log.slice(-2)]") == [
        "",
        "70",
        [400, 350, False],
        [200, 200, True],
    ]
    assert api.post(f"{tab}/scroll", x=300, y=300, delta_y=500)["scroll"]["scrollY"] == 500
    moved = api.post(f"{tab}/navigate", url=site.add("<title>Two</title>"))
    assert event(moved, "navigation")["url"] == api.get(tab)["url"]
    assert api.post(f"{tab}/back")["result"]["url"] == first
    for route in ("forward", "reload", "stop", "wait_for_network", "activate"):
        api.post(f"{tab}/{route}")
    assert api.post("/commands/browser_evaluate", expression="document.title")["result"] == "Two"
    assert api.request("DELETE", tab).ok
    assert tab.rpartition("/")[2] not in [each["id"] for each in api.get("/tabs")]
    assert api.request("GET", tab).status_code == 404


def test_prompts_are_events_that_their_routes_answer(api, site):
    file = site.add(
        "a,b",
        headers={"Content-Type": "text/csv", "Content-Disposition": "attachment; filename=a.csv"},
    )
    tab = api.tab(
        site.add(
            f"""<select id=s style="position: fixed; top: 200px; left: 0"><option>One<option>Two</select><input id=f type=file><a href={file}>Get</a>
            <button onclick="said = prompt('Name?')">Ask</button>
            <button onclick="navigator.geolocation.getCurrentPosition(p => out.textContent = `At ${{p.coords.latitude}}`)">Where</button><p id=out>"""
        )
    )
    opened = event(api.post(f"{tab}/click", x=10, y=210), "select_open")
    api.post(f"/select/{opened['id']}", indices=[1])
    assert api.request("POST", f"/select/{opened['id']}", json={"indices": [0]}).status_code == 404
    chooser = event(api.post(f"{tab}/click", selector="#f"), "file_chooser")
    api.post(
        f"/file-chooser/{chooser['id']}", content_files=[{"filename": "n.txt", "data": "SGk="}]
    )
    assert event(api.post(f"{tab}/click", selector="text=Ask"), "dialog")["message"] == "Name?"
    assert api.get(f"{tab}/dialog")["present"]
    assert api.request("POST", f"{tab}/text").status_code == 409
    api.post(f"{tab}/dialog/accept", prompt_text="Ann")
    assert value(api, tab, "[s.value, f.files[0].name, said]") == ["Two", "n.txt", "Ann"]
    asking = event(api.post(f"{tab}/click", selector="text=Where"), "permission")
    assert [each["id"] for each in api.get("/permissions")] == [asking["id"]]
    api.post(f"/permissions/{asking['id']}/grant", latitude=12.5, longitude=3)
    api.post("/commands/wait_for_selector", selector="text=At 12.5")
    download = event(api.post(f"{tab}/click", selector="text=Get"), "download")
    assert api.get("/downloads", state="completed") == [api.get(f"/downloads/{download['id']}")]
    assert api.request("GET", f"/downloads/{download['id']}/content").text == "a,b"
    kinds = {each["type"] for each in api.get("/history/events", limit=500)["events"]}
    assert {"download", "dialog", "permission"} <= kinds


@pytest.mark.parametrize(
    ("status", "options"),
    [
        (401, {"headers": {"Authorization": None}}),
        (401, {"headers": {"Authorization": "Bearer wrong"}}),
        (401, {"headers": {"Authorization": None, "X-Tabkernel-Ticket": "a"}}),
        (403, {"headers": {"Host": "rebound.example"}}),
        (403, {"headers": {"Origin": "http://localhost:1"}}),
        (403, {"headers": {"Origin": "null"}}),
        (413, {"data": b" " * (9 << 20)}),
    ],
)
@pytest.mark.parametrize("path", ["/api/v1/execute", "/mcp"])
def test_the_guard(api, path, status, options):
    response = api.http.post(api.origin + path, **options)
    assert response.status_code == status
    assert response.json().keys() == {"error", "message", "suggestion"}


@pytest.mark.parametrize(
    ("status", "path", "body"),
    [
        (413, "/execute", (b" " * (1 << 20) for _ in range(9))),
        (400, "/execute", b"{"),
        (400, "/execute", b"[" * 100_000),
        (400, "/execute", rb'{"code": "\ud800"}'),
        (400, "/execute?session=../x", b'{"code": "1"}'),
        (400, "/commands/browser_wait", b'{"ms": 1e999}'),
        (404, "/commands/browser_clik", b"{}"),
        (404, "/tabs/t999/click", b'{"x": 1, "y": 1}'),
        (403, "/tabs", b'{"url": "file:///etc/passwd"}'),
        (405, "/downloads", b""),
        (422, "/commands/browser_click", b'{"selector": "#none", "timeout": 50}'),
    ],
    ids=lambda each: str(each)[:20] if isinstance(each, int | str) else "",
)
def test_a_faulty_request_gets_a_remedy(api, status, path, body):
    response = api.request("POST", path, data=body)
    assert response.status_code == status, response.text
    assert response.json()["suggestion"]


def test_the_token_is_private_and_the_driven_browser_cannot_open_the_server(api):
    assert stat.S_IMODE((api.home / "token").stat().st_mode) == 0o600
    assert (
        api.http.get(f"{api.origin}/health", headers={"Authorization": None}).json()["status"]
        == "ok"
    )
    assert api.request("POST", "/tabs", json={"url": api.origin}).json()["error"] == "policy_denied"
    again = [COMMAND, "serve", "--port", api.origin.rpartition(":")[2]]
    assert "--port" in subprocess.run(again, env=api.env, capture_output=True, text=True).stderr


def test_hanging_up_stops_the_cell(api):
    with pytest.raises(requests.Timeout):
        api.request(
            "POST", "/execute", json={"code": "sleep(10 ** 7)", "timeout_ms": 10**7}, timeout=1
        )
    failed = api.cell("1 / 0")
    assert (failed["ok"], failed["error"]) == (False, "ZeroDivisionError")


@contextlib.asynccontextmanager
async def over_http(api, query="", **options):
    async with (
        create_mcp_http_client({"Authorization": f"Bearer {api.token}"}) as http,
        Client(
            streamable_http_client(f"{api.origin}/mcp{query}", http_client=http), **options
        ) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_mcp_clients_come_and_go_and_name_their_sessions(api, mode):
    async with over_http(api, mode=mode) as one, over_http(api, "?session=two", mode=mode) as two:
        assert "browser_click" in [tool.name for tool in (await one.list_tools()).tools]
        await one.call_tool("execute", {"code": f"who = 'one {mode}'"})
        await two.call_tool("execute", {"code": f"who = 'two {mode}'"})
    async with over_http(api, mode=mode) as later:
        assert f"one {mode}" in text_of(await later.call_tool("execute", {"code": "who"}))
    assert api.cell("who", "two")["text"] == f"two {mode}"


async def test_a_newcomer_is_shown_what_an_earlier_client_was(api, site):
    code = {"code": f"smart.navigate({site.add('<nav><a href=/a>Parcels</a></nav><h1>Hi')!r})"}
    for _ in range(2):
        async with over_http(api, "?session=two", mode="legacy") as client:
            assert "Parcels" in text_of(await client.call_tool("execute", code))


async def test_no_pause_and_a_clean_end(tmp_path, site):
    with server(tmp_path, "--no-pause", token="my-token") as api:
        tab = api.tab(site.add(TOAST))
        assert value(api, tab, "Date.now()") < value(api, tab, "Date.now()")
        assert api.post(f"{tab}/execution", paused=True)["frozen"]
        assert value(api, tab, "Date.now()") == value(api, tab, "Date.now()")
        api.post("/browser/shutdown")
        assert not api.get("/browser/status")["connected"]
        children = psutil.Process(api.process.pid).children(recursive=True)
    assert not (tmp_path / "token").exists() and not [*tmp_path.glob("servers/*")]
    await until(lambda: not still_running(children))


async def test_cells_in_step_mode_and_a_named_session_that_is_left_running(api, site):
    now = {"code": "smart.evaluate('performance.now()')", "session": "two"}
    async with mcp_client(api.env, "--step") as client:
        code = f"smart.navigate({site.add(TOAST)!r}); smart.click('text=Save')"
        reply = await client.call_tool("execute", now | {"code": code})
        assert [part.type for part in reply.content] == ["text", "image"]
        await asyncio.sleep(3.2)
        assert "Saved" in text_of(await client.call_tool("execute", now | {"code": "smart.read()"}))
    assert not api.get("/sessions/two/live")["frozen"]


@pytest.mark.long
def test_schemathesis_finds_no_server_error(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text(
        '[domains]\nallow = []\n[commands]\ndeny = ["disconnect_tab", "close_tab", "checkpoint", "browser_wait"]'
    )
    checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
    with server(tmp_path, policy=policy) as api:
        schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
        schema.validate()
        tab_id = api.tab().rpartition("/")[2]
        for found in schema.exclude(path_regex=r"/commands/\w").get_all_operations():
            operation = found.ok()

            @settings(
                max_examples=2,
                deadline=None,
                derandomize=True,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(
                st.one_of(*(operation.as_strategy(mode) for mode in schemathesis.GenerationMode))
            )
            def check(case):
                (case.query or {}).pop("session", None)
                case.headers.clear()  # Malformed HTTP never reaches us.
                if "/tabs/{id}" in case.path:
                    case.path_parameters["id"] = tab_id
                if (
                    isinstance(case.body, dict)
                    and "/tabs/{id}/" in case.path
                    and "timeout" in str(case.operation.definition.raw)
                ):
                    case.body["timeout"] = 50
                case.call_and_validate(
                    api.origin, session=api.http, headers=dict(api.http.headers), checks=checks
                )

            check()
