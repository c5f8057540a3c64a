"""Follows stack frames to the lines that their author wrote. Nothing is fetched until then."""

import asyncio
import base64
import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.chromium.streams import read_stream
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import origin_of
from tabkernel_bridge.network.source_maps import Place, SourceMap, line_of
from tabkernel_bridge.network.stacks import StackFrame

_SECONDS = 20
_SECONDS_TO_ANSWER = 2
_LARGEST_MAP = 64 << 20
_LONGEST_TEXT = 160
_LIBRARY = re.compile(r"node_modules/|^(@vite|webpack)/")
_MALFORMED = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


class _Script(NamedTuple):
    source: str
    first_line: int  # Not 0 for one that stands in an HTML file.
    map_url: str


def _is_library(place: Place) -> bool:
    return place.is_ignored or bool(_LIBRARY.search(place.file))


class Sources:
    """Use as `await Sources(call).load(frames)`."""

    def __init__(self, call: Call) -> None:
        self._call, self._tab = call, call.tab
        self._places: dict[StackFrame, Place] = {}

    async def load(self, frames: Iterable[StackFrame]) -> "Sources":
        """A frame that cannot be mapped keeps its place in the bundle."""
        if not (wanted := set(frames)):
            return self
        self._call.deadline.allow(_SECONDS)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS):
                for script, inside in (await _scripts_of(self._tab, wanted)).items():
                    await self._place(script, inside)
        self._call.deadline.restart()
        return self

    async def _place(self, script: _Script, frames: list[StackFrame]) -> None:
        source_map = await self._map_of(script, frames[0].url) if script.map_url else None
        for frame in frames:
            line = frame.line - script.first_line
            found = source_map and source_map.find(line, frame.column)
            self._places[frame] = found or Place(*frame[1:], line_of(script.source, line))

    async def _map_of(self, script: _Script, script_url: str) -> SourceMap | None:
        is_inline = script.map_url.startswith("data:")
        try:
            url = script_url if is_inline else urljoin(script_url, script.map_url)
            if is_inline:
                kind, _, data = script.map_url.partition(",")
                text = base64.b64decode(data) if kind.endswith("base64") else unquote(data).encode()
            else:
                text = await _fetched(self._tab, url)
            return await asyncio.to_thread(SourceMap, text, posixpath.dirname(urlsplit(url).path))
        except (BrowserError, CdpError, *_MALFORMED) as error:
            why = error.message if isinstance(error, BrowserError) else "It is not valid."
            self._tab.warn(f"The source map of {script_url[:200]} was not used. {why}")
            return None

    def _at(self, frame: StackFrame) -> Place:
        return self._places.get(frame) or Place(*frame[1:])

    def culprit(self, stack: list[StackFrame]) -> Place:
        """The innermost frame that is not a library's."""
        places = [*map(self._at, stack)]
        return next((each for each in places if not _is_library(each)), places[0])

    def text(self, stack: list[StackFrame]) -> str:
        """A line for each frame, and after those of the app's own code, that code."""
        lines = []
        for frame in stack:
            place = self._at(frame)
            # A minifier's name says nothing.
            name = f"{frame.function[:80]} " if len(frame.function) > 2 else ""
            code = "" if _is_library(place) else self.code(place)
            lines.append(f"at {name}({self.position(place)}) {code}".rstrip())
        return "\n".join(lines)

    def position(self, place: Place) -> str:
        return f"{place.file[:200]}:{place.line + 1}:{place.column + 1}"

    def code(self, place: Place) -> str:
        """Secrets go first, since the half of one would not be recognised."""
        is_long = len(place.text) > _LONGEST_TEXT
        start = max(place.column - _LONGEST_TEXT // 2, 0) if is_long else 0
        text = str(self._call.shared.secrets.redact_stored(place.text))
        return text[start : start + _LONGEST_TEXT].strip()


async def _scripts_of(tab: Tab, frames: set[StackFrame]) -> dict[_Script, list[StackFrame]]:
    found: dict[StackFrame, _Script] = {}
    for session in list(tab.sessions):
        with contextlib.suppress(CdpError, BrowserError):  # It has gone, or shows a dialog.
            if frames - found.keys() and await session.answers(_SECONDS_TO_ANSWER):
                found |= await _live_scripts(session, frames - found.keys())
    for url in {each.url for each in frames - found.keys()}:
        if script := await _logged_script(tab, url):
            found |= {each: script for each in frames if each.url == url and each not in found}
    by_script = defaultdict(list)
    for frame, script in found.items():
        by_script[script].append(frame)
    return by_script


async def _live_scripts(session: CdpSession, frames: set[StackFrame]) -> dict[StackFrame, _Script]:
    """The debugger also knows what was given to `eval`, as webpack's modules are in development."""
    parsed: list[Params] = []
    found, read = {}, dict[str, _Script]()
    try:
        with session.listening("Debugger.scriptParsed", parsed.append):
            session.post("Debugger.enable")
            await session.send_raw("Debugger.setSkipAllPauses", {"skip": True})
        latest_first = sorted(parsed, key=lambda each: -int(each["scriptId"]))
        for frame in frames:
            for each in (each for each in latest_first if each["url"] == frame.url):
                start, end = (each["startLine"], each["startColumn"]), each["endLine"]
                if start <= frame[2:] <= (end, each["endColumn"]):
                    if (key := each["scriptId"]) not in read:
                        text = await session.send_raw("Debugger.getScriptSource", {"scriptId": key})
                        map_url = each.get("sourceMapURL", "")
                        read[key] = _Script(text["scriptSource"], start[0], map_url)
                    found[frame] = read[key]
                    break
    finally:
        session.post("Debugger.disable")
    return found


async def _logged_script(tab: Tab, url: str) -> _Script | None:
    """That of a page which the tab has left."""
    exchange = next((each for each in reversed(tab.network.exchanges) if each.url == url), None)
    if exchange and exchange.ended and not tab.dialog:
        with contextlib.suppress(CdpError, BrowserError):
            source = (await exchange.body()).decode(errors="replace")
            named = re.findall(r"^//# sourceMappingURL=(\S+)", source, re.MULTILINE)
            return _Script(source, 0, named[-1] if named else "")
    return None


async def _fetched(tab: Tab, url: str) -> bytes:
    def failed(why: str) -> BrowserError:
        return BrowserError("network_error", f"{url[:200]} {why}.", "")

    if not url.startswith(("http://", "https://")):
        raise failed("is not a web address")
    await tab.browser.rules.check_url(url)
    options = {"disableCache": True, "includeCredentials": origin_of(url) == origin_of(tab.url)}
    wanted = {"frameId": tab.main.id, "url": url, "options": options}
    answer = (await tab.session.send_raw("Network.loadNetworkResource", wanted))["resource"]
    if not answer["success"]:
        raise failed(f"gave {answer.get('httpStatusCode') or answer.get('netErrorName')}")
    body = bytearray()
    async for piece in read_stream(tab.session, answer["stream"]):
        body += piece
        if len(body) > _LARGEST_MAP:
            raise failed(f"is larger than {_LARGEST_MAP >> 20} MB")
    return bytes(body)
