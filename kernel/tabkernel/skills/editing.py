"""Finds a step in a skill's script, and replaces code there without touching the rest."""

import ast


def spliced(source: str, node: ast.stmt | ast.expr, last: ast.stmt | ast.expr, text: str) -> str:
    """With `text` in place of everything from `node` to `last`."""
    lines = source.encode().split(b"\n")
    assert last.end_lineno
    before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
    after = [lines[last.end_lineno - 1][last.end_col_offset :], *lines[last.end_lineno :]]
    return (b"\n".join(before) + text.encode() + b"\n".join(after)).decode()


def plan_number(node: ast.AST) -> int | None:
    """Of a block `if step(n)`, or of a call with `plan=n`."""
    match node:
        case ast.If(test=ast.BoolOp(values=[test, *_]) | test):
            match test:
                case ast.Call(func=ast.Name(id="step"), args=[ast.Constant(value=int(number))]):
                    return number
        case ast.Call(keywords=keywords):
            for each in keywords:
                if each.arg == "plan" and isinstance(each.value, ast.Constant):
                    return each.value.value if isinstance(each.value.value, int) else None
    return None


def code_of_step(tree: ast.AST, number: int) -> list[ast.If | ast.Call]:
    found = (each for each in ast.walk(tree) if isinstance(each, ast.If | ast.Call))
    return [each for each in found if plan_number(each) == number]
