import os
import shlex
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import keyring.errors
import psutil
import pytest

from tabkernel.state import keys
from tabkernel.state.login import Login
from tabkernel_bridge.chromium import desktop, snap
from tabkernel_bridge.chromium.discovery import find_browser
from tests.support.driver import events, own_browser

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux desktops")

# As snapd does: a /tmp of its own, and nothing of the home folder's dot folders.
SNAP = """#!/bin/sh
exec unshare --map-root-user --mount sh -c '
  mount -t tmpfs none /tmp && mount -t tmpfs none "$HOME/.local" || exit
  TMPDIR=/tmp exec "$0" --no-sandbox "$@"' {chromium} "$@"
"""


@pytest.fixture
def ubuntu(monkeypatch):
    """A home folder, and the script that Ubuntu's chromium-browser package installs."""
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).returncode:
        pytest.skip("This system allows no mount namespace.")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        home = Path(folder)
        for name, text in {
            "usr/bin/snap": SNAP.format(chromium=shlex.quote(find_browser())),
            "usr/bin/chromium-browser": f'#!/bin/sh\nexec {home}/snap/bin/chromium "$@"\n',
        }.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
            (home / name).chmod(0o755)
        (home / "snap/bin").mkdir(parents=True)
        (home / "snap/bin/chromium").symlink_to(home / "usr/bin/snap")
        (home / ".local/workspace").mkdir(parents=True)
        monkeypatch.setenv("HOME", folder)
        yield home


async def test_the_snap_keeps_a_profile_uploads_and_downloads(ubuntu, site):
    workspace, profile = ubuntu / ".local/workspace", ubuntu / ".local/profile"
    profile.mkdir()
    (profile / "earlier").write_text("kept")
    (workspace / "note.txt").write_text("Hello")
    url = site.add("<input type=file id=f><a download=a.txt href='data:text/plain,Saved'>Get</a>")
    launch = {"executable": str(ubuntu / "usr/bin/chromium-browser"), "profile": profile}
    async with own_browser(workspace, site, **launch) as page:
        await page.navigate(url)
        await page.file_upload("#f", "note.txt")
        assert await page.evaluate("f.files[0].text()") == "Hello"
        (download,) = events(await page.click("text=Get"), "download")
        saved = await page.send("get_download", download_id=download["id"])
        assert Path(saved["path"]).read_text() == "Saved"
        await page.evaluate("localStorage.who = 'me'")
    async with own_browser(workspace, site, **launch) as page:
        await page.navigate(url)
        assert await page.evaluate("localStorage.who") == "me"
    assert (profile / "earlier").read_text() == "kept"
    link = profile.readlink()
    snap.remove_profile(profile)
    assert [*(ubuntu / "snap/chromium/common/tabkernel").iterdir()] == []

    profile.symlink_to(link)  # As when the snap has been removed, with its data.
    async with own_browser(workspace, site, profile=profile) as page:
        assert await page.evaluate("1") == 1


class Keyring:
    def __init__(self):
        self.stored, self.trouble = {}, None

    def get_password(self, *name):
        return self.trouble() if self.trouble else self.stored.get(name)

    def set_password(self, service, user, value):
        self.stored[service, user] = value


def raising(error):
    def trouble():
        raise error

    return trouble


TROUBLES = {
    "locked": raising(keyring.errors.KeyringLocked()),
    "no bus": raising(ConnectionRefusedError()),
    "another backend": lambda: None,
    "an unanswered prompt": lambda: threading.Event().wait(5) or None,
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_keyring_in_trouble_costs_no_login(tmp_path, monkeypatch, trouble):
    def opened():
        login = Login("work")
        return login, *login.cookies()

    fake, first, second = Keyring(), {"name": "a", "value": "1"}, {"name": "b", "value": "2"}
    monkeypatch.setenv("TABKERNEL_HOME", str(tmp_path))
    for name in ("get_password", "set_password"):
        monkeypatch.setattr(keyring, name, getattr(fake, name))
    opened()[0].save([first, second | {"value": "rotated since", "expires": 2e9}])

    with monkeypatch.context() as troubled:
        troubled.setattr(fake, "trouble", TROUBLES[trouble])
        troubled.setattr(keys, "_SECONDS_TO_UNLOCK", 0.05)
        login, cookies, told = opened()
        assert (cookies, "keyring" in told) == (None, True)
        login.save([first | {"value": "a visitor's"}, second])
        assert second in opened()[1]

    login, cookies, told = opened()
    assert (cookies, told) == ([first, second], None)
    login.save([second])
    assert opened()[1] == [second]
    assert not (tmp_path / "login.key").exists()


def test_the_desktop_is_found_from_the_client_that_hid_it():
    theirs = {"DISPLAY": ":77", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/nowhere", "API_KEY": "x"}
    code = "from tabkernel_bridge.chromium.desktop import *; print(*sorted(missing_variables()))"
    client = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {code!r}], env={{}})"
    found = subprocess.check_output([sys.executable, "-c", client], env=theirs, text=True)
    assert found.split() == ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY"]


def test_or_from_systemd_but_not_over_ssh(tmp_path, monkeypatch):
    (runtime := tmp_path / str(os.getuid())).mkdir()
    (runtime / "bus").touch()
    (tmp_path / "systemctl").write_text("#!/bin/sh\necho WAYLAND_DISPLAY=wayland-7; echo LANG=C")
    (tmp_path / "systemctl").chmod(0o755)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    monkeypatch.setattr(desktop, "_RUNTIME_FOLDERS", str(tmp_path))
    monkeypatch.setattr(psutil.Process, "environ", lambda _: {})
    assert desktop.missing_variables() == {
        "WAYLAND_DISPLAY": "wayland-7",
        "XDG_RUNTIME_DIR": str(runtime),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus",
    }
    monkeypatch.setattr(psutil.Process, "environ", lambda _: {"SSH_CONNECTION": "a b"})
    assert desktop.missing_variables() == {}
