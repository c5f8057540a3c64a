"""Puts what was done by hand after a replay failed in the place of the step that failed."""

import ast
import math
import re
import textwrap
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from tabkernel.skills import checks, planning
from tabkernel.skills.drafts import Draft, Expression, Use, parameter_in
from tabkernel.skills.editing import code_of_step, spliced
from tabkernel.skills.failed_runs import refuse_if_failed
from tabkernel.skills.folder import Manifest
from tabkernel.skills.markdown import in_words
from tabkernel.skills.script import Script
from tabkernel.skills.tidying import tidied
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.recording.format import Step
from tabkernel_bridge.recording.likeness import same_field, same_name
from tabkernel_bridge.recording.plan import PlannedStep

_HELPERS = {"params", "data", "confirm", "is_given", "one_of", "quoted", "in_url", "between"}
_DISTINCTIVE = 6  # A shorter value may equal a parameter's by chance.
_EDIT = "Edit scripts/run.py, or compile the skill again."


class Failure(BaseModel):
    model_config = ConfigDict(defer_build=True)
    step: int
    planned: int
    time: float
    until: float | None = None  # When the replay was resumed.


class Damage(BaseModel):
    """What the worker saw of the last replay."""

    model_config = ConfigDict(defer_build=True)
    params: dict[str, Any]
    loads: list[str]
    began_at: float
    healed: list[str]  # The selectors whose first alternative did not match.
    failures: Annotated[list[Failure], Field(max_length=100)]


def _refusal(message: str, remedy: str = _EDIT) -> BrowserError:
    return BrowserError("invalid_argument", message, remedy)


def save_step(
    source: str, manifest: Manifest, damage: Damage, failure: Failure, steps: list[Step]
) -> str:
    number, tree = failure.planned, ast.parse(source)
    old = _statements(tree, number, failure.step)
    replayed = [each for each in steps if damage.began_at <= each.time and _is_in_skill(each)]
    own = [each for each in replayed if each.planned == number and each.time <= failure.time]
    kept_as = _data_name(old)
    done = _by_hand(manifest, failure, steps, own, is_read=bool(kept_as))
    used = _parameters_of(old, manifest.plan.get(number))
    script = _script_like(manifest, damage, old, used, done)
    if manifest.function:
        script.given = _given_to(tree, number, own)
    written = [script.lines_of(step) for step in done]
    uses, code = [use for use, _ in written], "\n".join(e for _, lines in written for e in lines)
    code = _with_parameters_kept(code, uses, used, script, manifest)
    if kept_as:
        code = re.sub(r'(?m)^(data(?:\[|\.setdefault\())"\w+"', rf"\g<1>{kept_as!r}", code)
    manifest.parameters |= {
        k: v for k, v in script.parameters.items() if k not in manifest.parameters
    }
    draft = Draft(number, uses)
    if manifest.plan:
        _replan(manifest, draft, script.values.texts(), replayed)
    margin = " " * old[0].col_offset
    code = _for_function(code, number) if manifest.function else code
    source = spliced(source, old[0], old[-1], textwrap.indent(code, margin).removeprefix(margin))
    if number > len(manifest.steps):
        return source
    words = "; ".join(in_words(each, [], bool(draft.parameters)) for each in done)
    manifest.steps[number - 1] = words = words + "".join(f" ({n})" for n in draft.parameters)
    return re.sub(rf"(?m)^(if step\({number}\).*?:  # ).*$", lambda m: m[1] + words, source)


def _is_in_skill(step: Step) -> bool:
    return bool(step.origin and step.origin.in_skill)


def _statements(tree: ast.AST, number: int, step: int) -> list[ast.stmt]:
    """Those that make up the step."""
    match code := code_of_step(tree, number):
        case [ast.If(body=body), *_]:
            return body
    for parent in ast.walk(tree):
        for part in (getattr(parent, name, None) for name in ("body", "orelse", "finalbody")):
            statements = part if isinstance(part, list) else []
            holding = [
                at for at, each in enumerate(statements) if any(n in code for n in ast.walk(each))
            ]
            found = statements[holding[0] : holding[-1] + 1] if holding else []
            is_plain = all(isinstance(each, ast.Expr) or _is_if_given(each) for each in found)
            if found and is_plain and "logged_in" not in ast.unparse(found[0]):
                after = statements[holding[-1] + 1 :][:1]
                return found + [each for each in after if _is_bare_check(each)]
    raise _refusal(f"Step {step} is not an action on a line of its own, so it cannot be replaced.")


