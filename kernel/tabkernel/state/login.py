"""A named session's folder: the browser's profile, and its cookies under encryption.

The browser itself forgets session cookies, and writes the others only now and then.
"""

import contextlib
import json
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

from tabkernel.errors import SessionError
from tabkernel.settings import home_folder
from tabkernel.state.directory import login_folder
from tabkernel.state.files import private_folder, write_private

FORMAT = 1
_IN_KEYRING = ("tabkernel-logins", "key")

Cookies = list[dict[str, Any]]


def _key_from_keyring(create: bool) -> bytes | None:
    import keyring.errors

    with contextlib.suppress(keyring.errors.KeyringError):
        if create and not keyring.get_password(*_IN_KEYRING):
            keyring.set_password(*_IN_KEYRING, Fernet.generate_key().decode())
        return (keyring.get_password(*_IN_KEYRING) or "").encode() or None
    return None


def _key(source: str | None) -> tuple[str, bytes | None]:
    """The key from that source or, with None, from the best one that there is."""
    from filelock import FileLock

    file = home_folder() / "login.key"
    with FileLock(file.with_suffix(".lock"), mode=0o600):  # Two sessions may be the first at once.
        if source == "keyring" or (source is None and not file.exists()):
            key = _key_from_keyring(create=source is None)
            if key or source:
                return "keyring", key
            write_private(file, Fernet.generate_key())
        return "file", file.read_bytes() if file.exists() else None


class Login:
    def __init__(self, name: str) -> None:
        self.folder = private_folder(login_folder(name))
        self.profile = self.folder / "profile"
        self._about = self.folder / "session.json"
        self._cookies = self.folder / "cookies.enc"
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

    def cookies(self) -> Cookies | None:
        """Raises LookupError if they cannot be decrypted, having set them aside."""
        if not self._cookies.exists():
            return None
        try:
            cipher = Fernet(_key(self.about.get("key", "file"))[1] or b"")
            self._saved = list(json.loads(cipher.decrypt(self._cookies.read_bytes())))
            self._cipher = cipher
        except (InvalidToken, ValueError):
            aside = self._cookies.replace(self.folder / "cookies.enc.unreadable")
            raise LookupError(
                f"The key to the saved cookies is missing, so they were moved to {aside}."
            ) from None
        return self._saved

    def save(self, cookies: Cookies) -> None:
        if cookies == self._saved:
            return
        if not self._cipher:
            source, key = _key(None)
            assert key
            self._cipher = Fernet(key)
            self.remember(key=source)
        write_private(self._cookies, self._cipher.encrypt(json.dumps(cookies).encode()))
        self._saved = cookies
