"""The user's own HTTP or SOCKS proxy, which ours passes connections on to."""

import asyncio
import contextlib
import ipaddress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

_PORTS = {"http": 80, "socks4": 1080, "socks5": 1080}


@dataclass(frozen=True)
class Upstream:
    scheme: str
    host: str
    port: int
    user: str | None
    password: str | None = field(repr=False)
    bypass: tuple[str, ...]

    @classmethod
    def at(cls, url: str, bypass: tuple[str, ...], stored_password: str | None) -> "Upstream":
        """Raises ValueError for what is no such address."""
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if (
            scheme := parts.scheme.replace("socks5h", "socks5")
        ) not in _PORTS or not parts.hostname:
            raise ValueError
        user = parts.username and unquote(parts.username)
        password = unquote(parts.password) if parts.password else user and stored_password
        return cls(scheme, parts.hostname, parts.port or _PORTS[scheme], user, password, bypass)

    def is_bypassed(self, host: str) -> bool:
        """By a domain with its subdomains, a pattern with *, or a network such as 10.0.0.0/8."""
        for rule in (each.lower().removeprefix(".") for each in self.bypass):
            with contextlib.suppress(ValueError):
                if ipaddress.ip_address(host) in ipaddress.ip_network(rule, strict=False):
                    return True
            if fnmatchcase(host, rule) or host.endswith(f".{rule}"):
                return True
        return False

    async def open(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        import python_socks
        from python_socks.async_.asyncio import Proxy

        kind = python_socks.ProxyType[self.scheme.upper()]
        try:
            proxy = Proxy(kind, self.host, self.port, self.user, self.password, rdns=True)
            return await asyncio.open_connection(sock=await proxy.connect(host, port))
        except (python_socks.ProxyError, python_socks.ProxyTimeoutError) as error:
            raise ConnectionError(str(error)) from None
