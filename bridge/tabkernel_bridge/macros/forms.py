"""Sending a form, as a person would."""

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.macros.parts import ref
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.recognising import recognised
from tabkernel_bridge.recording.plan import SUBMIT


async def send_form(call: Call, field: Element, text: str | None, record: bool) -> Outcome:
    if invalid := await field.agent.invalidFields():
        message = f"The form is not valid, so it was not sent. {' '.join(invalid[:5])}"
        raise BrowserError("action_error", message, "Fill in or correct those fields.")

    async def find() -> Element | None:
        return field.sibling(handle) if (handle := await field.agent.submitter(text)) else None

    call.deadline.restart()
    if button := (await recognised(call, SUBMIT, "", find) if record else None) or await find():
        with call.remarks.asking(SUBMIT):
            return dict(await call.step("browser_click", ref(button), record=record))
    if text:
        message = f"The form has no button {text[:60]!r}."
        raise BrowserError("element_not_found", message, "The fields are filled. Click its button.")
    return dict(await call.step("browser_press_key", "Enter", record=record))
