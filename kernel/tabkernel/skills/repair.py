"""Saves into a skill what was learnt in a replay: a step done by hand, and locators that healed."""

import ast
import re
from typing import Any

from pydantic import BaseModel, ConfigDict

from tabkernel.skills.folder import Manifest
from tabkernel.skills.markdown import in_words
from tabkernel.skills.script import Script
from tabkernel.skills.tidying import tidied
from tabkernel.skills.values import Values, literal
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.recording.format import Step


class _Failure(BaseModel):
    model_config = ConfigDict(defer_build=True)
    step: int
    time: float


class Damage(BaseModel):
    """What the worker saw of the last replay."""

    model_config = ConfigDict(defer_build=True)
    params: dict[str, Any]
    healed: list[str]  # The selectors whose first alternative did not match.
    failed: _Failure | None


def _spliced(source: str, node: ast.stmt | ast.expr, last: ast.stmt | ast.expr, text: str) -> str:
    """With `text` in place of everything from `node` to `last`."""
    lines = source.encode().split(b"\n")
    assert last.end_lineno
    before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
    after = [lines[last.end_lineno - 1][last.end_col_offset :], *lines[last.end_lineno :]]
    return (b"\n".join(before) + text.encode() + b"\n".join(after)).decode()


def save_healed(source: str, damage: Damage, steps: list[Step]) -> tuple[str, int]:
    """Gives each element the locators that it has now. Returns how many were changed."""
    count = 0
    for selector in dict.fromkeys(damage.healed):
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
                source, count = _spliced(source, node, node, fresh), count + 1
                break
    return source, count


def _selector_of(node: ast.Call) -> str | None:
    parts = [each.value for each in node.args if isinstance(each, ast.Constant)]
    is_ours = ast.unparse(node.func).endswith("one_of") and len(parts) == len(node.args)
    return " || ".join(map(str, parts)) if is_ours else None


def save_step(source: str, manifest: Manifest, damage: Damage, steps: list[Step]) -> str:
    """Puts the actions since the failure in place of the step that failed."""
    assert damage.failed
    number = damage.failed.step
    by_hand = [
        step
        for step in steps
        if step.time > damage.failed.time and not (step.origin and step.origin.in_skill)
    ]
    blocks = [
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.If) and re.match(rf"step\({number}\)", ast.unparse(node.test))
    ]
    if manifest.function or not blocks:
        message = f"The script has no block for step {number}."
        raise BrowserError(
            "invalid_argument", message, "Put the function right, and compile it again."
        )
    old = ast.unparse(blocks[0])
    # Looking around is no part of the repair, unless the step itself was a read.
    reads = re.search(r"data(?:\[|\.setdefault\()('\w+')(?:\] =|, )", old)
    kept = tidied(by_hand)
    done = [each for each in kept if not commands("bridge")[each.command].reads]
    if reads:
        done += [each for each in kept if commands("bridge")[each.command].reads][-1:]
    if not done:
        message = f"Nothing has been done since step {number} failed."
        raise BrowserError(
            "invalid_argument", message, "Do that step with smart, and call this again."
        )
    if len({each.tab_id for each in done}) > 1:
        message = "The repair works in more than one tab."
        raise BrowserError(
            "invalid_argument", message, "Edit scripts/run.py, or record the skill again."
        )
    script = _script_like(manifest, damage, old, done[0])
    lines = [line for step in done for line in script.lines_of(step)[1]]
    lines = _with_parameters_kept(lines, old, script, manifest)
    if reads:
        lines = [
            re.sub(r'^(data(?:\[|\.setdefault\())"\w+"', rf"\g<1>{reads[1]}", each)
            for each in lines
        ]
    manifest.parameters |= {
        k: v for k, v in script.parameters.items() if k not in manifest.parameters
    }
    if number <= len(manifest.steps):
        used = re.findall(r'params\["(\w+)"\]', " ".join(lines))
        manifest.steps[number - 1] = "; ".join(in_words(each, [], bool(used)) for each in done)
        manifest.steps[number - 1] += "".join(f" ({name})" for name in dict.fromkeys(used))
        source = re.sub(
            rf"(?m)^(if step\({number}\).*?:  # ).*$",
            lambda m: m[1] + manifest.steps[number - 1],
            source,
        )
    (block,) = (n for n in ast.parse(source).body if n.lineno == blocks[0].lineno)
    assert isinstance(block, ast.If)
    return _spliced(source, block.body[0], block.body[-1], "\n    ".join(lines))


def _with_parameters_kept(
    lines: list[str], old: str, script: Script, manifest: Manifest
) -> list[str]:
    """A repair may enter another value than the replay's, which is still the same parameter."""
    used = re.findall(r'params\["(\w+)"\]', " ".join(lines))
    lost = [n for n in dict.fromkeys(re.findall(r"params\['(\w+)'\]", old)) if n not in used]
    new = [name for name in script.parameters if name not in manifest.parameters]
    if not lost:
        return lines
    if len(lost) > 1 or len(new) != 1:
        raise BrowserError(
            "invalid_argument",
            f"What you did does not use {', '.join(lost)}, so a replay would ignore it.",
            "Run the skill again and do the step with that run's value, or edit scripts/run.py.",
        )
    del script.parameters[new[0]]
    return [each.replace(f'params["{new[0]}"]', f'params["{lost[0]}"]') for each in lines]


def _script_like(manifest: Manifest, damage: Damage, old: str, first: Step) -> Script:
    """One that knows the replay's values, so that the new lines use the skill's parameters."""
    script, used = Script(), re.findall(r"params\['(\w+)'\]", old)
    tab = re.search(r"\btab\((\d+)\)", old)
    script.tabs = [""] * (int(tab[1]) - 1 if tab else 0) + [first.tab_id]
    # The step's own parameters come last, so they win where two have one value.
    for name in sorted(manifest.parameters, key=used.__contains__):
        if manifest.parameters[name].secret:
            script.known_passwords += [name] * (name in used)
        elif (value := damage.params.get(name)) and (name in used or len(str(value)) > 3):
            script.name(name, value)
    script.parameters |= {name: each.model_copy() for name, each in manifest.parameters.items()}
    return script
