"""The user's own HTTP or SOCKS proxy, which ours passes connections on to."""

import asyncio
import contextlib
import ipaddress
import re
from base64 import b64encode
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

_PORTS = {"http": 80, "socks4": 1080, "socks5": 1080}
_FORBIDDEN = 403
_TLS_HANDSHAKE = b"\x16"


class TunnelRefused(ConnectionError):
    """Most HTTP proxies allow CONNECT only to port 443, and take plain requests themselves."""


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
            is_refused = getattr(error, "error_code", None) == _FORBIDDEN
            raise (TunnelRefused if is_refused else ConnectionError)(str(error)) from None

    async def forward(
        self, browser: asyncio.StreamReader, proxy: asyncio.StreamWriter, host: str, port: int
    ) -> bool:
        """Pass on the browser's requests, with whole URLs. False if they are encrypted."""
        origin = f"http://{f'[{host}]' if ':' in host else host}:{port}".encode()
        login = b64encode(f"{self.user}:{self.password or ''}".encode())
        added = b"\r\nProxy-Authorization: Basic %s" % login if self.user else b""
        while first := await browser.read(1):
            if first == _TLS_HANDSHAKE:
                return False
            head = first + await browser.readuntil(b"\r\n\r\n")
            proxy.write(head.replace(b" ", b" " + origin, 1)[:-4] + added + b"\r\n\r\n")
            # Over HTTP/1.1, Chromium always states the length.
            length = re.search(rb"\r\nContent-Length: (\d+)", head)
            left = int(length[1]) if length else 0
            while left:
                proxy.write(piece := await browser.readexactly(min(left, 1 << 16)))
                left -= len(piece)
                await proxy.drain()
        return True
