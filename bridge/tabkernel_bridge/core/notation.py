"""How an element is written in snapshots, overviews and changes."""

import json
from collections.abc import Sequence

quote = json.JSONEncoder(ensure_ascii=False).encode


def written(
    role: str, name: str = "", states: Sequence[str] = (), ref: str = "", value: str = ""
) -> str:
    """Such as `textbox "Town" [required] [ref=e3]: Oslo`."""
    text = f"{role} {quote(name)}" if name else role
    for state in states:
        text += f" [{state}]"
    if ref:
        text += f" [ref={ref}]"
    return f"{text}: {value}" if value else text
