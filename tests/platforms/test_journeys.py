"""What a user does first, through the installed command. Any system can run these."""

import json
import os
import subprocess

import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.support import servers
from tests.support.programs import running
from tests.support.servers import Shell, still_running, text_of, until

TEXT = "Zoë → 日本 😀"
FORM = "<title>Café</title><label>Name <input></label><button onclick='out.innerText = `Saved ${document.querySelector(`input`).value}`'>Save</button><p id=out role=status>"
INSTALLS = {"venv": servers.COMMAND, "pipx": os.getenv("TEST_PIPX_COMMAND")}


@pytest.fixture(params=[name for name, command in INSTALLS.items() if command])
def shell(request, tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "COMMAND", INSTALLS[request.param])
    with Shell(tmp_path / "Zoë's 日本") as opened:
        opened.env["PYTHONIOENCODING"] = "cp1252"
        yield opened


def family_of(home):
    (record,) = home.glob("running/*.json")
    session = psutil.Process(json.loads(record.read_bytes())["pid"])
    return [session, *session.children(recursive=True)]


def test_a_piped_cell_prints_any_text_and_no_warning(shell):
    code = f"open('a.txt', 'w').write({TEXT!r}); print(open('a.txt').read())"
    done = shell("exec", "-", input=code)
    assert (done.returncode, done.stdout) == (0, f"{TEXT}\n"), done.stderr
    assert [line for line in done.stderr.splitlines() if not line.startswith("Note: ")] == []
    assert (shell.home / "workspace/a.txt").read_bytes() == TEXT.encode()


def test_a_named_session_outlives_stopped_and_killed_cells(shell, site):
    def execute(code, *flags):
        return shell("exec", "-s", "work", "-c", code, *flags)

    shell.run("work", "goto", site.add(FORM))
    shell.run("work", "fill", "label=Name", TEXT)
    assert execute("kept = 5").returncode == 0
    for endless in ("while True: pass", "sleep(600_000)", "smart.wait_for('#no', timeout=600_000)"):
        assert "Variables are kept" in execute(endless, "--timeout=2s").stderr
    assert execute("kept").stdout == "5\n"
    assert execute("sum(range(10**12))", "--timeout=2s").returncode == 1
    assert execute("smart.read('input')").stdout.splitlines().count(TEXT) == 1


async def test_ending_a_session_keeps_its_login_and_leaves_no_process(shell, site):
    url = site.add("<p>Here")
    shell.run("work", "goto", url)
    shell.run("work", "evaluate", "document.cookie = 'who=me'; localStorage.kept = 'yes'")
    family = family_of(shell.home)
    assert shell("session", "end", "work").returncode == 0
    await until(lambda: not still_running(family))
    shell.run("work", "goto", url)
    read = shell.run("work", "evaluate", "[document.cookie, localStorage.kept]")
    assert read["result"] == ["who=me", "yes"]
    assert shell("session", "end", "work", "--forget").returncode == 0
    assert not (shell.home / "sessions/work").exists()


@pytest.mark.parametrize("victim", ["client", "session"])
async def test_the_browser_does_not_outlive_a_kill(shell, victim):
    code = "smart.evaluate('1'); open('began', 'w').close(); sleep(170_000)"
    command = [servers.COMMAND, "exec", "-c", code, "--timeout=10m"]
    with running(command, env=shell.env, stdin=subprocess.DEVNULL) as client:
        await until((shell.home / "workspace/began").exists)
        family = family_of(shell.home)
        assert len(family) > 2  # The session, its worker and its browser, at the least.
        (client if victim == "client" else family[0]).kill()
        await until(lambda: not still_running(family))


def test_a_skill_is_compiled_and_replayed_for_rows(shell, site, tmp_path):
    code = (
        f"def task(name):\n    smart.navigate({site.add(FORM)!r})\n"
        "    smart.fill('label=Name', name)\n    smart.click('text=Save')\n"
        "    return smart.read('#out')\ntask('First')\ncompile_recording(task, 'save')"
    )
    assert shell("exec", "-", input=code).returncode == 0
    (rows := tmp_path / "rows.csv").write_text(f"name\n{TEXT}\nSecond\n", "utf-8-sig")
    assert shell("replay", "save", "--rows", rows, "--dry-run").returncode == 0
    done = shell("replay", "save", "--rows", rows)
    assert done.returncode == 0, done.stderr
    lines = rows.with_suffix(".results.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["ok", "ok"]
    assert f"Saved {TEXT}" in str(json.loads(lines[0])["result"])


async def test_init_writes_an_entry_that_serves_in_a_clients_bare_environment(
    shell, site, tmp_path
):
    shell.env |= {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    assert shell("init", "--yes", "-a", "cursor").returncode == 0
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_bytes())["mcpServers"]["tabkernel"]
    entry["env"]["PYTHON_KEYRING_BACKEND"] = shell.env["PYTHON_KEYRING_BACKEND"]
    async with Client(StdioServerParameters(**entry)) as client:
        code = (
            f"smart.navigate({site.add(FORM)!r}); print({TEXT!r}, smart.evaluate('document.title'))"
        )
        assert f"{TEXT} Café" in text_of(await client.call_tool("execute", {"code": code}))
        family = family_of(shell.home)
    await until(lambda: not still_running(family))
    findings = json.loads(shell("doctor", "--json").stdout)
    states = {each["part"]: each["state"] for each in findings}
    assert states.items() >= {"cell": "ok", "browser": "ok", "Cursor": "ok"}.items()
    assert all(each["remedy"] for each in findings if each["state"] != "ok")
