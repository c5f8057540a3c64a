"""`tabkernel replay --rows`, as a process of its own."""

import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import xlsxwriter

from benchmarks.timing import report
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell

FORM = """<label>Name <input></label><p role=status id=said></p><button onclick="
    fetch('/api?delay={latency}').then(() => said.textContent = 'Thank you')">Send</button>"""
LOGIN = """<label>User <input></label><button onclick="
    fetch('/api?delay={latency}').then(() => location = '{form}')">Sign in</button>"""
ROWS = 120


@contextlib.contextmanager
def _recorded(site, latency, login=False):
    """Each page and each request of a form takes `latency` ms."""
    url = f"{site.add(FORM.format(latency=latency))}?delay={latency}"
    code = f"smart.navigate({url!r})\n"
    if login:
        url = f"{site.add(LOGIN.format(latency=latency, form=url))}?delay={latency}"
        code = f"smart.navigate({url!r}); smart.fill('input', 'bo'); smart.click('button')\n"
    code += "smart.fill('input', 'Ann'); smart.click('button'); compile_recording(None, 'sign')"
    with tempfile.TemporaryDirectory() as home:
        shell = Shell(home)
        shell("exec", "-c", code, check=True)
        yield shell


def _words(shell, count, workers):
    file = Path(shell.home, f"{count}-{workers}.csv")
    file.write_text("name\n" + "".join(f"Person {number}\n" for number in range(count)))
    return ["replay", "sign", "--rows", file, "--workers", str(workers)]


def _check(shell, count, workers):
    lines = Path(shell.home, f"{count}-{workers}.results.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["ok"] * count


def _megabytes(process):
    """Shared pages are counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 2**20


def _rows_per_minute(shell, workers):
    """Timed as a whole process, with the start of the browsers."""
    began = time.perf_counter()
    shell(*_words(shell, ROWS, workers), check=True)
    seconds = time.perf_counter() - began
    _check(shell, ROWS, workers)
    return ROWS / seconds * 60


async def workers(tools, site):
    for task, login in {"log in and send a form": True, "only send a form": False}.items():
        with _recorded(site, 300, login) as shell:
            one, four = (_rows_per_minute(shell, count) for count in (1, 4))
        print(f"\nRows per minute that {task}, at 300 ms latency")
        print(f"  {one:.0f} on one worker, {four:.0f} on four: {four / one:.2f}x")


async def workbook(tools, site):
    """Both as whole processes. Half of the eight columns have a number format."""
    names = ["name", "code", "amount", "due", "quantity", "town", "note", "mail"]
    example = ["Ann", "INV-1", 2.5, "2027-03-01", 2, "Oslo", "None", "ann@example.com"]
    code = f"def task({', '.join(names)}): smart.navigate({site.add('Hello')!r})\n"
    with tempfile.TemporaryDirectory() as home:
        shell, file = Shell(home), Path(home, "rows.xlsx")
        shell(
            "exec", "-c", f"{code}task(*{example!r}); compile_recording(task, 'task')", check=True
        )
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, names)
            for place, shown in enumerate(['"INV-"00000', "#,##0.00", "dd/mm/yyyy", "0"], 1):
                sheet.set_column(place, place, 20, book.add_format({"num_format": shown}))
            for n in range(1, 20_001):
                texts = [f"Town {n % 300}", f"A note about {n}", f"p{n}@example.com"]
                sheet.write_row(n, 0, [f"Person {n}", n, n / 7, 45_000 + n % 900, n % 17, *texts])
        reading = f"import openpyxl; [*openpyxl.load_workbook({str(file)!r}, True).active.values]"
        commands = {
            "tabkernel": [COMMAND, "replay", "task", "--rows", file, "--dry-run"],
            "openpyxl": [sys.executable, "-c", reading],
        }
        seconds = {name: [] for name in commands}
        for _, name in itertools.product(range(5), commands):
            began = time.perf_counter()
            subprocess.run(commands[name], env=shell.env, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    report("Check a workbook of 20,000 rows", medians, "s")


async def rows_memory(tools, site):
    peaks = {}
    with _recorded(site, 0) as shell:
        for name, count in {"tabkernel": 1000, "100 rows": 100}.items():
            with running([COMMAND, *_words(shell, count, 1)], env=shell.env) as replay:
                while replay.poll() is None:
                    peaks[name] = max(peaks.get(name, 0), _megabytes(replay))
                    time.sleep(0.5)
            _check(shell, count, 1)
    report("Peak memory for 1,000 rows, with the browser", peaks, "MB")
