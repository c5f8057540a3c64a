"""Chooses how to attach to a person's browser, and stores the extension's pairing secret."""

import json
import secrets

from filelock import FileLock

from tabkernel.environment import variable
from tabkernel.errors import SettingsError
from tabkernel.settings import Settings
from tabkernel.state.files import private_folder, write_private
from tabkernel_bridge.browser.attached.pairing import Pairing
from tabkernel_bridge.browser.attached.ports import ActivePort, Address
from tabkernel_bridge.browser.attached.relay import Extension
from tabkernel_bridge.chromium.transport import Connector

PAIRING_FILE = "extension.json"
_FORMAT = 1


def pairing(settings: Settings, renew: bool = False) -> Pairing:
    file = private_folder(settings.home) / PAIRING_FILE
    with FileLock(file.with_suffix(".lock"), mode=0o600):
        if renew or not file.exists():
            made = {"format": _FORMAT, "secret": secrets.token_hex(16)}
            write_private(file, json.dumps(made).encode())
    try:
        kept = json.loads(file.read_bytes())
        if kept["format"] != _FORMAT:
            raise SettingsError(f"{file} is from a newer tabkernel. Upgrade to read it.")
        return Pairing(settings.extension_port, kept["secret"])
    except (ValueError, LookupError, TypeError):
        raise SettingsError(f"{file} is damaged. Run `tabkernel extension --new-code`.") from None


def connector(settings: Settings) -> Connector | None:
    if settings.extension:
        return Extension(pairing(settings))
    if settings.attach:
        return ActivePort([settings.user_data_dir]) if settings.user_data_dir else ActivePort()
    try:
        return Address(settings.cdp_url.strip(), settings.cdp_headers) if settings.cdp_url else None
    except ValueError:
        raise SettingsError(
            f"{variable('cdp_url')} is no http or ws address. Write it as http://127.0.0.1:9222."
        ) from None
