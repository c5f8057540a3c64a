"""Finds out why a command got no answer, and frees a page that is stuck in a script."""

import asyncio

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import CdpSession
from tabkernel_bridge.core.errors import BrowserError


async def free(session: CdpSession) -> bool:
    """End the script that is running. The document and its variables stay as they are."""
    session.post("Runtime.terminateExecution")
    return await session.answers()


async def why_no_answer(tab: Tab, command: str, seconds: float) -> BrowserError:
    """`seconds` is how long the command really waited."""
    waited = f"{command} got no answer in {round(seconds * 1000, -2):g} ms"
    if (navigation := tab.main.navigation) and navigation.started:
        return BrowserError(
            "timeout",
            f"{waited}, because the tab is still loading {navigation.url[:200]}.",
            'Call again with a longer timeout, or give up with bridge.send("browser_stop").',
        )
    sessions = list(tab.sessions)
    alive = await asyncio.gather(*(session.answers() for session in sessions))
    stuck = [session for session, answered in zip(sessions, alive, strict=True) if not answered]
    if not stuck:
        return BrowserError("timeout", f"{waited}.", "Pass a longer timeout, in milliseconds.")
    for other in tab.browser.tabs.values():
        if other.dialog and (other.opener is tab or tab.opener is other):
            error = other.unusable()
            error.suggestion = (
                f'Answer it: bridge.send("handle_dialog", accept=True, tab_id="{other.id}")'
            )
            return error
    if all(await asyncio.gather(*map(free, stuck))):
        return BrowserError(
            "page_unresponsive",
            f"{waited}: a script on the page was still running, so it was stopped.",
            "The page answers again, but the script did not finish, so reload if it misbehaves. "
            "A longer timeout gives a slow script more time. Input is not sent again.",
            freed=True,
        )
    return BrowserError(
        "page_unresponsive",
        f"{waited}: the page is stuck, and its script could not be stopped.",
        'Close it with bridge.send("close_tab"), and navigate again. Logins are kept.',
        freed=False,
    )
