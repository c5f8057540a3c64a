"""A past session as JSON Lines, a notebook or a recording."""

import base64
import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from tabkernel.history.store import MOMENTS, ActionRow, Moment, Store
from tabkernel_bridge.core.secrets import WITHHELD

FORMAT = 1


def public(row: ActionRow) -> dict[str, Any]:
    """As the command line and the server show it."""
    shown = {k: v for k, v in row.items() if k not in ("bytes", "steps", "before", "after")}
    return shown | {
        "code": as_code(row),
        "text": as_text(row),
        "events": row["events"] or [],
        "screenshots": [which for which in MOMENTS if row[which]],
    }


def _picture(store: Store, row: ActionRow, which: Moment) -> dict[str, str] | None:
    found = store.picture(row, which)
    return {"media_type": found[1], "data": base64.b64encode(found[0]).decode()} if found else None


def json_lines(store: Store, session: str) -> Iterator[str]:
    for row in store.actions(session):
        line = {"format": FORMAT} | {k: v for k, v in public(row).items() if k != "screenshots"}
        line |= {f"screenshot_{which}": _picture(store, row, which) for which in MOMENTS}
        yield json.dumps(line) + "\n"


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"$secret"}:
            return f"secret({value['$secret']!r})"
        return "{" + ", ".join(f"{k!r}: {_literal(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(_literal, value))}]" if isinstance(value, list) else repr(value)


def as_code(row: ActionRow) -> str:
    params = row["params"] or {}
    if row["type"] == "cell":
        return str(params.get("code", "# This cell never ended, so its code was not kept."))
    arguments = [repr(row["type"]), *(f"{k}={_literal(v)}" for k, v in params.items())]
    return f"bridge.send({', '.join(arguments)})"


def as_text(row: ActionRow) -> str:
    outcome = row["outcome"]
    if row["type"] == "cell":
        return (
            "\n".join(filter(None, [outcome["output"].rstrip("\n"), outcome["error"]]))
            if outcome
            else ""
        )
    if not row["success"]:
        return f"{outcome['error']}: {outcome['message']}"
    if isinstance(outcome, dict) and "changes" in outcome:
        return str(outcome["changes"])
    return outcome if isinstance(outcome, str) else json.dumps(outcome, ensure_ascii=False)


def _asking_for_passwords(code: str) -> str:
    asking = re.sub(rf"([\"']){re.escape(WITHHELD)}\1", "getpass()", code)
    return code if asking == code else f"from getpass import getpass\n{asking}"


def _between(store: Store, session: str, first: int, last: int | None) -> Iterator[ActionRow]:
    return takewhile(lambda row: not last or row["id"] <= last, store.actions(session, first - 1))


def notebook(store: Store, session: str, first: int = 1, last: int | None = None) -> Iterator[str]:
    """A cell that failed is tagged, so that running them all goes on past it."""
    cells: list[dict[str, Any]] = []
    for row in _between(store, session, first, last):
        if row["cell"]:
            continue
        stream = {"output_type": "stream", "name": "stdout" if row["success"] else "stderr"}
        outputs: list[dict[str, Any]] = [stream | {"text": text}] if (text := as_text(row)) else []
        if picture := _picture(store, row, "after"):
            data = {picture["media_type"]: picture["data"]}
            outputs.append({"output_type": "display_data", "data": data, "metadata": {}})
        cells.append(
            {
                "id": f"action-{row['id']}",
                "cell_type": "code",
                "execution_count": len(cells) + 1,
                "metadata": {} if row["success"] else {"tags": ["raises-exception"]},
                "source": _asking_for_passwords(as_code(row)),
                "outputs": outputs,
            }
        )
    kernel = {"name": "tabkernel", "display_name": "tabkernel", "language": "python"}
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    yield json.dumps(whole, indent=1) + "\n"


def recording(store: Store, session: str, first: int, last: int | None) -> dict[str, Any]:
    rows = _between(store, session, first, last)
    return {"format": 1, "steps": [step for row in rows for step in row["steps"] or ()]}
