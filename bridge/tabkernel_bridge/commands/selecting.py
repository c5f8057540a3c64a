"""Selecting a run of text."""

from typing import Annotated

import pydantic

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.fields import text as texts
from tabkernel_bridge.fields.finding import Field, inspect
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import locate, selector_for

_MOST_KEYS = 20_000


async def _press_times(call: Call, chord: str, times: int) -> None:
    for _ in range(times):
        call.deadline.restart()
        await keyboard.press(call.tab, *keyboard.chord(chord))


async def _by_keys(call: Call, field: Field, whole: str, text: str) -> None:
    start = whole.index(text)
    units = len(whole[:start].encode("utf-16-le", "surrogatepass")) // 2
    if start + len(text) > _MOST_KEYS and field.kind == "code":
        message = f"The text is out of view, and more than {_MOST_KEYS} characters into the editor."
        raise BrowserError("element_not_actionable", message, "Scroll to it first.")
    if not await field.element.agent.placeCaret(units):
        await keyboard.select_all(call.tab)
        await _press_times(call, "ArrowLeft", 1)
        await _press_times(call, "ArrowRight", start)
    await _press_times(call, "Shift+ArrowRight", len(text))


async def _by_pointer(call: Call, scope: Element, text: str) -> None:
    for is_start in (True, False):
        if point := await scope.agent.endOfText(text, is_start):
            [point] = await scope.frame.to_viewport([point])
            shift = 0 if is_start else keyboard.MODIFIER_BITS["Shift"]
            await mouse.press(call.tab, mouse.Aim(point["x"], point["y"]), modifiers=shift)


@command(
    "select_text",
    smart="select_text",
    acts=True,
    effect="changes",
    variables=("text",),
    keywords="highlight mark word phrase range bold format editor selection",
    example="""
        smart.fill("label=Email", "ann@example.com")
        smart.select_text("label=Email", "ann")
        smart.press("Delete")
    """,
)
async def select_text(
    call: Call, target: Target, text: Annotated[str, pydantic.Field(min_length=1, max_length=5000)]
) -> Outcome:
    """Select `text` inside a field or an editor, ready for a key chord or a toolbar button."""

    async def prepare(element: Element) -> Field:
        field = await inspect(element, repr(target), None)
        if field.kind not in ("text", "rich", "code"):
            field = Field(element, field.info, field.name)
        await mouse.aim_at(field.element)
        return field

    async def selected() -> str:
        await action.settle()
        return " ".join((await field.element.document.agent.selectedText()).split())

    async with Action(call) as action:
        field = await locate(call, await selector_for(call, target), prepare)
        scope, whole, wanted = field.element, "", " ".join(text.split())
        if field.kind in ("text", "code"):
            await texts.focus(action, field, "none", leaves=False)
            state = await texts.state_of(action, field)
            whole = state["value"] if state else ""
            scope = scope.sibling(await scope.agent.drawnText())
        else:
            await action.begin(scope.frame)
        drawn = 0 if field.kind == "text" else await scope.agent.countText(text)
        if not (count := whole.count(text) or drawn):
            message = f"{field.name} does not hold the text {text[:80]!r}."
            raise BrowserError("element_not_found", message, "smart.read(target) gives its text.")
        if drawn == count and field.kind in ("rich", "code"):
            await _by_pointer(call, scope, text)
        # A click may land on a link, or on a toolbar that the first click raised.
        if (shown := await selected()) != wanted or field.kind not in ("rich", "code"):
            await (
                _by_keys(call, field, whole, text)
                if text in whole
                else scope.agent.selectRange(text)
            )
            action.need_frame()
            shown = await selected()
        if shown != wanted:
            action.call.differs(f"The selection is {shown[:80]!r}, not {wanted[:80]!r}.")
        elif count > 1:
            call.tab.warn(f"{text[:80]!r} occurs {count} times, and the first was selected.")
    return action.outcome | {"selected": shown}
