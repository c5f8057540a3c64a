"""The form that a recording and a function both take on their way to a skill."""

import ast
from dataclasses import dataclass, field
from functools import cached_property

from tabkernel_bridge.recording.format import Step


@dataclass(frozen=True)
class Expression:
    """Python that a skill's script evaluates, with what it depends on."""

    text: str

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [*ast.walk(ast.parse(f"[{self.text}]", mode="eval"))]

    @property
    def parameters(self) -> list[str]:
        found = sorted(filter(parameter_in, self._nodes), key=_place)
        return [*dict.fromkeys(str(parameter_in(node)) for node in found)]

    @property
    def parameter(self) -> str | None:
        """The parameter that it is, unchanged."""
        return parameter_in(self._nodes[2]) if len(self._nodes) > 2 else None

    @property
    def uses_data(self) -> bool:
        return any(isinstance(each, ast.Name) and each.id == "data" for each in self._nodes)

    @property
    def varies(self) -> bool:
        return bool(self.parameters) or self.uses_data

    @property
    def constant_text(self) -> str:
        keys = [each.slice for each in self._nodes if isinstance(each, ast.Subscript)]
        texts = [e for e in self._nodes if isinstance(e, ast.Constant) and e not in keys]
        return "".join(str(each.value) for each in sorted(texts, key=_place))


def _place(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def parameter_in(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(
            value=ast.Name(id="params") | ast.Attribute(attr="params"),
            slice=ast.Constant(value=str(name)),
        ):
            return name
    return None


@dataclass
class Use:
    """A recorded step as the script repeats it."""

    step: Step
    arguments: dict[str, Expression]
    # By target: the label or the selector's last part that the script gives, unless that varies.
    asked: dict[str, str] = field(default_factory=dict)

    @property
    def parameters(self) -> list[str]:
        return [*dict.fromkeys(n for each in self.arguments.values() for n in each.parameters)]


@dataclass
class Draft:
    """One step of a skill. A loop or a macro gives it several uses."""

    number: int
    uses: list[Use]

    @property
    def parameters(self) -> list[str]:
        return [*dict.fromkeys(name for each in self.uses for name in each.parameters)]
