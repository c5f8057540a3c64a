"""Plans, verifies, shows and applies an edit of an MCP client's configuration file."""

import contextlib
import difflib
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabkernel.installer import json_edit, toml_edit, yaml_edit
from tabkernel.installer.catalogue import NAME, Client, Entry
from tabkernel.state.files import write_private
from tabkernel_bridge.core.atomic import write_atomically

_EDITORS: dict[str, Any] = {".toml": toml_edit, ".yaml": yaml_edit}
_BOM = "\ufeff"
_BACKUP = ".tabkernel-backup"
_LARGEST_FILE = 64 << 20


class Untouchable(Exception):
    """Why a file is left as it is."""


@dataclass(frozen=True)
class Change:
    """None stands for no file. A backup that is being put back is `restored`."""

    file: Path
    old: str | None
    new: str | None
    restored: Path | None = None

    def diff(self) -> str:
        old, new = ((text or "").removeprefix(_BOM).splitlines() for text in (self.old, self.new))
        return "\n".join([*difflib.unified_diff(old, new, n=0, lineterm="")][2:])

    def make(self, private: bool) -> Path | None:
        """Returns the backup. A link stays a link."""
        file, backup = self.file.resolve(), None
        if _read(file) != self.old:
            raise Untouchable("Something else has just changed it. Run this again")
        if self.new is None:
            file.unlink()
            with contextlib.suppress(OSError):
                file.parent.rmdir()
            return None
        file.parent.mkdir(parents=True, exist_ok=True)
        if self.old is not None and not self.restored:
            names = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
            backups = (Path(f"{self.file}{_BACKUP}{name}") for name in names)
            write_private(backup := next(b for b in backups if not b.exists()), self.old.encode())
        write_atomically(file, self.new.encode(), private=private or self.old is None)
        if self.restored:
            self.restored.unlink()
        return backup


def _read(file: Path) -> str | None:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise Untouchable(f"It is larger than {_LARGEST_FILE >> 20} MB")
        return file.read_bytes().decode()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Untouchable(f"It cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise Untouchable("It is not UTF-8. Save it as UTF-8") from None


class ConfigFile:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._editor = _EDITORS.get(client.file.suffix, json_edit)
        self._text = _read(client.file)
        self.entry: Entry | None = self._split(self._text or "")[1]

    def setting(self, entry: Entry) -> Change | None:
        if entry == self.entry:
            return None
        return Change(self._client.file, self._text, self._edited(self._text or "", entry))

    def removing(self) -> Change | None:
        """A file that nothing else has changed since becomes exactly what it was."""
        file = self._client.file
        if self.entry is None or self._text is None:
            return None
        for backup in sorted(file.parent.glob(f"{file.name}{_BACKUP}*")):
            with contextlib.suppress(Untouchable):
                earlier = _read(backup) or ""
                if (
                    self._split(earlier)[1] is None
                    and self._edited(earlier, self.entry) == self._text
                ):
                    return Change(file, self._text, earlier, backup)
        is_ours = self._edited("", self.entry) == self._text and not file.is_symlink()
        return Change(file, self._text, None if is_ours else self._edited(self._text, None))

    def _split(self, text: str) -> tuple[Any, Entry | None]:
        """Everything else that it says, and our entry."""
        section = self._client.section
        try:
            data = self._editor.load(text.removeprefix(_BOM))
        except (ValueError, RecursionError) as error:
            raise Untouchable(f"It cannot be parsed: {error}") from None
        servers = data.get(section) if isinstance(data, dict) else []
        if not isinstance(servers, dict | None) or not isinstance(
            (servers or {}).get(NAME, {}), dict
        ):
            raise Untouchable(
                f"It should hold an object, in which {section} has one for each server"
            )
        others = dict(servers or {})
        entry = others.pop(NAME, None)
        return data | {section: others}, entry

    def _edited(self, text: str, entry: Entry | None) -> str:
        bom, body = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        line_end = "\r\n" if 0 < body.count("\r\n") == body.count("\n") else "\n"
        try:
            body = str(
                self._editor.edit(body.replace(line_end, "\n"), self._client.section, NAME, entry)
            )
            if self._split(body) == (self._split(text)[0], entry):
                return bom + body.replace("\n", line_end)
        except (ValueError, Untouchable):
            pass  # Reported below, as is any edit that does not come out right.
        raise Untouchable("It is laid out in a way that cannot be edited safely. Edit it by hand")


def whole_file(file: Path, text: str | None) -> Change | None:
    """For a file that is ours alone."""
    old = _read(file)
    return None if old == text else Change(file, old, text)
