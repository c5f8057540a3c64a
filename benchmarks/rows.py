"""`tabkernel replay --rows`, as a process of its own."""

import contextlib
import json
import tempfile
import time
from pathlib import Path

import psutil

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
        verdict = "met" if four >= 3 * one else "MISSED"
        print(
            f"  {one:.0f} on one worker, {four:.0f} on four: {four / one:.2f}x, target 3x: {verdict}"
        )


async def rows_memory(tools, site):
    peaks = {}
    with _recorded(site, 0) as shell:
        for name, count in {"tabkernel": 1000, "100 rows": 100}.items():
            with running([COMMAND, *_words(shell, count, 1)], env=shell.env) as replay:
                while replay.poll() is None:
                    peaks[name] = max(peaks.get(name, 0), _megabytes(replay))
                    time.sleep(0.5)
            _check(shell, count, 1)
    report("Peak memory for 1,000 rows, with the browser", peaks, {"100 rows": 1}, "MB")
