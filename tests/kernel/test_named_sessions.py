import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from skills_ref import validate

from tabkernel.session.shell.table import COMMON, MACROS
from tabkernel.session.shell.words import help_text
from tests.support.display import needs_display, screen
from tests.support.kits import kit_url
from tests.support.servers import COMMAND, Shell, mcp_client, still_running, text_of, until

ROOT = Path(__file__).parents[2]
FORM = "<form action=/sent><input name=a><input name=b><input name=c><button>Go</button></form>"


@pytest.fixture
def shell(tmp_path):
    with Shell(tmp_path) as opened:
        yield opened


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("home"), secret_pw="right-one") as opened:
        yield opened


def test_calls_share_a_page_and_arguments_stay_text(warm, site):
    assert 'button "Go"' in warm.run("w", "goto", site.add(FORM))["snapshot"]
    for name, text in zip("abc", ["007", "true", "-5"], strict=True):
        warm.run("w", "type" if name == "c" else "fill", f"[name={name}]", text)
    clicked = warm.answer("run", "w", "click", "text=Go", "--no-snapshot")
    assert (clicked["command"], clicked["session"]) == ("click", "w")
    assert (
        clicked["result"]["url"].endswith("?a=007&b=true&c=-5")
        and "snapshot" not in clicked["result"]
    )


def test_the_plain_actions(warm, site):
    warm.run(
        "w",
        "goto",
        site.add("<ul><li>One<li>Two<li>Three<li>Four</ul><input><script>fetch('/data')</script>"),
        "--wait-loaded",
    )
    assert warm.run("w", "read", "li >> nth=0")["content"] == "One"
    assert warm.run("w", "evaluate", "({a: 1})")["result"] == {"a": 1}
    assert "2 more listitem" in warm.run("w", "snapshot", "--snapshot-collapse")["snapshot"]
    assert (
        Path(warm.run("w", "screenshot", "--path", "a.png")["path"]).read_bytes()[:4] == b"\x89PNG"
    )
    assert "/data" in str(warm.run("w", "network", "--filter", "data"))
    assert warm.run("w", "click-wait", "input")["stable"]
    assert warm.run("w", "set_viewport", "--width", "500", "--height", "400")["width"] == 500
    warm.run("w", "set_viewport", "1280", "720")
    warm.run("w", "fill", "input", "--", "--no-snapshot")
    assert warm.run("w", "read", "input")["content"] == "--no-snapshot"


def test_macros_from_a_shell_are_recorded_and_replay(warm, site):
    warm.run("w", "start_recording")
    warm.run("w", "goto", kit_url(site, "form", "mui"))
    assert warm.run(
        "w", "form-fill", "--fields", '{"Full name": 1.50, "Country": "Norway"}', "--submit"
    )["filled"] == ["Full name", "Country"]
    assert warm.run("w", "evaluate", "got.name")["result"] == "1.50"
    warm.run("w", "goto", kit_url(site, "date", "flatpickr"))
    warm.run("w", "date-pick", "#d", "--date", "2027-02-03")
    warm.run("w", "goto", kit_url(site, "login", "mui"))
    assert warm.run("w", "login", "--user", "ann", "--secret", "PW")["logged_in"]
    warm.run("w", "read", "h1")
    warm.run("w", "goto", kit_url(site, "pages", "bootstrap"))
    assert warm.run("w", "paginate", "--selector", ".row-item", "--max-pages", "2")["has_more"]
    assert (
        warm(
            "exec", "-s", "w", "-c", "compile_recording(bridge.send('stop_recording'), 'all')"
        ).returncode
        == 0
    )
    done = warm(
        "replay", "all", "--param", "user=bo", "--param", "full_name=Bo", "--secret", "password=PW"
    )
    assert done.returncode == 0, done.stderr
    assert all(part in done.stdout for part in ('"Bo"', "Hello bo", "Row 4"))


