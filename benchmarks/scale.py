"""Large pages, long sessions and heavy cells."""

import asyncio
import contextlib
import re
import statistics
import subprocess
import sys
import tempfile

import psutil

from benchmarks.actions import COUNTER, LIBRARY
from benchmarks.contenders import Tabkernel
from benchmarks.timing import medians, report
from tests.support.python_docs import python_docs

COMPUTE = {
    "arithmetic": "def work():\n    return sum(n * n % 7 for n in range(1_500_000))",
    "dicts and strings": "def work():\n    counts = {}\n    for n in range(400_000):\n        key = '{}-{}'.format(n % 99, 'x').upper()\n        counts[key] = counts.get(key, 0) + 1\n    return len(counts)",
    "private attributes": "class Sum:\n    def __init__(self): self._total = 0\n    def add(self, n): self._total += n\ndef work():\n    s = Sum()\n    for n in range(1_000_000): s.add(n)\n    return s._total",
    "recursion": "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\ndef work(): return fib(29)",
    "class patterns": "from dataclasses import dataclass\n@dataclass\nclass P: x: int; y: int\ndef work():\n    total = 0\n    for n in range(100_000):\n        match P(n, 1):\n            case P(x, y): total += x * y\n    return total",
}
TIMED = "\nimport time\nbegan = time.perf_counter()\nresult = work()\nprint(result, (time.perf_counter() - began) * 1000)"


async def snapshot(tools, site):
    ours, library = tools[:2]

    async def is_whole(tool, number, _):
        if tool is ours:
            assert (
                await ours.cell("'Integer string conversion' in snapshot[len(snapshot) // 2:]")
                == "True"
            )

    with python_docs() as origin:
        for tool in tools:
            await tool.open(f"{origin}/library/stdtypes.html")
        elements = await ours.evaluate("document.querySelectorAll('*').length")
        times = await medians(tools, 5, lambda tool, _: tool.snapshot(), is_whole)
        report(f"Full snapshot of stdtypes.html ({elements} elements)", times)
        compact = int(await ours.cell("len(smart.snapshot(full=True, compact=True))"))
        report(
            "Its compact form",
            {ours.name: compact, LIBRARY: len(library.last_snapshot)},
            "characters",
        )
        await _growth(ours, times[ours.name])
        for tool in tools:
            await tool.open(site.add(COUNTER))


async def _growth(ours, base_ms):
    await ours.evaluate(
        "document.body.insertAdjacentHTML('afterbegin', `<button id=go onclick=this.textContent++>0</button>`)"
    )

    async def nothing(*_):
        pass

    clicks = await medians([ours], 5, lambda tool, _: tool.click("#go"), nothing)
    await ours.cell(
        "smart.evaluate('const main = document.querySelector(`.document`); for (let n = 0; n < 9; n++) main.after(main.cloneNode(true)); document.body.offsetHeight', timeout=120_000)"
    )
    elements = await ours.evaluate("document.querySelectorAll('*').length")
    times = await medians([ours], 3, lambda tool, _: tool.snapshot(), nothing)
    assert await ours.cell("snapshot.count('heading \"Built-in Types') >= 10") == "True"
    report(
        f"Full snapshot of ten copies ({elements} elements)",
        times | {"ten times one copy": 10 * base_ms},
    )
    report("Click on one copy", clicks)


def _processor_ms():
    """Of this process and all that it has started. The tools that wait use next to none."""
    total, own = 0, psutil.Process()
    for each in [own, *own.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(each.cpu_times()[:2])
    return total * 1000


async def heavy_pages(tools, site):
    ours, library = pair = tools[:2]
    controls, count = f"{COUNTER}<label>Name <input id=f></label>", 40
    surroundings = {
        "100 iframes": "<iframe srcdoc='<p>An <a href=#>advertisement</a>'></iframe>" * 100,
        "50,000 nodes": "<div><b>Row</b> <i>one</i> <a href=#>link</a> <u>end</u></div>" * 10_000,
    }
    for name, html in surroundings.items():
        for tool in pair:
            await tool.open(site.add(controls + html))
            await tool.click("#go")
        for action, code in {"click": "click('#go')", "fill": "fill('#f', str(n))"}.items():
            figures = {}
            for tool in pair:
                await asyncio.sleep(1)
                before = _processor_ms()
                if tool is ours:
                    await ours.cell(f"for n in range({count}): smart.{code}")
                for n in range(count * (tool is library)):
                    await (tool.click("#go") if action == "click" else tool.fill("#f", str(n)))
                figures[tool.name] = (_processor_ms() - before) / count
            report(f"Processor time of a {action} among {name}", figures)
        for tool in pair:
            assert (
                await tool.evaluate("out.textContent + ' ' + f.value") == f"{count + 1} {count - 1}"
            )
            await tool.open(site.add(COUNTER))


def _megabytes(server):
    """Proportional set size, which counts the pages that forks share only once."""
    total = 0
    for process in [server, *server.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            if re.match("python|tabkernel", process.name()):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total / 2**20


async def memory(tools, site):
    print("\nMemory of our processes, without the browser")
    with tempfile.TemporaryDirectory() as folder:
        async with Tabkernel.start(folder) as ours:
            await ours.open(site.add(COUNTER))
            for done in range(1, 10_001):
                await ours.click("#go")
                if done in (100, 1000, 2500, 5000, 10_000):
                    print(
                        f"  after {done:6,} clicks {_megabytes(ours.process):8.1f} MB", flush=True
                    )
            assert await ours.evaluate("out.textContent") == "10000"


async def compute(tools, site):
    for title, program in COMPUTE.items():
        samples = {"tabkernel": [], "CPython": []}
        for _ in range(5):
            inside = (await tools[0].cell(program + TIMED)).split()
            plain = subprocess.check_output(
                [sys.executable, "-c", program + TIMED], text=True
            ).split()
            assert inside[0] == plain[0]
            samples["tabkernel"].append(float(inside[1]))
            samples["CPython"].append(float(plain[1]))
        figures = {name: statistics.median(times) for name, times in samples.items()}
        report(f"Compute: {title}", figures)


async def table(tools, site):
    ours, figures = tools[0], {}
    for count in (10_000, 100_000):
        rows = "".join(
            f"<tr><td>{n}<td>Item {n}<td><a href=/{n}>Open</a><td>{n % 97}.50<td>2027-01-01"
            for n in range(count)
        )
        url = site.add(f"<table><tr><th>Id<th>Name<th>Link<th>Price<th>Date{rows}</table>")
        await ours.cell(
            f"smart.navigate({url!r}, timeout=300_000); smart.evaluate('document.body.offsetHeight', timeout=300_000)"
        )

        async def is_whole(tool, number, result, count=count):
            assert result == str(count)

        def extract(tool, _):
            return tool.cell("len(smart.extract_table('table', timeout=120_000)['rows'])")

        figures[count] = (await medians([ours], 3, extract, is_whole))[ours.name]
    await ours.open(site.add(COUNTER))
    report("A table of 10,000 rows", {ours.name: figures[10_000]})
    report(
        "A table of 100,000 rows",
        {ours.name: figures[100_000], "ten times 10,000": 10 * figures[10_000]},
    )
