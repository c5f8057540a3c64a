"""Clicking, evaluating, filling and paging, each checked outside the timer."""

import re
import statistics
import tempfile
import time

from benchmarks.contenders import PlaywrightMcp, Tabkernel
from benchmarks.timing import medians, report
from tests.support.python_docs import python_docs
from tests.support.servers import until

LIBRARY = "Playwright library"
COUNTER = (
    "<title>Counter</title><button id=go onclick='out.textContent++'>Go</button><p id=out>0</p>"
)
PAGES = """<ul id=list></ul><button id=next>Next</button><script>
    const show = (n) => list.innerHTML = Array.from({length: 10}, (_, i) => `<li>row${n * 10 + i}`).join('');
    let page = 0; show(0); next.onclick = () => fetch('/api?delay=300').then((r) => r.json()).then(() => show(++page))</script>"""


async def click(tools, site):
    for tool in tools:
        await tool.open(site.add(COUNTER))

    async def counted(tool, number, _):
        assert await tool.evaluate("out.textContent") == str(number + 1)

    times = await medians(tools, 20, lambda tool, _: tool.click("#go"), counted)
    report("Click", times)


async def fill(tools, site):
    pair = [tool for tool in tools if tool.name in ("tabkernel", "agent-browser")]
    for tool in pair:
        await tool.open(site.add("<label>Name <input id=f></label>"))

    async def filled(tool, number, _):
        assert await tool.evaluate("f.value") == f"v{number}"

    report("Fill", await medians(pair, 20, lambda tool, n: tool.fill("#f", f"v{n}"), filled))


async def navigate(tools, site):
    ours, library = pair = tools[:2]

    def visit(tool, url):
        return ours.cell(f"smart.navigate({url!r}); 0") if tool is ours else library.open(url)

    async def is_there(tool, number, _):
        said = await tool.evaluate("location.search")
        assert re.match(rf"\?{number}(?!\d)", said), said

    with python_docs() as origin:
        large = f"{origin}/library/stdtypes.html"
        for title, url in {"a small page": site.add(COUNTER), "stdtypes.html": large}.items():
            times = await medians(pair, 10, lambda t, n, url=url: visit(t, f"{url}?{n}"), is_there)
            report(f"Navigate to {title}, and for us its overview", times)

            async def in_a_row(tool, number, url=url):
                if tool is ours:  # A cell gets an overview only of the page that it ends on.
                    visits = f"for n in range(5): smart.navigate(f'{url}?{number}x{{n}}')"
                    return await ours.cell(f"{visits}\nsmart.navigate('about:blank'); 0")
                for each in [*(f"{url}?{number}x{n}" for n in range(5)), "about:blank"]:
                    await library.open(each)
                return None

            async def has_left(tool, *_):
                assert "about:blank" in await tool.evaluate("location.href")

            times = await medians(pair, 4, in_a_row, has_left)
            report(f"Navigate to {title}, one of five", {k: v / 5 for k, v in times.items()})


async def in_cell(tools, site):
    """One action of twenty in a row, so that the cost of the MCP call is spread thin."""
    ours, library = pair = tools[:2]
    for tool in pair:
        await tool.open(site.add(f"{COUNTER}<label>Name <input id=f></label>"))

    async def clicks(tool, _):
        if tool is ours:
            await ours.cell("for n in range(20): smart.click('#go')")
        for _ in range(20 * (tool is library)):
            await library.click("#go")

    async def fills(tool, number):
        if tool is ours:
            await ours.cell(f"for n in range(20): smart.fill('#f', f'v{number}x{{n}}')")
        for n in range(20 * (tool is library)):
            await library.fill("#f", f"v{number}x{n}")

    async def clicked(tool, number, _):
        assert await tool.evaluate("out.textContent") == str(20 * (number + 1))

    async def filled(tool, number, _):
        assert await tool.evaluate("f.value") == f"v{number}x19"

    for title, work, verify in ("click", clicks, clicked), ("fill", fills, filled):
        times = await medians(pair, 8, work, verify)
        report(f"One {title} in a cell", {k: v / 20 for k, v in times.items()})


async def evaluate(tools, site):
    for tool in tools:
        await tool.open(site.add(COUNTER))

    async def is_two(tool, number, result):
        assert result == "2"

    times = await medians(tools, 30, lambda tool, _: tool.evaluate("1+1"), is_two)
    report("Evaluate 1+1", times)


async def form(tools, site):
    inputs = "".join(f"<p><label>Field {n} <input id=f{n} name=f{n}></label>" for n in range(10))
    sends = "event.preventDefault(); fetch('/sent?' + new URLSearchParams(new FormData(this))).then((r) => r.json()).then(() => out.textContent = 'Sent')"
    url = site.add(
        f'<form onsubmit="{sends}">{inputs}<button id=send>Send</button></form><p id=out></p>'
    )

    def submit(tool, number):
        return tool.submit_form(url, {f"#f{n}": f"v{number}x{n}" for n in range(10)})

    async def arrived(tool, number, _):
        wanted = "/sent?" + "&".join(f"f{n}=v{number}x{n}" for n in range(10))
        await until(lambda: any(path == wanted for _, path, _ in site.requests))
        site.requests.clear()

    report("Load, fill ten fields, submit", await medians(tools, 12, submit, arrived))

    def by_labels(tool, number):
        if tool is not tools[0]:
            return submit(tool, number)
        fields = {f"Field {n}": f"v{number}x{n}" for n in range(10)}
        return tool.cell(f"smart.navigate({url!r}); smart.form_fill({fields!r}, submit=True)")

    pair = [tool for tool in tools if tool.name in ("tabkernel", "agent-browser")]
    report("The same by form_fill", await medians(pair, 12, by_labels, arrived))


async def paging(tools, site):
    url, found = site.add(PAGES), {}

    async def count(tool, number, rows):
        found.setdefault(tool.name, []).append(len(set(rows)))
        await tool.open(url)

    for tool in tools:
        await tool.open(url)
    times = await medians(tools, 3, lambda tool, _: tool.read_pages(5), count)
    report(
        "Read, click Next, five times",
        times | {"the server's delay": 1500},
    )
    print("  Fewest rows read, of 50:", {name: min(counts) for name, counts in found.items()})


async def start(tools, site):
    url = site.add(COUNTER)
    times = {type(tool): [] for tool in tools if isinstance(tool, Tabkernel | PlaywrightMcp)}
    for _ in range(5):
        for kind, samples in times.items():
            with tempfile.TemporaryDirectory() as folder:
                began = time.perf_counter()
                async with kind.start(folder) as tool:
                    reply = await tool.open(url)
                    samples.append((time.perf_counter() - began) * 1000)
                    assert "Counter" in reply
    figures = {kind.name: statistics.median(samples) for kind, samples in times.items()}
    report("Server start to first page", figures)
