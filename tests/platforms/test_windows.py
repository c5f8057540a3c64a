import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
import zmq

from tabkernel.settings import split_flags
from tabkernel_bridge.chromium.discovery import candidates
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.files import Files
from tests.support.driver import failure, own_browser
from tests.support.servers import Shell

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="make test-windows runs it")


def test_flags_keep_their_backslashes():
    given = r'--a=C:\one\two "--b=C:\Program Files\x" --c=\\host\share#1'
    wanted = [r"--a=C:\one\two", r"--b=C:\Program Files\x", r"--c=\\host\share#1"]
    assert split_flags(given, "win32") == wanted
    assert split_flags(r"--a=one\ two '--b=c d'", "linux") == ["--a=one two", "--b=c d"]


def test_the_program_folders_are_found_without_their_variables(monkeypatch):
    for name in ("PROGRAMFILES", "PROGRAMFILES(X86)"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SYSTEMDRIVE", "D:")
    assert {
        "D:/Program Files/Google/Chrome/Application/chrome.exe",
        "D:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
    } <= {*candidates("win32")}


@pytest.mark.parametrize("name", ["CON", "nul.txt", "Com1.tar.gz"])
def test_a_download_is_not_given_a_devices_name(tmp_path, name):
    assert Files(tmp_path, []).reserve("downloads", name).name == f"_{name}"


@on_windows
async def test_the_worker_is_alone_in_a_job_with_limits(cells, monkeypatch):
    import win32job

    given, really_set = {}, win32job.SetInformationJobObject

    def note(job, kind, limits):
        given.update(limits)
        really_set(job, kind, limits)

    monkeypatch.setattr(win32job, "SetInformationJobObject", note)
    assert await cells.value("6 * 7") == "42"
    process = cells.worker._process
    assert process._pid == process._popen.pid
    assert win32job.IsProcessInJob(int(process._popen._handle), process.job.handle)
    assert given["ProcessMemoryLimit"] == 1024 << 20
    assert given["BasicLimitInformation"]["ActiveProcessLimit"] == 1
    is_enforced = "WINEPREFIX" not in os.environ  # Wine takes the limits, and ignores them.
    assert {"programs", "memory"}.isdisjoint(cells.worker.gaps) == is_enforced


@on_windows
@pytest.mark.parametrize(
    "path", [r"\\127.0.0.1\share\a.txt", "//127.0.0.1/share/a.txt", r"\\.\NUL"]
)
async def test_a_unc_path_is_refused_without_being_looked_at(cells, tmp_path, monkeypatch, path):
    assert "outside the workspace" in (await cells.failure(f"open({path!r})")).message
    assert await cells.value(f"from pathlib import Path; Path({path!r}).exists()") == "False"
    files = Files(tmp_path, [])
    monkeypatch.setattr(Path, "resolve", lambda self: pytest.fail(f"{self} was resolved"))
    for check in (files.to_save, files.to_upload):
        with pytest.raises(BrowserError, match="outside the workspace"):
            check(path)


@on_windows
async def test_pages_cannot_open_the_debugging_port(page):
    port = page.shared.browsers.browser.chromium.process.port
    await failure(page.navigate(f"http://127.0.0.1:{port}/json"), "policy_denied")


@on_windows
async def test_the_profile_of_a_killed_session_goes_at_the_next_start(page, site, tmp_path):
    left = Path(tempfile.mkdtemp(prefix="tabkernel-browser-"))
    (left / "in-use").touch()
    async with own_browser(tmp_path, site) as other:
        await other.evaluate("1")
    assert not left.exists()
    assert page.shared.browsers.browser.chromium.folder.exists()


@on_windows
def test_a_sessions_ports_are_closed_to_whoever_lacks_its_file(tmp_path):
    with Shell(tmp_path) as shell:
        shell("exec", "-s", "work", "-c", "1")
        record = json.loads((tmp_path / "running/work.json").read_bytes())
        with zmq.Context() as context, context.socket(zmq.SUB) as listener:
            listener.linger = 0
            listener.subscribe(b"")
            listener.connect(f"tcp://127.0.0.1:{record['iopub_port']}")
            assert shell("exec", "-s", "work", "-c", "print('private')").stdout == "private\n"
            assert not listener.poll(0)
