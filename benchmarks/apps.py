"""Times the tasks of tests/real_apps: as cells and skills over MCP, and as Playwright scripts."""

import argparse
import ast
import asyncio
import importlib
import statistics
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from playwright.sync_api import Error, expect, sync_playwright

from tabkernel_bridge.chromium.discovery import find_browser
from tests.real_apps.instance import module_of, started
from tests.real_apps.test_tasks import cells_of, executor

_VIEWPORT = {"width": 1280, "height": 773}  # What tabkernel's window leaves for the page.
_WARM_UP_SECONDS = 3  # For what a browser and an app go on doing after they have started.
_QUIET_SECONDS = 0.5  # So that one task's tail is not charged to the next.
_PASSWORDS = {"add_user": {"password": "Tr1cky-pass-9911"}}  # No skill keeps one.
_skills = {}  # By app: the origin on which they were compiled, and their files.


def solved(name):
    cells = cells_of(name)
    return [task for task in module_of(name).tasks.values() if task.name in cells]


def _as_function(name, code):
    """The cell as the body of a function, which can be compiled, and a call of that."""
    *steps, last = ast.parse(code).body
    body = ast.Module([*steps, ast.Return(last.value) if isinstance(last, ast.Expr) else last], [])
    return f"def {name}():\n{textwrap.indent(ast.unparse(body), '    ')}\n{name}()"


def _over_mcp(name, app, timed, afterwards):
    """Each task's seconds, and why it failed or None. The other two give a task's code."""
    results = {}

    async def run():
        async with executor(app, app.workspace.with_name("home")) as execute:
            # Without a login, the first task would be charged for starting the browser.
            answer, failed = await execute(
                cells_of(name).get("_start", "smart.navigate('about:blank')")
            )
            assert not failed, answer
            await asyncio.sleep(_WARM_UP_SECONDS)
            for task in solved(name):
                await asyncio.sleep(_QUIET_SECONDS)
                began = time.perf_counter()
                answer, failed = await execute(timed(task.name))
                seconds = time.perf_counter() - began
                results[task.name] = seconds, answer if failed else task.failure(app, answer)
                await execute(afterwards(task.name))

    asyncio.run(run())
    return results


def as_cells(name, app):
    """It also compiles the skills."""
    results = _over_mcp(
        name,
        app,
        lambda task: _as_function(task, cells_of(name)[task]),
        lambda task: f"compile_recording({task}, {task.replace('_', '-')!r})",
    )
    files = (each for each in app.workspace.glob("skills/*/scripts/*") if each.is_file())
    _skills[name] = app.origin, {e.relative_to(app.workspace): e.read_text() for e in files}
    return results


def as_skills(name, app):
    origin, files = _skills[name]
    for path, text in files.items():
        (app.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (app.workspace / path).write_text(text.replace(origin, app.origin))

    def replay(task):
        return f"smart.run_skill({task.replace('_', '-')!r}, {_PASSWORDS.get(task)})['result']"

    return _over_mcp(name, app, replay, lambda _: "0")


def with_playwright(name, app):
    """Each task's seconds, and why it failed or None."""
    scripts, results = importlib.import_module(f"benchmarks.playwright_tasks.{name}"), {}
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport=_VIEWPORT)
        if hasattr(scripts, "start"):
            scripts.start(page, app)
        time.sleep(_WARM_UP_SECONDS)
        for task in solved(name):
            time.sleep(_QUIET_SECONDS)
            began = time.perf_counter()
            try:
                answer = getattr(scripts, task.name)(page, app)
            except (Error, AssertionError) as error:
                results[task.name] = time.perf_counter() - began, str(error)
            else:
                results[task.name] = time.perf_counter() - began, task.failure(app, str(answer))
        browser.close()
    return results


_TOOLS = {"Cells": as_cells, "Skills": as_skills, "Playwright": with_playwright}


def measure(name, rounds):
    """The median seconds by task and tool, or None where it failed in any round."""
    samples = {task.name: {tool: [] for tool in _TOOLS} for task in solved(name)}
    for number in range(rounds):
        for tool in reversed(_TOOLS) if number % 2 else _TOOLS:
            with (
                tempfile.TemporaryDirectory() as folder,
                started(name, Path(folder) / "workspace") as app,
            ):
                results = _TOOLS[tool](name, app)
            for task, (seconds, failure) in results.items():
                samples[task][tool].append(None if failure else seconds)
                if failure:
                    print(f"{name}/{task} failed as {tool}: {failure}", file=sys.stderr)
    return {
        task: {tool: None if None in each else statistics.median(each) for tool, each in by.items()}
        for task, by in samples.items()
    }


def _summary(tool, rows):
    pairs = [(row[tool], row["Playwright"]) for row in rows if row[tool] and row["Playwright"]]
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (sum(pair[side] for pair in pairs) for side in (0, 1))
    return (
        f"{tool}: median ratio {statistics.median(ratios or [0]):.2f} over {len(ratios)} tasks, "
        f"{sum(each > 2.5 for each in ratios)} above 2.5, {ours:.1f} s against {theirs:.1f} s"
    )


APPS = sorted(each.stem for each in Path(__file__).with_name("playwright_tasks").glob("[a-z]*.py"))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, metavar="N")
    parser.add_argument("apps", nargs="*", metavar="APP", help=", ".join(APPS))
    options = parser.parse_args()
    if unknown := set(options.apps) - set(APPS):
        parser.error(f"There is no app {min(unknown)}. There are: {', '.join(APPS)}.")
    if options.rounds < 1:
        parser.error("--rounds has to be at least 1.")
    print(f"{'Task':32}" + "".join(f"{tool:>12}" for tool in _TOOLS))
    rows = []
    for name in options.apps or APPS:
        for task, row in measure(name, options.rounds).items():
            rows.append(row)
            times = (
                f"{each * 1000:9,.0f} ms" if each else f"{'FAILED':>12}" for each in row.values()
            )
            print(f"{f'{name}/{task}':32}{''.join(times)}", flush=True)
    print("", _summary("Cells", rows), _summary("Skills", rows), sep="\n")
    if failures := sum(each is None for row in rows for each in row.values()):
        sys.exit(f"Failed, and left out of the ratios: {failures}")


if __name__ == "__main__":
    main()
