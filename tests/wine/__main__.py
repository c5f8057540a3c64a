"""Runs a part of the suite on Windows' Python, under Wine: `make test-windows`.

It installs the checkout as a wheel, into a virtual environment and with pipx.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tabkernel_bridge.chromium.discovery import find_browser
from tests.wine.browser import linux_half

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / ".venv/windows"
PREFIX, WHEELS = FOLDER / "prefix", FOLDER / "wheels"
DRIVE = PREFIX / "drive_c"
# Later ones ask WMI for the system's version, in a way that Wine 8 lacks.
PYTHON_VERSION = "3.11"
PYTHON, PIPX = r"C:\env\Scripts\python.exe", r"C:\pipx"
TOOLS = ["pytest", "pytest-asyncio", "pytest-timeout", "distlib", "pipx"]
SUITE = """tests/platforms tests/sandbox/test_ordinary_python.py tests/sandbox/test_fence.py
    tests/bridge/test_navigation.py"""
# The stand-in for Chrome cannot be attached to, and there are no symbolic links.
RUNNABLE = "not attached and not extension and not planted"
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHON"))} | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # No downloads, and no menu items.
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": f"Z:{WHEELS}",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIPX_HOME": PIPX,
    "PIPX_BIN_DIR": rf"{PIPX}\bin",
    # pipx would link to this, but Wine only pretends to make a symbolic link.
    "TEST_PIPX_COMMAND": rf"{PIPX}\venvs\tabkernel\Scripts\tabkernel.exe",
}
MAKE_CHROME = """
from distlib.scripts import ScriptMaker
maker = ScriptMaker(sys.argv[1], "C:/Program Files/Google/Chrome/Application")
maker.clobber = True
maker.make("chrome.py")
"""


def run(*command, **options):
    subprocess.run([*map(str, command)], check=True, **options)


def wine(*command):
    """Through a pipe, since Python cannot use every kind of stream that Wine passes on."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], env=ENVIRONMENT, cwd=ROOT, **pipes) as process:
        while part := process.stdout.read1():
            sys.stdout.buffer.write(part)
            sys.stdout.flush()
    if process.returncode:
        sys.exit(process.returncode)


def add_random_numbers():
    """Rust's runtime needs ProcessPrng, which Wine 8 has under its older name only."""
    library = DRIVE / "windows/system32/bcryptprimitives.dll"
    if not library.exists():
        exports = FOLDER / "prng.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        run("x86_64-w64-mingw32-ld", "--shared", "-e", "0", exports, "-o", library)


def download_wheels():
    """pip would go by this system's markers, so uv chooses and pip only fetches."""
    (tools := FOLDER / "tools.in").write_text("\n".join([*TOOLS, "pip"]))
    chosen, version = FOLDER / "chosen.txt", f"--python-version={PYTHON_VERSION}"
    compile = [sys.executable, "-m", "uv", "pip", "compile", "-q", "--python-platform=windows"]
    run(*compile, version, ROOT / "pyproject.toml", tools, "-o", chosen)
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", WHEELS]
    run(*download, version, "--platform=win_amd64", "-r", chosen)


def set_up():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    run("wine", "winecfg", "-v", "win10", env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    add_random_numbers()
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    run(*create, "--platform=win-64", "-p", DRIVE / "python", f"python={PYTHON_VERSION}")
    download_wheels()
    wine(r"C:\python\python.exe", "-m", "venv", r"C:\env")
    wine(PYTHON, "-m", "pip", "install", "-q", *TOOLS)
    stand_in = (ROOT / "tests/wine/browser.py").read_text()
    (FOLDER / "chrome.py").write_text(f"#!python\n{stand_in}")
    wine(PYTHON, "-c", f"import sys{MAKE_CHROME}", f"Z:{FOLDER}")


def install(is_first):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", WHEELS, ROOT)
    if is_first:
        wine(PYTHON, "-m", "pip", "install", "-q", "tabkernel")
        wine(PYTHON, "-m", "pipx", "install", "-q", "--backend=pip", "tabkernel")
        return
    again = ["install", "-q", "--force-reinstall", "--no-deps", "tabkernel"]
    wine(PYTHON, "-m", "pip", *again)
    wine(PYTHON, "-m", "pipx", "runpip", "tabkernel", *again)


def main():
    made_for, wanted = FOLDER / "pyproject.toml", (ROOT / "pyproject.toml").read_text()
    is_first = not made_for.exists() or made_for.read_text() != wanted
    try:
        if is_first:
            set_up()
        install(is_first)
        made_for.write_text(wanted)
        with linux_half(find_browser(), PREFIX):
            options = ["-q", "-p", "no:cacheprovider", "-k", RUNNABLE]
            wine(PYTHON, "-m", "pytest", *options, *(sys.argv[1:] or SUITE.split()))
    finally:
        subprocess.run(["wineserver", "-k"], env=ENVIRONMENT)


if __name__ == "__main__":
    main()
