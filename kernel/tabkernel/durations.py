"""Times as people write them on a command line."""

import re


def milliseconds(text: str) -> float:
    if not (parts := re.fullmatch(r"(\d+(?:\.\d+)?)\s*(ms|s|m)?", text)):
        raise ValueError(f"{text!r} is not a time. Write 5000 (ms), 120s or 2m.")
    return float(parts[1]) * {"s": 1000, "m": 60_000}.get(parts[2], 1)
