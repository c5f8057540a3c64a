"""Whatever goes wrong, a request gets one reply with a code, and the session lives on."""

import asyncio
import json
import os
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from jupyter_client import BlockingKernelClient

from tabkernel import AsyncSession, BrowserError, CellError, Session, SessionError
from tabkernel.connect.local import NamedClient
from tabkernel.connect.pool import Pool
from tabkernel.protocol import Cell, Status
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell, until

_SESSION = "tabkernel.session"
STAGES = [
    "tabkernel.framing.unpack",
    f"{_SESSION}.queue.Queue.serving",
    f"{_SESSION}.keeper.Keeper.in_use",
    f"{_SESSION}.camera.Camera.still",
    "tabkernel.history.log.History.begin_cell",
    f"{_SESSION}.worker.supervisor.Worker.run",
    f"{_SESSION}.host.Host.call",
    "tabkernel_bridge.core.registry.Command.bind",
    "tabkernel_bridge.policy.rules.Policy.check_command",
    "tabkernel_bridge.core.registry.Command.invoke",
    "tabkernel_bridge.calls.call.Call.record",
    "tabkernel.history.log.History.add_command",
    f"{_SESSION}.host.Host.explain",
    f"{_SESSION}.host.Host.stream",
    f"{_SESSION}.host.Host.display",
    f"{_SESSION}.host.Host.report",
    "tabkernel.history.log.History.end_cell",
    f"{_SESSION}.replies.report.Report.reply",
    "tabkernel.framing.pack",
    f"{_SESSION}.jupyter.shared_kernel.Incoming.answer",
]
EVERY_STAGE = "smart.click('p'); print('a'); display(1); help('smart.click')"


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with Shell(home) as started:
        faults = str(Path(__file__).parents[1] / "support/faults")
        paths = os.pathsep.join(filter(None, [faults, os.getenv("PYTHONPATH")]))
        started.env |= {
            "PYTHONPATH": paths,
            "FAULT_STAGES": " ".join(STAGES),
            "FAULT_FOLDER": str(home),
        }
        code = "kept = 5; smart.evaluate('document.write(`<p>Still here`)')"
        assert started("exec", "-s", "work", "-c", code).returncode == 0
        yield started


@pytest.fixture(scope="module")
def session(shell):
    with Session("work", home=shell.home) as joined:
        yield joined


@pytest.mark.parametrize("stage", STAGES, ids=lambda name: ".".join(name.split(".")[-2:]))
def test_a_failure_at_any_stage(shell, session, stage):
    (shell.home / stage).touch()
    with pytest.raises((BrowserError, CellError), match="injected") as caught:
        session.execute(EVERY_STAGE)
    assert caught.value.code == "action_error"
    assert session.execute("kept, smart.read('p')").value == [5, "Still here"]


def test_a_shell_and_a_notebook_are_told_of_a_failure_too(shell):
    trigger = shell.home / f"{_SESSION}.host.Host.report"
    trigger.touch()
    done = shell("exec", "-s", "work", "-c", "1")
    assert (done.returncode, done.stderr.startswith("action_error: ")) == (1, True)
    (shell.home / f"{_SESSION}.host.Host.call").touch()
    assert shell.answer("run", "work", "read")["error"] == "action_error"
    trigger.touch()
    assert _as_notebook(shell, {"code": "1"})["ename"] == "action_error"
    assert _as_notebook(shell, {"no code": "1"})["status"] == "error"


def _as_notebook(shell, content, metadata=None):
    client = BlockingKernelClient(connection_file=str(shell.home / "running/work.json"))
    client.load_connection_file()
    try:
        client.shell_channel.send(client.session.msg("execute_request", content, metadata=metadata))
        return client.get_shell_msg(timeout=60)["content"]
    finally:
        client.stop_channels()


def test_half_a_surrogate_pair(shell):
    assert shell.run("work", "evaluate", "'😀'.slice(0,1)")["result"] == "?"


def test_a_file_where_a_folder_is_needed(shell):
    (blocker := shell.home / "workspace/screenshots").touch()
    answer = shell.answer("run", "work", "screenshot")
    blocker.unlink()
    assert (answer["error"], str(blocker) in answer["message"]) == ("action_error", True)


def test_a_closed_pipe_ends_exec_and_its_cell(shell, session):
    code = "while True: print('line'); sleep(50)"
    command = [COMMAND, "exec", "-s", "work", "-c", code, "--timeout", "10m"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=shell.env, **pipes) as process:
        assert process.stdout.readline() == b"line\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert session.execute("kept").value == 5


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
async def test_a_cell_ends_with_its_client(shell, session, how):
    began = shell.home / f"workspace/{how}"
    code = f"done = False; open('{how}', 'w').close(); sleep(170_000); done = True"
    with running(
        [COMMAND, "exec", "-s", "work", "-c", code, "--timeout=10m"], env=shell.env
    ) as client:
        await until(began.exists)
        client.send_signal(how)
        assert session.execute("done").value is False


