"""Whole forms."""

import contextlib
import re
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.commands.choosing import choose_in_group
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.macros.forms import send_form
from tabkernel_bridge.macros.parts import element_in, eventually, in_frames, listing, ref, responded
from tabkernel_bridge.page import comparing
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.leftovers import finish_leftover
from tabkernel_bridge.page.locate import Obstacle
from tabkernel_bridge.page.recognising import recognised, recognised_selector
from tabkernel_bridge.recording.plan import last_part

Fields = Annotated[dict[str, Any] | list[dict[str, Any]], Field(min_length=1, max_length=200)]
_SELECTOR = re.compile(
    r"[#.][A-Za-z_][\w-]*($|[ .:\[>#])|\[\w+[=\]]|(input|select|textarea)[\[#.]|e\d+$"
    r"|(css|role|label|placeholder|testid|hint|ref|xpath)=|.* >> "
)
_MOST_LABELS = 15
_NO = ("", "false", "no", "off", "0", "unchecked", "none")


def _as_checked(value: object) -> bool:
    return str(value).strip().lower() not in _NO


def _pairs(fields: dict[str, Any] | list[dict[str, Any]]) -> list[tuple[str, Any]]:
    if isinstance(fields, dict):
        return list(fields.items())
    try:
        return [(each.get("selector") or f"ref={each['ref']}", each["value"]) for each in fields]
    except KeyError:
        message = "Each field needs a selector and a value."
        raise BrowserError("invalid_argument", message, 'Or pass {"#name": "Ann"}.') from None


@command(
    "browser_fill_form",
    acts=True,
    recorded=False,
    keywords="several many fields once selectors",
    example=(
        """bridge.send("browser_fill_form", fields={"label=Email": "a@b.c", """
        """"label=Subscribe": True})"""
    ),
)
async def fill_form(call: Call, fields: Fields) -> Outcome:
    """Set fields in order, from a dict of selectors and values: text, options and checkboxes."""
    filled: list[str] = []
    for selector, value in _pairs(fields):
        try:
            element = await element_for(call, selector)
            if (await element.agent.toggleState())["handle"]:
                await call.step("browser_check", selector, _as_checked(value), record=True)
            elif (await element.agent.field(None, False))["kind"] == "select":
                await call.step("browser_select_option", selector, value, record=True)
            else:
                await call.step("browser_fill", selector, value, record=True)
        except BrowserError as error:
            error.message += f" Already filled: {', '.join(filled)}." * bool(filled)
            error.details["filled"] = filled
            raise
        filled.append(selector)
    return call.joined(filled=filled)


async def _labelled(call: Call, label: str, value: object) -> tuple[Element, str]:
    if _SELECTOR.match(label):
        named = await element_for(call, await recognised_selector(call, label))
        return named, await named.agent.widgetKind()

    async def find() -> tuple[Element, str]:
        answers = await in_frames(
            call,
            lambda agent: agent.fieldsByLabel(label, value if isinstance(value, str) else None),
        )
        for frame, answer in answers:
            if len(found := answer["found"]) > 1:
                message = (
                    f"{label!r} labels several fields: {listing([f['label'] for f in found])}."
                )
                raise BrowserError(
                    "ambiguous_selector", message, "Give the whole label, or use smart.fill."
                )
            if answer["passed_over"]:
                call.tab.warn(
                    f"The list at {label!r} has no such option, so the field beside it was filled."
                )
            if found:
                return element_in(frame, found[0]["handle"]), found[0]["kind"]
        labels = [*dict.fromkeys(each for _, answer in answers for each in answer["labels"])]
        nearest = get_close_matches(label[:100], labels, _MOST_LABELS, cutoff=0)
        labels = [each for each in labels if each in nearest]
        raise Obstacle(f"No field is labelled {label[:80]!r}; there are {listing(labels)}")

    async def if_there() -> Element | None:
        with contextlib.suppress(Obstacle, BrowserError):
            return (await find())[0]
        return None

    call.deadline.restart()
    if field := await recognised(call, label, label, if_there):
        return field, await field.agent.widgetKind()
    return await eventually(call, find, "Use one of those labels.", "element_not_found")


async def _pick_suggestion(call: Call, field: Element) -> None:
    """Many fields that suggest keep their old value until a suggestion is picked."""
    if call.tab.dialog or call.tab.closed or call.tab.main.navigation:
        return
    if handle := await if_possible(field.document.agent.offeredSuggestion()):
        await call.step("browser_click", ref(field.sibling(handle)), record=True)


async def _set(call: Call, label: str, field: Element, kind: str, value: Any) -> None:
    is_date = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)
    by_kind = {"toggle": "browser_check", "list": "browser_select_option", "file": "file_upload"}
    type = "date_pick" if kind == "picker" and is_date else by_kind.get(kind, "browser_fill")
    if kind == "group":
        wanted = [*map(str, value)] if isinstance(value, list) else str(value)
        await choose_in_group(call, field, wanted, True)
    else:
        with call.remarks.asking(last_part(label)):
            given = _as_checked(value) if kind == "toggle" else value
            await call.step(type, ref(field), given, record=True)
    if type == "browser_fill" and kind != "group":
        await _pick_suggestion(call, field)
    if refusal := next(filter(call.differences.get, call.differences), None):
        raise BrowserError("action_error", refusal, "Try smart.type or smart.click on that field.")


@command(
    "form_fill",
    smart="form_fill",
    acts=True,
    recorded=False,
    keywords="labels whole complete fields submit register",
    example=(
        """smart.form_fill({"Email": "ann@example.com", "Country": "Norway", "Subscribe": """
        """True})"""
    ),
)
async def form_fill(
    call: Call,
    fields: Annotated[dict[str, Any], Field(min_length=1, max_length=200)],
    submit: bool = False,
    submit_text: str | None = None,
) -> Outcome:
    """Fill fields by their labels: text, editors, lists, checkboxes, radios, sliders, dates, files.

    A key may also be a selector. `submit` then clicks the form's button, or the one that says
    `submit_text`.
    """
    filled: list[str] = []
    try:
        for label, value in fields.items():
            field, kind = await _labelled(call, label, value)
            told = len(call.outcomes)
            await _set(call, label, field, kind, value)
            for outcome in call.outcomes[told:]:  # The caller knows the label, not our ref.
                outcome["warnings"] = [
                    w.replace(repr(ref(field)), repr(label)) for w in outcome["warnings"]
                ]
            filled.append(label)
    except BrowserError as error:
        error.message = f"At the field {label!r}: {error.message}"
        error.message += f" Already filled: {listing(filled)}." * bool(filled)
        error.details["filled"] = filled
        raise
    if submit or submit_text:
        await finish_leftover(call)
    if len(filled) > 1 and not (call.tab.dialog or call.tab.closed or call.tab.main.navigation):
        changed = await if_possible(field.document.agent.changedSinceFilled(None))
        for warning in comparing.lapsed(changed or []):
            call.differs(warning)
    if (submit or submit_text) and call.differences:
        message = f"The form was filled, but not sent. {' '.join(call.joined()['warnings'])}"
        remedy = "Correct that value, or click the form's button to send it as it is."
        raise BrowserError("action_error", message, remedy, filled=filled)
    if submit or submit_text:
        before = call.tab.network.request_sent_at
        sent = await send_form(call, field, submit_text, True)
        if not (responded(sent) or sent["writes"]) and before == call.tab.network.request_sent_at:
            message = "The form was filled, but submitting it changed nothing and sent nothing."
            raise BrowserError("action_error", message, "Name its button with submit_text.")
    return call.joined(filled=filled)
