"""One value over several boxes: one-time codes, and dates or times in segments."""

import calendar
import datetime
import re

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.fields.finding import Field
from tabkernel_bridge.fields.text import type_keys
from tabkernel_bridge.page import keyboard
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.scripts.shapes import Part, Segment

_DATE_UNITS = {"year", "month", "day"}
_PASSES = 3


async def _read(action: Action, field: Field, handles: list[int]) -> list[Part] | None:
    await action.settle()
    if action.call.tab.main.navigation:
        return None
    return await if_possible(field.element.document.agent.readParts(handles))


async def fill_boxes(action: Action, field: Field, text: str, secret: bool) -> None:
    handles = await field.element.agent.boxes(secret)
    code = text if len(text) <= len(handles) else re.sub(r"[\s-]", "", text)
    if len(code) > len(handles):
        message = f"{field.name} has {len(handles)} boxes, but {len(code)} characters were given."
        raise BrowserError("invalid_argument", message, "Give one character for each box.")
    boxes = [field.element.sibling(handle) for handle in handles]
    await action.begin(field.element.frame)
    before = await field.element.document.agent.readParts(handles)
    for box, old in reversed(list(zip(boxes, before, strict=True))):
        if old["text"]:  # A code that is whole may be sent, so old and new must never mix.
            await box.agent.focus("all")
            await keyboard.press(action.call.tab, keyboard.key_named("Backspace"))
    for box, character in zip(boxes, code, strict=False):
        await box.agent.focus("all")
        await type_keys(action.call, character)
    if (parts := await _read(action, field, handles)) is None:
        action.unchecked(field.name)
    elif (held := "".join(part["text"] for part in parts)) != code:
        told = (
            f"{len(held)} characters, not those given"
            if parts[0]["secret"]
            else f"{held!r}, not {code!r}"
        )
        action.call.differs(f"The boxes of {field.name} hold {told}.", refused=not held)


def _numbers(text: str, units: set[str]) -> dict[str, int]:
    """The number for each unit that the text gives."""
    try:
        if re.match(r"\d\d?:", text):
            time = datetime.time.fromisoformat(text.zfill(5))
            given = {"hour": time.hour, "minute": time.minute, "second": time.second}
        else:
            moment = datetime.datetime.fromisoformat(text + "-01" * (len(text) == 7))
            given = {
                unit: getattr(moment, unit) for unit in (*_DATE_UNITS, "hour", "minute", "second")
            }
    except ValueError:
        given = {}
    if not given or (units & _DATE_UNITS) - given.keys():
        message = f"This field is a date or time in segments, and cannot take {text[:60]!r}."
        raise BrowserError(
            "invalid_argument", message, "Write 2026-12-31, 23:59 or 2026-12-31T23:59."
        )
    if "period" in units:
        given |= {"period": given["hour"] // 12, "hour": given["hour"] % 12 or 12}
    return given


def _shown_number(unit: str, shown: str, number: str | None) -> int | None:
    text = shown.strip("\u200e\u200f\u2066\u2067\u2068\u2069 ").casefold()
    if unit == "period":
        return {"a": 0, "p": 1}.get(text[:1])
    names = [name.casefold() for name in calendar.month_abbr]
    if unit == "month" and text[:3] in names[1:]:
        return names.index(text[:3])
    number = text if text.isdecimal() else number or ""
    return int(number) if number.isdecimal() else None


async def _choose(segment: Element, unit: str, number: int) -> None:
    options = (await segment.agent.options())["options"]
    shown = [_shown_number(unit, each["label"], each["value"]) for each in options]
    if number in shown:
        await segment.agent.choose([shown.index(number)], False)


async def _enter(call: Call, field: Field, segments: list[Segment], wanted: dict[str, int]) -> None:
    # The year and the month come first, because they decide which days there are.
    for each in sorted(segments, key=lambda each: {"year": 0, "month": 1}.get(each["unit"], 2)):
        segment, unit = field.element.sibling(each["handle"]), each["unit"]
        await segment.agent.focus("all")
        await segment.document.agent.nextFrames()  # Widgets move their own selection on a focus.
        if not wanted:
            for _ in range(4):
                await keyboard.press(call.tab, keyboard.key_named("Delete"))
        elif each["isList"]:
            await _choose(segment, unit, wanted[unit])
        else:
            digits = f"{wanted[unit]:0{4 if unit == 'year' else 2}}"
            await type_keys(call, "AP"[wanted[unit]] if unit == "period" else digits)


async def fill_segments(action: Action, field: Field, text: str) -> None:
    segments = await field.element.agent.segments()
    wanted = _numbers(text, {each["unit"] for each in segments}) if text else {}
    await action.begin(field.element.frame)
    wrong = segments
    # An app that is slow to echo its state may put back a year that was only half typed.
    for _ in range(_PASSES):
        await _enter(action.call, field, wrong, wanted)
        await if_possible(field.element.document.agent.leaveAndReturn())
        if (parts := await _read(action, field, [each["handle"] for each in segments])) is None:
            action.unchecked(field.name)
            return
        wrong = [
            each
            for each, part in zip(segments, parts, strict=True)
            if _shown_number(each["unit"], part["text"], part["number"] if text else None)
            != wanted.get(each["unit"])
        ]
        if not wrong:
            return
    shown = ", ".join(
        f"{s['unit']} {p['text']}" for s, p in zip(segments, parts or [], strict=True)
    )
    action.call.differs(f"{field.name} shows {shown}, not {text!r}.")
