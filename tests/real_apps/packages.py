"""Installs an app on first need, apart from tabkernel's own environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]
STORE = ROOT / ".venv/apps"


def _once(name, pins, *commands):
    """The stamp holds the pins, so that a new pin or an interrupted install starts afresh."""
    folder = STORE / name
    stamp = STORE / f"{name}.installed"
    STORE.mkdir(parents=True, exist_ok=True)
    with FileLock(STORE / f"{name}.lock"):
        if not (folder.exists() and stamp.exists() and stamp.read_text() == " ".join(pins)):
            print(f"Installing {' '.join(pins)}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "NPM_CONFIG_UPDATE_NOTIFIER": "false"}
            for command in commands:
                subprocess.run(command, cwd=STORE, env=os.environ | quiet, check=True)
            stamp.write_text(" ".join(pins))
    return folder


def pypi(name, *pins):
    venv = [sys.executable, "-m", "venv", name]
    return _once(name, pins, venv, [STORE / name / "bin/pip", "install", "-q", *pins])


def npm(name, *pins):
    flags = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
    return _once(name, pins, ["npm", "install", "--prefix", name, *flags, *pins])


def conda_forge(name, *pins):
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    return _once(name, pins, [*create, "-p", STORE / name, *pins])


def debian(name, proof):
    """The release of Debian pins the version. `proof` is a file that the packages bring."""
    STORE.mkdir(parents=True, exist_ok=True)
    with FileLock(STORE / "debian.lock"):
        if not Path(proof).exists():
            subprocess.run([ROOT / "tools/install-package", name], check=True)


def debian_unpacked(name, *packages):
    """For packages that would bring a web server with them if they were installed."""
    script = 'mkdir "$0" && cd "$0" && apt-get download -qq "$@" && for deb in *.deb; do dpkg -x "$deb" . && rm "$deb" || exit; done'
    return _once(name, packages, ["sh", "-c", script, name, *packages])
