"""Drops failed and superseded steps from a recording."""

from tabkernel_bridge.core.secrets import WITHHELD
from tabkernel_bridge.recording.format import Step

_TEXT_OF = {"browser_fill": "value", "browser_type": "text"}
_SETS_A_VALUE = ("browser_fill", "browser_clear_text", "browser_select_option", "browser_check")


def tidied(steps: list[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in steps:
        if step.error:
            continue
        if kept and (merged := _merged(kept[-1], step)):
            kept[-1] = merged
        elif step.command == "browser_press_key" and _typed_by(step):
            kept.append(
                step.model_copy(
                    update={"command": "browser_type", "args": {"text": _typed_by(step)}}
                )
            )
        else:
            kept.append(step)
    return kept


def _typed_by(step: Step) -> str | None:
    """The character of a key that was pressed in a text field."""
    key = step.args.get("key")
    in_field = "target" in step.targets and step.args.keys() == {"key"}
    is_character = isinstance(key, str) and (len(key) == 1 or key == WITHHELD)
    return key if in_field and is_character else None


def same_field(first: Step, second: Step) -> bool:
    one, other = first.targets.get("target"), second.targets.get("target")
    return bool(
        one and other and first.tab_id == second.tab_id and {*one.locators} & {*other.locators}
    )


def _merged(first: Step, second: Step) -> Step | None:
    """The one step that does what both did."""
    if first.command == second.command == "browser_navigate" and first.args == second.args:
        return second.model_copy(update={"page": first.page})
    if not same_field(first, second) or first.args.get("submit") or first.events:
        return None
    name = _TEXT_OF.get(first.command)
    overwrites = second.command in _SETS_A_VALUE or second.args.get("clear")
    if overwrites and (name or first.command in _SETS_A_VALUE):
        return second
    if not name:
        return None
    before = str(first.args.get(name, ""))
    if second.command == "browser_type":
        text = before + str(second.args.get("text", ""))
    elif second.command == "browser_press_key" and second.args == {"key": "Backspace"}:
        text = before if WITHHELD in before else before[:-1]
    elif second.command == "browser_press_key" and (character := _typed_by(second)):
        text = before + character
    else:
        return None
    clear = {"clear": True} if name == "value" or first.args.get("clear") else {}
    options = {key: value for key, value in second.args.items() if key in ("submit", "delay")}
    args = {"text": WITHHELD if WITHHELD in text else text, **clear, **options}
    merged = {"command": "browser_type", "args": args, "targets": first.targets}
    # The parts of a password are a new value, and so are never one parameter with another.
    return second.model_copy(update=merged | {"secrets": {}})
