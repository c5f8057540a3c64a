"""Resource limits."""

import contextlib
import resource

_OPEN_FILES = 256


def apply(memory_mb: int, file_size_mb: int) -> None:
    for kind, limit in (
        (resource.RLIMIT_AS, memory_mb << 20),
        (resource.RLIMIT_FSIZE, file_size_mb << 20),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # It fails where the limit is lower already, and for memory on macOS. A probe tells which.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
