"""`tabkernel serve` as a user service of systemd or launchd."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

from tabkernel.installer.catalogue import Launch, config_folder

_LABEL = "tabkernel.serve"
_UNIT = """\
[Unit]
Description=tabkernel server

[Service]
ExecStart={command}
{environment}Restart=on-failure

[Install]
WantedBy=default.target
"""


def service_file(system: str = sys.platform) -> Path | None:
    return {
        "linux": config_folder() / "systemd/user/tabkernel.service",
        "darwin": Path.home() / f"Library/LaunchAgents/{_LABEL}.plist",
    }.get(system)


def _quoted(text: str) -> str:
    for special, escaped in {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%"}.items():
        text = text.replace(special, escaped)
    return f'"{text}"'


def definition(launch: Launch, system: str = sys.platform) -> str:
    if system == "darwin":
        job = {
            "Label": _LABEL,
            "ProgramArguments": launch.command,
            "EnvironmentVariables": launch.environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
        }
        return plistlib.dumps(job).decode()
    return _UNIT.format(
        command=" ".join(map(_quoted, launch.command)),
        environment="".join(
            f"Environment={_quoted(f'{k}={v}')}\n" for k, v in launch.environment.items()
        ),
    )


def _run(*command: str) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"`{' '.join(command)}` failed: {error}"
    return f"`{' '.join(command)}` failed: {done.stderr.strip()}" if done.returncode else None


def stop() -> str | None:
    """Returns what went wrong, as `start` does."""
    if sys.platform == "darwin":
        return _run("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}")
    return _run("systemctl", "--user", "disable", "--now", "tabkernel")


def start() -> str | None:
    if sys.platform == "darwin":
        stop()
        return _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(service_file()))
    steps = (["daemon-reload"], ["enable", "tabkernel"], ["restart", "tabkernel"])
    return next(filter(None, (_run("systemctl", "--user", *step) for step in steps)), None)
