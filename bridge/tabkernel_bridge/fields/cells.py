"""Editing a cell of a grid: open its editor, and check the cell once the edit is committed."""

from tabkernel_bridge.browser.frames import Element, Moved, if_possible
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.fields.finding import Field, inspect
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.comparing import is_formatted


async def open_editor(
    action: Action, cell: Element, name: str, value: str | None, at: mouse.Aim | None = None
) -> Field:
    """By a click, a double click, Enter or F2, whichever this grid takes."""
    tab, document = action.call.tab, cell.document
    await cell.agent.noteCell({"x": at.x, "y": at.y} if at else None)
    await action.begin(cell.frame)
    for gesture in ("", 1, 2, "Enter", "F2"):
        if isinstance(gesture, int):
            try:
                aim = at or await mouse.aim_at(cell)
            except Moved:  # Selecting the cell has redrawn it, so only keys are left.
                continue
            await mouse.press(tab, aim, count=gesture)
        elif gesture:
            if not await document.agent.isCellCurrent():
                break
            await keyboard.press(tab, keyboard.key_named(gesture))
        if gesture:
            action.need_frame()
            await action.settle(anyway=True)
        if handle := await document.agent.cellEditor():
            return await inspect(cell.sibling(handle), name, value)
    raise BrowserError(
        "element_not_actionable",
        f"{name} is a cell that opened no editor, so nothing was typed.",
        "It may be read-only, or be edited in a form or by a button of its row.",
    )


async def commit(action: Action, editor: Field, text: str, exact: bool, secret: bool) -> None:
    document = editor.element.document
    await keyboard.press(action.call.tab, keyboard.key_named("Enter"))
    await action.settle()
    if not action.call.settle or action.call.tab.main.navigation:
        return action.unchecked(editor.name)
    if await if_possible(document.agent.cellEditor()):
        return action.call.differs(
            f"The editor of {editor.name} is still open, so the value may not be stored."
        )
    if (shown := await if_possible(document.agent.cellText())) is None:
        return action.unchecked(editor.name)
    given = " ".join(text.split())
    if not (shown == given if exact else given in shown) and not is_formatted(shown, given):
        told = "another value" if secret else f"{shown[:80]!r}, not {given[:80]!r}"
        action.call.differs(f"The cell {editor.name} shows {told}.")
    return None
