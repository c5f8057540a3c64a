"""Checks upload and save paths against the workspace and the policy."""

import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tabkernel_bridge.core.errors import BrowserError, denied

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


class Files:
    def __init__(
        self, workspace: Path, upload_folders: list[Path], skill_folders: Sequence[Path] = ()
    ) -> None:
        self.skill_folders = skill_folders  # Read for skills, after the workspace's own.
        self.workspace = workspace.resolve()
        self._upload_folders = [self.workspace, *(f.expanduser().resolve() for f in upload_folders)]

    def to_save(self, path: str) -> Path:
        real = self.resolve(path)
        if not real.is_relative_to(self.workspace):
            raise denied(
                f"{path} is outside the workspace ({self.workspace}).",
                'Give a relative path, such as "shots/page.png".',
            )
        return real

    def to_write(self, path: str) -> Path:
        """With its folder made."""
        real = self.to_save(path)
        real.parent.mkdir(parents=True, exist_ok=True)
        return real

    def to_upload(self, path: str) -> Path:
        real = self.resolve(path)
        inside = [real.relative_to(f) for f in self._upload_folders if real.is_relative_to(f)]
        if not inside:
            raise denied(
                f"{path} is outside the workspace ({self.workspace}) and the upload folders.",
                "Put the file in the workspace, or have its folder added to the policy's "
                "upload_folders.",
            )
        if all(any(part.startswith(".") for part in each.parts) for each in inside):
            raise denied(f"{path} is a dot file or lies in a dot folder.", "Upload another file.")
        if not real.is_file():
            raise BrowserError(
                "invalid_argument",
                f"There is no file {path}.",
                "Paths are relative to the workspace; pathlib.Path().iterdir() lists it.",
            )
        return real

    def reserve(self, folder: str, name: str) -> Path:
        """Make a new, empty file with a name like this, so that no other session takes it."""
        safe = Path(re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).lstrip(". ") or "file")
        if _WINDOWS_DEVICE.match(safe.name):
            safe = Path(f"_{safe}")
        stem = safe.stem.encode(errors="replace")[:150].decode(errors="ignore")
        directory = self.to_save(folder)
        directory.mkdir(parents=True, exist_ok=True)
        tags = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
        while True:
            path = directory / f"{stem}{next(tags)}{safe.suffix[:20]}"
            with contextlib.suppress(FileExistsError):
                if not os.path.lexists(path):  # Windows has another error for a folder.
                    path.touch(exist_ok=False)
                    return path

    def resolve(self, path: str) -> Path:
        if "\0" in path:
            raise BrowserError("invalid_argument", "The path has a NUL in it.", "Remove it.")
        joined = self.workspace / path
        # Merely resolving a UNC path makes Windows log in to that host, as the user.
        drives = {each.drive.lower() for each in (*self._upload_folders, *self.skill_folders)}
        is_foreign = len(joined.drive) > len("C:") and joined.drive.lower() not in drives
        return joined if is_foreign else joined.resolve()
