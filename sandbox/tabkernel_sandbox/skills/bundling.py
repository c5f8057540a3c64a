"""Gathers the source of a function, with the helpers, imports and constants that it uses."""

import ast
import contextlib
import copy
import inspect
import math
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tabkernel_sandbox import tracebacks
from tabkernel_sandbox.channel import SecretHandle
from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.language import compiler
from tabkernel_sandbox.playwright.entry import OBJECTS
from tabkernel_sandbox.playwright.page import Page
from tabkernel_sandbox.printing import Records, Result
from tabkernel_sandbox.surfaces import Smart
from tabkernel_sandbox.tracing import SKILL_SUFFIX, Tracer, is_simple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MUTATORS = ("append", "extend", "add", "update", "insert", "setdefault", "pop", "remove", "clear")
_LONGEST_CONSTANT = 100_000


@dataclass
class _Piece:
    source: str
    filename: str = ""
    node: ast.AST | None = None


def _refusal(message: str, remedy: str) -> BrowserError:
    return BrowserError(message, "invalid_argument", remedy)


def bundle(function: types.FunctionType, tracer: Tracer, needs_run: bool) -> dict[str, Any]:
    """What the session compiles. A call is named by its place in a walk of its piece's tree."""
    name, run = function.__name__, tracer.runs.get(inspect.unwrap(function).__code__)
    if not name.isidentifier():
        raise _refusal("A lambda cannot be a skill.", "Define it with def.")
    if needs_run and not run:
        remedy = "Call it once with real values, and then compile it."
        raise _refusal(f"{name} has not done anything in the browser yet.", remedy)
    gathered = _Gatherer()
    gathered.add(name, function, function.__globals__, set())
    pieces = [*gathered.pieces.values()]
    places = {
        (piece.filename, (node.end_lineno, node.end_col_offset)): [number, index]
        for number, piece in enumerate(pieces)
        for index, node in enumerate(_calls_in(piece.node))
    }
    parameters = inspect.signature(function).parameters.values()
    if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in parameters):
        remedy = "Give each one a name of its own, with no * or /."
        raise _refusal(f"The parameters of {name} cannot be passed by name.", remedy)
    given = {key for each in (run.calls if run else ()) for key in each.arguments}
    objects = [each.name for each in parameters if _is_ours(each, given)]
    return {
        "function": name,
        "objects": objects,
        "doc": inspect.getdoc(function) or "",
        "is_async": inspect.iscoroutinefunction(function),
        "pieces": [piece.source for piece in pieces],
        "parameters": [_described(each) for each in parameters if each.name not in objects],
        "calls": [
            {
                "call": each.call,
                "place": places.get((each.filename, each.end)),
                "arguments": each.arguments,
            }
            for each in (run.calls if run else ())
        ],
    }


def _is_ours(parameter: inspect.Parameter, given_data: set[str]) -> bool:
    """Playwright's page, and not the number of one."""
    is_data = parameter.name in given_data or parameter.annotation in (int, str)
    return parameter.name in OBJECTS and parameter.default is parameter.empty and not is_data


def _described(parameter: inspect.Parameter) -> dict[str, Any]:
    annotation = parameter.annotation
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):  # As `bool | None`.
        kinds = [each for each in typing.get_args(annotation) if each is not types.NoneType]
        annotation = kinds[0] if len(kinds) == 1 else str
    annotation = typing.get_origin(annotation) or annotation
    return {
        "name": parameter.name,
        "required": parameter.default is parameter.empty,
        "default": parameter.default if is_simple(parameter.default) else None,
        "annotation": str(getattr(annotation, "__name__", annotation))[:100],
    }


def _calls_in(node: ast.AST | None) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)] if node else []