def _is_if_given(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).startswith("replay.is_given(")


def _is_bare_check(node: ast.stmt) -> bool:
    """An earlier repair wrote it."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="confirm"), args=[])):
            return True
    return False


def _data_name(old: list[ast.stmt]) -> str | None:
    """Under which the step keeps what it reads."""
    for node in (each for statement in old for each in ast.walk(statement)):
        match node:
            case ast.Assign(targets=[ast.Subscript(ast.Name("data"), ast.Constant(str(name)))]):
                return name
            case ast.Call(
                ast.Attribute(ast.Name("data"), "setdefault"), [ast.Constant(str(name)), _]
            ):
                return name
    return None


def _parameters_of(old: list[ast.stmt], planned: PlannedStep | None) -> list[str]:
    acting = [each for each in old if not ast.unparse(each).startswith("confirm(")]
    written = [parameter_in(node) for each in acting for node in ast.walk(each)]
    return planned.parameters if planned else [*dict.fromkeys(filter(None, written))]


def _by_hand(
    manifest: Manifest, failure: Failure, steps: list[Step], own: list[Step], is_read: bool
) -> list[Step]:
    """Without looking around, and without what other steps of the skill do."""
    until = failure.until or math.inf
    since = tidied([e for e in steps if failure.time < e.time < until and not _is_in_skill(e)])
    done: list[Step] = []
    for step in since:
        places = _steps_with_its_element(manifest, step)
        if places and min(places) > failure.planned:
            break
        if places and max(places) < failure.planned:  # The task was begun again.
            done = [each for each in done if each.command != "browser_navigate"]
        elif not commands("bridge")[step.command].reads:
            done.append(step)
    done += [each for each in since if commands("bridge")[each.command].reads][-1:] * is_read
    if not done:
        message = f"Nothing has been done in place of step {failure.step}."
        raise _refusal(message, "Do that step with smart, and call this again.")
    if len({each.tab_id for each in done}) > 1:
        raise _refusal("The repair works in more than one tab.")
    refuse_if_failed(done)
    # `form_fill` may have filled some fields before it failed.
    last_call = [
        e for e in own if e.origin and own[-1].origin and e.origin.call == own[-1].origin.call
    ]
    filled = [
        e for e in last_call if _has_label(e) and checks.is_quiet(e) and not (e.error or e.differed)
    ]
    return [*(e for e in filled if not any(_is_same_element(e, other) for other in done)), *done]


def _has_label(step: Step) -> bool:
    return "target" in step.targets and bool(step.targets["target"].asked)


def _is_same_element(one: Step, other: Step) -> bool:
    prints = [
        each.targets["target"].fingerprint for each in (one, other) if "target" in each.targets
    ]
    return len(prints) == 2 and bool(prints[0]) and prints[0] == prints[1]


def _steps_with_its_element(manifest: Manifest, step: Step) -> list[int]:
    seen = step.targets["target"].fingerprint if "target" in step.targets else None
    return [
        number
        for number, planned in manifest.plan.items()
        for known in (each.fingerprint for each in planned.elements)
        if seen and known and known.kind == seen.kind and (known.name or known.field)
        if same_name(known.name, seen.name) and same_field(known, seen)
    ]


def _given_to(tree: ast.AST, number: int, own: list[Step]) -> dict[str, str]:
    """The value that a function's failed call was given, with the code that made it."""
    variables = commands("bridge")[own[-1].command].variables if own else ()
    match code_of_step(tree, number):
        case [ast.Call(func=ast.Attribute(attr=name), args=[_, value, *_])] if name != "send":
            return {str(own[-1].args.get(each)): ast.unparse(value) for each in variables[:1]}
    return {}


