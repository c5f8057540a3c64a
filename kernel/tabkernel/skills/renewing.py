"""Saves into a skill the elements that a replay found in place of the recorded ones."""

import ast
from typing import Any

from tabkernel.skills.editing import code_of_step, spliced
from tabkernel.skills.folder import Manifest
from tabkernel.skills.values import Values, is_withheld, literal
from tabkernel_bridge.recording.format import Located, Step
from tabkernel_bridge.recording.plan import SUBMIT, PlannedElement, last_part


def save_healed(
    source: str,
    manifest: Manifest,
    selectors: list[str],
    found: dict[tuple[int, int], Any],
    steps: list[Step],
) -> tuple[str, int]:
    """Returns the script, and how many elements were renewed.

    `selectors` are those whose first alternative did not match. `found` is by step and element.
    """
    source, count = _renew_alternatives(source, selectors, steps)
    for (number, index), record in found.items():
        elements = manifest.plan[number].elements if number in manifest.plan else []
        if index < len(elements):
            source, count = _renew(source, number, elements[index], Located(**record)), count + 1
    return source, count


def _renew(source: str, number: int, element: PlannedElement, now: Located) -> str:
    was, element.fingerprint = element.fingerprint, now.fingerprint
    selector = next((last_part(each) for each in now.locators if not is_withheld(each)), None)
    if not (was and now.fingerprint and selector):
        return source
    nodes = [n for code in code_of_step(ast.parse(source), number) for n in ast.walk(code)]
    labels = [key for each in nodes if isinstance(each, ast.Dict) for key in each.keys]
    built = [part for each in nodes if isinstance(each, ast.JoinedStr) for part in ast.walk(each)]
    for node in nodes:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)) or node in built:
            continue
        if element.asked == SUBMIT and node.value == was.name and node not in labels:
            return spliced(source, node, node, literal(now.fingerprint.name))
        if last_part(node.value) == element.asked:
            new = now.fingerprint.name if node in labels else selector
            text, element.asked = node.value.removesuffix(element.asked) + new, new
            return spliced(source, node, node, literal(text))
    return source


def _renew_alternatives(source: str, selectors: list[str], steps: list[Step]) -> tuple[str, int]:
    count = 0
    for selector in dict.fromkeys(selectors):
        now = [
            [each for each in located.locators if each != selector]
            for step in steps
            for name, located in step.targets.items()
            if step.args.get(name) == selector and not step.error
        ]
        for node in ast.walk(ast.parse(source)) if now and now[-1] else ():
            if isinstance(node, ast.Call) and _selector_of(node) == selector:
                prefix = ast.unparse(node.func).removesuffix("one_of")
                fresh = Values(prefix).target(now[-1], None if prefix else 8) or literal(selector)
                source, count = spliced(source, node, node, fresh), count + 1
                break
    return source, count


def _selector_of(node: ast.Call) -> str | None:
    parts = [each.value for each in node.args if isinstance(each, ast.Constant)]
    is_ours = ast.unparse(node.func).endswith("one_of") and len(parts) == len(node.args)
    return " || ".join(map(str, parts)) if is_ours else None
