"""Times the tasks of tests/real_apps: tabkernel's cells over MCP against Playwright scripts."""

import argparse
import asyncio
import importlib
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Error, expect, sync_playwright

from tabkernel_bridge.chromium.discovery import find_browser
from tests.real_apps.instance import module_of, started
from tests.real_apps.test_tasks import cells_of
from tests.support.servers import environment, mcp_client, text_of

_VIEWPORT = {"width": 1280, "height": 773}  # What tabkernel's window leaves for the page.
_WARM_UP_SECONDS = 3  # For what a browser and an app go on doing after they have started.
_QUIET_SECONDS = 0.5  # So that one task's tail is not charged to the next.


def solved(name):
    cells = cells_of(name)
    return [task for task in module_of(name).tasks.values() if task.name in cells]


def with_tabkernel(name, app):
    """Each task's seconds, and why it failed or None."""
    cells, results = cells_of(name), {}

    async def run():
        env = environment(app.workspace.with_name("home"), workspace=app.workspace)
        async with mcp_client(env) as client:

            def execute(code):
                return client.call_tool("execute", {"code": code, "timeout_ms": 180_000})

            await execute(f"URL, USER, PASSWORD = {(app.url, app.user, app.password)!r}")
            # Without a login, the first task would be charged for starting the browser.
            login = await execute(cells.get("_start", "smart.navigate('about:blank')"))
            assert not login.is_error, text_of(login)
            await asyncio.sleep(_WARM_UP_SECONDS)
            for task in solved(name):
                await asyncio.sleep(_QUIET_SECONDS)
                began = time.perf_counter()
                reply = await execute(cells[task.name])
                seconds = time.perf_counter() - began
                # The marker's random id could pass for a number that a task asks for.
                answer = re.sub(r"\[/?\w*PAGE_CONTENT id=[^\]]*\]", "", text_of(reply))
                results[task.name] = (
                    seconds,
                    answer if reply.is_error else task.failure(app, answer),
                )

    asyncio.run(run())
    return results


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


_TOOLS = {"tabkernel": with_tabkernel, "Playwright": with_playwright}


def measure(name, rounds):
    """Both tools' median seconds by task, or None for a task that failed in any round."""
    samples = {task.name: {tool: [] for tool in _TOOLS} for task in solved(name)}
    failed = set()
    for number in range(rounds):
        for tool in reversed(_TOOLS) if number % 2 else _TOOLS:
            with (
                tempfile.TemporaryDirectory() as folder,
                started(name, Path(folder) / "workspace") as app,
            ):
                results = _TOOLS[tool](name, app)
            for task, (seconds, failure) in results.items():
                samples[task][tool].append(seconds)
                if failure:
                    failed.add(task)
                    print(f"{name}/{task} failed with {tool}: {failure}", file=sys.stderr)
    return {
        task: None if task in failed else [statistics.median(each) for each in times.values()]
        for task, times in samples.items()
    }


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
    print(f"{'Task':32}{'tabkernel':>12}{'Playwright':>12}{'Ratio':>8}")
    pairs, failures = [], 0
    for name in options.apps or APPS:
        for task, pair in measure(name, options.rounds).items():
            if pair:
                pairs.append(pair)
                ours, theirs = pair
                line = f"{ours * 1000:9,.0f} ms{theirs * 1000:9,.0f} ms{ours / theirs:8.2f}"
            else:
                failures += 1
                line = f"{'FAILED':>12}"
            print(f"{f'{name}/{task}':32}{line}", flush=True)
    met = sum(ours <= theirs for ours, theirs in pairs)
    print(f"\nNo slower than Playwright: {met} of {len(pairs) + failures} tasks")
    if pairs:
        ours, theirs = map(sum, zip(*pairs, strict=True))
        print(f"Median ratio: {statistics.median(a / b for a, b in pairs):.2f}")
        print(f"Ratio of the sums: {ours / theirs:.2f} ({ours:.1f} s against {theirs:.1f} s)")
    if failures:
        sys.exit(f"Failed, and left out of the ratios: {failures}")


if __name__ == "__main__":
    main()
