"""The whole text of replies that were too long, in the workspace."""

import contextlib
from collections import deque
from datetime import datetime
from pathlib import Path

from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.secrets import Secrets
from tabkernel_bridge.policy.files import Files

_FILES_KEPT = 100


class KeptReplies:
    def __init__(self, files: Files, secrets: Secrets) -> None:
        self._files = files
        self._redact = secrets.redact_stored
        self._written: deque[Path] = deque(maxlen=_FILES_KEPT)

    def keep(self, text: str) -> Path:
        path = self._files.reserve("replies", f"{datetime.now():%Y%m%d-%H%M%S-%f}.txt")
        write_atomically(path, self._redact(text).encode())
        self._written.append(path)
        for old in sorted(path.parent.glob("????????-??????*.txt"))[:-_FILES_KEPT]:
            if old != path:
                old.unlink(missing_ok=True)
        return path

    def scrub(self) -> None:
        """A value has turned out to be a password, and an earlier reply may quote it."""
        for path in self._written:
            with contextlib.suppress(OSError, UnicodeError):  # A cell has removed or rewritten it.
                text = path.read_bytes().decode()
                if (scrubbed := self._redact(text)) != text:
                    write_atomically(path, scrubbed.encode())
