"""Checkboxes, radio buttons, drop-downs and suggestions."""

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.changes import Changes, items_of
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.fields import cells
from tabkernel_bridge.fields.finding import name_of
from tabkernel_bridge.macros.menus import Chooser
from tabkernel_bridge.macros.parts import click, listing, ref
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import Obstacle, locate, selector_for
from tabkernel_bridge.scripts.shapes import Option

_OPTIONS_LISTED = 20


@command(
    "browser_check",
    smart="check",
    acts=True,
    keywords="checkbox radio tick untick uncheck toggle switch agree",
    example='smart.check("label=Subscribe")',
)
async def check(call: Call, target: Target, checked: bool = True) -> Outcome:
    """Set a checkbox, radio button or switch. It is clicked only if it needs to change."""

    async def set_state(element: Element) -> Element | None:
        state = await element.agent.toggleState()
        if not state["handle"]:
            message = f"{state['tag']} is not a checkbox, radio button or switch."
            raise BrowserError("element_not_actionable", message, "Use smart.click.")
        if state["checked"] == checked:
            return None
        if state["radio"] and not checked:
            message = "A radio button cannot be unchecked."
            raise BrowserError("invalid_argument", message, "Check another one of its group.")
        toggle = element.sibling(state["handle"])
        await mouse.click_element(action, call.tab, toggle)
        return toggle

    async with Action(call) as action:
        if toggle := await locate(call, await selector_for(call, target), set_state):
            await action.settle()
            moved_on = call.tab.main.navigation
            after = None if moved_on else await if_possible(toggle.document.agent.isToggled())
            if after is None:
                action.unchecked(name_of(target))
            elif after != checked:
                still = "unchecked" if checked else "checked"
                action.call.differs(f"{target!r} is still {still} after the click.", refused=True)
        else:
            action.skip_settling()
    return action.outcome


def _wants_whole(call: Call) -> bool:
    """In a replay nobody would notice that "Anna" had chosen "Joanna Smith"."""
    return bool(call.remarks.origin and call.remarks.origin.whole_choices)


def _note_parts(call: Call, wanted: list[str], names: list[str]) -> None:
    given, known = (
        {" ".join(each.casefold().split()) for each in side} for side in (wanted, names)
    )
    call.remarks.chose_part |= any(each in name for each in given - known for name in known)


def _index_of(options: list[Option], wanted: str, exact: bool) -> int:
    """By label or value, then by label in any case, then by a part that only one label has."""
    folded = " ".join(wanted.casefold().split())
    labels = [option["label"].casefold() for option in options]
    partial = [index for index, label in enumerate(labels) if folded and folded in label]
    found = [
        *(index for index, option in enumerate(options) if option["label"] == wanted),
        *(index for index, option in enumerate(options) if option["value"] == wanted),
        *(index for index, label in enumerate(labels) if label == folded),
        *(partial if len(partial) == 1 and not (exact or folded.isdigit()) else ()),
    ]
    if not found:
        listed = [options[index] for index in partial] or options
        names = ", ".join(repr(option["label"]) for option in listed[:_OPTIONS_LISTED])
        more = f" and {len(listed) - _OPTIONS_LISTED} more" if len(listed) > _OPTIONS_LISTED else ""
        raise Obstacle(f"without an option {wanted[:80]!r}; it has {names or 'none'}{more}")
    if options[found[0]]["disabled"]:
        raise Obstacle(f"a list whose option {options[found[0]]['label']!r} is disabled")
    return found[0]


async def _indices(
    call: Call, select: Element, wanted: list[str], exact: bool = False
) -> list[int]:
    state = await select.agent.options()
    if len(wanted) != 1 and not state["multiple"]:
        raise BrowserError("invalid_argument", "This list takes one option.", "Pass a single text.")
    options = state["options"]
    indices = [_index_of(options, each, exact or _wants_whole(call)) for each in wanted]
    _note_parts(call, wanted, [options[at][key] for at in indices for key in ("label", "value")])
    if call.entry:
        call.entry.spellings = [options[at]["value"] for at in indices]
    return indices