class _Gatherer:
    def __init__(self) -> None:
        self.pieces: dict[str, _Piece] = {}  # Each comes after what it needs.
        self._begun: set[str] = set()
        self._trees: dict[str, ast.Module | None] = {}

    def add(self, name: str, value: Any, scope: dict[str, Any], mutated: set[str]) -> None:
        if name in self._begun:
            return
        self._begun.add(name)
        if name == "page" and isinstance(value, Page):  # A replay has its own.
            return
        if isinstance(value, Smart):
            remedy = "Open the tab inside the function."
            raise _refusal(f"The function uses {name}, a tab of this session.", remedy)
        literal = _literal(value)
        piece = self._definition_of(value, name)
        if not piece and (literal is None or name in mutated):
            piece = self._binding_of(name)
        if piece and piece.node:
            self._add_needs(piece.node, scope | _closure_of(value))
        elif not piece and literal is None:
            raise _refusal(
                f"The function uses {name}, a {type(value).__name__} that no simple line makes.",
                "Make it inside the function, or pass it as a parameter.",
            )
        self.pieces[name] = piece or _Piece(f"{name} = {literal}")

    def _add_needs(self, node: ast.AST, scope: dict[str, Any]) -> None:
        for name in _free_names(node):
            if name in scope and not name.startswith("__"):
                self.add(name, scope[name], scope, _mutated_names(node))

    def _tree(self, filename: str) -> ast.Module | None:
        if filename not in self._trees:
            self._trees[filename] = None
            with contextlib.suppress(SyntaxError, ValueError):
                self._trees[filename] = compiler.parse(tracebacks.source_of(filename), filename)
        return self._trees[filename]

    def _definition_of(self, value: Any, name: str) -> _Piece | None:
        if not isinstance(value, types.FunctionType):
            return None
        code = inspect.unwrap(value).__code__
        tree = self._tree(code.co_filename) if code.co_name == name else None
        for node in ast.walk(tree) if tree else ():
            if isinstance(node, _DEFINITIONS) and _first_line(node) == code.co_firstlineno:
                return _piece(node, code.co_filename)
        return None

    def _binding_of(self, name: str) -> _Piece | None:
        """The latest statement at the top of a cell that gave the name its value, with those after
        it that set a part of that value.
        """
        later: list[ast.stmt] = []
        for filename in tracebacks.remembered():
            tree = None if filename.endswith(SKILL_SUFFIX) else self._tree(filename)
            for node in reversed([*_statements(tree.body)]) if tree else ():
                if isinstance(node, ast.Import | ast.ImportFrom):
                    named = [a for a in node.names if (a.asname or a.name.split(".")[0]) == name]
                    if named:
                        alone = copy.copy(node)
                        alone.names = named
                        return _Piece(ast.unparse(alone))
                elif _sets_part(node, name):
                    later.insert(0, node)
                elif _binds(node := _part_for(name, node), name):
                    used = {*_loaded_names(node)} if not isinstance(node, _DEFINITIONS) else set()
                    used |= {each for one in later for each in _loaded_names(one)} - {name}
                    if used & {"smart", "bridge", "open", name}:
                        return None
                    whole = ast.Module([node, *later], [])
                    return (
                        _Piece(ast.unparse(whole), "", whole) if later else _piece(node, filename)
                    )
        return None


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield from _statements(node.body) if isinstance(node, ast.If | ast.Try) else [node]


def _part_for(name: str, node: ast.stmt) -> ast.stmt:
    """Of `a, b = 1, 2`, the assignment to `name` alone."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            for target, value in zip(targets, values, strict=False):
                if getattr(target, "id", "") == name and len(targets) == len(values):
                    return ast.copy_location(ast.Assign([target], value), node)
    return node


def _binds(node: ast.stmt, name: str) -> bool:
    if isinstance(node, _DEFINITIONS):
        return node.name == name
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
    return is_assignment and any(isinstance(t, ast.Name) and t.id == name for t in targets)


def _sets_part(node: ast.stmt, name: str) -> bool:
    """As `name.key = 1` and `name["a"]["b"] = 1` do."""
    target = part = node.targets[0] if isinstance(node, ast.Assign) else None
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return target is not part and getattr(target, "id", "") == name


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _piece(node: ast.stmt, filename: str) -> _Piece:
    """With its comments, where it stands at the margin."""
    lines = tracebacks.source_of(filename).split("\n")[_first_line(node) - 1 : node.end_lineno]
    is_whole = isinstance(node, _DEFINITIONS) and not lines[0][:1].isspace()
    return _Piece("\n".join(lines) if is_whole else ast.unparse(node), filename, node)


def _loaded_names(node: ast.AST) -> Iterator[str]:
    return (n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))


def _free_names(node: ast.AST) -> list[str]:
    nodes = [*ast.walk(node)]
    local = {n.arg for n in nodes if isinstance(n, ast.arg)}
    local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    declared = [name for n in nodes if isinstance(n, ast.Global) for name in n.names]
    # A default is evaluated outside, so `limit=limit` needs the outer one.
    defaults = [d for n in nodes if isinstance(n, ast.arguments) for d in n.defaults]
    outer = [name for each in defaults for name in _loaded_names(each)]
    return [*declared, *outer, *(name for name in _loaded_names(node) if name not in local)]


def _mutated_names(node: ast.AST) -> set[str]:
    """What the run has put into such a value is no part of the skill."""
    names = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Global):
            names.update(each.names)
        elif isinstance(each, ast.Attribute | ast.Subscript) and isinstance(each.value, ast.Name):
            changes = isinstance(each.ctx, ast.Store) or getattr(each, "attr", "") in _MUTATORS
            names.update([each.value.id] if changes else [])
    return names


def _closure_of(value: Any) -> dict[str, Any]:
    is_function = isinstance(value, types.FunctionType)
    return dict(inspect.getclosurevars(inspect.unwrap(value)).nonlocals) if is_function else {}


def _is_plain(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict | list | tuple | set) and depth < 20:
        items = [*value, *value.values()] if isinstance(value, dict) else value
        is_builtin = type(value) in (dict, list, tuple, set)
        return is_builtin and all(_is_plain(each, depth + 1) for each in items)
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (str, bytes, int, bool, SecretHandle)


def _literal(value: Any) -> str | None:
    if isinstance(value, Result | Records):  # They print as lines, and not as code.
        value = value.copy()
    text = repr(value) if _is_plain(value) else None
    return text if text and len(text) <= _LONGEST_CONSTANT else None
