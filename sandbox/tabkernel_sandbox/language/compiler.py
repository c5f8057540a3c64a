"""From a cell's source to its value."""

import ast
import inspect
import textwrap
import types
from collections.abc import Coroutine, Iterator
from typing import Any

from tabkernel_sandbox.language import RefusedSyntax
from tabkernel_sandbox.language.policy import CellPolicy

_VALUE = "<value>"
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def run(source: str, filename: str, variables: dict[str, Any]) -> Any:
    """Run a cell, and return its last expression or what it returned."""
    tree = restrict(source, filename)
    if any(isinstance(node, ast.Return) for node in _outside_scopes(tree)):
        return finish(types.FunctionType(_as_function(tree, filename), variables)())
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        keep = ast.Assign([ast.Name(_VALUE, ast.Store())], last.value)
        tree.body[-1] = ast.copy_location(keep, last)
    finish(eval(_compile(tree, filename), variables))
    return variables.pop(_VALUE, None)


def restrict(source: str, filename: str) -> ast.Module:
    try:
        tree: ast.Module = CellPolicy(filename).visit(parse(source, filename))
    except (RecursionError, MemoryError):  # The parser reports deep nesting as either.
        raise RefusedSyntax("The cell is nested too deeply. Split the expression up.") from None
    return tree


def parse(source: str, filename: str) -> ast.Module:
    try:
        return ast.parse(source, filename)
    except IndentationError:  # Perhaps the whole cell is indented.
        dedented = textwrap.dedent(source)
    return ast.parse(dedented, filename)


def finish(result: Coroutine[Any, Any, Any] | Any) -> Any:
    """Run a cell that awaits to its end. Most cells never pay for importing asyncio."""
    if not inspect.iscoroutine(result):
        return result
    from tabkernel_sandbox.language import aio

    return aio.run(result)


def _compile(tree: ast.Module, filename: str) -> types.CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    ast.fix_missing_locations(tree)
    code: types.CodeType = compile(tree, filename, "exec", flags, dont_inherit=True)
    return code


def _outside_scopes(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        for child in ast.iter_child_nodes(pending.pop()):
            yield child
            if not isinstance(child, _SCOPES):
                pending.append(child)


class _DropAnnotations(ast.NodeTransformer):
    """A name cannot be both annotated and declared global."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.AnnAssign):
            plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
            return ast.copy_location(plain, node)
        return node if isinstance(node, (*_SCOPES, ast.expr)) else self.generic_visit(node)


def _as_function(tree: ast.Module, filename: str) -> types.CodeType:
    """The cell as a function whose names are all global, so that `return` has its usual meaning."""
    body = _DropAnnotations().visit(tree).body
    if isinstance(last := body[-1], ast.Expr):
        body[-1] = ast.copy_location(ast.Return(last.value), last)
    awaits = any(
        isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(node, "is_async", 0)
        for node in _outside_scopes(tree)
    )
    module = ast.parse("async def cell(): pass" if awaits else "def cell(): pass")
    function: Any = module.body[0]
    function.name, function.body = "<module>", body

    def compiled() -> types.CodeType:
        constants = _compile(module, filename).co_consts
        return next(each for each in constants if isinstance(each, types.CodeType))

    draft = compiled()
    if names := [*draft.co_varnames, *draft.co_cellvars]:
        function.body = [ast.Global(names), *body]
    return compiled()