def _became_field(action: Action, is_as_before: bool) -> bool:
    """A list such as "Add filter" goes back to its prompt, and puts a field on the page."""
    added = [each for each in action.changes().items if each.kind == "appeared"]
    added += [control for each in added for control in each.controls]
    return is_as_before and any(each.role in ("checkbox", "combobox", "textbox") for each in added)


async def choose_indices(
    call: Call, action: Action, select: Element, indices: list[int], name: str = "The list"
) -> list[str]:
    """Returns the labels of the options that the list then holds."""

    async def chosen_now() -> list[str] | None:
        moved_on = call.tab.main.navigation
        return None if moved_on else await if_possible(select.document.agent.chosenOptions())

    options = (await select.agent.options())["options"]
    wanted = [options[index]["label"] for index in indices]
    prompt = [each["label"] for each in options[:1] if not (each["value"] and each["label"])]
    await action.begin_at(select, "none")
    # On macOS an arrow key opens the list and does not move in it.
    if key := await select.agent.choose(indices, not call.browser.is_mac):
        await keyboard.press(call.tab, keyboard.key_named(key))
    await action.settle(is_read_again=True)
    chosen = await chosen_now()
    is_other = chosen is not None and set(chosen) != set(wanted)
    if key and is_other and not await select.document.agent.sawInput():  # The page took the key.
        await select.agent.choose(indices, False)
        await action.settle()
        chosen = await chosen_now()
    if chosen is None:
        action.unchecked(name)
    elif set(chosen) != set(wanted) and not _became_field(action, chosen == prompt):
        message = (
            f"{name} did not keep the choice. It shows {listing(chosen)}, not {listing(wanted)}."
        )
        action.call.differs(message, refused=True)
        return list(chosen)
    return wanted


async def choose_in_group(
    call: Call, group: Element, wanted: str | list[str], record: bool
) -> list[str]:
    """Radio buttons or checkboxes. A list also unchecks the checkboxes that it does not name."""
    names = [wanted] if isinstance(wanted, str) else wanted
    choices = [await group.agent.choiceIn(each, _wants_whole(call)) for each in names]
    for each, choice in zip(names, choices, strict=True):
        if not choice["handle"]:
            message = f"No one choice is {each!r}; there are {listing(choice['labels'])}."
            raise BrowserError("element_not_found", message, "Give one of those.")
    _note_parts(call, names, [choice["label"] for choice in choices])
    handles = [choice["handle"] for choice in choices]
    others = (
        [] if isinstance(wanted, str) else (await group.agent.choiceIn("", False))["checkboxes"]
    )
    for handle in dict.fromkeys([*others, *handles]):
        toggle = group.sibling(handle)
        if handle in handles or (await toggle.agent.toggleState())["checked"]:
            await call.step("browser_check", ref(toggle), handle in handles, record=record)
    return [choice["label"] for choice in choices]


async def choose_option(call: Call, action: Action, select: Element, wanted: list[str]) -> None:
    async def indices(element: Element) -> list[int]:
        return await _indices(call, element, wanted)

    await choose_indices(call, action, select, await locate(call, f"ref={select.ref}", indices))


