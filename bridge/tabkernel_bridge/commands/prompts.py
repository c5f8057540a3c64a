"""Dialogs and permission prompts."""

from typing import Literal

from tabkernel_bridge.browser.tab_state import DialogAnswer
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.action import Action, Outcome


@command(
    "get_dialog",
    effect="none",
    needs="tab",
    keywords="alert confirm prompt message open",
    example='bridge.send("get_dialog")',
)
async def get_dialog(call: Call) -> Params | None:
    """Return the open dialog's `type` and `message`, or None."""
    return call.tab.dialog


@command(
    "handle_dialog",
    smart="handle_dialog",
    variables=("prompt_text",),
    needs="tab",
    acts=True,
    keywords="alert confirm prompt accept dismiss ok cancel popup beforeunload",
    example='smart.click("text=Delete")\nbridge.send("handle_dialog", accept=True)',
)
async def handle_dialog(call: Call, accept: bool = True, prompt_text: str | None = None) -> Outcome:
    """Accept or dismiss an alert, confirm, prompt or beforeunload dialog.

    If none is open, the answer is for the dialogs that the next action opens.
    """
    tab = call.tab
    if not (dialog := tab.dialog):
        if tab.main.document and (await tab.main.document.agent.scene(0))["is_asking"]:
            raise BrowserError(
                "invalid_argument",
                "No dialog of the browser's is open, but the page shows one of its own.",
                "That is ordinary content: click its button.",
            )
        tab.prompts.dialog_answer = DialogAnswer(accept, prompt_text)
        return call.joined()
    text = dialog.get("default", "") if prompt_text is None else prompt_text
    async with Action(call) as action:
        watched = tab.watch.is_on
        action.resume()
        await tab.session.send_anyway(
            "Page.handleJavaScriptDialog", {"accept": accept, "promptText": text}
        )
        await call.browser.until(lambda: tab.dialog is not dialog or tab.closed)
        if not watched and not tab.main.navigation:
            await action.begin()
        await action.settle()
    return action.outcome


@command(
    "respond_to_permission",
    acts=True,
    requires="permissions",
    keywords="allow deny grant location notifications camera microphone",
    example='bridge.send("respond_to_permission", permission="notifications", allow=False)',
)
async def respond_to_permission(
    call: Call,
    permission: Literal["geolocation", "notifications", "camera", "microphone"],
    allow: bool,
) -> Outcome:
    """Answer a `permission` event, or decide ahead of one, for the page's origin."""
    async with Action(call) as action:
        await action.begin()
        await call.browser.set_permission(call.tab, permission, allow)
        call.tab.prompts.latest.pop(permission, None)
        await call.tab.main.current().agent.permissionState(permission)
        action.need_frame()
        await action.settle()
    return action.outcome


@command(
    "list_prompts",
    effect="none",
    needs="browser",
    keywords="pending unanswered permission requests chooser",
    example='bridge.send("list_prompts")',
)
async def list_prompts(call: Call) -> list[Params]:
    """List the unanswered `permission`, `file_chooser` and `select_open` events of every tab."""
    return [
        {"id": event.prompt_id, "type": event["type"], "tab_id": tab.id, **event["data"]}
        for tab in call.browser.listed_tabs()
        for kind, event in tab.prompts.latest.items()
        if {"file_chooser": tab.prompts.file_chooser, "select_open": tab.prompts.open_select}.get(
            kind, True
        )
    ]
