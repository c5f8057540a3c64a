"""Writes the run.py of a skill that was compiled from a function.

The function's code stays as it was written. The steps that it made add to it: other locators
beside its selectors, and a check around each call that had an effect.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tabkernel.skills import checks
from tabkernel.skills.drafts import Draft, Expression, Use
from tabkernel.skills.folder import Kind, Name, Parameter
from tabkernel.skills.logins import login_steps
from tabkernel.skills.markdown import in_words, inert
from tabkernel.skills.parameters import kind_of, numeral_of, unused
from tabkernel.skills.values import Known, Values, call, in_quotes, is_withheld, literal
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.core.secrets import WITHHELD, Secret, Secrets
from tabkernel_bridge.core.selectors import with_whole_rows
from tabkernel_bridge.recording.format import MOST_STEPS, Located, Step
from tabkernel_bridge.recording.plan import last_part

_HEADER = """\
# Replayed in the sandbox by smart.run_skill. It is ordinary cell code, so edit it freely.
#   plan=n               names the step in skill.json, which says how to know its element after
#                        a redesign, and what it may send
#   replay.one_of(...)   tries its selectors in turn
#   replay.exactly(...)  makes a selector's last text match as a whole; whole_rows, its row's
#   replay.confirm(...)  fails unless the action went as it did when this was compiled
#   replay.params        holds the parameters
"""
_REF = re.compile(r"(\[?ref=)?e\d+\]?")
_BRITTLE = re.compile(
    r"(^|[\s>])(\[?ref=)?e\d+\b|[#.][\w-]*(\d{3}|[\da-f]{6})|#(css|ember|mui|radix)"
)
_POSITIONAL = re.compile(r"\bnth=|:(nth|first|last)-")
_NAMED_LAST = re.compile(
    r"""(?:^| >> )(?:text=(?P<text>[^"'](?:(?! >> ).)*)|role=\w+\[name=["'](?P<name>.*)["']\])$"""
)
_ANNOTATIONS: dict[str, Kind] = {
    "str": "text",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "list",
}
_DOCUMENTED = re.compile(r"^\s*(?::param )?(\w+)(?: \(.*?\))?:\s+(.+)$", re.MULTILINE)

Place = tuple[int, int]


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True, arbitrary_types_allowed=True)


class _Declared(_Model):
    name: Name
    required: bool
    default: Any
    annotation: str


class _Traced(_Model):
    call: str
    place: Place | None  # The piece, and the call's index in a walk of its tree.
    arguments: dict[str, Any]


class Bundle(_Model):
    """What the worker gathered. It is validated like any input."""

    function: Annotated[str, Field(pattern=r"^\w{1,100}$")]
    doc: str
    is_async: bool
    pieces: Annotated[list[str], Field(max_length=500)]
    parameters: Annotated[list[_Declared], Field(max_length=100)]
    objects: list[Literal["page", "context", "browser", "playwright"]]  # Parameters that we give.
    calls: Annotated[list[_Traced], Field(max_length=MOST_STEPS)]

    def steps_among(self, steps: list[Step]) -> list[Step]:
        calls = {each.call for each in self.calls}
        return [each for each in steps if each.origin and each.origin.call in calls]


@dataclass
class _Piece:
    """Source code, and insertions and replacements that leave the rest of it as it is."""

    source: str
    tree: ast.Module
    edits: list[tuple[int, int, str]] = field(default_factory=list)

    def _offset(self, line: int | None, column: int | None) -> int:
        assert line and column is not None
        lines = self.source.encode().split(b"\n")
        return sum(len(each) + 1 for each in lines[: line - 1]) + column

    def span(self, node: ast.expr) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(
            node.end_lineno, node.end_col_offset
        )

    def replace(self, node: ast.expr, text: str) -> None:
        if not any(self.span(node) == each[:2] for each in self.edits):
            self.edits.append((*self.span(node), text))

    def wrap(self, node: ast.expr, before: str, after: str) -> None:
        start, end = self.span(node)
        self.edits = [(start, start, before), *self.edits, (end, end, after)]

    def add_argument(self, node: ast.Call, text: str) -> None:
        given = [*node.args, *(each.value for each in node.keywords)]
        end = self.span(node)[1] - 1
        after_last = self.source.encode()[max((self.span(e)[1] for e in given), default=end) : end]
        has_comma = not given or b"," in re.sub(rb"#.*", b"", after_last)
        self.edits.append((end, end, text if has_comma else f", {text}"))

    def edited(self) -> str:
        text, parts, done = self.source.encode(), [], 0
        for start, end, new in sorted(self.edits, key=lambda edit: edit[:2]):
            parts += [text[done:start], new.encode()]
            done = end
        return b"".join([*parts, text[done:]]).decode()

    def constants(self) -> list[ast.expr]:
        """Strings and points, but not the parts of an f-string."""
        nodes = [*ast.walk(self.tree)]
        inner = {id(part) for n in nodes if isinstance(n, ast.JoinedStr) for part in ast.walk(n)}
        return [n for n in nodes if isinstance(n, ast.Constant | ast.Tuple) and id(n) not in inner]


def _value_of(node: ast.expr) -> Any:
    if isinstance(node, ast.Tuple):
        return [_value_of(each) for each in node.elts]
    return node.value if isinstance(node, ast.Constant) else None


class FunctionScript:
    def __init__(
        self, bundle: Bundle, steps: list[Step], secrets: Secrets, is_checked: bool = True
    ) -> None:
        self.name, self._is_checked = bundle.function, is_checked
        self.steps_in_words: list[str] = []
        self.warnings: list[str] = []
        self.drafts: list[Draft] = []
        self._asked: dict[str, str] = {}  # For a ref or a point, the selector that replaces it.
        self._bundle, self._secrets = bundle, secrets
        self._pieces = [_Piece(each, ast.parse(each)) for each in bundle.pieces]
        names = {
            getattr(n, "id", getattr(n, "name", getattr(n, "arg", "")))
            for p in self._pieces
            for n in ast.walk(p.tree)
        }
        if "replay" in names:
            message = "The function uses the name replay, which a skill needs for itself."
            raise BrowserError(
                "invalid_argument", message, "Rename it, and run the function again."
            )
        self.values = Values("replay.")
        self.parameters = self._parameters()
        typed = [
            v
            for s in steps
            for k, v in s.args.items()
            if k in commands("bridge")[s.command].variables
        ]
        read = [text for step in steps for _, text in step.values]
        self.varying = [*self.values.texts(), *(v for v in typed if isinstance(v, str)), *read]
        self._last = checks.last_action(steps)
        self._hide_passwords()
        self._add_steps(steps)

    @property
    def description(self) -> str:
        return self._bundle.doc.partition("\n\n")[0]

    @property
    def source(self) -> str:
        return self.source_taking(self.parameters)

    def source_taking(self, given: Collection[str]) -> str:
        bundle = self._bundle
        names = ", ".join(literal(each.name) for each in bundle.parameters if each.name in given)
        objects = "".join(f"{name}=replay.{name}(), " for name in bundle.objects)
        last = (
            f"{'await ' * bundle.is_async}{bundle.function}({objects}**replay.arguments({names}))"
        )
        source = "\n\n".join(
            [_HEADER, *(each.edited() + "\n" for each in self._pieces), last + "\n"]
        )
        if self._secrets.redact_stored(source) != source:
            raise BrowserError(
                "invalid_argument",
                "The function's code has a password inside other text.",
                'Make the password a parameter, or use secret("NAME").',
            )
        return source

    def _parameters(self) -> dict[str, Parameter]:
        documented, found = dict(_DOCUMENTED.findall(self._bundle.doc)), {}
        for declared in self._bundle.parameters:
            name = declared.name
            given = [each.arguments[name] for each in self._bundle.calls if name in each.arguments]
            example = given[0] if given else declared.default
            parameter = Parameter(
                required=declared.required,
                default=declared.default,
                type=_ANNOTATIONS.get(declared.annotation) or kind_of(example),
                numeral=numeral_of(example),
                description=inert(documented.get(name, ""))[:300],
            )
            is_password = (
                isinstance(example, str) and self._secrets.redact_stored(example) != example
            )
            if isinstance(example, Secret) or isinstance(declared.default, Secret) or is_password:
                stored = next(
                    (e.name for e in (example, declared.default) if isinstance(e, Secret)), None
                )
                parameter = Parameter(
                    required=not stored,
                    secret=True,
                    secret_name=stored,
                    description=parameter.description,
                )
            else:
                for value in {repr(each): each for each in given}.values():
                    self.values.add(value, f"replay.params[{literal(name)}]")
            found[name] = parameter
        return found

    def _hide_passwords(self) -> None:
        """One that is written in the code becomes a parameter."""
        names: dict[str, str] = {}
        for piece in self._pieces:
            defaults = {
                id(default): argument.arg
                for node in ast.walk(piece.tree)
                if isinstance(node, ast.arguments)
                for argument, default in zip(node.args[::-1], node.defaults[::-1], strict=False)
            }
            for node in piece.constants():
                value = _value_of(node)
                if not isinstance(value, str) or not is_withheld(
                    hidden := self._secrets.redact_stored(value)
                ):
                    continue
                if defaults.get(id(node)) in self.parameters:
                    piece.replace(node, "None")
                elif hidden == WITHHELD or re.fullmatch(r"\[secret \w+\]", hidden):
                    name = names.setdefault(value, unused("password", self.parameters))
                    self.parameters[name] = Parameter(required=True, secret=True)
                    piece.replace(node, f"replay.params[{literal(name)}]")

    def _add_steps(self, steps: list[Step]) -> None:
        places = {each.call: each.place for each in self._bundle.calls}
        by_place: dict[Place, dict[str, list[Step]]] = defaultdict(lambda: defaultdict(list))
        for step in steps:
            if step.origin and (place := places[step.origin.call]):
                by_place[place][step.origin.call].append(step)
        login, guard = login_steps(steps), ""
        for place, calls in by_place.items():
            piece = self._pieces[place[0]]
            node = [each for each in ast.walk(piece.tree) if isinstance(each, ast.Call)][place[1]]
            runs = [*calls.values()]
            number = len(self.steps_in_words) + 1
            for step in runs[0]:
                words = in_words(step, self._use(step, runs).parameters, False)
                self.steps_in_words.append(words + ", repeatedly" * (len(runs) > 1))
            if not _method_of(runs[0][0]):  # A locator is built, so no selector is written out.
                self._add_locators(piece, node, [step for run in runs for step in run])
            else:  # One of its methods may look before it acts.
                runs = [run for run in runs if _are_actions(run)] or runs
            if self._is_checked and _is_direct_action(node, runs[0]):
                self.drafts.append(Draft(number, [self._use(e, runs) for run in runs for e in run]))
                piece.add_argument(node, f"plan={number}")
            # The way to a login leads elsewhere for a user who is logged in.
            if self._is_checked and not (login and runs[0][0] is steps[0]):
                self._add_check(piece, node, [run[-1] for run in runs])
            if len(runs) == 1 and any(runs[0][0] is each for each in login):
                guard = guard or self._login_guard(login)
                piece.wrap(node, f"(replay.logged_in({guard}) or ", ")")
        self._check_refs()

    def _use(self, step: Step, runs: list[list[Step]]) -> Use:
        found = {name: self.values.in_text(str(each)) for name, each in step.args.items()}
        use = Use(step, {name: Expression(each) for name, each in found.items() if each})
        for name, target in step.targets.items():
            asked = {self._asked_for(each, name) for run in runs for each in run}
            own = self._asked_for(step, name)
            is_fixed = bool(target.asked) or (len(asked) == 1 and not self._is_data(own))
            use.asked[name] = own if is_fixed and not own.startswith("ref=") else ""
        return use

    def _asked_for(self, step: Step, name: str) -> str:
        if name in step.targets and step.targets[name].asked:
            return step.targets[name].asked
        given = step.args.get(name, "")
        return last_part(self._asked.get(repr(given), given if isinstance(given, str) else ""))

    def _is_data(self, locator: str) -> bool:
        """It names a value of this run, and so would lead to the wrong element in another."""
        data = Values(known=[Known(text, "x", is_named=len(text) > 2) for text in self.varying])
        is_in_css = any(len(each) > 2 and each in locator for each in self.values.texts())
        return is_withheld(locator) or is_in_css or bool(data.in_locator(locator))

    def _login_guard(self, login: list[Step]) -> str:
        first = self.values.only().target(login[0].targets["target"].locators, None) or '""'
        user = dict.fromkeys(name for step in login for name in self._use(step, []).parameters)
        return ", ".join([first, *(f"replay.params[{literal(name)}]" for name in user)])

    def _add_locators(self, piece: _Piece, node: ast.Call, steps: list[Step]) -> None:
        uses: dict[str, list[Located]] = defaultdict(list)
        for step in steps:
            for name, located in step.targets.items():
                if name in step.args:
                    uses[repr(step.args[name])].append(located)
        own = {id(each) for each in [*node.args, *(each.value for each in node.keywords)]}
        for given, found in uses.items():
            value = ast.literal_eval(given)
            value = list(value) if isinstance(value, tuple) else value
            if node.args and self._names_a_parameter(node.args[0], value, found):
                piece.wrap(node.args[0], "replay.exactly(", ")")
            is_built = node.args and isinstance(node.args[0], ast.JoinedStr | ast.BinOp)
            if is_built and _found_by_whole_row(value, found):
                piece.wrap(node.args[0], "replay.whole_rows(", ")")
            if not (written := self._target(value, found)):
                continue
            # A ref means the same wherever it is written, and may have reached the call by a name.
            is_ref = isinstance(value, str) and _REF.fullmatch(value)
            for each in self._pieces if is_ref else [piece]:
                for constant in each.constants():
                    if _value_of(constant) == value and (is_ref or id(constant) in own):
                        each.replace(constant, written)

    def _names_a_parameter(self, argument: ast.expr, given: Any, found: list[Located]) -> bool:
        """Whether a built selector ends on a value that was the element's whole name."""
        ending = isinstance(given, str) and _NAMED_LAST.search(given)
        if not (ending and isinstance(argument, ast.JoinedStr | ast.BinOp)):
            return False
        name = ending["text"] or ending["name"]
        whole = (f"text={in_quotes(name)}", f"[name={in_quotes(name)}][exact]")
        return name in self.varying and all(
            any(each.endswith(whole) for each in one.locators) for one in found
        )

    def _target(self, given: Any, found: list[Located]) -> str | None:
        """The author's selector comes first. It may mean "the first row", whatever that is."""
        common = [
            each for each in found[0].locators if all(each in other.locators for other in found)
        ]
        is_planned = self._is_checked and bool(found[0].fingerprint)
        if isinstance(given, list) or _BRITTLE.search(given):
            others = [each for each in common if each != given]
            if not (is_planned and others) or any(map(self._is_data, others)):
                return self.values.target(others, None)
            self._asked[repr(given)] = others[0]
            return literal(others[0])
        is_stricter = _found_by_whole_row(given, found)
        given = with_whole_rows(given) if is_stricter else given
        lasting = [each for each in common if each != given and not self._is_data(each)]
        if lasting and not (is_planned or _POSITIONAL.search(given)):
            return call("replay.one_of", [*map(literal, [given, *lasting])], None)
        return literal(given) if is_stricter else None

    def _add_check(self, piece: _Piece, node: ast.Call, steps: list[Step]) -> None:
        if not _are_actions(steps):
            return
        each_run = [
            checks.checks_for(each, self.values, self.varying, each is self._last) for each in steps
        ]
        stated = {k: v for k, v in each_run[0].items() if all(run.get(k) == v for run in each_run)}
        if allowed := {run["allow"][1:-1] for run in each_run if "allow" in run}:
            stated["allow"] = literal(" ".join(sorted(allowed)))
        if errors := [e for run in each_run for e in ast.literal_eval(run.get("errors", "[]"))]:
            stated["errors"] = literal([*dict.fromkeys(errors)])
        if stated or not checks.is_quiet(steps[0]):
            piece.wrap(
                node, "replay.confirm(", "".join(f", {k}={v}" for k, v in stated.items()) + ")"
            )

    def _check_refs(self) -> None:
        for piece in self._pieces:
            edited = {each[:2] for each in piece.edits}
            for node in piece.constants():
                value = _value_of(node)
                if (
                    isinstance(value, str)
                    and _REF.fullmatch(value)
                    and piece.span(node) not in edited
                ):
                    self.warnings.append(
                        f"The ref {value} was not used in the last run, or has no lasting locator, "
                        "so that line will fail in a replay. Give it a selector."
                    )


def _is_direct_action(node: ast.Call, steps: list[Step]) -> bool:
    """As `smart.click(...)`, and not a call that makes one, such as `map(smart.click, ...)`."""
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
    method = _method_of(steps[0])
    is_ours = name == method if method else name == "send" or name in commands("smart")
    return is_ours and _are_actions(steps)


def _are_actions(steps: list[Step]) -> bool:
    return all(commands("bridge")[each.command].acts for each in steps)


def _method_of(step: Step) -> str:
    return step.origin.method if step.origin else ""


def _found_by_whole_row(given: Any, found: list[Located]) -> bool:
    """Whether the row's words were all of one of its cells, each time."""
    whole = with_whole_rows(given) if isinstance(given, str) else given
    return whole != given and all(whole in each.locators for each in found)
