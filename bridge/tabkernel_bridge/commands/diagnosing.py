"""Finding out why an action did not work."""

import asyncio
import base64
import contextlib
import html
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from tabkernel_bridge.browser.console import Logged
from tabkernel_bridge.browser.frames import Frame, if_possible, patience
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command, commands
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.network.log import Exchange
from tabkernel_bridge.page.recent import body_to_show, console_since, requests_since
from tabkernel_bridge.page.sources import Sources
from tabkernel_bridge.scripts.shapes import Problem

_MOST_LINES = 12
_TEXT_LENGTH = 160
_NAME_LENGTH = 60
_BODY_SECONDS = 1
_BODY_BYTES = 200_000
_DATA = ("Document", "XHR", "Fetch")
_MARKUP = re.compile(r"<(script|style)\b.*?(</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_NOTHING = (
    "Nothing found: no validation message, error banner, failed request or console error "
    "since the last action or load."
)


@command(
    "diagnose",
    smart="diagnose",
    needs="tab",
    effect="none",
    timeout=10_000,
    keywords="why did not work nothing happened failed wrong debug troubleshoot validation invalid "
    "form rejected submit problem",
    example="smart.diagnose()",
)
async def diagnose(call: Call) -> str:
    """Say why the last action or load did not work, in a dozen lines at most.

    It lists the visible validation messages and error banners of any frame, and the failed
    requests, with the start of their bodies, and console errors since then.
    """
    # Each source is read only if the policy allows the command that shows all of it.
    sources: dict[str, Callable[[Call], Awaitable[list[str]]]] = {
        "browser_snapshot": _page_lines,
        "get_network_requests": _request_lines,
        "get_console_logs": _console_lines,
    }
    found = {name: await read(call) for name, read in sources.items() if _allows(call, name)}
    denied = ", ".join(name for name in sources if name not in found)
    notes = [f"Not checked, as the policy denies it: {denied}."] if denied else []
    if not any(found.values()):
        return " ".join(["Nothing found.", *notes]) if notes else _NOTHING
    return "\n".join([*_fitted(found, _MOST_LINES - len(notes)), *notes])


def _allows(call: Call, name: str) -> bool:
    try:
        call.shared.policy.check_command(commands("bridge")[name].names)
    except BrowserError:
        return False
    return True


def _fitted(found: dict[str, list[str]], room: int) -> list[str]:
    """The sources take turns, so that a flood from one does not hide another."""
    if sum(map(len, found.values())) <= room:
        return [line for lines in found.values() for line in lines]
    turns = [name for at in range(room) for name, lines in found.items() if at < len(lines)]
    shown = Counter(turns[: room - 1])
    left = [f"{n} in {name}" for name, lines in found.items() if (n := len(lines) - shown[name])]
    kept = [line for name, lines in found.items() for line in lines[: shown[name]]]
    return [*kept, f"... more: {', '.join(left)}"]


def _short(call: Call, text: str, length: int = _TEXT_LENGTH) -> str:
    """Secrets go first, since the start of one would not be recognised."""
    text = " ".join(call.shared.secrets.redact_stored(text).split())
    return text[:length] + "…" * (len(text) > length)


async def _page_lines(call: Call) -> list[str]:
    tab = call.tab
    if tab.dialog or tab.crashed:
        error = tab.unusable()
        return [f"page: {_short(call, error.message)} {error.suggestion}"]
    if (navigation := tab.main.navigation) and navigation.started:
        return [f"page: still loading {_address(call, navigation.url)}"]
    frames = (if_possible(_frame_lines(call, each), patience(each)) for each in tab.main.walk())
    lines = [line for found in await asyncio.gather(*frames) for line in found or ()]
    # A banner speaks for a whole form, so it is the last line that may be cut.
    return sorted(lines, key=lambda line: line.startswith("invalid"))


async def _frame_lines(call: Call, frame: Frame) -> list[str]:
    if frame.parent and not await (await frame.owner()).agent.isVisible():
        return []
    document = frame.current()

    def line(problem: Problem) -> str:
        text = _short(call, problem["text"])
        where = f" [ref={document.ref(problem['handle'])}]" if problem["handle"] else " (now gone)"
        if problem["field"] is None:
            return f"error: {text}{where}"
        name = _short(call, problem["field"], _NAME_LENGTH)
        return f'invalid: "{name}"{where}' + f": {text}" * bool(text)

    return [line(each) for each in await document.agent.problems()]


