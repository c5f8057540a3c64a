"""The real front ends, as their clients start them."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

COMMAND = str(Path(sys.executable).with_stem("tabkernel").with_suffix(".exe" * (os.name == "nt")))


def environment(home, **settings):
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith("TABKERNEL_") and "DISPLAY" not in k
    }
    inherited["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # Not the developer's.
    ours = {"home": home, "headless": "true"} | settings
    return inherited | {f"TABKERNEL_{name.upper()}": str(value) for name, value in ours.items()}


def mcp_client(env, *flags, **options):
    return Client(StdioServerParameters(command=COMMAND, args=["mcp", *flags], env=env), **options)


def text_of(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


def short_folder():
    """For TMPDIR. Sockets are made under it, and their paths have to be short."""
    return tempfile.TemporaryDirectory(prefix="t", dir="/tmp")


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def still_running(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


def end_sessions(home):
    for file in Path(home).glob("running/[!_]*.json"):
        subprocess.run(
            [COMMAND, "session", "end", file.stem],
            env=environment(home),
            capture_output=True,
            check=True,
        )


class Shell:
    """The command line with a home of its own, whose named sessions end with it."""

    def __init__(self, home, display=None, **settings):
        self.home = Path(home)
        self.env = environment(home, **settings) | ({"DISPLAY": display} if display else {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_sessions(self.home)

    def __call__(self, *words, **options):
        return subprocess.run(
            [COMMAND, *words], env=self.env, capture_output=True, encoding="utf-8", **options
        )

    def answer(self, *words):
        done = self(*words)
        assert done.stdout, done.stderr
        answer = json.loads(done.stdout)
        assert done.returncode == (not answer["ok"])
        return answer

    def run(self, *words):
        answer = self.answer("run", *words)
        assert answer["ok"], answer
        return answer["result"]