async def test_a_reply_that_arrives_just_before_the_next_request_is_read(shell, monkeypatch):
    monkeypatch.setenv("TABKERNEL_HOME", str(shell.home))
    async with NamedClient("work") as client, asyncio.timeout(30):
        await client.request(Status())
        first = asyncio.create_task(client.request(Cell(code="sleep(100); 7", audience="program")))
        await asyncio.sleep(0)
        # Block the event loop until the reply is there, and ZeroMQ will look when it next sends.
        assert select.select([client._client.shell_channel.socket.FD], [], [], 30)[0]
        time.sleep(0.01)
        await client.request(Status())
        assert (await first).value == "7"


async def test_closing_answers_a_call_that_is_under_way_and_stops_its_cell(shell, session):
    code = "done = False; open('closing', 'w').close(); sleep(170_000); done = True"
    async with AsyncSession("work", home=shell.home) as leaving:
        call = asyncio.create_task(leaving.execute(code, 600_000))
        await until((shell.home / "workspace/closing").exists)
    with pytest.raises(SessionError, match="has been closed"):
        await asyncio.wait_for(call, 30)
    assert session.execute("done").value is False


async def test_every_waiting_request_is_told_that_the_session_ended(shell, monkeypatch):
    monkeypatch.setenv("TABKERNEL_HOME", str(shell.home))
    pool, cell = (
        Pool(),
        Cell(code="open('doomed', 'w').close(); sleep(170_000)", audience="program"),
    )
    calls = [asyncio.create_task(pool.request("doomed", cell))]
    await until((shell.home / "workspace/doomed").exists)
    for _ in range(3):
        calls.append(asyncio.create_task(pool.request("doomed", cell)))
        await asyncio.sleep(0.06)  # So that they do not all notice at once.
    os.kill(json.loads((shell.home / "running/doomed.json").read_text())["pid"], signal.SIGKILL)
    errors = await asyncio.gather(*calls, return_exceptions=True)
    assert [getattr(each, "code", each) for each in errors] == ["session_expired"] * 4


async def test_a_queued_caller_is_told_and_its_timeout_covers_the_wait(shell, session):
    code = "open('busy', 'w').close(); sleep(170_000)"
    with running(
        [COMMAND, "exec", "-s", "work", "-c", code, "--timeout=10m"], env=shell.env
    ) as first:
        await until((shell.home / "workspace/busy").exists)
        done = shell("exec", "-s", "work", "-c", "kept = 0", "--timeout", "1500")
        assert f"Waiting for a cell request of process {first.pid}." in done.stderr
        assert (done.returncode, "Nothing was run." in done.stderr) == (1, True)
        assert shell.answer("run", "work", "read", "--timeout=100")["error"] == "timeout"
        assert shell.answer("session", "status", "work")["result"]["busy"]
        queued = [COMMAND, "exec", "-s", "work", "-c", "kept = 1"]
        with subprocess.Popen(queued, env=shell.env, stderr=subprocess.PIPE) as second:
            assert b"Waiting" in second.stderr.readline()
            second.kill()
    assert session.execute("kept").value == 5


def test_a_client_of_another_release_is_told_what_to_do(shell, session):
    content = _as_notebook(shell, {"code": "kept = 0"}, {"tabkernel": {"reply": True}})
    assert "Restart this client" in content["evalue"]
    assert session.execute("kept").value == 5


def test_a_session_of_another_release_is_listed_and_its_remedy_given(shell):
    record = json.loads((shell.home / "running/work.json").read_text())
    del record["protocol"]
    (file := shell.home / "running/old.json").write_text(json.dumps(record | {"name": "old"}))
    try:
        assert "session end old" in shell.answer("run", "old", "read")["suggestion"]
        assert shell.answer("session", "status", "old")["result"]["error"] == "unsupported"
        with Session("old", home=shell.home) as old, pytest.raises(SessionError, match="releases"):
            old.execute("1")
    finally:
        file.unlink()


def test_a_policy_in_the_settings_file_is_not_ignored(shell):
    (shell.home / "policy.toml").write_text("[commands]\ndeny = ['read']")
    (config := shell.home / "config.toml").write_text("policy = 'policy.toml'")
    answer = shell.answer("run", "work", "read")
    config.unlink()
    assert (answer["error"], "without the policy" in answer["message"]) == ("policy_denied", True)


def test_a_new_name_is_told_once_with_those_like_it(shell):
    told = shell("exec", "-s", "wrok", "-c", "").stderr
    assert told == "The session wrok is new. Did you mean work?\n"
    assert shell("exec", "-s", "wrok", "-c", "").stderr == ""


def test_a_workspace_that_was_made_again_is_named(tmp_path):
    with Session(home=tmp_path) as session:
        session.execute("1")
        shutil.rmtree(tmp_path / "workspace")
        (tmp_path / "workspace").mkdir()
        with pytest.raises(CellError, match="workspace folder was deleted"):
            session.execute("open('a.txt', 'w')")
