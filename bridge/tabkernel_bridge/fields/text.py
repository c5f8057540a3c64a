"""Replacing and reading the text of inputs, rich editors and code editors."""

import asyncio

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.fields.finding import Field
from tabkernel_bridge.page import keyboard
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.comparing import difference, holds
from tabkernel_bridge.scripts.shapes import FieldState, Selection

_MOST_RETYPED = 100


async def focus(
    action: Action, field: Field, selection: Selection, secret: bool = False, leaves: bool = True
) -> None:
    """Begin the action in the field. `selection` is "all", "end", "caret" or "none"."""
    if not await action.begin_at(field.element, selection, secret, leaves):
        raise BrowserError(
            "element_not_actionable",
            "The element does not take or keep the focus, so no text was sent.",
            "Click it, then call smart.type(None, text) to type wherever the focus went.",
        )
    # An editor with a model of its own goes by its key bindings, not by the page's selection.
    if selection == "all" and field.kind in ("code", "rich") and field.info["isWhole"]:
        await keyboard.select_all(action.call.tab)


async def replace_selection(tab: Tab, field: Field, text: str) -> None:
    if not text:
        if not field.info["isEmpty"]:  # In an empty field of chips, the key would remove a chip.
            await keyboard.press(
                tab, keyboard.key_named("Backspace" if field.kind == "rich" else "Delete")
            )
        return
    if field.kind == "code":  # Otherwise a lone bracket would be put around the selection.
        await keyboard.press(tab, keyboard.key_named("Delete"))
    is_pasted = field.kind == "code" or (field.kind == "rich" and "\n" in text)
    if is_pasted and await field.element.document.agent.paste(text):
        await keyboard.insert(tab, "", last=text[-1])
    elif field.info["wantsKeypress"] and text[-1].isprintable():
        await keyboard.insert(tab, text[:-1])
        await keyboard.press(tab, keyboard.key_named(text[-1]))
    else:
        await keyboard.insert(tab, text, last=text[-1])


async def type_keys(call: Call, text: str, delay: float = 0) -> None:
    for position, character in enumerate(text):
        await asyncio.sleep(delay / 1000 if position else 0)
        call.deadline.allow((call.timeout + delay) / 1000)
        await keyboard.press(call.tab, keyboard.key_named(character))


async def copied_text(tab: Tab, editor: Element) -> str | None:
    """All of a code editor whose API is out of reach, by having it select and copy its text."""
    if not await editor.agent.focus("none"):
        return None
    await keyboard.select_all(tab)
    text: str | None = await editor.document.agent.copied()
    await keyboard.press(tab, keyboard.key_named("ArrowRight"))
    return "" if text == "\n" else text  # With nothing selected, editors copy the empty line.


async def state_of(action: Action, field: Field, moves_caret: bool = True) -> FieldState | None:
    """What the field holds. None if it cannot be read, or the page has moved on."""
    tab, element = action.call.tab, field.element
    if (
        element.frame.navigation
        or tab.main.navigation
        or element.frame.document is not element.document
    ):
        return None
    state = action.field_state or await if_possible(element.document.agent.readEntry())
    if state and state["value"] is None:
        # In a terminal, the chord for selecting would be a command.
        copies = state["isEditor"] and moves_caret
        state["value"] = await if_possible(copied_text(tab, element)) if copies else None
    return state if state and state["value"] is not None else None


async def check(
    action: Action, field: Field, state: FieldState | None, text: str, exact: bool
) -> None:
    if not state:
        action.unchecked(field.name)
    elif not holds(state, text, exact):
        is_shown = any(text in each.name for each in action.changes().items)
        became_item = text and not state["value"] and not state["secret"] and is_shown
        action.call.differs(
            f"{field.name} is empty again, and the page shows {text[:60]!r} elsewhere."
            if became_item
            else difference(field.name, state, text),
            refused=not (state["value"] or became_item),
        )


async def check_lines(action: Action, field: Field, typed: str) -> None:
    """After Enter, an editor may add indentation, brackets or a list's next bullet."""
    state = await state_of(action, field, moves_caret=False)
    remedy = "smart.fill enters text exactly."
    if state and "\n" in state["value"] and not holds(state, typed, exact=False):
        action.call.differs(f"{difference(field.name, state, typed)} {remedy}")
    elif not state and field.kind == "code":
        action.call.tab.warn(f"{field.name} may have added indentation or brackets. {remedy}")


async def fill(action: Action, field: Field, text: str, secret: bool) -> None:
    call = action.call
    await focus(action, field, "all", secret)
    if field.kind == "picked":
        await field.element.agent.setValue(text)
    else:
        await replace_selection(call.tab, field, text)
    await action.settle(is_read_again=field.kind in ("text", "picked"))
    state = await state_of(action, field)
    wants_keys = state and not holds(state, text) and _may_want_keys(field, state, text)
    if wants_keys and await if_possible(field.element.agent.refocus()):
        await keyboard.press(call.tab, keyboard.key_named("Delete"))
        await type_keys(call, text)
        await action.settle()
        state = await state_of(action, field)
    await check(action, field, state, text, exact=True)


def _may_want_keys(field: Field, state: FieldState, text: str) -> bool:
    """Some masks take only single characters. A field that empties itself may have sent it."""
    is_cut = 0 <= state["maxLength"] < len(text)
    is_short = 1 < len(text) <= _MOST_RETYPED and text.isprintable()
    was_taken = state["changedOnLeaving"] or (state["sawInput"] and not state["value"])
    return field.kind == "text" and is_short and not (is_cut or was_taken)