def _address(call: Call, url: str) -> str:
    """Without its query, which is long and may hold a token."""
    parts = urlsplit(call.shared.secrets.redact_stored(url).replace("[", "(").replace("]", ")"))
    host = parts.netloc.rpartition("@")[2]
    is_own = host == urlsplit(call.tab.url).netloc
    return _short(call, ("" if is_own else host) + parts.path + "?…" * bool(parts.query), 100)


async def _request_lines(call: Call) -> list[str]:
    log = call.tab.network
    if not log.capturing:
        return ["requests: not logged since stop_network_capture"]
    alike: dict[str, list[Exchange]] = {}
    # The latest come first, and data before pictures and the like.
    recent = requests_since(call.tab, "action")[::-1]
    for each in sorted(recent, key=lambda each: each.type not in _DATA):
        if fault := _fault(each, each.id in log.in_flight):
            head = f"request: {each.request['method']} {_address(call, each.url)} {fault}"
            alike.setdefault(head + " (earlier page)" * (each.page != log.page), []).append(each)
    latest = [same[0] for same in alike.values()]
    wanted = latest[:_MOST_LINES] if _allows(call, "get_response_body") else []
    bodies = dict(zip(wanted, await asyncio.gather(*map(_body_text, wanted)), strict=True))
    return [
        head
        + f" ({len(same)} times)" * (len(same) > 1)
        + (f": {body}" if (body := _short(call, bodies.get(same[0], ""))) else "")
        + _sent_json(call, same[0])
        for head, same in alike.items()
    ]


def _sent_json(call: Call, exchange: Exchange) -> str:
    sent = exchange.request.get("postData", "")
    shown = " ".join(body_to_show(call, sent, _TEXT_LENGTH).split())
    return f"; it sent {shown}" if sent.startswith(("{", "[")) else ""


def _fault(exchange: Exchange, in_flight: bool) -> str:
    if ANALYTICS.search(exchange.url) or urlsplit(exchange.url).path == "/favicon.ico":
        return ""
    if (status := exchange.response.get("status", 0)) >= 400:
        return f"answered {status}"
    if exchange.cors_error:
        return f"blocked by CORS ({exchange.cors_error})"
    if exchange.error and exchange.error != "net::ERR_ABORTED":  # That is the page's own choice.
        return f"failed with {exchange.error}"
    return "has no answer yet" if in_flight and not status and exchange.type in _DATA else ""


async def _received(exchange: Exchange) -> bytes:
    """Of a body that is still arriving, the part so far."""
    try:
        return await exchange.body()
    except CdpError:
        wanted = {"requestId": exchange.id}
        found = await exchange.session.send_raw("Network.streamResourceContent", wanted)
        return base64.b64decode(found["bufferedData"])


async def _body_text(exchange: Exchange) -> str:
    media_type = exchange.response.get("mimeType", "")
    if exchange.type not in _DATA or not re.search("text|json|xml", media_type):
        return ""
    body = None
    with contextlib.suppress(CdpError, BrowserError):  # It is gone, or a dialog blocks the page.
        body = await if_possible(_received(exchange), _BODY_SECONDS)
    text = (body or b"")[:_BODY_BYTES].decode(errors="replace")
    return html.unescape(_MARKUP.sub(" ", text)) if "html" in media_type else text


async def _console_lines(call: Call) -> list[str]:
    errors = [each for each in console_since(call.tab, "action") if each.entry["level"] == "error"]
    sources = await Sources(call).load(frame for each in errors for frame in each.stack)

    def line(logged: Logged) -> str:
        text = f"console: {_short(call, logged.entry['text'])}"
        if logged.stack:
            place = sources.culprit(logged.stack)
            file = re.sub(r"[?#].*", "", place.file)
            file = file.rpartition("/")[2] if "://" in file else file
            text += f" ({_short(call, file, _NAME_LENGTH)}:{place.line + 1})"
            text += f" at: {sources.code(place)}" * (0 < len(place.text) <= _TEXT_LENGTH)
        return text + " (earlier page)" * (logged.page != call.tab.console.page)

    counts = Counter[str]()
    for each in errors:
        counts[line(each)] += each.count
    return [text + f" ({count} times)" * (count > 1) for text, count in counts.items()]
