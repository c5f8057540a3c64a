"""`page` and `expect`: the same as Playwright's, and with our checks, policy and skills."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tabkernel import Session
from tabkernel import playwright as ours
from tests.kernel import playwright_snippets as snippets
from tests.support.servers import Shell

ON_PLAYWRIGHT = """
import json, sys
from playwright.sync_api import sync_playwright
from tabkernel_bridge.chromium.discovery import find_browser
from tests.kernel.playwright_snippets import results
with sync_playwright() as playwright:
    context = playwright.chromium.launch(executable_path=find_browser()).new_context()
    print(json.dumps(results(context.new_page(), sys.argv[1])))
"""
FORM = """<form method=post action=/saved onsubmit="return confirm('Sure?')">
  <label>Price <input name=price></label><label>Cost <input name=cost></label><button>Save</button></form>"""
CODEGEN = """
from playwright.sync_api import Playwright, sync_playwright, expect

def run(playwright: Playwright, price) -> None:
    browser = playwright.chromium.launch(headless=False)
    context = browser.new_context()
    page = context.new_page()
    page.goto(URL)
    page.get_by_role("textbox", name="Price").fill(price)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    context.close()
    browser.close()

with sync_playwright() as playwright:
    run(playwright, "100")
"""


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("home"), secret_shop="hunter2-secret") as started:
        started("exec", "-s", "script", "-c", "1", check=True)
        yield started


@pytest.fixture(scope="module")
def session(shell):
    with Session("script", home=shell.home) as joined:
        yield joined


@pytest.fixture
def form(site, session):
    site.add("<h1>Saved</h1>", "/saved")
    session.execute(f"URL = {site.add(FORM, '/form')!r}")
    return lambda: [body.decode() for _, path, body in site.requests if path == "/saved"]


@pytest.mark.long
def test_snippets_give_what_they_give_on_playwright(session, site):
    site.add("more", "/next")
    url, file = site.add(snippets.PAGE, "/start"), Path(snippets.__file__)
    real = subprocess.run(
        [sys.executable, "-c", ON_PLAYWRIGHT, url],
        cwd=file.parents[2],
        capture_output=True,
        text=True,
    )
    assert real.returncode == 0 and "It failed" not in real.stdout, real.stdout + real.stderr
    found = session.execute(f"{file.read_text()}\nresults(page, {url!r})").value
    assert found == json.loads(real.stdout)


def test_a_script_from_codegen_becomes_a_skill_that_heals_and_checks(session, site, form):
    assert "sent: POST /saved 200" in session.execute(CODEGEN).text
    assert session.smart.read("h1") == "Saved"
    skill = session.execute("compile_recording(run, 'price')").value
    assert ([*skill["parameters"]], skill["warnings"]) == (["price"], [])
    session.smart.run_skill("price", {"price": "200"})
    site.add(FORM.replace("Price", "Retail"), "/form")
    assert session.smart.run_skill("price", {"price": "300"})["healed"]
    site.add(FORM.replace("/saved", "/saved-as-draft"), "/form")
    assert (
        "check_failed"
        in session.execute("smart.run_skill('price', {'price': '4'})", check=False).text
    )
    assert form() == ["price=100&cost=", "price=200&cost=", "price=300&cost="]
    assert not any("draft" in path for _, path, _ in site.requests)


def test_the_steps_of_a_script_compile_without_a_function(session, form):
    session.execute("""bridge.send("start_recording")
page.goto(URL)
page.get_by_label("Cost").fill("55")
page.once("dialog", lambda dialog: dialog.accept())
page.get_by_role("button").press("Enter")
compile_recording(bridge.send("stop_recording"), "cost")""")
    session.smart.run_skill("cost", {"cost": "66"})
    assert form() == ["price=&cost=55", "price=&cost=66"]


def test_a_skill_keeps_what_was_set_on_a_constant_and_names_ignore_capitals(session, site, form):
    session.execute("""
from types import SimpleNamespace
shop = SimpleNamespace(url="about:blank")
shop.url = URL
def save(page, price):
    page.goto(shop.url)
    page.add_style_tag(content="button { text-transform: uppercase }")
    page.get_by_label("Price").fill(price)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Save", exact=True).click()
save(page, "31")
compile_recording(save, "constant")
smart.run_skill("constant", {"price": "32"})""")
    assert form()[-1] == "price=32&cost="


def test_the_async_form_runs_and_page_may_be_a_variable(session, form):
    text = session.execute("""import asyncio
from playwright.async_api import async_playwright, expect

async def accept(dialog):
    await dialog.accept()

