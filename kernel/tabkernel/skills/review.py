"""What the author of a skill should know: what its recording lost, and what stayed fixed."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote, urlsplit

from tabkernel.skills.drafts import Expression
from tabkernel.skills.script import Script
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.recording.format import WRITING_A_FILE, Step

_AS_FUNCTION = "To keep that, put the code in a function, run it, and compile the function."
_SHORT = 4
_FIXED_ROLES = ("button", "tab", "textbox", "searchbox", "combobox")
_CLICKS = ("browser_click", "browser_double_click", "browser_check")


def lost_logic(steps: list[Step], script: Script) -> list[str]:
    """`steps` are as they were recorded, before tidying."""
    calls = defaultdict(set)
    left_out, has_read, writes_file = dict[str, None](), False, False
    for step in steps:
        if step.origin and step.origin.site and step.command != "browser_press_key":
            calls[step.origin.site].add(step.origin.call)
        writes_file |= has_read and WRITING_A_FILE in step.left_out
        has_read |= _reads(step)
        writes_file |= has_read and WRITING_A_FILE in step.left_after
        left_out |= dict.fromkeys([*step.left_out, *step.left_after])
    warnings = []
    if any(len(each) > 1 for each in calls.values()):
        warnings.append(f"A loop became a fixed number of steps. {_AS_FUNCTION}")
    if writes_file:
        warnings.append(f"The cell wrote a file, and a replay will not. {_AS_FUNCTION}")
    if number := _first_computed(script):
        warnings.append(
            f"Step {number} enters a value that the cell may have computed from the page, and a "
            f"replay will enter the same one. {_AS_FUNCTION}"
        )
    if named := [each for each in left_out if each in commands("bridge")]:
        warnings.append(f"A replay will not repeat: {', '.join(named)}. {_AS_FUNCTION}")
    return warnings


def _written(script: Script) -> list[tuple[int, Step, dict[str, Expression]]]:
    return [(each.number, use.step, use.arguments) for each in script.drafts for use in each.uses]


def _reads(step: Step) -> bool:
    return step.command in commands("bridge") and commands("bridge")[step.command].reads


def _first_computed(script: Script) -> int | None:
    has_read = False
    for number, step, args in _written(script):
        entered = [args[n] for n in commands("bridge")[step.command].variables if n in args]
        is_linked = any(each.uses_data for each in entered) or step.secrets
        if has_read and entered and step.origin and step.origin.computed and not is_linked:
            return number
        has_read |= _reads(step)
    return None


def coincidences(script: Script, named: dict[str, Any]) -> list[str]:
    """A short value, such as the quantity 1, may equal a record's id or another field by chance."""
    warnings = []
    for name, value in named.items():
        numbers = [
            str(number)
            for number, _, args in _written(script)
            if any(
                name == e.parameter or (k == "url" and name in e.parameters)
                for k, e in args.items()
            )
        ]
        if len(str(value)) <= _SHORT and len(numbers) > 1:
            warnings.append(
                f"Steps {', '.join(numbers)} all take {name}, since each had the value {value!r}. "
                "If that was chance, record it with a value that differs from the others."
            )
    return warnings


def fixed_values(script: Script) -> list[dict[str, object]]:
    """Values that look like data, and that no parameter varies."""
    found: list[dict[str, object]] = []
    for number, step, args in _written(script):
        target = step.targets.get("target")
        if "url" in step.args:
            parts = urlsplit(args["url"].constant_text)
            numbers = re.findall(
                r"(?<=[/=])\d+(?=[/&?#]|$)", f"{parts.path}?{parts.query}#{parts.fragment}"
            )
            found += [{"step": number, "value": unquote(each), "as": "address"} for each in numbers]
        elif step.command in _CLICKS and target and target.role not in _FIXED_ROLES:
            caption = re.search(r'(?:name|text|label)="(.*?)"', " ".join(target.locators))
            if caption and not any(each.varies for each in args.values()):
                found.append({"step": number, "value": caption[1], "as": "clicked"})
    return found
