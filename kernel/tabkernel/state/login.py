"""A named session's folder: the browser's profile, and its cookies under encryption.

The browser itself forgets session cookies, and writes the others only now and then.
"""

import json
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

from tabkernel.errors import SessionError
from tabkernel.state import keys
from tabkernel.state.directory import login_folder
from tabkernel.state.files import private_folder, write_private

FORMAT = 1
_LOCKED = (
    "The saved login cannot be opened, because the keyring is locked, out of reach or without its "
    "key. It is kept, and comes back when the session starts with the keyring unlocked."
)

Cookies = list[dict[str, Any]]


class Login:
    def __init__(self, name: str) -> None:
        self.folder = private_folder(login_folder(name))
        self.profile = self.folder / "profile"
        self._about = self.folder / "session.json"
        self._cookies = self.folder / "cookies.enc"
        # What was saved while the keyring was locked, which must not replace the rest.
        self._meanwhile = self.folder / "cookies.meanwhile.enc"
        self._is_locked = False
        self._cipher: Fernet | None = None
        self._saved: Cookies | None = None
        try:
            self.about: dict[str, Any] = json.loads(self._about.read_bytes())
        except FileNotFoundError:
            self.about = {"format": FORMAT}
            self.remember()
        except ValueError:
            raise self._unusable("is damaged", "Repair or delete that file.") from None
        if self.about.get("format") != FORMAT:
            raise self._unusable("is from a newer tabkernel", "Upgrade, or use another name.")

    def _unusable(self, fault: str, suggestion: str) -> SessionError:
        return SessionError("unsupported", f"{self._about} {fault}.", suggestion)

    def remember(self, **facts: Any) -> None:
        self.about |= facts
        write_private(self._about, json.dumps(self.about, indent=2).encode())

    def cookies(self) -> tuple[Cookies | None, str | None]:
        """Those that can be read, and what the user should know about any that cannot."""
        source, saved, trouble = self.about.get("key", "file"), None, None
        self._is_locked, self._cipher = False, None
        if self._cookies.exists():
            key = keys.existing(source)
            if (saved := _decrypted(self._cookies, key)) is not None:
                self._cipher = Fernet(key or b"")
            elif source == "keyring":
                self._is_locked, trouble = True, _LOCKED
            else:
                aside = self._cookies.replace(self.folder / "cookies.enc.unreadable")
                trouble = f"The key to the saved cookies is missing, so they were moved to {aside}."
        self._saved = saved
        if self._meanwhile.exists() and (
            newer := _decrypted(self._meanwhile, keys.existing("spare"))
        ):
            # The profile had the lasting cookies, so newer ones follow from them. In place of a
            # session cookie, the site may have handed out a visitor's.
            kept = [each for each in saved or () if each.get("expires", -1) <= 0]
            merged = {_identity(each): each for each in (saved or []) + newer + kept}
            saved = list(merged.values())
        return saved, trouble

    def save(self, cookies: Cookies) -> None:
        if cookies == self._saved:
            return
        if not self._cipher:
            source, key = keys.for_saving(spare=self._is_locked)
            self._cipher = Fernet(key)
            if not self._is_locked:
                self.remember(key=source)
        file = self._meanwhile if self._is_locked else self._cookies
        write_private(file, self._cipher.encrypt(json.dumps(cookies).encode()))
        if not self._is_locked:
            self._meanwhile.unlink(missing_ok=True)
        self._saved = cookies


def _decrypted(file: Path, key: bytes | None) -> Cookies | None:
    try:
        return list(json.loads(Fernet(key or b"").decrypt(file.read_bytes())))
    except (InvalidToken, ValueError):
        return None


def _identity(cookie: dict[str, Any]) -> str:
    return str([cookie.get(each) for each in ("name", "domain", "path", "partitionKey")])
