"""The command line, timed as whole processes."""

import asyncio
import json
import subprocess
import tempfile
from types import SimpleNamespace

from benchmarks.actions import COUNTER
from benchmarks.timing import medians, report
from tests.support.servers import COMMAND, environment


async def run(tools, site):
    def call(*words):
        return subprocess.check_output([COMMAND, *words], env=environment(home))

    async def click(*_):
        return await asyncio.to_thread(call, "run", "bench", "click", "#go")

    async def counted(_, number, printed):
        assert str(number + 1) in json.loads(printed)["result"]["snapshot"]

    with tempfile.TemporaryDirectory() as home:
        try:
            call("run", "bench", "goto", site.add(COUNTER))
            figures = await medians([SimpleNamespace(name="tabkernel")], 20, click, counted)
        finally:
            call("session", "end", "bench")
    report("A warm `tabkernel run` that clicks, with its snapshot", figures)
