"""Putting text into fields, and pressing keys."""

import re
from typing import Literal

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.commands.choosing import choose_option
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Milliseconds, Target, Text, command
from tabkernel_bridge.core.secrets import Secret
from tabkernel_bridge.fields import cells, parts
from tabkernel_bridge.fields import text as texts
from tabkernel_bridge.fields.finding import Field, find, focused, inspect, name_of
from tabkernel_bridge.macros.parts import ref
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.filled import press_enter
from tabkernel_bridge.page.following_plan import check_origin
from tabkernel_bridge.page.locate import element_at, note_target
from tabkernel_bridge.scripts.shapes import Selection

MOST_KEYS = 10_000
_AT_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[T ]00:00(:00)?")  # How pandas writes a day.
_NOT_FOR_TEXT = {
    "toggle": "Use smart.check(target, checked).",
    "file": 'Use bridge.send("browser_file_upload", selector=..., files=[...]).',
    "other": "Target the field itself; smart.snapshot(interactive=True) lists the fields.",
}


async def _revealed(call: Call, text: str | Secret, field: Field) -> str:
    origin = field.element.frame.origin
    check_origin(call, text, origin)
    if isinstance(text, str):
        return text.replace("\r\n", "\n")
    known = await field.element.agent.record(False)
    name = known["fingerprint"]["field"] if known["fingerprint"] else ""
    is_for_secrets = call.tab.watch.step == "login" or known["sensitive"]
    is_for_codes = re.search("code", f"{known['label']} {name}", re.IGNORECASE)
    takes = "secret" if is_for_secrets else "code" if is_for_codes else ""
    value = await call.shared.secrets.reveal(text, origin, takes)
    if call.entry:
        call.entry.spellings.append(value)
    return value


async def _field_at(
    action: Action, target: Target | None, value: str | None, opens_canvas: bool = False
) -> tuple[Field, bool]:
    """The field, and whether it is the editor of a grid's cell, which this has opened."""
    call, name = action.call, name_of(target)
    if isinstance(target, str):
        field = await find(call, target, value)
        if field.kind != "cell":
            return field, False
        return await cells.open_editor(action, field.element, name, value), True
    if target:
        at = await mouse.aim(call, target)
        under = await inspect(await element_at(call, target), name, None)
        if under.kind == "cell" or (opens_canvas and under.info["tag"].startswith("<canvas")):
            point = None if under.element.frame.parent else at
            return await cells.open_editor(action, under.element, name, value, point), True
        await action.begin()
        await mouse.press(call.tab, at)
    if not (element := await focused(call.tab.main)):
        message = "No field has the focus."
        raise BrowserError("element_not_found", message, "Name the field with a selector.")
    await note_target(call, target, element)
    return await inspect(element, name, None), False


@command(
    "browser_fill",
    variables=("value",),
    smart="fill",
    acts=True,
    types=True,
    keywords="enter text input field form set value write textarea date slider range password "
    "code editor cell spreadsheet otp",
    example='smart.fill("label=Email", "ann@example.com")',
)
async def fill(call: Call, target: Target, value: Text, *, submit: bool = False) -> Outcome:
    """Replace the value of a field, an editor or a grid's cell. Dates are ISO text.

    `secret("NAME")` gives a password. The value is read back, and any difference is a warning.
    `submit` then presses Enter.
    """
    plain = value if isinstance(value, str) else None
    async with Action(call) as action:
        day = _AT_MIDNIGHT.fullmatch(plain or "")
        if (
            day
            and isinstance(target, str)
            and (await find(call, target, None)).info["type"] == "date"
        ):
            value = plain = day[1]
        field, in_cell = await _field_at(action, target, plain, opens_canvas=True)
        if field.kind in ("chooser", "slider") and plain is not None:
            action.skip_settling()
        elif field.kind in (*_NOT_FOR_TEXT, "chooser", "slider", "cell"):
            message = f"{field.info['tag']} is not a text field."
            remedy = _NOT_FOR_TEXT.get(field.kind, _NOT_FOR_TEXT["other"])
            raise BrowserError("element_not_actionable", message, remedy)
        else:
            text = await _revealed(call, value, field)
            await _enter(action, field, text, plain is None, in_cell)
            if submit and not in_cell:
                await _submit(action)
    if field.kind not in ("chooser", "slider"):
        return action.outcome
    call.outcomes.append(action.outcome)
    await call.step(
        "browser_slider" if field.kind == "slider" else "browser_select_option",
        ref(field.element),
        plain,
    )
    return call.joined()


async def _submit(action: Action) -> None:
    """A list that is filtered as one types has nothing left to do on Enter."""
    call, tab = action.call, action.call.tab
    typing_did = sum(report["content_changes"] for _, report in action.reports()) > 1
    typing_did |= max(tab.network.message_sent_at, tab.traffic.data_asked_at) >= call.began_at
    before = tab.changes_seen, action.changes(), tab.network.message_sent_at
    await press_enter(action)
    await action.settle()
    after = tab.changes_seen, action.changes(), tab.network.message_sent_at
    if call.settle and not typing_did and before == after:
        tab.warn("Enter changed nothing on the page. If the form has a button, click that.")