def _script_like(
    manifest: Manifest, damage: Damage, old: list[ast.stmt], used: list[str], done: list[Step]
) -> Script:
    """One that knows the replay's values, so that the new lines use the skill's parameters.

    Another step's parameter is used only where its value cannot be there by chance.
    """
    script = Script()
    tab = re.search(r"\btab\((\d+)\)", "".join(map(ast.unparse, old)))
    script.tabs = [""] * (int(tab[1]) - 1 if tab else 0) + [done[0].tab_id]
    passed_on = [str(v) for e in done if e.origin and e.origin.computed for v in e.args.values()]
    # The step's own parameters come last, so they win where two have one value.
    for name in sorted(manifest.parameters, key=used.__contains__):
        value = damage.params.get(name)
        if manifest.parameters[name].secret:
            script.known_passwords += [name] * (name in used)
        elif (
            value
            and not isinstance(value, bool)
            and (name in used or len(str(value)) >= _DISTINCTIVE or str(value) in passed_on)
        ):
            script.name(name, value)
    script.parameters |= {name: each.model_copy() for name, each in manifest.parameters.items()}
    return script


def _with_parameters_kept(
    code: str, uses: list[Use], used: list[str], script: Script, manifest: Manifest
) -> str:
    """A repair may enter another value than the replay's, which is still the same parameter."""
    is_given = any(each in code for each in script.given.values())
    lost = [name for name in used if not any(name in each.parameters for each in uses)]
    new = [name for name in script.parameters if name not in manifest.parameters]
    if not lost or is_given:
        return code
    if len(lost) > 1 or len(new) != 1:
        raise _refusal(
            f"What you did does not use {', '.join(lost)}, so a replay would ignore it.",
            "Run the skill again and do the step with that run's value, or edit scripts/run.py.",
        )
    del script.parameters[new[0]]
    kept = Expression(f'params["{lost[0]}"]')
    for use in uses:
        for name, argument in use.arguments.items():
            if argument.parameter == new[0]:
                code, use.arguments[name] = code.replace(argument.text, kept.text), kept
    return code


def _replan(manifest: Manifest, draft: Draft, varying: list[str], replayed: list[Step]) -> None:
    """Values that the old step or its write was known to carry stay checked."""
    number, plan = draft.number, manifest.plan
    carried = {k: v for step in plan.values() for w in step.writes for k, v in w.carries.items()}
    known = {
        each.entry: (each.entry_key, carried[each.entry_key].name)
        for each in replayed
        if each.entry_key in carried and each.planned != number
    }
    entries = planning.entries_of([draft])
    new = planning.plan_of([draft], varying, known).get(number, PlannedStep())
    for before in plan[number].writes if number in plan else ():
        for shape in new.writes:
            if (shape.method, shape.path, shape.operation) == (
                before.method,
                before.path,
                before.operation,
            ):
                moved = {each.name for each in shape.carries.values()}
                shape.carries |= {
                    k: v
                    for k, v in before.carries.items()
                    if v.name not in moved and not k.startswith(f"{number}.")
                }
    keys = {name: key for key, name in entries.values()}
    for shape in (each for other, step in plan.items() if other != number for each in step.writes):
        shape.carries = {
            keys[value.name] if key.startswith(f"{number}.") else key: value
            for key, value in shape.carries.items()
            if value.name in keys or not key.startswith(f"{number}.")
        }
    plan[number] = new


def _for_function(code: str, number: int) -> str:
    """There the helpers belong to `replay`, and each action names its place in the plan."""

    class Adapter(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.Attribute(ast.Name("replay"), node.id) if node.id in _HELPERS else node

        def visit_Call(self, node: ast.Call) -> ast.AST:
            if ast.unparse(node.func).startswith(("smart.", "bridge.")):
                node.keywords.append(ast.keyword("plan", ast.Constant(number)))
            return self.generic_visit(node)

    return ast.unparse(Adapter().visit(ast.parse(code)))
