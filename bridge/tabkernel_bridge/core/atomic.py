"""Writing a file so that a failure or a crash leaves either the old one or the whole new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any


@contextlib.contextmanager
def replacing(
    path: Path, mode: str = "wb", private: bool = False, **text: Any
) -> Iterator[IO[Any]]:
    """Open a draft that takes the file's place, and its permissions, when the block ends."""
    if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout, which cannot be replaced.
        with path.open(mode, **text) as file:
            yield file
        return
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    permissions = 0o600 if private else 0o666
    try:
        with open(
            draft, mode, opener=lambda name, flags: os.open(name, flags, permissions), **text
        ) as file:
            if not private and path.exists():
                draft.chmod(path.stat().st_mode & 0o7777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), draft):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    with replacing(path, private=private) as file:
        file.write(content)