@pytest.mark.parametrize(
    ("words", "error", "hint"),
    [
        (["w", "click", "#none", "--timeout", "100"], "element_not_found", "`find`"),
        (["w", "clik", "a"], "unknown_command", "click"),
        (["w", "click", "a", "--wait-stabel"], "invalid_argument", "--wait-stable"),
        (["w", "fill", "a", "two", "words"], "invalid_argument", "Quote"),
        (["w", "form-fill", "--fields", "{a"], "invalid_argument", "not JSON"),
        (["w", "fill"], "invalid_argument", "fill SELECTOR VALUE"),
        (["../up", "snapshot"], "invalid_argument", "cannot name"),
        (["w"], "invalid_argument", "NAME goto URL"),
    ],
)
def test_a_failure_is_one_object_too(warm, words, error, hint):
    answer = warm.answer("run", *words)
    assert (answer["ok"], answer["error"]) == (False, error)
    assert hint in answer["message"] + answer["suggestion"]


@pytest.mark.parametrize("action", [*COMMON, *MACROS.split()])
def test_every_action_has_help(action):
    assert help_text(action).startswith(f"usage: tabkernel run NAME {action}")
    assert f"  {action} " in help_text(None)


def test_a_warm_call_imports_nothing_heavy(warm):
    warm.run("w", "ping")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", COMMAND, "run", "w", "ping"],
        env=warm.env,
        capture_output=True,
        text=True,
        check=True,
    )
    heavy = ["pydantic", "jupyter_client", "mcp", "asyncio", "tabkernel_bridge.browser"]
    assert not [name for name in heavy if name in done.stderr]


async def test_every_front_end_reaches_the_same_page_and_variables(warm, site):
    warm.run("w", "goto", site.add("<h1>Shared"))
    warm("exec", "-s", "W", "-c", "kept = smart.read()")
    async with mcp_client(warm.env) as client:
        assert "Shared!" in text_of(
            await client.call_tool("execute", {"code": "kept + '!'", "session": "w"})
        )
    assert warm.answer("session", "status", "w")["result"]["state"] == "running"


def test_callers_that_start_one_name_get_one_session_and_take_turns(shell):
    script = "(async () => { const n = window.n ?? 0; await new Promise((r) => setTimeout(r, 50)); return window.n = n + 1 })()"
    with ThreadPoolExecutor() as threads:
        counts = threads.map(lambda _: shell.run("one", "evaluate", script)["result"], range(4))
    assert sorted(counts) == [1, 2, 3, 4]


async def test_a_login_lasts_until_it_is_forgotten(shell, site):
    url = site.add("<p>Hello")
    shell.run("me", "goto", site.add("<p>In", headers={"Set-Cookie": "sid=very-private; HttpOnly"}))
    shell.run("me", "evaluate", "localStorage.token = 'kept'")
    status = shell.answer("session", "status", "me")["result"]
    record = json.loads(Path(status["connection_file"]).read_text())
    for path in (
        status["connection_file"],
        Path(record["ip"]).parent,
        shell.home / "sessions/me",
        shell.home / "login.key",
    ):
        assert os.stat(path).st_mode & 0o077 == 0

    def login():
        shell.run("me", "goto", url)
        return site.last_headers[url.removeprefix(site.origin)]["Cookie"], shell.run(
            "me", "evaluate", "localStorage.token"
        )["result"]

    shell.answer("session", "end", "me")
    assert shell.answer("session", "list")["result"]["sessions"] == [
        {"name": "me", "state": "stopped"}
    ]
    assert not [
        f for f in shell.home.rglob("*") if f.is_file() and b"very-private" in f.read_bytes()
    ]
    assert login() == ("sid=very-private", "kept")

    killed = psutil.Process(shell.answer("session", "status", "me")["result"]["pid"])
    family = [killed, *killed.children(recursive=True)]
    killed.kill()
    await until(lambda: not still_running(family))
    assert login() == ("sid=very-private", "kept")

    shell.answer("session", "end", "me", "--forget")
    assert not (shell.home / "sessions/me").exists()
    assert login() == (None, None)


def test_a_login_of_format_1_opens(shell, site):
    shutil.copytree(Path(__file__).with_name("login-format-1"), shell.home, dirs_exist_ok=True)
    shell.run("old", "goto", site.add("<p>Hello", "/kept"))
    assert site.last_headers["/kept"]["Cookie"] == "sid=from-format-1"


