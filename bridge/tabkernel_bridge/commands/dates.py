"""Dates, in native fields and in calendars."""

import datetime
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.fields.finding import inspect, name_of
from tabkernel_bridge.macros.parts import click, confirm, eventually, ref
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.leftovers import finish_leftover
from tabkernel_bridge.page.locate import Obstacle
from tabkernel_bridge.scripts.shapes import CalendarStep, Day

_MOST_MONTHS = 1500


def _parts(date: datetime.date) -> Day:
    return {"year": date.year, "month": date.month, "day": date.day}


async def _open_calendar(call: Call, field: Element, date: datetime.date) -> None:
    wanted = _parts(date)
    if not await field.agent.calendar(wanted) or await field.agent.isField():
        await call.passing_step("browser_click", ref(field))
    if await field.agent.calendar(wanted):
        return
    await finish_leftover(call)
    if not await field.agent.calendar(wanted) and (handle := await field.agent.calendarButton()):
        await click(call, field.sibling(handle))


async def _lacks(call: Call, field: Element, date: datetime.date) -> bool:
    if call.tab.main.navigation:
        return False
    shown = await if_possible(field.agent.shownDate(_parts(date)))
    return bool(shown and not shown[1])


async def _pick_other_end(call: Call, field: Element, date: datetime.date) -> None:
    """A calendar for a range takes nothing until it has had both days."""
    if not (other := await field.agent.otherEnd()) or not await field.agent.calendar(_parts(date)):
        return
    if not other["text"]:
        call.remarks.note(
            "This is one end of a range. The other was empty, and is now the same day.", "range"
        )
        await _pick_day(call, field, date)
    elif len(other["dates"]) == 1:
        call.remarks.notes.pop("range", None)
        await _pick_day(call, field, datetime.date.fromisoformat(other["dates"][0]))


async def _pick_day(call: Call, field: Element, date: datetime.date) -> None:
    wanted, away = _parts(date), None
    remedy = "If the field takes text, write the date in the site's format with smart.fill."

    async def moved_on() -> CalendarStep:
        if not (shown := await field.agent.calendar(wanted)):
            raise Obstacle("No calendar was found, or none that leads to that month")
        if shown["months_away"] == away:
            raise Obstacle("The calendar did not move to another month")
        return shown

    while away != 0:
        shown = await eventually(call, moved_on, remedy)
        closer = away is None or abs(shown["months_away"]) < abs(away)
        away = shown["months_away"]
        if shown["disabled"] or abs(away) > _MOST_MONTHS or not closer:
            message = f"The calendar does not offer {date}."
            raise BrowserError("element_not_actionable", message, "Choose a date that it allows.")
        step = call.passing_step if away else call.step
        await step("browser_click", ref(field.sibling(shown["handle"])))


@command(
    "date_pick",
    smart="date_pick",
    acts=True,
    variables=("date",),
    keywords="calendar datepicker day month birthday",
    example='smart.date_pick("label=Start", "2027-03-01")',
)
async def date_pick(
    call: Call, target: Target, date: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$")]
) -> Outcome:
    """Set a native date field or a calendar widget to YYYY-MM-DD. `value` is what it then shows."""
    try:
        day = datetime.date.fromisoformat(date)
    except ValueError as error:
        raise BrowserError(
            "invalid_argument", f"{date} is no date: {error}.", "Write YYYY-MM-DD."
        ) from None
    given = await element_for(call, target)
    found = await inspect(given, name_of(target), date if await given.agent.isSegmented() else None)
    field = found.element
    if found.kind in ("picked", "segments"):
        await call.step(
            "browser_fill", ref(field), date + "T00:00" * (found.info["type"] == "datetime-local")
        )
    else:
        field = given.sibling((await given.agent.opener())["field"])
        await _open_calendar(call, field, day)
        await _pick_day(call, field, day)
        if await _lacks(call, field, day) and not await field.agent.calendarConfirmation(False):
            await _pick_other_end(call, field, day)
        is_needed = await _lacks(call, field, day)
        if button := await if_possible(field.agent.calendarConfirmation(is_needed)):
            await click(call, field.sibling(button))
        elif not call.tab.main.navigation and await if_possible(field.agent.calendarHoldsFocus()):
            # It would keep the next field's keys.
            await call.passing_step("browser_press_key", "Escape")
    value = None

    async def shows_date() -> bool:
        nonlocal value
        value, is_right = await field.agent.shownDate(_parts(day))
        return bool(is_right)

    try:
        await confirm(
            call,
            shows_date,
            f"The field did not take {date}",
            "Look with smart.snapshot(), and choose a date that it allows.",
        )
    except BrowserError as error:
        error.message += f" It shows {str(value)[:100]!r}."
        raise
    if value is None:
        call.tab.warn(f"{found.name} could not be read back, so its value was not checked.")
    return call.joined(date=date, value=value and value[:100])
