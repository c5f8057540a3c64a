"""What a step's pictures and freezing cost, and what the history does."""

import ast
import contextlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

from benchmarks.actions import COUNTER
from benchmarks.timing import medians, report
from tests.support.http import server

_READS = """
import time
began = time.perf_counter()
for _ in range(500):
    smart.read("#out")
(time.perf_counter() - began) * 2
"""


@contextlib.contextmanager
def _served(name, site, *flags):
    with tempfile.TemporaryDirectory() as home, server(Path(home), *flags) as api:
        yield SimpleNamespace(name=name, api=api, tab=api.tab(site.add(COUNTER)))


async def step(tools, site):
    async def click(each, number):
        look = {"area": "viewport" if each.name == "tabkernel" else "none"}
        return each.api.post(f"{each.tab}/click", selector="#go", screenshot=look)

    async def verify(each, number, envelope):
        assert str(number + 1) in envelope["changes"]
        assert bool(envelope["screenshot_before"]) == (each.name == "tabkernel")

    with (
        _served("tabkernel", site) as whole,
        _served("the bare action", site, "--no-pause") as bare,
    ):
        figures = await medians([whole, bare], 40, click, verify)
    report("A whole step over REST", figures)
    print(f"  That is {figures['tabkernel'] - figures['the bare action']:.0f} ms more.")


async def history(tools, site):
    times = {"tabkernel": [], "without a history": []}
    with (
        _served("tabkernel", site, "--no-pause") as on,
        _served("without a history", site, "--no-pause", "--no-history") as off,
    ):
        for each in (on, off) * 7:
            times[each.name].append(ast.literal_eval(each.api.cell(_READS)["text"].splitlines()[1]))
    figures = {name: sorted(each)[3] for name, each in times.items()}
    report("One read of 500 in a cell", figures)
    print(f"  The history adds {figures['tabkernel'] - figures['without a history']:.2f} ms.")
