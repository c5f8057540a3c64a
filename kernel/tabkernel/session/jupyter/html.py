"""Results as tables for a notebook. The worker sends data, never markup."""

import json
from html import escape
from typing import Any

_LEFT = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'


def as_html(data: str) -> str | None:
    """None for a value that reads as well in plain text."""
    try:
        return _shaped(json.loads(data))
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return None  # Not the shape it seemed.


def _shaped(value: Any) -> str | None:
    match value:
        case {"scaffold": {"dimensions": dimensions}, "site_a": a, "site_b": b}:
            rows = [[name, each["site_a"], each["site_b"]] for name, each in dimensions.items()]
            gaps = [f"{side['url']}: {g['impact']}" for side in (a, b) for g in side["gaps"]]
            return _table(["", a["url"], b["url"]], rows) + _notes(gaps)
        case {"columns": list(), "rows": list(rows), "total_rows": total}:
            return _records(rows) + _notes([f"{total} rows"])
        case {"changes": _, "events": _, "settled": _} | {"claim": _, "confidence": _}:
            return _table(
                [], [[name, item] for name, item in value.items() if item not in ("", [])]
            )
        case [dict(), *rest] if all(isinstance(each, dict) for each in rest[:-1]):
            return _records(value)
    return None


def _records(records: list[Any]) -> str:
    rows = [each for each in records if isinstance(each, dict)]
    columns = list(dict.fromkeys(name for row in rows for name in row))[:50]
    table = _table(columns, [[row.get(name) for name in columns] for row in rows[:200]])
    return table + _notes([each for each in records if not isinstance(each, dict)])


def _text(value: Any, separator: str = "\n") -> str:
    if isinstance(value, dict):
        return separator.join(f"{name}: {_text(item, ', ') or '-'}" for name, item in value.items())
    if isinstance(value, list):
        return separator.join(_text(item, ", ") for item in value)
    return "" if value is None else str(value)


def _table(header: list[Any], rows: list[list[Any]]) -> str:
    def line(tag: str, cells: list[Any]) -> str:
        return f"<tr>{''.join(f'<{tag} {_LEFT}>{_escaped(cell)}</{tag}>' for cell in cells)}</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    return f"<table>{head}<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"


def _escaped(value: Any) -> str:
    """Jupyter typesets what stands between two dollar signs in one run of text."""
    return escape(_text(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _notes(lines: list[Any]) -> str:
    return "".join(f"<p>{_escaped(line)}</p>" for line in lines)
