"""The bearer token: the one in the settings, or else one that is made once and kept."""

import re
import secrets
from pathlib import Path

from filelock import FileLock

from tabkernel.environment import variable
from tabkernel.errors import SettingsError
from tabkernel.settings import Settings
from tabkernel.state.files import private_folder, write_private


def token_file(settings: Settings) -> Path:
    return settings.home / "token"


def bearer_token(settings: Settings, create: bool = True) -> str:
    token, source = settings.token, variable("token")
    if not (token or create or token_file(settings).exists()):
        return ""
    if not token:
        file = private_folder(settings.home) / token_file(settings).name
        with FileLock(file.with_suffix(".lock"), mode=0o600):
            if not file.exists():
                write_private(file, secrets.token_urlsafe(32).encode())
        token, source = file.read_text(encoding="utf-8-sig", errors="replace"), str(file)
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise SettingsError(
            f"{source} cannot be a token. Use ASCII without spaces, or remove it to have one made."
        )
    return token.strip()
