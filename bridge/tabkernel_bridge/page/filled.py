"""Just before a step that may write, the fields that were filled are read again."""

from tabkernel_bridge.browser.frames import if_possible, patience
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import comparing, keyboard
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.scripts.shapes import ChangedField


def check_filled(action: Action, press: str | None, changed: list[ChangedField]) -> None:
    """A form's own button is known to send. Of any other, that is known only afterwards."""
    lapsed = comparing.lapsed(changed)
    if lapsed and press == "submit":
        remedy = "Fill that in again, or repeat this step to send the form as it is."
        raise BrowserError("action_error", f"The form was not sent. {' '.join(lapsed)}", remedy)
    action.warnings_if_sent += lapsed


async def press_enter(action: Action, *keys: keyboard.Key) -> None:
    tab = action.call.tab
    for frame in tab.main.walk():
        if frame.document and (
            found := await if_possible(frame.document.agent.beforeEnter(), patience(frame))
        ):
            check_filled(action, found["press"], found["changed"])
    await keyboard.press(tab, *keys or [keyboard.key_named("Enter")])
