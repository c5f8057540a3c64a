import contextlib
import inspect
import os
import signal
import zlib

import pytest

from tests.support.cells import Cells
from tests.support.driver import own_browser
from tests.support.person import attached, persons_browser
from tests.support.site import Site

# A shell starts a background job with Ctrl-C ignored, which the tested programs would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)  # Under nohup. A handler is not inherited.


@pytest.fixture(scope="session")
def _server():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def site(_server):
    _server.requests.clear()
    yield _server
    _server.release()


_SAMPLED = 10


def pytest_addoption(parser):
    parser.addoption("--sample", action="store_true", help="the quick part, as `make test` runs it")


def pytest_collection_modifyitems(config, items):
    """A sample has every test, but of one that needs a fixture only one case in ten."""
    if not config.getoption("--sample"):
        return
    families = {}
    for item in items:
        if not item.get_closest_marker("long") and _transport_of(item) == "launched":
            families.setdefault((item.path, item.originalname), []).append(item)
    kept = set()
    for (_, name), cases in families.items():
        given = getattr(cases[0], "callspec", None)
        is_pure = given and given.params.keys() >= {
            *inspect.signature(cases[0].function).parameters
        }
        is_pure = is_pure and "page" not in cases[0].fixturenames
        first = zlib.crc32(name.encode()) % min(len(cases), _SAMPLED)  # So each library has a turn.
        kept.update(cases if is_pure else cases[first::_SAMPLED])
    config.hook.pytest_deselected(items=[each for each in items if each not in kept])
    items[:] = [each for each in items if each in kept]


def _transport_of(item):
    is_matrix = item.get_closest_marker("every_transport") and "page" in item.fixturenames
    return item.callspec.params["transport"] if is_matrix else "launched"


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("every_transport")
    if marker and "page" in metafunc.fixturenames:
        metafunc.parametrize("transport", ["launched", "attached", "extension"])


@pytest.fixture
def transport():
    return os.getenv("TEST_TRANSPORT", "launched")


@pytest.fixture(scope="session")
async def _shared_browser(tmp_path_factory, _server):
    """Gives a driver and a way to send to the browser itself, for a transport."""
    started = {}

    async def start(transport):
        workspace = tmp_path_factory.mktemp("workspace")
        if transport == "launched":
            driver = await stack.enter_async_context(own_browser(workspace, _server))
            return driver, lambda method: driver.shared.browsers.browser.root.send_raw(method)
        person = await stack.enter_async_context(persons_browser(tmp_path_factory.mktemp("person")))
        driver = await stack.enter_async_context(attached(person, transport, workspace, _server))
        theirs = [key for key, tab in (await person.tabs()).items() if tab["url"] == "about:blank"]
        await driver.send("create_tab")
        await person.send("Target.closeTarget", {"targetId": theirs[0]})
        return driver, person.send

    async def shared(transport):
        started[transport] = started.get(transport) or await start(transport)
        return started[transport]

    shared.started = started
    async with contextlib.AsyncExitStack() as stack:
        yield shared


async def _replace_tabs(driver):
    old = [tab for tab in await driver.send("list_tabs") if "connected" not in tab]
    await driver.send("create_tab")
    for tab in old:
        await driver.send("close_tab", tab_id=tab["id"])


@pytest.fixture(scope="module")
async def _browser_of_module(_shared_browser):
    """A page that is left open may animate, and take a core from all later tests."""
    yield _shared_browser
    for driver, _ in _shared_browser.started.values():
        if driver.module:
            await _replace_tabs(driver)
            driver.module = None


async def _blanked(tab):
    """A new tab costs a process, and a test that begins by showing a page can do without."""
    await tab.session.send_raw("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 0, "y": 0})
    tab.last_snapshot = None
    tab.notices.take()


def _is_unspoilt(driver):
    browser = driver.shared.browsers.running_browser
    tab = browser and browser.active
    if not tab or list(browser.tabs.values()) != [tab] or tab.main.navigation:
        return False
    is_held = tab.input.held_modifiers or tab.prompts.open_select
    return not (tab.dialog or tab.crashed or tab.overrides or is_held)


@pytest.fixture
async def page(_browser_of_module, transport, site, request):
    """A new tab in the shared browser, with no other tab, cookie or permission."""
    driver, send = await _browser_of_module(transport)
    may_share = transport == "launched" and request.node.get_closest_marker("shared_tab")
    if may_share and driver.module is request.module and _is_unspoilt(driver):
        await _blanked(driver.shared.browsers.browser.active)
    else:
        await _replace_tabs(driver)
    driver.module = request.module
    await send("Storage.clearCookies")
    await send("Browser.resetPermissions")
    return driver


@pytest.fixture
async def cells(tmp_path):
    with Cells(tmp_path / "workspace") as running:
        yield running
