"""Detects login walls, bot checks and blocked or empty pages."""

import re

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import origin_of
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.policy.addresses import is_login_address, same_site
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.scripts.shapes import WallEvidence

_LOGIN_WORDS, _LOGIN_COOKIE = words("LOGIN_WORDS"), words("LOGIN_COOKIE")
_BOT_WORDS, _BLOCKED_WORDS = words("BOT_CHECK_WORDS"), words("BLOCKED_WORDS")
SUGGESTIONS = {
    "login": (
        "Log in with smart.login(user, secret(NAME)), or ask the user to: smart.checkpoint()."
    ),
    "http_auth": (
        'bridge.send("set_http_credentials", origin=..., username=..., password=secret(NAME)).'
    ),
    "bot_check": "The user has to solve it: smart.checkpoint().",
    "blocked": "Wait and try again, or ask the user to look: smart.checkpoint().",
    "empty": 'Check bridge.send("get_console_logs"), or wait for its content with smart.wait_for.',
}


async def _login_reason(tab: Tab, seen: WallEvidence) -> str | None:
    """A form alone is no wall: its address, its words and the cookies have to agree."""
    if not seen["prominent_form"] or seen["passwords"] > 1:
        return None
    cookies = (await tab.session.send_raw("Network.getCookies", {"urls": [tab.url]}))["cookies"]
    signs = {
        "its address is that of a login page": is_login_address(tab.url),
        "it speaks of signing in": bool(_LOGIN_WORDS.search(f"{seen['heading']} {seen['text']}")),
        "the site refused the request": tab.traffic.status in (401, 403),
        "no cookie looks like a login": not any(_LOGIN_COOKIE.search(c["name"]) for c in cookies),
    }
    found = [sign for sign, holds in signs.items() if holds]
    if len(found) < 2 or not (seen["passwords"] or is_login_address(tab.url)):
        return None
    wanted = "a password" if seen["passwords"] else "an account"
    return f"The page asks for {wanted}; {'; '.join(found)}."


async def wall_of(tab: Tab) -> Params | None:
    """Its `kind`, `reason` and `suggestion`. None of them quotes the page."""
    try:
        return await _wall_of(tab)
    except BrowserError:  # A dialog has opened, or the tab has closed, which the next call tells.
        return None


async def shows_login_form(tab: Tab) -> bool:
    """After a write less will do than for a wall, since an ended session leaves its cookie."""
    for frame in tab.main.walk() if not (tab.closed or tab.dialog or tab.crashed) else ():
        if frame.document and same_site(frame.url, tab.url):
            seen = await if_possible(frame.document.agent.wallEvidence(), 2)
            if not (seen and seen["prominent_form"] and seen["passwords"] == 1):
                continue
            if _LOGIN_WORDS.search(f"{seen['heading']} {seen['text']}"):
                return True
    return False


def asks_for_http_login(tab: Tab) -> bool:
    answer = tab.network.document.response if tab.network.document else {}
    challenge = masked(answer.get("headers", {}), True).get("www-authenticate", "")
    is_known = re.search(r"(^|, *|\n)(basic|digest)\b", challenge, re.IGNORECASE)
    return tab.traffic.status == 401 and bool(is_known)


async def _wall_of(tab: Tab) -> Params | None:
    document, status = tab.main.document, tab.traffic.status
    if not document or tab.main.navigation or not tab.url.startswith("http"):
        return None
    if asks_for_http_login(tab):
        were_given = origin_of(tab.url) in tab.browser.http_logins(tab.context)
        why = f"The site {'refused the' if were_given else 'asks for'} HTTP credentials."
        return {"kind": "http_auth", "reason": why, "suggestion": SUGGESTIONS["http_auth"]}
    seen = await if_possible(document.agent.wallEvidence(), 2)
    if not seen or status in (404, 410):
        return None
    brief = seen["text"] if len(seen["text"]) < 600 else ""
    said = f"{seen['heading']} {brief}" if seen["is_short"] else ""
    if reason := await _login_reason(tab, seen):
        kind = "login"
    elif (seen["challenge"] and seen["is_short"] and seen["fields"] < 2) or _BOT_WORDS.search(said):
        kind, reason = "bot_check", "The page is a CAPTCHA, or checks for bots in another way."
    elif status in (401, 403, 429, 451) and seen["is_short"]:
        kind, reason = "blocked", f"The site answered {status}, with little else."
    elif _BLOCKED_WORDS.search(said):
        kind, reason = "blocked", "The page is short, and says that access is refused."
    elif seen["is_blank"] and (status or 0) < 400:
        kind, reason = "empty", "The page has loaded, and shows nothing."
    else:
        return None
    return {"kind": kind, "reason": reason, "suggestion": SUGGESTIONS[kind]}
