"""The pytest fixtures `smart` and `bridge`. Every run of pytest loads this, so it stays light."""

import contextlib
import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tabkernel.api.sessions import Session


@pytest.fixture(scope="session")
def tabkernel_settings() -> dict[str, Any]:
    """The keywords of `tabkernel.Session`. Define it in conftest.py to give others."""
    return {} if os.getenv("TABKERNEL_HEADLESS") else {"headless": True}


@pytest.fixture(scope="session")
def tabkernel_session(tabkernel_settings: dict[str, Any]) -> Iterator["Session"]:
    """One browser for the run or, under pytest-xdist, for each worker."""
    from tabkernel.api.sessions import Session

    with Session(**tabkernel_settings) as session:
        yield session


@pytest.fixture
def bridge(tabkernel_session: "Session") -> Any:
    """Any command, in a context with no cookies, storage or tabs of other tests."""
    send = tabkernel_session.bridge.send
    earlier = [tab["id"] for tab in send("list_tabs") if "connected" not in tab]
    send("create_browser_context")
    for tab_id in earlier:
        send("close_tab", tab_id=tab_id)
    return tabkernel_session.bridge


@pytest.fixture
def smart(tabkernel_session: "Session", bridge: Any) -> Any:
    """Drives the test's own tab. A failure gets a screenshot and `diagnose()`."""
    return tabkernel_session.smart


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    given = getattr(item, "funcargs", {})
    if report.failed and report.when == "call" and (session := given.get("tabkernel_session")):
        report.sections.append(("The page", _evidence(session, item)))
    return report


def _evidence(session: "Session", item: pytest.Item) -> str:
    from tabkernel_bridge.core.errors import CodedError

    lines = []
    with contextlib.suppress(CodedError):
        lines.append(str(session.smart.diagnose()))
    try:
        picture = bytes(session.smart.screenshot())
    except CodedError as error:
        return "\n".join([*lines, f"No screenshot: {error.message}"])
    name = re.sub(r"[^\w.]+", "-", item.nodeid)[-150:].strip("-")
    file = Path(item.config.rootpath, "test-results", f"{name}.png")
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(picture)
    item.user_properties.append(("screenshot", str(file)))
    return "\n".join([*lines, f"Screenshot: {file}"])
