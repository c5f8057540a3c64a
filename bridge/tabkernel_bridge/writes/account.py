"""A write as a person is shown it: in the account, and when they are asked about it."""

import time
from collections.abc import Callable
from typing import Any

from tabkernel_bridge.core.secrets import WITHHELD
from tabkernel_bridge.network.log import without_credentials
from tabkernel_bridge.writes.log import Write

_MOST_FIELDS = 200
_LONGEST_VALUE = 2000
Redact = Callable[[Any], Any]


def fields_shown(write: Write, redact: Redact) -> dict[str, Any]:
    """Redacted first, since a value that is cut short may leave a part of a secret."""
    fields: dict[str, Any] = without_credentials(redact(write.fields), WITHHELD)
    shown = {name: _clipped(value) for name, value in [*fields.items()][:_MOST_FIELDS]}
    return shown | ({"…": f"{len(fields) - len(shown)} more"} if len(fields) > len(shown) else {})


def _clipped(value: Any) -> Any:
    text = value if isinstance(value, str) else repr(value)
    return (
        value
        if len(text) <= _LONGEST_VALUE
        else f"{text[:_LONGEST_VALUE]}… ({len(text):,} characters)"
    )


def entry_of(write: Write, redact: Redact) -> dict[str, Any]:
    sent_at = time.time() - (time.monotonic() - write.sent_at)
    return {
        "time": time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(sent_at)),
        "step": write.step,
        "button": redact(write.caption),
        "method": write.method,
        "url": redact(write.url).partition("?")[0][:500],
        "operation": write.operation,
        "state": "held" if write.is_held else write.state,
        "status": write.status,
        "error": redact(write.error),
        "fields": fields_shown(write, redact),
    }
