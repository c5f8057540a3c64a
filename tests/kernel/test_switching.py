"""What a user of Playwright brings along: pytest, a storage state, and films of failures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tabkernel import Session
from tabkernel_bridge.chromium.discovery import find_browser
from tests.support.servers import Shell, environment

THEIR_TESTS = """
import pytest

@pytest.mark.parametrize("n", range(3))
def test_clean(smart, n):
    smart.navigate({url!r})
    assert smart.evaluate("document.cookie + localStorage.length") == "0"
    smart.evaluate("document.cookie = localStorage.a = 'b=c'")

def test_fails(smart):
    smart.navigate({url!r})
    smart.click("button")
    assert smart.read("p") == "Saved"
"""


def test_the_pytest_plugin_under_xdist(tmp_path, site):
    url = site.add("<p>Form<button onclick='fetch(`/api?status=503`)'>Save</button>")
    (tmp_path / "test_shop.py").write_text(THEIR_TESTS.format(url=url))
    command, env = [sys.executable, "-m", "pytest", "-n", "1"], environment(tmp_path / "home")
    told = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in told
    assert "503" in told.partition("The page")[2]
    (picture,) = tmp_path.glob("test-results/*test_fails.png")
    assert str(picture) in told and picture.read_bytes().startswith(b"\x89PNG")


def test_rows_start_from_the_storage_state_and_a_failure_keeps_its_film(tmp_path, site):
    url = site.add("<label>Size <select><option>S<option>M</select></label>", "/order")
    cookie = {"name": "who", "value": "ann", "domain": "127.0.0.1"}
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie]}))
    (rows := tmp_path / "rows.csv").write_text("size\nM\nXL\n")
    shell = Shell(tmp_path / "home", storage_state=state)
    code = f"def order(size): smart.navigate({url!r}); smart.select_option('select', size, timeout=500)"
    assert (
        shell("exec", "-c", f"{code}\norder('M'); compile_recording(order, 'order')").returncode
        == 0
    )
    site.last_headers.clear()
    done = shell("replay", "order", "--rows", rows, "--video")
    assert site.last_headers["/order"]["Cookie"] == "who=ann", done.stderr
    good, bad = map(json.loads, rows.with_suffix(".results.jsonl").read_text().splitlines())
    assert (good["status"], bad["status"]) == ("ok", "failed")
    assert [*shell.home.rglob("*.mp4")] == [Path(bad["video"])]


@pytest.mark.heavy
def test_storage_state_with_playwright_itself(tmp_path, site):
    from playwright.sync_api import sync_playwright

    url, read = site.add("<p>Here"), "[document.cookie, localStorage.from]"
    write = "(who) => void (document.cookie = `from=${localStorage.from = who}`)"
    with Session(home=tmp_path, headless=True) as ours, sync_playwright() as playwright:
        ours.smart.navigate(url)
        ours.smart.evaluate(write, "tabkernel")
        path = ours.bridge.send("export_storage_state", path="state.json")["path"]
        browser = playwright.chromium.launch(executable_path=find_browser())
        theirs = browser.new_page(storage_state=path)
        theirs.goto(url)
        assert theirs.evaluate(read) == ["from=tabkernel", "tabkernel"]
        theirs.evaluate(write, "playwright")
        theirs.context.storage_state(path=path)
        ours.bridge.send("create_browser_context")
        ours.bridge.send("import_storage_state", path=path)
        ours.smart.navigate(url)
        assert ours.smart.evaluate(read) == ["from=playwright", "playwright"]
