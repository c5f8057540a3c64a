"""Copies workspace files to and from a gateway's session, over the kernel connection."""

import base64
import contextlib
import itertools
import re
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tabkernel.errors import SessionError
from tabkernel.protocol import Chunk, FileChange, Transfer
from tabkernel.state.shipping import CHUNK_BYTES, digest, stamp_of, stamps
from tabkernel_bridge.core.atomic import replacing
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.redaction import map_strings
from tabkernel_bridge.policy.files import Files

_QUOTED = re.compile(r"""(?=["']([^"'\n\0]{1,255})["'])""")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] * (0 < len(value) < 256)
        yield from _QUOTED.findall(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class Mirror:
    def __init__(self, workspace: Path, transfer: Callable[[Transfer], Awaitable[Chunk]]) -> None:
        self.remote_workspace = ""
        self._files = Files(workspace, [])
        self._transfer = transfer
        self._sent: dict[str, tuple[int, int]] = {}

    async def send_ahead(self, request: Any) -> None:
        """The skills, and each workspace file that the request names, or a skill that it names."""
        workspace = self._files.workspace
        wanted = stamps(workspace, "skills") | stamps(workspace, "imported-skills")
        texts = set(_texts(request))
        named = {part for text in texts for part in text.split("/")}
        for script in map(Path, wanted):
            if script.parts[2:3] == ("scripts",) and script.parts[1] in named:
                texts.update(_texts((workspace / script).read_text("utf-8", "replace")))
        for text in texts:
            with contextlib.suppress(BrowserError, OSError, ValueError):
                if (file := self._files.to_save(text)).is_file():
                    wanted[file.relative_to(workspace).as_posix()] = stamp_of(file)
        for path, stamp in wanted.items():
            if self._sent.get(path) != stamp:
                await self._send(path)
                self._sent[path] = stamp

    async def _send(self, path: str) -> None:
        with (self._files.workspace / path).open("rb") as file:
            for offset in itertools.count(0, CHUNK_BYTES):
                chunk = file.read(CHUNK_BYTES)
                data = base64.b64encode(chunk).decode()
                await self._transfer(Transfer(path=path, offset=offset, data=data))
                if len(chunk) < CHUNK_BYTES:
                    return

    async def bring_back(self, changes: list[FileChange]) -> dict[str, Path]:
        """Returns where each went."""
        try:
            return {change.path: await self._fetch(change) for change in changes}
        except (BrowserError, OSError) as error:
            message = f"The work was done, but a file could not be brought back: {error}"
            raise SessionError("action_error", message, "Check the local workspace.") from None

    async def _fetch(self, change: FileChange) -> Path:
        file = self._files.to_save(change.path)
        present = digest(file) if file.is_file() else None
        if present != change.digest:
            if not (present and present == change.replaces):
                file.parent.mkdir(parents=True, exist_ok=True)
                try:
                    file.touch(exist_ok=False)
                except FileExistsError:
                    file = self._files.reserve(str(file.parent), file.name)
            with replacing(file) as target:
                for offset in range(0, change.size, CHUNK_BYTES):
                    chunk = await self._transfer(Transfer(path=change.path, offset=offset))
                    target.write(base64.b64decode(chunk.data))
        self._sent[file.relative_to(self._files.workspace).as_posix()] = stamp_of(file)
        return file

    def renamed(self, brought: dict[str, Path]) -> dict[str, Path]:
        return {
            path: file for path, file in brought.items() if file != self._files.workspace / path
        }

    def with_local_paths(self, value: Any, brought: dict[str, Path]) -> Any:
        remote, local = self.remote_workspace, self._files.workspace.as_posix()
        moved = {
            f"{remote}/{path}": file.as_posix() for path, file in self.renamed(brought).items()
        }
        places = moved | {remote: local}
        pattern = re.compile("|".join(map(re.escape, sorted(places, key=len, reverse=True))))
        return map_strings(value, partial(pattern.sub, lambda found: places[found[0]]))
