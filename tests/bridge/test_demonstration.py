"""A person works real widgets. Each becomes one step, which gives the same value when replayed."""

import asyncio
import datetime
from dataclasses import replace

import pytest

from tabkernel_bridge.person.demonstration import Demonstration
from tests.bridge.test_dragging import lists_url
from tests.support.driver import own_browser
from tests.support.field_kits import field_url
from tests.support.servers import until

CENTRE = """(() => {
    const shown = [...document.querySelectorAll(%r)].filter((each) => each.checkVisibility());
    const found = shown.findLast((each) => each.textContent.trim() === %r) ?? (%r ? null : shown[0]);
    const box = found?.getBoundingClientRect();
    const [x, y] = box ? [box.x + box.width / 2, box.y + box.height / 2] : [];
    const isMoving = document.getAnimations().some((each) => each.playState === "running");
    return box && !isMoving ? [x, y] : null;
})()"""


class Person:
    """Gives input that no command knows of."""

    def __init__(self, page):
        self.page = page

    def _send(self, method, params):
        return self.page.shared.browsers.browser.active.session.send_raw(method, params)

    async def value(self, code):
        answer = await self._send("Runtime.evaluate", {"expression": code, "returnByValue": True})
        return answer["result"].get("value")

    async def mouse(self, kind, x, y, **more):
        await self._send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **more})
        await self.page.shared.browsers.browser.active.session.send_raw(
            "Runtime.evaluate",
            {"expression": "new Promise(requestAnimationFrame)", "awaitPromise": True},
        )

    async def find(self, css, text=""):
        last = None
        async with asyncio.timeout(20):
            while not (place := await self.value(CENTRE % (css, text, text))) or place != last:
                last = place
                await asyncio.sleep(0.1)
        return place

    async def hover(self, css, text=""):
        await self.mouse("mouseMoved", *(place := await self.find(css, text)))
        return place

    async def drag(self, css, text="", by=(0, 0)):
        x, y = await self.hover(css, text)
        held = {"button": "left", "buttons": 1, "clickCount": 1}
        await self.mouse("mousePressed", x, y, **held)
        for part in range(1, 11) if any(by) else ():
            await self.mouse("mouseMoved", x + by[0] * part / 10, y + by[1] * part / 10, **held)
        await self.mouse("mouseReleased", x + by[0], y + by[1], **held | {"buttons": 0})

    click = drag


@pytest.fixture(scope="module")
async def person(tmp_path_factory, _server):
    async with own_browser(tmp_path_factory.mktemp("workspace"), _server) as page:
        browsers, follow = page.shared.browsers, Demonstration(page.shared.recorder).follow
        browsers.setting = replace(browsers.setting, on_persons_tab=follow)
        yield Person(page)


async def opened(person, url):
    await person.page.navigate("about:blank")
    await person.page.navigate(url)
    person.page.shared.recorder.steps.clear()


async def replays(person, url, commands, state="held()"):
    recorder = person.page.shared.recorder

    def kept():
        return [each for each in recorder.steps if not each.get("error")]

    await until(lambda: commands[-1] in [each["command"] for each in kept()])
    await person.find("body")
    steps, demonstrated = kept(), await person.value(state)
    assert [each["command"] for each in steps] == commands
    await opened(person, url)
    assert await person.value(state) != demonstrated
    for step in steps:
        targets = {name: " || ".join(each["locators"]) for name, each in step["targets"].items()}
        await person.page.send(step["command"], **targets, **step["args"])
    assert await person.value(state) == demonstrated
    return steps


@pytest.mark.parametrize(
    ("kit", "opener"),
    [
        ("mui.jsx#one", "[role=combobox]"),
        ("antd.jsx#one", ".ant-select"),
        ("select2 one", ".select2-selection"),
        ("quasar one", ".q-field__control"),
    ],
)
async def test_a_choice_from_a_list(person, site, kit, opener):
    await opened(person, url := field_url(site, kit))
    await person.click(opener)
    await person.click("li, span, div", "Norway")
    (step,) = await replays(person, url, ["browser_select_option"])
    assert step["args"] == {"option": "Norway"}


async def test_several_choices_from_a_list(person, site):
    await opened(person, url := field_url(site, "mui.jsx#several"))
    await person.click("[role=combobox]")
    for each in ("Norway", "Peru"):
        await person.click("li", each)
    (step,) = await replays(person, url, ["browser_select_option"])
    assert step["args"] == {"option": ["Chad", "Norway", "Peru"]}


@pytest.mark.parametrize(
    ("kit", "opener", "arrow", "month"),
    [
        ("antd.jsx#date", "input", ".ant-picker-header-next-btn", "2031-02"),
        ("quasar date", ".q-btn", "[aria-label='Next year']", "2032-03"),
        ("mui.jsx#date", "button", "[aria-label='Next month']", None),
    ],
)
async def test_a_day_of_a_calendar(person, site, kit, opener, arrow, month):
    month = month or f"{datetime.date.today().replace(day=28) + datetime.timedelta(4):%Y-%m}"
    await opened(person, url := field_url(site, kit))
    for each in (opener, arrow):
        await person.click(each)
    await person.click("button, td div", "18")
    (step,) = await replays(person, url, ["date_pick"])
    assert step["args"] == {"date": f"{month}-18"}


@pytest.mark.parametrize(
    ("kit", "handle"),
    [
        ("antd.jsx#slider", "[role=slider]"),
        ("nouislider", "[role=slider]"),
        ("mui.jsx#slider", ".MuiSlider-thumb"),
    ],
)
async def test_a_slider(person, site, kit, handle):
    await opened(person, url := field_url(site, kit))
    await person.drag(handle, by=(60, 0))
    await replays(person, url, ["browser_slider"])


async def test_a_drag_to_another_list(person, site):
    await opened(person, url := lists_url(site, "jquery-ui"))
    start, end = await person.find("li", "Birch"), await person.find("li", "Pine")
    await person.drag("li", "Birch", by=(end[0] - start[0], end[1] - start[1]))
    await replays(person, url, ["browser_drag"], "model()[1].includes('Birch')")


async def test_a_hover_that_shows_a_menu_and_a_scroll(person, site):
    url = site.add("""<style>li ul {display: none} li:hover ul {display: block}</style><h1>Shop</h1>
        <ul><li><a href=#>Account</a><ul><li><a href=# onclick="window.out = true">Sign out</a></ul></ul>
        <div id=pane aria-label=News style="height: 100px; overflow: auto"><p style=height:900px>Long</div>""")
    await opened(person, url)
    await person.hover("h1")
    await person.hover("a", "Account")
    await person.click("a", "Sign out")
    await person.mouse("mouseWheel", *await person.hover("#pane"), deltaX=0, deltaY=240)
    commands = ["browser_hover", "browser_click", "browser_scroll"]
    await replays(person, url, commands, "[window.out, pane.scrollTop]")
