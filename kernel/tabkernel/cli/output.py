"""How the commands print notices, and the one JSON object of `run` and `session`."""

import json
import sys
from collections.abc import Callable
from typing import Any

from tabkernel.framing import Notice
from tabkernel_bridge.core.errors import CodedError


def print_notice(notice: Notice) -> None:
    print(notice.text, file=sys.stderr, flush=True)


def print_answer(command: str, name: str | None, work: Callable[[], Any]) -> int:
    try:
        ok, rest = True, {"result": work()}
    except CodedError as error:
        failure = {"error": error.code, "message": error.message, "suggestion": error.suggestion}
        ok, rest = False, failure | {"snapshot": error.details.get("snapshot")}
    text = json.dumps({"ok": ok, "command": command, "session": name} | rest, ensure_ascii=False)
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    sys.stdout.flush()
    return int(not ok)