async def test_an_idle_session_rests_its_browser(shell, site):
    url = site.add("<p>Here", headers={"Set-Cookie": "sid=1"})
    shell.run("idle", "goto", url, "--idle-seconds", "1")
    shell("exec", "-s", "idle", "-c", "kept = 5")
    await until(lambda: not shell.answer("session", "status", "idle")["result"]["browser"])
    read = shell.run("idle", "read", "p")
    assert (read["content"], read["url"]) == ("Here", url) and "idle" in read["notes"][0]
    assert shell("exec", "-s", "idle", "-c", "kept").stdout == "5\n"


async def test_an_expired_session_says_so_once(shell):
    shell.answer("session", "start", "old", "--expire-seconds", "0.5")
    await until(lambda: shell.answer("session", "status", "old")["result"]["state"] == "expired")
    assert shell.answer("run", "old", "ping")["error"] == "session_expired"
    assert shell.answer("run", "old", "ping")["ok"]


def test_a_session_without_the_policy_asked_for_is_refused(warm, tmp_path):
    warm.run("w", "ping")
    (tmp_path / "policy.toml").write_text("private_networks = false")
    assert (
        warm.answer("run", "w", "ping", "--policy", tmp_path / "policy.toml")["error"]
        == "policy_denied"
    )


def walled_site(site):
    drawn = "<script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/drawn?' + /Headless/.test(navigator.userAgent))))</script>"
    site.add(
        f"<form action=/enter><input type=password style='position: fixed; inset: 0; width: 100%; height: 100%'>Sign in</form>{drawn}",
        "/login",
    )
    site.add("<h1>Home</h1>", "/enter", headers={"Set-Cookie": "auth=1"})
    return site.add(
        "<h1>Orders</h1><script>if (!document.cookie) location.replace('/login')</script>",
        "/orders",
    )


def test_a_wall_without_a_display_is_reported_with_the_remedy(warm, site):
    url = walled_site(site)
    result = warm.run("w", "goto", url)
    assert (result["wall"]["kind"], result["checkpoint"]["status"]) == ("login", "no_display")
    assert warm.run("w", "goto", url, "--no-auth-wall-detect")["wall"] is None
    assert warm.answer("run", "w", "goto", url, "--ensure-auth")["error"] == "no_display"
    assert warm.answer("session", "verify", "w", "--url", url)["error"] == "session_expired"


@needs_display
@pytest.mark.parametrize("how", ["goto", "auth"])
async def test_a_person_logs_in(tmp_path, site, how):
    url = walled_site(site)
    words = {
        "goto": ["run", "p", "goto", url, "--ensure-auth"],
        "auth": ["session", "auth", "p", "--url", url, "--success-cookie", "auth"],
    }
    with (
        screen() as person,
        Shell(tmp_path, display=person.name) as shell,
        ThreadPoolExecutor() as threads,
    ):
        waiting = threads.submit(shell.answer, *words[how])
        await until(
            lambda: waiting.done() or any(path == "/drawn?false" for _, path, _ in site.requests)
        )
        person.click(600, 500)
        person.do("key", "x", "Return")
        assert waiting.result()["result"]["url"].startswith(
            url if how == "goto" else f"{site.origin}/enter"
        )
        shell.answer("session", "end", "p")
        assert shell.answer("session", "verify", "p", *(["--url", url] * (how == "goto")))[
            "result"
        ]["logged_in"]


@needs_display
def test_blocked_content_is_tried_once_in_a_visible_browser(tmp_path, site):
    url = site.add(
        "<script>document.write(/Headless/.test(navigator.userAgent) ? 'Access denied' : 'Prices')</script>"
    )
    with screen() as person, Shell(tmp_path, display=person.name) as shell:
        assert shell.run("b", "goto", url, "--no-auto-recover")["wall"]["kind"] == "blocked"
        result = shell.run("b", "goto", url)
        assert (result["headed_fallback"], result["wall"]) == (True, None) and "Prices" in result[
            "snapshot"
        ]


def test_the_agent_skill_is_valid_and_names_every_macro():
    folder = ROOT / "kernel/tabkernel/agent_skill/tabkernel"
    assert validate(folder) == []
    assert all(f"`{name}" in (folder / "SKILL.md").read_text() for name in MACROS.split())
