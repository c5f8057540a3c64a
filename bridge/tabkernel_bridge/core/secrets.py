"""Passwords that a cell can type but never holds."""

import asyncio
import base64
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.redaction import SHORTEST, Redactor, is_commonplace

_PREFIX = "TABKERNEL_SECRET_"
_ORIGINS_SUFFIX = "_ORIGINS"
_IN_ADDRESS = re.compile(r"\s*(?:\w+://)?[^/:?#]*:([^/?#]+)@")
_SECONDS_TO_USE_A_CODE = 3
_TYPING_PAUSE = 3  # Seconds. A scrub of half a password would spoil what it left.
WITHHELD = "[withheld]"


@dataclass(frozen=True)
class Secret:
    """What `secret("NAME")` sends in place of text: a name, never the value."""

    name: str


class Secrets:
    """`redact` hides stored secrets from everyone. `redact_stored`, for what is written to disk,
    also hides passwords that were given as text, which their caller knows already.
    """

    def __init__(self, origins: dict[str, list[str]]) -> None:
        self._values: dict[str, str] = {}
        self._origins = {
            name.upper(): [*map(origin_of, listed)] for name, listed in origins.items()
        }
        self._shown, self._stored = Redactor(spares_data=True), Redactor(spares_words=True)
        self._typed = Redactor(spares_words=True)
        self._draft: list[tuple[Redactor, str]] = []
        self._scrubbing: asyncio.TimerHandle | None = None
        self.on_withheld: Callable[[], None] = lambda: None
        for variable, value in os.environ.items():
            name = variable.removeprefix(_PREFIX).upper()
            if variable.startswith(_PREFIX) and name.endswith(_ORIGINS_SUFFIX):
                listed = map(origin_of, value.replace(",", " ").split())
                self._origins.setdefault(name.removesuffix(_ORIGINS_SUFFIX), []).extend(listed)
            elif variable.startswith(_PREFIX):
                self._learn(name, value)
        self._listed = {name: [*each] for name, each in self._origins.items()}

    def is_meant_for(self, secret: object, origin: str) -> bool:
        """Whether the user has listed the origin for it."""
        return isinstance(secret, Secret) and origin in self._listed.get(secret.name.upper(), ())

    def redact(self, value: Any, keys: bool = True) -> Any:
        return self._typed.redact(self._shown.redact(value, keys), keys=False)

    def redact_stored(self, value: Any) -> Any:
        return self._stored.redact(value, keys=False)

    def is_password(self, text: str) -> bool:
        """Whether it is, as a whole, a secret or something that was typed as one."""
        hidden = self.redact_stored(text)
        return hidden != text and bool(re.fullmatch(r"\[(withheld|secret \w+)\]", hidden))

    def withhold(self, value: str) -> None:
        """Keep a value that was given as a password out of every file."""
        if value != WITHHELD and self._stored.learn(value, WITHHELD):
            self.on_withheld()

    def typed_by_person(self, value: str, replaces: bool) -> None:
        """Hide it from everyone. While they go on typing, each value replaces the one before."""
        for redactor, earlier in self._draft if replaces else ():
            redactor.forget(earlier)
        self._draft = [
            (each, value) for each in (self._typed, self._stored) if each.learn(value, WITHHELD)
        ]
        if self._scrubbing:
            self._scrubbing.cancel()
        self._scrubbing = asyncio.get_running_loop().call_later(_TYPING_PAUSE, self.on_withheld)

    def withhold_from_address(self, url: object) -> None:
        """The password of http://user:password@host."""
        if isinstance(url, str) and (found := _IN_ADDRESS.match(url)):
            password = unquote(found[1])
            self._shown.learn(f":{password}@", "@")
            self._stored.learn(
                f":{password}@", f":{quote(WITHHELD)}@"
            )  # Brackets would spoil the URL.
            self.withhold(password)

    async def reveal(self, secret: Secret, origin: str, takes: str = "secret") -> str:
        """The value, for a field on `origin`. It binds it if it `takes` a "secret", or a "code"."""
        name = secret.name.upper()
        await self.check_exists(secret)
        if len(self._values[name].strip()) < SHORTEST:
            raise denied(
                f"The secret {name} has fewer than {SHORTEST} characters, which cannot be kept out "
                "of replies and files.",
                "Ask the user to type it: smart.checkpoint().",
            )
        self._hide(self._values[name], f"[secret {name}]")
        if origin.startswith(("http://", "https://")) and not self._origins.get(name):
            if takes != "secret" and not (takes == "code" and _seed_in(name, self._values[name])):
                raise denied(
                    f"The secret {name} has no origins, and this field on {origin} is not one for "
                    "a password, a code or a card.",
                    "Use it in such a field first. Or the user lists the origin in "
                    "TABKERNEL_SECRET_<NAME>_ORIGINS.",
                )
            self._origins[name] = [origin]
        if origin not in self._origins.get(name, ()):
            allowed = ", ".join(self._origins.get(name, ())) or "a web site"
            raise denied(
                f"The secret {name} may be typed only on {allowed}, and this field is on "
                f"{origin if origin != '://' else 'a page without an origin'}.",
                "If this site is the right one, its origin has to be added to "
                "TABKERNEL_SECRET_<NAME>_ORIGINS.",
            )
        if seed := _seed_in(name, value := self._values[name]):
            return await self._one_time_code(name, seed)
        return value

    async def _one_time_code(self, name: str, seed: str) -> str:
        import pyotp

        try:
            generator = pyotp.parse_uri(seed)
            assert isinstance(generator, pyotp.TOTP)
            left = generator.interval - time.time() % generator.interval
            await asyncio.sleep(left if left < _SECONDS_TO_USE_A_CODE else 0)
            code = generator.now()
        except (ValueError, AssertionError):
            message = f"The secret {name} is not a TOTP seed."
            remedy = "Store the otpauth://totp/ address of the site's QR code, or its base32 key."
            raise BrowserError("invalid_argument", message, remedy) from None
        self._hide(code, f"[secret {name}]")
        return code

    def hide_basic(self, user: str, password: str) -> None:
        """The password as it stands in the header of basic authentication."""
        self._hide(base64.b64encode(f"{user}:{password}".encode()).decode(), WITHHELD)

    async def check_exists(self, value: object) -> None:
        if isinstance(value, Secret) and value.name.upper() not in self._values:
            self._learn(value.name.upper(), await asyncio.to_thread(_from_keyring, value.name))

    def _learn(self, name: str, value: str) -> None:
        self._values[name] = value
        if not is_commonplace(value):  # Until it is used, that would only spoil data.
            self._hide(value, f"[secret {name}]")
        if key := re.match(r"otpauth://.*[?&]secret=(\w+)", value):
            self._hide(key[1], f"[secret {name}]")

    def _hide(self, value: str, replacement: str) -> None:
        for redactor in (self._shown, self._stored):
            redactor.learn(value, replacement)