async def main():
    async with async_playwright() as p:
        page = await (await p.chromium.launch()).new_page()
        page.on("dialog", accept)
        await page.goto(URL)
        async with page.expect_response("**/saved") as answer:
            await page.click("button")
        await expect(page.locator("h1")).to_have_text("Saved")
        return (await answer.value).status

def of_page(page):
    smart.navigate(URL)
    return page + 1

for page in [1]:
    of_page(page)
compile_recording(of_page, "numbered")
print(asyncio.run(main()), smart.run_skill("numbered", {"page": 4})["result"])""").text
    session.execute("del page")
    assert text.startswith("200 5\n") and "Note" not in text


def test_our_extras_and_a_missing_member(session, site):
    url = site.add(
        "<input type=password><input id=short maxlength=2><button onclick=\"confirm('Sure?')\">"
    )
    reply = session.execute(
        f"""page.goto({url!r}); page.fill("[type=password]", secret("SHOP")); page.fill("#short", "abc")
page.click("button"); print(page.evaluate("document.querySelector('input').value")); page.pause()""",
        check=False,
    ).text
    for part in ("[secret SHOP]", "Warning: ", "accepted=False", "no 'pause'. smart.checkpoint()"):
        assert part in reply


def test_the_reply_tells_what_the_last_action_changed(session, site):
    url = site.add("<button onclick=box.showModal()>Go</button><dialog id=box>Delete all?</dialog>")
    assert "Delete all?" in session.execute(f"page.goto({url!r}); page.click('button')").text


def test_a_screenshot_is_bytes_and_shows_as_an_image(session):
    assert session.execute("(shot := page.screenshot())[1:4].decode()").value == "PNG"
    assert len(session.execute("shot").images) == 1


def test_a_toast_counts_although_the_action_has_outlasted_it(session, site):
    send = (
        f"out.textContent = 'Message sent'; setTimeout(() => location = '{site.add('Inbox')}', 900)"
    )
    url = site.add(f'<button onclick="{send}">Send</button><p id=out role=status></p>')
    session.execute(f"""page.goto({url!r}); page.click("button")
expect(page.get_by_text("message sent")).to_be_visible()
expect(page.get_by_text("message sent")).to_be_hidden()""")
    late = "page.reload(); expect(page.get_by_text('sent')).to_be_visible(timeout=100)"
    assert "expected to be visible" in session.execute(late, check=False).text


def test_a_handler_serves_smart_too_and_one_that_fails_lets_nothing_leave(session, site, form):
    session.execute("page.route('**/form', lambda route: route.fulfill(body='Mocked'))")
    assert session.execute("smart.navigate(URL); smart.read()").value == "Mocked"
    session.execute("page.route('**/saved', lambda route: 1 / 0)")
    sending = "page.evaluate(\"fetch('/saved', {method: 'POST'}).catch(() => 0)\")"
    assert "ZeroDivisionError" in session.execute(sending, check=False).text
    stuck = "page.route('**/form', lambda route: sleep(60_000)); page.reload()"
    assert not session.execute(stuck, 1000, check=False).ok
    session.execute("page.unroute_all(); page.goto(URL); page.get_by_label('Price').fill('1')")
    assert form() == []


def test_a_program_has_the_same_page(session, site):
    page, seen = session.page, []
    page.goto(site.add(FORM))
    page.once("dialog", lambda dialog: (seen.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button").click()
    ours.expect(page.get_by_label("Price")).to_be_empty()
    with pytest.raises(ours.TimeoutError, match="Timeout 100ms") as caught:
        page.locator("#none").click(timeout=100)
    assert (seen, caught.value.code) == (["Sure?"], "element_not_found")


def test_the_policy_and_read_only_mode_hold(tmp_path, site):
    (policy := tmp_path / "policy.toml").write_text('[domains]\ndeny = ["localhost"]')
    with Session(home=tmp_path / "home", headless=True, writes="deny", policy=policy) as session:
        (page := session.page).goto(site.add(FORM))
        page.on("dialog", lambda dialog: dialog.accept())
        page.route(
            "**/read", lambda route: route.continue_(method="POST", url=f"{site.origin}/saved")
        )
        for work in (
            page.get_by_role("button").click,
            lambda: page.locator("form").evaluate("(f) => fetch(f.action, {method: 'POST'})"),
            lambda: page.request.post("/saved", data="x"),
            lambda: page.evaluate("fetch('/read').catch(() => 0)"),
            lambda: page.goto(site.other_origin),
        ):
            with pytest.raises(ours.Error) as caught:
                work()
            assert caught.value.code == "policy_denied"
    assert "/saved" not in site.visits
