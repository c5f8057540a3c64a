import signal
import subprocess
import sys

import pytest

from tabkernel import Session, SessionError
from tests.support.gateways import gateway
from tests.support.programs import free_port, running
from tests.support.servers import COMMAND, Shell, mcp_client, text_of, until


@pytest.fixture(
    scope="module",
    params=["jupyter_server", "kernel_gateway"],
)
def remote(request, tmp_path_factory):
    with gateway(request.param, tmp_path_factory.mktemp("gateway")) as started:
        yield started


on_one_kind = pytest.mark.parametrize("remote", ["jupyter_server"], indirect=True)
pytestmark = pytest.mark.long


def test_files_and_skills_travel_over_the_connection(remote, tmp_path, site):
    url = site.add(
        "<label>Report <input type=file onchange='document.title = files[0].size'></label>"
    )
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    (workspace / "big.bin").write_bytes(b"x" * 2_500_000)
    (workspace / "private.txt").write_text("not named by any cell")
    (workspace / "notes.txt").write_text("mine")
    with Session(home=tmp_path, gateway=remote.origin, gateway_token=remote.token) as session:
        session.smart.navigate(url)
        session.smart.file_upload("label=Report", "big.bin")
        assert session.smart.evaluate("document.title") == "2500000"
        shot = session.smart.screenshot(path="shots/a.png")
        assert shot["path"] == str(workspace / "shots/a.png")
        assert (workspace / "shots/a.png").read_bytes() == bytes(shot)
        code = "open('no' + 'tes.txt', 'w').write('theirs'); compile_recording(None, 'up')"
        assert "notes (2).txt" in session.execute(code).text
        assert sorted(each.read_text() for each in workspace.glob("notes*")) == ["mine", "theirs"]
        assert not list(remote.home.rglob("private.txt"))
    assert remote.kernels() == []
    done = Shell(tmp_path)("replay", "up", "--gateway", remote.url)
    assert done.returncode == 0, done.stderr
    assert not list(remote.home.glob("remote/*"))
    assert not (tmp_path / "running").exists()


@on_one_kind
async def test_mcp_and_the_shell_share_a_named_session(remote, tmp_path, site):
    shell = Shell(tmp_path, gateway=remote.url)
    assert "Far away" in shell.run("far", "goto", site.add("<h1>Far away</h1>"))["snapshot"]
    async with mcp_client(shell.env) as client:
        cell = {"code": "seen = smart.read('h1'); 1 / 0", "session": "far"}
        assert "ZeroDivisionError" in text_of(await client.call_tool("execute", cell))
    assert shell("exec", "-s", "far", "-c", "print(seen)").stdout == "Far away\n"
    (listed,) = shell.answer("session", "list")["result"]["sessions"]
    assert (listed["name"], listed["gateway"]) == ("far", remote.origin)
    assert shell.answer("session", "end", "far")["result"]["ended"]
    assert remote.kernels() == []


@on_one_kind
def test_a_wrong_token_is_named(remote, tmp_path):
    done = Shell(tmp_path)("exec", "-c", "1", "--gateway", remote.origin, "--gateway-token", "no")
    assert (done.returncode, "--gateway-token" in done.stderr) == (1, True)


@on_one_kind
def test_a_local_policy_is_not_silently_dropped(remote, tmp_path):
    session = Session(home=tmp_path, gateway=remote.url, require_confinement=True)
    with session, pytest.raises(SessionError, match="gateway's machine"):
        session.execute("1")


def test_init_does_not_print_the_token(tmp_path):
    shell = Shell(tmp_path)
    shell.env["HOME"] = str(tmp_path / "user")
    flags = ["--gateway", "http://127.0.0.1:1/?token=one-1", "--gateway-token", "two-2"]
    done = shell("init", "-a", "cursor", "-a", "codex", "-a", "goose", "--yes", *flags)
    assert done.returncode == 0, done.stderr
    assert ("one-1" in done.stdout, "two-2" in done.stdout) == (False, False)
    file = tmp_path / "user/.cursor/mcp.json"
    assert ("two-2" in file.read_text(), file.stat().st_mode & 0o77) == (True, 0)


@on_one_kind
async def test_ctrl_c_and_a_forgotten_session_leave_nothing_there(remote, tmp_path, site):
    shell = Shell(tmp_path, gateway=remote.url)
    code = f"open('kept.txt', 'w').write('x'); smart.navigate('{site.origin}/hold')"
    with running([COMMAND, "exec", "-c", code], env=shell.env) as cell:
        await until(lambda: "/hold" in site.visits)
        cell.send_signal(signal.SIGINT)
        assert cell.wait() == 130
    assert (tmp_path / "workspace/kept.txt").read_text() == "x"
    forgetful = "import tabkernel; tabkernel.Session().execute('1')"
    subprocess.run([sys.executable, "-c", forgetful], env=shell.env, check=True)
    await until(lambda: remote.kernels() == [])


@on_one_kind
async def test_a_killed_client_leaves_no_kernel_and_no_cell_running(remote, tmp_path, site):
    shell = Shell(tmp_path, gateway=remote.url)
    for flags, path in ([], "/hold-private"), (["-s", "far"], "/hold-named"):
        code = f"smart.navigate('{site.origin}{path}', timeout=600000)"
        with running([COMMAND, "exec", *flags, "-c", code, "--timeout=10m"], env=shell.env) as cell:
            await until(lambda: path in site.visits)  # noqa: B023
            cell.kill()
            cell.wait()
    assert shell("exec", "-s", "far", "-c", "6 * 7").stdout == "42\n"
    await until(lambda: len(remote.kernels()) == 1)
    shell.answer("session", "end", "far")


def test_a_gateway_that_is_down_is_named(tmp_path):
    done = Shell(tmp_path)("exec", "-c", "1", "--gateway", f"http://127.0.0.1:{free_port()}")
    assert "Connection refused" in done.stderr