def _seed_in(name: str, value: str) -> str | None:
    """As an otpauth address, if the secret is one, or is a key under a name that ends in TOTP."""
    key = value.replace(" ", "").upper()
    if name.endswith("TOTP") and re.fullmatch("[A-Z2-7]{16,}=*", key):
        return f"otpauth://totp/key?secret={key}"
    return value if value.startswith("otpauth://") else None


def origin_of(text: str) -> str:
    parts = urlsplit(text.lower() if "://" in text else f"https://{text.lower()}")
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].removesuffix(default_port)}"


def with_secrets(text: str) -> str:
    """A setting's text, with the value of the secret NAME for each ${NAME}."""

    def value(found: re.Match[str]) -> str:
        return os.getenv(_PREFIX + found[1].upper()) or _from_keyring(found[1])

    return re.sub(r"\$\{(\w+)\}", value, text)


def _from_keyring(name: str) -> str:
    import keyring

    try:
        value, absent = keyring.get_password("tabkernel", name), ""
    except Exception:  # Backends let their own errors through, such as D-Bus's.
        value, absent = None, " The keyring is locked or out of reach."
    if value is None:
        raise BrowserError(
            "invalid_argument",
            f"There is no secret named {name}.{absent}",
            "Ask the user to set the environment variable TABKERNEL_SECRET_<NAME> before the "
            "session starts, or to run `keyring set tabkernel <NAME>` on its machine.",
        )
    return value
