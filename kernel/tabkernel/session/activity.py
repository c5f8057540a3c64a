"""What the session is doing now, for a person who watches it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

STOPPED = "The user stopped this in the live view. Ask them before you go on."


@dataclass
class Activity:
    id: int
    note: Callable[[str], None]
    code: str = ""  # Empty for a lone command.
    step: str = ""
    line: int = 0
    began_at: float = field(default_factory=time.monotonic)
