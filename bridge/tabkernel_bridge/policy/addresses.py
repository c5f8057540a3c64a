"""Checks URLs and hosts against the policy."""

import asyncio
import functools
import ipaddress
import re
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.policy.rules import Policy
from tabkernel_bridge.policy.upstream import Upstream
from tabkernel_bridge.scripts.conventions import words

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_SCHEME = re.compile(
    r"(javascript|data|file|blob):|[a-z][a-z0-9+.-]*:(?!\d+(/|$|\?|#))", re.IGNORECASE
)
_LOCAL_HOST = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\]|[^/:]+\.localhost)(:\d+)?(/|$)", re.I)
# Cloud metadata services that are not link-local.
_METADATA = {ipaddress.ip_address("fd00:ec2::254"), ipaddress.ip_address("100.100.100.200")}
METADATA_PATTERNS = (
    "169.254.*",
    "fe80::*",
    "::ffff:a9fe:*",
    "metadata.google.internal",
    *map(str, _METADATA),
)
UNREACHABLE = "net::ERR_CONNECTION_FAILED"  # In place of what our own proxy makes of it.
_LOGIN_URL = words("LOGIN_ADDRESS")
_SECONDS_TO_RESOLVE = 2
_REFUSALS_KEPT = 1000


def is_page_address(url: str) -> bool:
    return bool(re.match(r"https?://|about:blank($|[?#])", url, re.IGNORECASE))


def is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(
        _LOGIN_URL.search(
            f"{(parts.hostname or '').partition('.')[0]}{parts.path}#{parts.fragment}"
        )
    )


def navigable(url: str) -> str:
    """The address to open for what a caller wrote, which may lack its scheme."""
    url = re.sub(r"[\t\r\n]", "", url).strip("".join(map(chr, range(33))))
    if not _SCHEME.match(url):
        if not re.match(r"[\w\[][^\s/]*(/|$)", url):
            raise BrowserError(
                "invalid_argument",
                f"{url[:200]!r} is not a web address.",
                "Give a whole address, such as https://example.com/orders.",
            )
        return ("http://" if _LOCAL_HOST.match(url) else "https://") + url
    if not is_page_address(url):
        raise denied(
            f"Only http, https and about:blank may be opened, not {url[:60]}.",
            "Read workspace files with open(). To show your own HTML, open about:blank and "
            'call smart.evaluate("html => document.write(html)", html).',
        )
    return url


class AddressRules:
    def __init__(self, policy: Policy, own_ports: frozenset[int] = frozenset()) -> None:
        self.policy = policy
        self.own_ports = own_ports
        self.upstream: Upstream | None = None
        self.proxy_fault = ""  # Why the latest connection through it failed.
        self.server_ports: Callable[[], list[int]] = list  # Servers come and go.
        self._refusals: dict[tuple[str, int], BrowserError] = {}

    def browser_flags(self) -> list[str]:
        """These hold for every request, and cost nothing."""
        hosts = [*METADATA_PATTERNS, *(f"*:{p}" for p in self.own_ports)]
        return ["--host-resolver-rules=" + ",".join(f"MAP {host} ~NOTFOUND" for host in hosts)]

    async def check_url(self, url: str) -> None:
        """`url` comes from the browser, so every odd spelling of a host has been normalised."""
        if url.startswith(("http:", "https:")):
            await self.check_host(*_host_and_port(url))

    def refusal_of(self, url: str) -> BrowserError | None:
        """Why the latest connection to this address was refused, if it was."""
        return self._refusals.get(_host_and_port(url))

    async def check_host(self, host: str, port: int) -> list[Address]:
        """The host's addresses, if all are allowed. A denied name is not even looked up."""
        host = host.lower().strip("[]").rstrip(".")
        try:
            addresses = await self._allowed_addresses(host, port)
        except BrowserError as refusal:
            if len(self._refusals) >= _REFUSALS_KEPT:
                del self._refusals[next(iter(self._refusals))]
            self._refusals[host, port] = refusal
            raise
        self._refusals.pop((host, port), None)
        return addresses

    async def _allowed_addresses(self, host: str, port: int) -> list[Address]:
        if not self.policy.allows_domain(host):
            raise denied(f"The policy does not allow the domain {host}.")
        if port in self.own_ports or (_is_local(host) and port in self.server_ports()):
            raise denied(f"Port {port} is tabkernel's own.", "Pages cannot open it.")
        addresses = await _resolve(host)
        for address in addresses:
            self.check_address(host, address)
        return addresses

    def check_address(self, host: str, address: Address) -> None:
        address = getattr(address, "ipv4_mapped", None) or address
        if address.is_link_local or address in _METADATA:
            raise denied(f"{host} is a link-local or metadata address.", "It is never allowed.")
        if not self.policy.private_networks and not address.is_global:
            raise denied(f"{host} is on a private network, which the policy does not allow.")
        if str(address) in self.policy.domains.deny:
            raise denied(f"The policy does not allow the address {address}.")


def _host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return (parts.hostname or "").rstrip("."), parts.port or (80 if parts.scheme == "http" else 443)


def same_site(url: str, other: str) -> bool:
    """Whether they share a registrable domain, as a.shop.co.uk and b.shop.co.uk do."""
    return urlsplit(url).hostname == urlsplit(other).hostname or _site(url) == _site(other)


def _site(url: str) -> str:
    host = urlsplit(url).hostname or ""
    is_address = host.replace(".", "").isdigit() or ":" in host
    return host if is_address else _public_suffixes().privatesuffix(host) or host


@functools.cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # Slow to load, and seldom needed.

    return PublicSuffixList()


def _is_local(host: str) -> bool:
    return host in ("localhost", "127.0.0.1")  # The names that a server answers to.


async def _resolve(host: str) -> list[Address]:
    if host == "localhost" or host.endswith(".localhost"):
        return [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]
    try:
        return [ipaddress.ip_address(host)]
    except ValueError:
        lookup = asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    try:
        found = await asyncio.wait_for(lookup, _SECONDS_TO_RESOLVE)
    except (OSError, UnicodeError):  # The browser will fail too, unless a proxy knows the name.
        return []
    return [ipaddress.ip_address(entry[4][0]) for entry in found]
