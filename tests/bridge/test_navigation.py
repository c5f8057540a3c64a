import socket

import pytest

from tabkernel_bridge.scripts.conventions import WAIT
from tests.support.driver import events, failure

pytestmark = pytest.mark.every_transport


async def test_history(page, site):
    one, two = site.add("<title>One</title>"), site.add("<title>Two</title>", cross_site=True)
    await page.navigate(one)
    outcome = await page.navigate(two)
    assert (outcome["url"], outcome["title"], outcome["status"]) == (two, "Two", 200)
    assert [(await step())["title"] for step in (page.back, page.forward, page.reload)] == [
        "One",
        "Two",
        "Two",
    ]
    await failure(page.forward(), "action_error")


async def test_navigation_within_a_page(page):
    url = (
        await page.show(
            "<p id=p>-</p><script>onhashchange = () => fetch('/api?delay=100').then(() => p.textContent = location.hash || 'top')</script>"
        )
    )["url"]
    assert '"#a"' in (await page.navigate(url + "#a"))["changes"]
    outcome = await page.back()
    assert (outcome["url"], outcome["settled"], await page.read("p")) == (url, True, "top")


@pytest.mark.parametrize("body", ["<h1>Gone</h1>", b""])
async def test_an_error_status_is_an_outcome(page, body):
    outcome = await page.show(body, status=404)
    assert (outcome["status"], events(outcome, "http_error")[0]["status"]) == (404, 404)


async def test_an_unreachable_address_names_the_cause_and_keeps_the_page(page, site):
    await page.show("<input>")
    await page.fill("input", "kept")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        error = await failure(
            page.navigate(f"127.0.0.1:{unused.getsockname()[1]}"), "network_error"
        )
    assert "CONNECTION_REFUSED" in error.message
    assert (
        "SSL"
        in (await failure(page.navigate(f"https://127.0.0.1:{site.port}"), "network_error")).message
    )
    await failure(page.navigate(f"{site.origin}/hold", timeout=300), "timeout")
    await failure(page.navigate("not an address"), "invalid_argument")
    await failure(page.navigate("http://"), "invalid_argument")
    assert await page.read("input") == "kept"


async def test_a_page_that_redirects_itself(page, site):
    final = site.add("<title>Final</title>")
    assert (await page.show(f"<script>location.replace('{final}')</script>"))["title"] == "Final"


async def test_a_slow_image_does_not_hold_the_page_up(page):
    waits = await page.waits_of(page.show("<img src=/hold><h1>Ready</h1>"))
    assert {each for each in waits if not each.startswith("loading ")} <= {"the page's load"}
    assert WAIT.images <= 0.5  # The limit of that wait.


async def test_links_that_load_nothing(page):
    await page.show(
        "<a id=a href='/api?status=204'>A</a><a id=b href='javascript:void 0'>B</a><a id=c href=#>C</a>"
    )
    assert [(await page.click(link))["settled"] for link in ("#a", "#b", "#c")] == [True] * 3


async def test_tabs(page, site):
    one, two = site.add("<title>One</title>"), site.add("<title>Two</title>")
    first = await page.send("connect_tab", url=one)
    second = await page.new_tab(two)
    assert [(t["title"], t["active"]) for t in await page.send("list_tabs")] == [
        ("One", True),
        ("Two", False),
    ]
    await page.evaluate("window.mark = 1", tab_id=second["id"])
    assert (await page.send("connect_tab", url=two))["id"] == second["id"]
    assert await page.evaluate("window.mark") == 1
    assert await page.send("browser_close_tab") == {"closed": second["id"], "active": first["id"]}
    await page.send("close_tab")
    assert (await page.navigate(one))["title"] == "One"


async def test_steps_are_recorded_with_their_locators(page):
    await page.send("start_recording")
    await page.show("<label>Name <input></label><button>Save</button>")
    await page.fill("input", "Ann")
    await page.click("button")
    steps = (await page.send("stop_recording"))["session"]["steps"]
    assert [step["command"] for step in steps] == [
        "browser_navigate",
        "browser_fill",
        "browser_click",
    ]
    assert "Save" in str(steps[-1]["targets"])


async def test_a_headless_browser_leaves_a_pages_animations_alone(page):
    await page.show("<p id=p>Text")
    animation = "p.animate({opacity: [0, 1]}, 60_000)"
    frames = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    assert await page.evaluate(f"const a = {animation}; {frames}; return a.playState") == "running"
    assert not await page.evaluate("matchMedia('(prefers-reduced-motion)').matches")


async def test_a_recorded_locator_has_no_twin_in_another_frame(page):
    await page.show("<button id=own>Save</button><iframe srcdoc='<button>Save</button>'></iframe>")
    await page.click("#own")
    assert page.shared.recorder.steps[-1]["targets"]["target"]["locators"] == ["#own"]
