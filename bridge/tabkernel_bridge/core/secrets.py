"""Passwords that a cell can type but never holds."""

import asyncio
import html
import json
import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, quote_plus, urlsplit

from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.rules import denied

_PREFIX = "TABKERNEL_SECRET_"
_ORIGINS_SUFFIX = "_ORIGINS"
# Shorter values occur in ordinary text too often to be blanked out.
_SHORTEST_REDACTED = 4


@dataclass(frozen=True)
class Secret:
    """What `secret("NAME")` sends in place of text: a name, never the value."""

    name: str


class Redactor:
    def __init__(self) -> None:
        self._replacements: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None

    def learn(self, value: str, replacement: str) -> bool:
        """Returns whether the value is new."""
        if len(value) < _SHORTEST_REDACTED or value in self._replacements:
            return False
        escaped = json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1], html.escape(value)
        in_urls = quote(value, safe=""), quote(value, safe="!*'()"), quote_plus(value, safe="*")
        self._replacements |= dict.fromkeys([value, *escaped, *in_urls], replacement)
        longest_first = sorted(self._replacements, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))
        return True

    def redact(self, value: Any, keys: bool = True) -> Any:
        if not self._pattern:
            return value
        if isinstance(value, str):
            return self._pattern.sub(lambda found: self._replacements[found[0]], value)
        if isinstance(value, list):
            return [self.redact(item, keys) for item in value]
        if isinstance(value, dict):
            return {self.redact(k) if keys else k: self.redact(v, keys) for k, v in value.items()}
        return value


class Secrets:
    def __init__(self, origins: dict[str, list[str]]) -> None:
        self._values: dict[str, str] = {}
        self._origins = {name.upper(): [*map(_origin, listed)] for name, listed in origins.items()}
        self._redactor = Redactor()
        self.redact = self._redactor.redact
        for variable, value in os.environ.items():
            name = variable.removeprefix(_PREFIX).upper()
            if variable.startswith(_PREFIX) and name.endswith(_ORIGINS_SUFFIX):
                listed = map(_origin, value.replace(",", " ").split())
                self._origins.setdefault(name.removesuffix(_ORIGINS_SUFFIX), []).extend(listed)
            elif variable.startswith(_PREFIX):
                self._learn(name, value)

    async def reveal(self, secret: Secret, origin: str) -> str:
        """The value, for typing into a page of `origin`."""
        name = secret.name.upper()
        await self.check_exists(secret)
        if origin.startswith(("http://", "https://")) and not self._origins.get(name):
            self._origins[name] = [origin]
        if origin not in self._origins.get(name, ()):
            allowed = ", ".join(self._origins.get(name, ())) or "a web site"
            raise denied(
                f"The secret {name} may be typed only on {allowed}, and this field is on "
                f"{origin if origin != '://' else 'a page without an origin'}.",
                "If this site is the right one, its origin has to be added to "
                "TABKERNEL_SECRET_<NAME>_ORIGINS.",
            )
        return self._values[name]

    async def check_exists(self, value: object) -> None:
        if isinstance(value, Secret) and value.name.upper() not in self._values:
            self._learn(value.name.upper(), await asyncio.to_thread(_from_keyring, value.name))

    def _learn(self, name: str, value: str) -> None:
        self._values[name] = value
        self._redactor.learn(value, f"[secret {name}]")


def _origin(text: str) -> str:
    parts = urlsplit(text.lower() if "://" in text else f"https://{text.lower()}")
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"


def _from_keyring(name: str) -> str:
    import keyring.errors

    try:
        value = keyring.get_password("tabkernel", name)
    except keyring.errors.KeyringError:
        value = None
    if value is None:
        raise BrowserError(
            "invalid_argument",
            f"There is no secret named {name}.",
            "On the session's machine, a person runs `keyring set tabkernel <NAME>`, or sets "
            "TABKERNEL_SECRET_<NAME> before the session starts.",
        )
    return value