@command(
    "browser_select_option",
    variables=("option",),
    smart="select_option",
    acts=True,
    types=True,
    renames={"value": "option"},
    keywords="dropdown drop-down choose pick list menu combobox",
    example='smart.select_option("label=Country", "Norway")',
)
async def select_option(
    call: Call, target: Target, option: str | list[str], exact: bool = False
) -> Outcome:
    """Choose from a native or custom drop-down by text or value; a list chooses just those.

    Part of the text will do unless `exact`. `selected` is what the widget then holds.
    """
    wanted = [option] if isinstance(option, str) else option

    async def prepare(element: Element) -> tuple[Element, str, list[int]]:
        info = await element.agent.field(None, False)
        field = element.sibling(info["handle"])
        if info["kind"] != "select":
            if not (await element.agent.opener())["is_visible"]:
                raise Obstacle("not visible")
            is_group = await element.agent.widgetKind() == "group"
            return (
                (field, "cell", []) if info["kind"] == "cell" else (element, "group" * is_group, [])
            )
        if info["obstacle"]:
            raise Obstacle(info["obstacle"])
        indices = await _indices(call, field, wanted, exact)
        await mouse.aim_at(field)
        return field, "select", indices

    field, kind, indices = await locate(call, await selector_for(call, target), prepare)
    if kind == "cell":
        async with Action(call) as action:
            editor = await cells.open_editor(action, field, name_of(target), None)
        call.outcomes.append(action.outcome)
        field, kind, indices = await locate(call, ref(editor.element), prepare)
    if kind == "select":
        async with Action(call) as action:
            await close_open_select(call)
            labels = await choose_indices(call, action, field, indices, name_of(target))
        call.outcomes.append(action.outcome)
    elif kind == "group":
        labels = await choose_in_group(call, field, option, False)
    else:
        chooser = await Chooser.at(call, field)
        exact = exact or _wants_whole(call)
        labels = await chooser.choose(wanted, exact, only=not isinstance(option, str))
        _note_parts(call, wanted, labels)
        for outcome in call.outcomes:  # The list has closed, so its comings and goings are no news.
            outcome["changes"] = Changes.of(
                each
                for each in items_of(outcome["changes"])
                if not (each.is_count or each.role in ("option", "listbox"))
            )
    return call.joined(selected=next(iter(labels), "") if isinstance(option, str) else labels)


async def close_open_select(call: Call) -> None:
    """An open list would take the keys that are meant for its element."""
    select, call.tab.prompts.open_select = call.tab.prompts.open_select, None
    if select and bool(await if_possible(select.agent.isOpen())):
        await keyboard.press(call.tab, keyboard.key_named("Escape"))


@command(
    "handle_select",
    acts=True,
    keywords="dropdown popup native answer",
    example='smart.click("label=Country")\nbridge.send("handle_select", indices=[1])',
)
async def handle_select(
    call: Call, indices: list[int] | None = None, cancel: bool = False
) -> Outcome:
    """Answer a `select_open` event with the index of one of its options, or cancel."""
    if not (select := call.tab.prompts.open_select):
        raise BrowserError("invalid_argument", "No list is open.", "Use smart.select_option.")
    count = len((await select.agent.options())["options"])
    if not cancel and not (indices and len(indices) == 1 and 0 <= indices[0] < count):
        message = f"The list has options 0 to {count - 1}."
        raise BrowserError("invalid_argument", message, "Pass indices=[n], or cancel=True.")
    async with Action(call) as action:
        await close_open_select(call)
        if indices and not cancel:
            await choose_indices(call, action, select, indices)
        else:
            action.skip_settling()
    return action.outcome


@command(
    "search_select",
    smart="search_select",
    acts=True,
    types=True,
    variables=("query", "pick"),
    keywords="autocomplete typeahead suggestion combobox",
    example='smart.search_select("label=City", "Os", pick="Oslo")["picked"]',
)
async def search_select(call: Call, target: Target, query: str, pick: str) -> Outcome:
    """Type `query` into a field, and click the suggestion that says `pick`."""
    chooser = await Chooser.at(call, await element_for(call, target))
    field = chooser.control
    if not await chooser.search(query):
        await click(call, field)
        if not await chooser.search(query):
            message = f"{name_of(target)} has no field to type into."
            raise BrowserError("element_not_actionable", message, "Use smart.select_option.")
    if listed := await field.agent.listedSuggestion(pick):  # The browser draws a datalist itself.
        await call.step("browser_fill", ref(field), listed)
        return call.joined(picked=listed)
    option = await chooser.option(pick, exact=_wants_whole(call), may_search=False)
    await click(call, field.sibling(option["handle"]))
    picked = (await chooser.finish([option]))[0]
    _note_parts(call, [pick], [option["label"], picked])
    return call.joined(picked=picked)
