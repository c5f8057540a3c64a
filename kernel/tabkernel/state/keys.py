"""The keys under which logins are saved: one in the system keyring or, without one, in a file."""

import contextlib
import threading
from concurrent.futures import Future
from typing import Literal

from cryptography.fernet import Fernet

from tabkernel.environment import home_folder
from tabkernel.state.files import write_private

Source = Literal["keyring", "file", "spare"]
_FILES = {"file": "login.key", "spare": "spare.key"}
_IN_KEYRING = ("tabkernel-logins", "key")
_SECONDS_TO_UNLOCK = 20


class KeyringUnavailable(Exception):
    """It is absent or locked, or nobody has answered its prompt."""


def from_keyring(create: bool = False) -> bytes | None:
    def ask() -> None:
        try:
            import keyring

            if not (stored := keyring.get_password(*_IN_KEYRING)) and create:
                keyring.set_password(*_IN_KEYRING, Fernet.generate_key().decode())
                stored = keyring.get_password(*_IN_KEYRING)
            answer.set_result(stored.encode() if stored else None)
        except Exception as error:  # Backends let their own errors through, such as D-Bus's.
            answer.set_exception(error)

    answer: Future[bytes | None] = Future()
    threading.Thread(target=ask, daemon=True).start()  # Its prompt may never be answered.
    try:
        return answer.result(_SECONDS_TO_UNLOCK)
    except Exception as error:
        raise KeyringUnavailable(type(error).__name__) from None


def existing(source: Source) -> bytes | None:
    with contextlib.suppress(KeyringUnavailable, FileNotFoundError):
        return from_keyring() if source == "keyring" else _file_key(source, create=False)
    return None


def for_saving(spare: bool) -> tuple[Source, bytes]:
    """The best key, made if need be. The spare one stands in for a keyring that is locked."""
    from filelock import FileLock

    with FileLock(home_folder() / "login.lock", mode=0o600):  # Two may be the first at once.
        source: Source = "spare" if spare else "file"
        if not spare and not (home_folder() / _FILES[source]).exists():
            with contextlib.suppress(KeyringUnavailable):
                if key := from_keyring(create=True):
                    return "keyring", key
        return source, _file_key(source, create=True)


def _file_key(source: Source, create: bool) -> bytes:
    file = home_folder() / _FILES[source]
    if create and not file.exists():
        write_private(file, Fernet.generate_key())
    return file.read_bytes()
