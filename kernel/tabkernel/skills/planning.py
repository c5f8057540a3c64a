"""Makes a skill's plan: how to know each step's elements, and what each step may send."""

from itertools import zip_longest

from tabkernel.skills.checks import has_moved, write_pattern
from tabkernel.skills.drafts import Draft, Use
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.recording.format import Step, Write
from tabkernel_bridge.recording.plan import Plan, PlannedElement, PlannedStep, entry_key
from tabkernel_bridge.writes.shapes import Carried, Shape

_MOST_SHAPES = 100
# By the id of a recorded entry: its key in the plan, and its name for messages.
Entries = dict[str, tuple[str, str]]


def is_save(write: Write) -> bool:
    changes = write.carries or write.method in ("PUT", "PATCH", "DELETE")
    return write.is_form or bool(write.is_pressed and changes)


def plan_of(drafts: list[Draft], varying: list[str], known: Entries | None = None) -> Plan:
    """`known` has the entries of a skill's other steps."""
    plan, entries = Plan(), dict(known or {})
    for draft in drafts:
        origins = {origin for use in draft.uses for origin in use.step.secret_origins}
        planned = PlannedStep(parameters=draft.parameters, secret_origins=sorted(origins))
        for use in draft.uses:
            _add_elements(planned, draft.number, use, entries)
        if any(commands("bridge")[use.step.command].acts for use in draft.uses):
            plan[draft.number] = planned
    steps = [use.step for draft in drafts for use in draft.uses]
    saves = _saves(steps)
    _add_idle_work(plan, drafts)
    for draft in drafts:
        shapes = [
            _shape(write, any(write is each for each in saves), varying, entries)
            for use in draft.uses
            for write in use.step.writes
        ]
        for shape in shapes:
            if shape not in (kept := plan[draft.number].writes) and len(kept) < _MOST_SHAPES:
                kept.append(shape)
    checked = {key for each in plan.values() for w in each.writes if w.saves for key in w.carries}
    for key in {key for key, _ in entries.values()} - checked:
        number, index = map(int, key.split("."))
        if number in plan and (element := plan[number].elements[index]).heals == "freely":
            element.heals = "by_id"
    return plan


def _add_idle_work(plan: Plan, drafts: list[Draft]) -> None:
    """What was idle each time that a step ran."""
    acting = {name for name, each in commands("bridge").items() if each.acts}
    uses = [(d.number, use) for d in drafts for use in d.uses if use.step.command in acting]
    for (number, use), following in zip_longest(uses, uses[1:]):
        idle, known = set(use.step.idle), plan[number].idle
        if following and has_moved(following[1].step):  # A late refusal would never be seen.
            idle = {each for each in idle if "replies" not in each}
        asked = use.asked.get("target", "")
        known[asked] = sorted(idle.intersection(known.get(asked, idle)))
    for planned in plan.values():
        planned.idle = planned.idle if any(planned.idle.values()) else {}


def entries_of(drafts: list[Draft]) -> Entries:
    entries = Entries()
    for draft in drafts:
        planned = PlannedStep()
        for use in draft.uses:
            _add_elements(planned, draft.number, use, entries)
    return entries


def _add_elements(planned: PlannedStep, number: int, use: Use, entries: Entries) -> None:
    step = use.step
    for name, target in step.targets.items():
        asked = use.asked.get(name, "")
        element = PlannedElement(asked=asked, fingerprint=target.fingerprint if asked else None)
        if is_unchecked(step) or ":has" in asked:  # The second names a row, and so is data.
            element.heals = "never"
        if asked not in (known := [each.asked for each in planned.elements]):
            planned.elements.append(element)
            known.append(asked)
        if step.entry and name == "target":
            variables = commands("bridge")[step.command].variables or ("checked",)
            entered = use.arguments.get(variables[0])
            said = entered.parameters[:1] if entered else []
            label = f"the value of {target.label[:40]!r}"
            entries[step.entry] = entry_key(number, known.index(asked)), (said or [label])[0]


def _saves(steps: list[Step]) -> list[Write]:
    """A task with no form, such as a click on Archive, is there for its last write."""
    taken = [(step, write) for step in steps for write in step.writes if not write.doubt]
    pressed = [write for _, write in taken if write.is_pressed and write.by_input]
    own = [write for step, write in taken if is_save(write) and step.command != "login"]
    return own or pressed[-1:]


def _shape(write: Write, saves: bool, varying: list[str], entries: Entries) -> Shape:
    return Shape(
        method=write.method,
        path=write_pattern(write.path, varying),
        host=write.host,
        operation=write.operation,
        is_form=write.is_form,
        saves=saves,
        button=write.button,
        carries={
            entries[entry][0]: Carried(fields=fields, name=entries[entry][1])
            for entry, fields in write.carries.items()
            if entry in entries
        },
        keywords=write.keywords,
        answer=write.answer if saves else {},
    )


def is_unchecked(step: Step) -> bool:
    """It sends something that the browser cannot hold, or that cannot be read."""
    is_unreadable = any(each.is_pressed and not each.is_readable for each in step.writes)
    return is_unreadable or (step.sends_messages and not step.writes)


def warnings_about(drafts: list[Draft], plan: Plan) -> list[str]:
    saves = [each for step in plan.values() for each in step.writes if each.saves]
    steps = [(draft.number, use.step) for draft in drafts for use in draft.uses]
    unchecked = [(number, step) for number, step in steps if is_unchecked(step)]
    if over_socket := [number for number, step in unchecked if not (step.writes or saves)]:
        return [_unchecked(over_socket, "goes over a WebSocket, which the browser cannot hold")]
    if unreadable := [number for number, step in unchecked if step.writes]:
        return [_unchecked(unreadable, "cannot be read")]
    return []


def _unchecked(numbers: list[int], why: str) -> str:
    listed = ", ".join(map(str, dict.fromkeys(numbers)))
    return (
        f"What is sent at step {listed} {why}. So a replay does not check it before it leaves, and "
        "stops there if the page has changed."
    )
