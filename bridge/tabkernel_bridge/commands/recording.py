"""Recording, and the checks that a skill makes as it replays."""

import re
from urllib.parse import unquote, urlsplit

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.reading import page_text
from tabkernel_bridge.core.errors import BrowserError, letters
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.locate import Obstacle, keep_trying
from tabkernel_bridge.recording.format import MOST_STEPS

_LONGEST_GAP = 200
_ENOUGH_LETTERS = 20  # Lists cut long values short.


@command(
    "start_recording",
    needs="nothing",
    keywords="record begin capture flow macro skill",
    example='bridge.send("start_recording")',
)
async def start_recording(call: Call) -> Params:
    """Mark where a recording begins. Steps are kept in any case, so this can be left out."""
    call.shared.recorder.begin()
    return await get_recording_status(call)


@command(
    "stop_recording",
    verbatim=True,
    needs="nothing",
    keywords="record end finish flow macro skill",
    example="""
        bridge.send("start_recording")
        smart.click("text=Save")
        compile_recording(bridge.send("stop_recording")["session"], "save-page")
    """,
)
async def stop_recording(call: Call) -> Params:
    """Return {"session": recording}, the steps since `start_recording`, for `compile_recording`."""
    recorder = call.shared.recorder
    if (after := recorder.started_after) is None:
        suggestion = "compile_recording(None, name) compiles the session's recent steps."
        raise BrowserError("invalid_argument", "No recording was started.", suggestion)
    if recorder.count - after > MOST_STEPS:
        raise BrowserError(
            "invalid_argument",
            f"The recording has more than {MOST_STEPS} steps, so its start is gone.",
            "Compile a part of it: compile_recording(None, name, first=n).",
        )
    recorder.started_after = None
    return {"session": {"format": 1, "steps": recorder.between(after + 1, None)}}


@command(
    "get_recording_status",
    effect="none",
    needs="nothing",
    keywords="record running",
    example='bridge.send("get_recording_status")',
)
async def get_recording_status(call: Call) -> Params:
    """Return whether it is `recording`, and the `step_count` since it started."""
    recorder = call.shared.recorder
    after = recorder.started_after
    return {
        "recording": after is not None,
        "step_count": 0 if after is None else recorder.count - after,
    }


@command(
    "list_steps",
    effect="none",
    smart="steps",
    needs="nothing",
    keywords="recent history recorded what did range",
    example="smart.steps()",
)
async def list_steps(call: Call, limit: int = 50) -> str:
    """List the session's latest steps by number, to choose a range for `compile_recording`."""
    recorder = call.shared.recorder
    lines = []
    for step in recorder.between(recorder.count - limit + 1, None):
        targets = {name: each["locators"][:1] for name, each in step["targets"].items()}
        shown = (
            repr((targets.get(name) or [value])[0])[:80] for name, value in step["args"].items()
        )
        failed = f"  (failed: {step['error']})" if step.get("error") else ""
        lines.append(f"{step['number']}. {step['command']} {', '.join(shown)}{failed}")
    return "\n".join(lines)


def _has_words(text: str, pattern: str) -> bool:
    """Spaces and case do not count. * stands for a short run of anything."""
    squeezed = "".join(text.casefold().split())
    first, *rest = ("".join(part.casefold().split()) for part in pattern.split("*"))
    ends = [found.end() for found in re.finditer(re.escape(first), squeezed)]
    for part in rest:
        starts = {squeezed.find(part, end, end + _LONGEST_GAP + len(part)) for end in ends}
        ends = [start + len(part) for start in starts if start >= 0]
    return bool(ends)


async def _prose(call: Call) -> str:
    return str(await call.tab.main.current().agent.prose())


def _has_path(url: str, pattern: str) -> bool:
    parts = urlsplit(url)
    route = f"#{parts.fragment.partition('?')[0]}" if "#" in pattern else ""
    found, wanted = (
        (unquote(each).rstrip("/").split("/")) for each in (parts.path + route, pattern)
    )
    return len(found) == len(wanted) and all(
        w in ("*", f) for f, w in zip(found, wanted, strict=True)
    )


@command(
    "expect_page",
    runs_page=True,
    effect="none",
    smart="expect",
    keywords="assert verify check confirm succeeded url text shows",
    example='smart.expect(text="Account")',
)
async def expect(
    call: Call, url: str | None = None, text: str | None = None, shows: str | None = None
) -> Params:
    """Wait until the URL's path is `url` and the page shows `text`, or raise `timeout`.

    In `url`, * stands for one part of the path. In `text`, it stands for a few words. `shows` is
    a value that must stand outside the fields, in any case and with any punctuation.
    """

    async def attempt() -> None:
        if url and not _has_path(call.tab.url, url):
            raise Obstacle(f"The page is {call.tab.url[:200]}, and {url} was expected")
        if shows and letters(shows)[:_ENOUGH_LETTERS] not in letters(await _prose(call)):
            raise Obstacle(f"The page does not show {shows[:80]!r}")
        if not text or _has_words(await page_text(call.tab), text):
            return
        # What an action reports as having appeared leaves out the text inside fields.
        if not _has_words(await _prose(call), text):
            raise Obstacle(f"The page does not show {text!r}")

    try:
        await keep_trying(call, attempt)
    except (Obstacle, Moved) as error:
        message = f"{str(error) or 'The page kept changing'} (waited {call.timeout:g} ms)."
        raise BrowserError("timeout", message, "See what the page says instead.") from None
    return {"url": call.tab.url}
