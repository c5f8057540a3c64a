"""Skills and Playwright scripts are run against real apps that have changed."""

import contextlib
import importlib
import itertools
import json
import os
from pathlib import Path

import pytest

from tabkernel import CellError, Session
from tabkernel_bridge.chromium.discovery import find_browser
from tests.real_apps import drift, instance
from tests.real_apps.instance import module_of, started
from tests.real_apps.packages import STORE
from tests.real_apps.test_batches import NAMES, RECORD
from tests.support.programs import free_port
from tests.support.servers import Shell

pytestmark = [pytest.mark.heavy, pytest.mark.drift, pytest.mark.timeout(3600)]

CHANGES = [drift.UNCHANGED, *drift.HARMLESS, *drift.HARMFUL]
EARLIER_RELEASES = {"mlflow": "3.10.1", "node_red": "4.0.9", "oscar": "3.2.6"}
SKILLS = ("recording", "function")
_MS_FOR_PLAYWRIGHT = 8000


class Runs:
    def __init__(self, name):
        self.name, self.results = name, []
        self._batch, self._numbers = module_of(name).batch, itertools.count(100)

    def add(self, app, tool, change, run):
        number, before = next(self._numbers), self._batch.saved(app)
        row = self._batch.row(number, NAMES[number % 4], "Crème brûlée, 2 × 5 €")
        error = run(row)
        added = [each for each in self._batch.saved(app) if each not in before]
        verdict = drift.verdict(row, added, error)
        self.results.append(
            dict(app=self.name, tool=tool, change=change, verdict=verdict, error=error)
        )
        print(f"{self.name} {tool} {change}: {verdict} {(error or '')[:400]!r}", flush=True)

    def keep(self, file):
        (STORE / "drift").mkdir(exist_ok=True)
        (STORE / "drift" / file).write_text(json.dumps(self.results, indent=1))
        ours = [each for each in self.results if each["tool"] in SKILLS]
        assert [e for e in ours if e["verdict"] in ("wrong data", "false success")] == []
        assert [e for e in ours if e["change"] == drift.UNCHANGED and e["verdict"] != "right"] == []


@contextlib.contextmanager
def author(name, app, home, **settings):
    """A session that has the task, and is logged in."""
    code = (Path(__file__).with_name("cells") / name / "_batch.py").read_text()
    example = module_of(name).batch.row(1, "First example", "Some words about it")
    with Shell(home, secret_app=app.password or "unused-password", **settings) as shell:
        shell(
            "exec",
            "-s",
            "author",
            "-c",
            f"URL, USER, EXAMPLE = {(app.url, app.user, example)!r}\n{code}",
            check=True,
        )
        with Session("author", home=shell.home) as session:
            session.execute("log_in()" * ("def log_in" in code), timeout_ms=180_000)
            yield session
        shell("session", "end", "author")


def replaying(session, skill):
    def run(row):
        # A page that was left half filled in asks before it goes, and an app keeps its state.
        session.execute(
            "used = bridge.send('get_active_tab')['id']; bridge.send('create_tab'); bridge.send('close_tab', tab_id=used)"
        )
        try:
            session.execute(f"smart.run_skill({skill!r}, {row!r})", timeout_ms=180_000)
        except CellError as error:
            return str(error).partition("BrowserError: ")[2].partition("\n")[0] or str(error)
        return None

    return run


@contextlib.contextmanager
def scripted(name, app, *browser_args):
    from playwright.sync_api import Error, expect, sync_playwright

    scripts = importlib.import_module(f"benchmarks.playwright_tasks.{name}")
    expect.set_options(timeout=_MS_FOR_PLAYWRIGHT)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=browser_args)
        context = browser.new_context(viewport={"width": 1280, "height": 773})
        # On another release its first steps may fail, and the row's own run then shows the rest.
        with context.new_page() as page, contextlib.suppress(Error):
            scripts.start(page, app)
        context.set_default_timeout(_MS_FOR_PLAYWRIGHT)

        def run(row):
            with context.new_page() as page:
                try:
                    return scripts.add_row(page, app, **row)
                except (Error, AssertionError) as error:
                    return str(error).partition("\n")[0]
                finally:  # Playwright can hang in closing a page that has only just committed.
                    with contextlib.suppress(Error):
                        page.wait_for_load_state()

        yield run
        browser.close()


@pytest.mark.parametrize("name", drift.FORMS)
def test_changed_pages(name, tmp_path):
    runs, changes = Runs(name), os.getenv("TEST_CHANGES", ",".join(CHANGES)).split(",")
    with (
        started(name, tmp_path / "workspace") as app,
        drift.ChangingProxy(app.port, drift.FORMS[name]) as proxy,
    ):

        def under_each_change(tool, run):
            for proxy.change in changes:
                proxy.was_applied = False
                runs.add(app, tool, proxy.change, run)
                assert proxy.was_applied or proxy.change == "another language"
            proxy.change = drift.UNCHANGED

        module_of(name).batch.prepare(app)
        with author(name, app, tmp_path, browser_args=proxy.browser_args) as session:
            session.execute(RECORD, timeout_ms=180_000)
            for skill in SKILLS:
                under_each_change(skill, replaying(session, skill))
        with scripted(name, app, *proxy.browser_args.split()) as run:
            under_each_change("Playwright", run)
    runs.keep(f"{name}.json")


@pytest.mark.parametrize("name", EARLIER_RELEASES)
def test_a_later_release(name, tmp_path, monkeypatch):
    """Recorded on one release and replayed on the other, both ways."""
    runs, module, port = Runs(name), module_of(name), free_port()
    monkeypatch.setattr(instance, "free_port", lambda: port)
    releases = [EARLIER_RELEASES[name], module.RELEASE]
    for turn, release in enumerate([*releases, releases[0]]):
        monkeypatch.setattr(module, "RELEASE", release)
        with started(name, tmp_path / "workspace") as app:
            with author(name, app, tmp_path) as session:
                for skill in SKILLS if turn else ():
                    runs.add(app, skill, "another release", replaying(session, skill))
                if turn < 2:
                    session.execute(RECORD, timeout_ms=180_000)
            if turn == 2:  # The scripts were written for the later one.
                with scripted(name, app) as run:
                    runs.add(app, "Playwright", "another release", run)
    runs.keep(f"{name}-releases.json")