async def _enter(action: Action, field: Field, text: str, secret: bool, in_cell: bool) -> None:
    if field.kind == "select" and not secret:
        await choose_option(action.call, action, field.element, [text])
    elif field.kind == "boxes":
        await parts.fill_boxes(action, field, text, secret)
    elif field.kind == "segments" and not secret:
        await parts.fill_segments(action, field, text)
    elif not in_cell:
        await texts.fill(action, field, text, secret)
    else:
        await texts.focus(action, field, "all", secret, leaves=False)
        if field.kind == "picked":
            await field.element.agent.setValue(text)
        else:
            await texts.replace_selection(action.call.tab, field, text)
        await action.settle(anyway=True)  # Some grids take the editor's value after a pause.
        await cells.commit(action, field, text, True, secret)


@command(
    "browser_clear_text",
    acts=True,
    types=True,
    keywords="empty erase delete field input",
    example='bridge.send("browser_clear_text", selector="label=Email")',
)
async def clear_text(call: Call, target: Target) -> Outcome:
    """Empty a field."""
    return await fill(call, target, "")


@command(
    "browser_type",
    variables=("text",),
    smart="type",
    acts=True,
    types=True,
    renames={"clear_first": "clear"},
    keywords="keyboard keystrokes enter text search box autocomplete write",
    example='smart.type("label=Search", "lamp", submit=True)',
)
async def type_text(
    call: Call,
    target: Target | None = None,
    text: Text | None = None,
    delay: Milliseconds = 0,
    clear: bool = False,
    submit: bool = False,
) -> Outcome:
    """Type with real key events, after what the field holds. `submit` then presses Enter.

    With None as the target, type wherever the focus is. `fill` is faster for long text.
    """
    if text is None or (isinstance(text, str) and len(text) > MOST_KEYS):
        too_long = f"type takes {MOST_KEYS} characters at most."
        message = "text is required." if text is None else too_long
        raise BrowserError(
            "invalid_argument", message, "Write smart.type(target, text), or use smart.fill."
        )
    tab, secret = call.tab, isinstance(text, Secret)
    async with Action(call) as action:
        field, in_cell = await _field_at(action, target, None)
        typed = await _revealed(call, text, field)
        if field.kind == "boxes" and (clear or len(typed) > 1):
            await parts.fill_boxes(action, field, typed, secret)
        else:
            # Typing may go on in the next call, so the focus stays, and a later action checks it.
            selection: Selection = "all" if clear else "end" if in_cell else "caret"
            await texts.focus(action, field, selection, secret, leaves=False)
            if clear:
                await texts.replace_selection(tab, field, "")
            await texts.type_keys(call, typed, delay)
            if in_cell or not submit:
                await action.settle()
            # Enter and Tab may rightly send the text away. Other elements take keys as commands.
            if not set(typed) & {"\n", "\t"} and field.kind in ("text", "rich", "picked", "code"):
                state = await texts.state_of(action, field, moves_caret=False)
                if state or not submit:
                    await texts.check(action, field, state, typed, exact=clear)
            elif "\t" not in typed and not submit:
                await texts.check_lines(action, field, typed)
        if submit and in_cell:
            await cells.commit(action, field, typed, clear, secret)
        elif submit:
            await press_enter(action)
            await action.settle()
    return action.outcome


@command(
    "browser_press_key",
    smart="press",
    acts=True,
    types=True,
    keywords="keyboard enter escape tab arrow shortcut hotkey copy paste hit",
    example='smart.press("Control+a")',
)
async def press(
    call: Call,
    key: str,
    modifiers: list[str] | None = None,
    action: Literal["press", "down", "up"] = "press",
    target: str | None = None,
) -> Outcome:
    """Press a key or a chord, such as "Enter" or "ControlOrMeta+a", on `target` or at the focus."""
    keys = [*map(keyboard.key_named, modifiers or []), *keyboard.chord(key)]
    async with Action(call) as pressing:
        if target:
            element = await element_for(call, target)
            await pressing.begin(element.frame)
            await element.agent.setFocus("focused")
        # Recorded as part of the field's text.
        edits = not target and (len(key) == 1 or key == "Backspace")
        field = await focused(call.tab.main) if edits else None
        if field and (await field.agent.field(None, False))["kind"] in ("text", "rich", "code"):
            await note_target(call, None, field)
        if not target:
            await pressing.begin()
        if action == "press" and keys[-1].key == "Enter":
            await press_enter(pressing, *keys)
        elif action == "press":
            await keyboard.press(call.tab, *keys)
        else:
            for each in keys:
                await (keyboard.key_down if action == "down" else keyboard.key_up)(call.tab, each)
        pressing.need_frame()  # Keys scroll, too.
        await pressing.settle()
    return pressing.outcome


@command(
    "browser_focus",
    smart="focus",
    acts=True,
    keywords="blur leave caret select all",
    example='smart.focus("label=Email")',
)
async def focus(
    call: Call, target: Target, state: Literal["focused", "blurred", "selected"] = "focused"
) -> Outcome:
    """Give an element the focus without a click, take it away, or select all of its text."""
    async with Action(call) as action:
        element = await element_for(call, target)
        await action.begin(element.frame)
        await element.agent.setFocus(state)
        await action.settle()
    return action.outcome
