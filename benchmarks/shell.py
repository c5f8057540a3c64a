"""The command line, timed as whole processes."""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from benchmarks.actions import COUNTER
from benchmarks.timing import medians, report
from tests.support.servers import COMMAND, environment

FIRST_RELEASE = "d909159"


def _first_release():
    folder = Path(sys.prefix, FIRST_RELEASE)
    if not (folder / "bin/tabkernel").exists():
        source = f"git+{Path(__file__).parents[1].as_uri()}@{FIRST_RELEASE}"
        uv = Path(COMMAND).with_name("uv")
        subprocess.run(
            [uv, "venv", "-q", "--clear", "--python", sys.executable, folder], check=True
        )
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder, source]
        subprocess.run(install, check=True)
    return folder / "bin/tabkernel"


async def run(tools, site):
    def call(release, *words):
        return subprocess.check_output([release.command, *words], env=release.env)

    async def click(release, _):
        return await asyncio.to_thread(call, release, "run", "bench", "click", "#go")

    async def counted(release, number, printed):
        assert str(number + 1) in json.loads(printed)["result"]["snapshot"]

    with tempfile.TemporaryDirectory() as homes:
        releases = [
            SimpleNamespace(name=name, command=command, env=environment(Path(homes, name)))
            for name, command in {"tabkernel": COMMAND, FIRST_RELEASE: _first_release()}.items()
        ]
        try:
            for release in releases:
                call(release, "run", "bench", "goto", site.add(COUNTER))
            figures = await medians(releases, 20, click, counted)
        finally:
            for release in releases:
                call(release, "session", "end", "bench")
    report("A warm `tabkernel run` that clicks, with its snapshot", figures, {FIRST_RELEASE: 0.5})
