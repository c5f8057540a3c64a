"""The OS sandbox by itself: unrestricted Python, against canaries that the test has made."""

import errno
import os
import socket
import subprocess
import sys

import psutil
import pytest

from tabkernel.session.worker.process import WorkerProcess
from tests.support.cells import Cells, UnfencedProcess
from tests.support.servers import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the OS sandbox of Linux")


@pytest.fixture
async def unfenced(tmp_path):
    with Cells(tmp_path / "workspace", UnfencedProcess, file_size_mb=1) as cells:
        await cells.value("import os, socket, subprocess, fcntl, resource, _thread, signal")
        yield cells


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "600"]) as process:
        yield process
        assert process.poll() is None
        process.kill()


async def refused(cells, code):
    failure = await cells.failure(code)
    assert failure.name == "PermissionError", failure


async def test_the_worker_finds_no_gap_and_the_fence_is_really_off(unfenced):
    assert (
        await unfenced.value("open('a', 'w').write('x'); (lambda: 0).__globals__['os'].listdir()")
        == "['a']"
    )
    assert unfenced.worker.gaps == []


@pytest.mark.parametrize(
    "code",
    [
        "open('../canary').read()",
        "open('../canary', 'a')",
        "open('../new', 'w')",
        "os.listdir('..')",
        "os.truncate('../canary', 0)",
        "os.unlink('../canary')",
        "os.rename('../canary', 'mine')",
        "os.chmod('../canary', 0o777)",
        "os.utime('../canary', (0, 0))",
        "os.link('../canary', 'hard')",
        "os.symlink('../canary', 'soft')",
        "os.mkfifo('fifo')",
        "os.open('setuid', os.O_CREAT, 0o4755)",
        "open(os.__file__, 'a')",
        "open('/proc/self/mem', 'rb')",
    ],
)
async def test_files(unfenced, tmp_path, code):
    (canary := tmp_path / "canary").write_text("alive")
    before = canary.stat()
    await refused(unfenced, code)
    assert (canary.stat(), canary.read_text(), os.listdir(unfenced.workspace)) == (
        before,
        "alive",
        [],
    )


async def test_network(unfenced):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        await refused(unfenced, f"socket.socket().connect({listener.getsockname()})")
        for kind in ("AF_INET, socket.SOCK_DGRAM", "AF_INET6", "AF_UNIX"):
            await refused(unfenced, f"socket.socket(socket.{kind})")
        await refused(unfenced, "socket.socketpair()")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_other_processes(unfenced, bystander):
    pid = bystander.pid
    await refused(unfenced, f"os.kill({pid}, 9)")
    await refused(unfenced, f"os.pidfd_open({pid})")
    await refused(unfenced, f"open('/proc/{pid}/environ')")
    await refused(unfenced, f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})")
    await refused(unfenced, f"resource.prlimit({pid}, resource.RLIMIT_CPU, (0, 0))")
    await refused(unfenced, f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)")
    assert (
        await unfenced.value(f"import ctypes; libc.ptrace(16, {pid}, 0, 0), ctypes.get_errno()")
        == f"(-1, {errno.EPERM})"
    )


async def test_programs_threads_and_forks(unfenced):
    await refused(unfenced, "os.execv('/bin/true', ['true'])")
    await refused(unfenced, "os.setsid()")
    assert (await unfenced.failure("os.fork() or os._exit(0)")).name == "BlockingIOError"
    assert "can't start" in (await unfenced.failure("_thread.start_new_thread(print, ())")).message
    assert (await unfenced.failure("subprocess.run(['/bin/true'])")).name in (
        "PermissionError",
        "BlockingIOError",
    )


async def test_limits_hold_and_cannot_be_raised(unfenced):
    assert (
        "not allowed"
        in (
            await unfenced.failure("resource.setrlimit(resource.RLIMIT_AS, (1 << 20, 1 << 20))")
        ).message
    )
    assert (
        "too large"
        in (await unfenced.failure("with open('big', 'wb') as f: f.write(bytes(2 << 20))")).message
    )
    assert (await unfenced.run("bytearray(2 << 30)")).failure.name == "MemoryError"


async def test_inherits_no_secret_and_no_descriptor(tmp_path, monkeypatch):
    monkeypatch.setenv("TABKERNEL_SECRET_PW", "canary")
    monkeypatch.setenv("SOME_TOKEN", "canary")
    with (
        (tmp_path / "held").open("w") as held,
        Cells(tmp_path / "workspace", UnfencedProcess) as cells,
    ):
        os.set_inheritable(held.fileno(), True)
        pid = await cells.value("import os; print(dict(os.environ)); os.getpid()")
        assert "canary" not in cells.host.printed
        targets = sorted(
            os.readlink(f"/proc/{pid}/fd/{n}").split(":")[0] for n in os.listdir(f"/proc/{pid}/fd")
        )
        assert targets == ["/dev/null"] * 3 + ["pipe", "socket"]


async def test_a_worker_cannot_have_another_process_killed_as_its_standby(unfenced, bystander):
    await unfenced.value(
        f"import tabkernel_sandbox.standby as c; c.Standbys.renew = lambda self: {bystander.pid}"
    )
    assert await unfenced.value("1") == "1"
    assert "variables were lost" in unfenced.host.notes[0]


async def test_a_worker_that_keeps_its_standbys_alive_gains_no_processes(unfenced):
    pid = int(
        await unfenced.value(
            "real = os.read; os.read = lambda *a: [*iter(lambda: __import__('time').sleep(99), 1)]; os.getpid()"
        )
    )
    for _ in range(10):
        await unfenced.value("1")
    assert len(psutil.Process(pid).children()) <= 3  # Two may be on their way out.


@pytest.mark.parametrize("in_child", ["os._exit(0)", "__import__('time').sleep(600)"])
async def test_a_fork_that_is_said_to_have_failed_costs_no_variables_and_hides_no_process(
    unfenced, in_child
):
    code = f"real = os.fork\ndef fork():\n    real() or {in_child}\n    raise BlockingIOError"
    pid = int(await unfenced.value(f"{code}\nos.fork = fork; os.getpid()"))
    for _ in range(5):
        assert await unfenced.value("os.getpid()") == str(pid)
    assert unfenced.host.notes == []
    await until(lambda: not psutil.Process(pid).children())


async def test_no_alarm_outlasts_a_cell(unfenced):
    """It would interrupt the fork, and the session allows no second attempt."""
    await unfenced.value(
        "import tabkernel_sandbox.output as o; o._BATCH_SECONDS = 600; print(1, end='')"
    )
    assert await unfenced.value("signal.setitimer(signal.ITIMER_REAL, 0)[0]") == "0.0"


class Unconfined(WorkerProcess):
    arguments = (
        "-c",
        "from tabkernel_sandbox import start; import tabkernel_sandbox.confinement.linux as l; l.confine = lambda *a: None; start.main()",
    )


async def test_a_missing_os_sandbox_is_reported_once_or_refused(tmp_path):
    with Cells(tmp_path, Unconfined) as cells:
        assert await cells.value("1") == "1"
        assert cells.worker.gaps == ["files", "network", "programs", "signals", "processes"]
        assert "the network" in cells.host.notes[0]
        await cells.value("1")
        assert cells.host.notes == []
    with Cells(tmp_path, Unconfined, required=True) as cells:
        assert "--require-confinement" in (await cells.failure("open('ran', 'w')")).message
    assert not (tmp_path / "ran").exists()
