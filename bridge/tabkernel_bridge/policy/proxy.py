"""A SOCKS5 proxy for every connection of a browser that has address rules or the user's proxy.

CDP's interception misses WebSockets and workers. The proxy also connects to the very address
that it checked, so a name cannot resolve differently the second time.
"""

import asyncio
import contextlib
import ipaddress
from collections.abc import Awaitable, Callable

from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.addresses import AddressRules
from tabkernel_bridge.policy.upstream import TunnelRefused

_SUCCEEDED, _NOT_ALLOWED, _UNREACHABLE = 0, 2, 4
_BY_NAME = 3
_SECONDS_TO_CONNECT = 30
_LONGEST_HEAD = 4 << 20  # Of a request, whose URL alone may have 2 MB.

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def proxy_flags(pages: str | None, sockets: str | None) -> list[str]:
    """Chromium sends WebSockets to the proxy of the scheme `socks`, and pages to their own."""
    if not (pages or sockets):
        return []
    way = pages or "direct://"
    return [
        f"--proxy-server={f'http={way};https={way};socks={sockets}' if sockets else pages}",
        "--proxy-bypass-list=<-loopback>",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


class Proxy:
    def __init__(
        self, rules: AddressRules, admits: Callable[[str, int], Awaitable[bool]] | None = None
    ) -> None:
        self._rules = rules
        self._admits = admits

    async def start(self) -> str:
        """Listen, and return its address."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, limit=_LONGEST_HEAD)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return f"socks5://127.0.0.1:{self.port}"

    def close(self) -> None:
        self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            async with asyncio.timeout(_SECONDS_TO_CONNECT):
                place = await _read_request(reader, writer)
            is_admitted = not self._admits or await self._admits(*place)
            try:
                async with asyncio.timeout(_SECONDS_TO_CONNECT):
                    found = await self._connect(*place) if is_admitted else (_NOT_ALLOWED, None)
            except TunnelRefused as refusal:
                await self._forward(reader, writer, place, refusal)
                return
            status, site = found
            writer.write(_answer(status))
            if site:
                await asyncio.gather(_copy(reader, site[1]), _copy(site[0], writer))

    async def _forward(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        place: tuple[str, int],
        refusal: TunnelRefused,
    ) -> None:
        upstream = self._rules.upstream
        assert upstream
        answers, requests = await asyncio.open_connection(upstream.host, upstream.port)
        writer.write(_answer(_SUCCEEDED))
        answering = asyncio.create_task(_copy(answers, writer))
        with contextlib.closing(requests):
            if not await upstream.forward(reader, requests, *place):
                self._rules.proxy_fault = str(refusal)[:200]
        await answering

    async def _connect(self, host: str, port: int) -> tuple[int, Streams | None]:
        try:
            addresses = await self._rules.check_host(host, port)
        except BrowserError:
            return _NOT_ALLOWED, None
        places, connect = [*map(str, addresses)], asyncio.open_connection
        if (upstream := self._rules.upstream) and not upstream.is_bypassed(host):
            # It may know names that we do not. But the policy can check only what we resolve.
            places = [host] if self._rules.policy.private_networks else places
            connect = upstream.open  # type: ignore[assignment]
        for place in places if port != self.port else ():
            try:
                return _SUCCEEDED, await connect(place, port)
            except OSError as error:
                if isinstance(error, TunnelRefused) and place == host:
                    raise
                if connect is not asyncio.open_connection:
                    self._rules.proxy_fault = str(error)[:200]
        return _UNREACHABLE, None


def _answer(status: int) -> bytes:
    return bytes([5, status, 0, 1, 0, 0, 0, 0, 0, 0])


async def _read_request(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    _, method_count = await reader.readexactly(2)
    await reader.readexactly(method_count)
    writer.write(b"\x05\x00")
    *_, kind = await reader.readexactly(4)
    if kind == _BY_NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("latin-1")
    else:
        host = str(ipaddress.ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return host, int.from_bytes(await reader.readexactly(2))


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with contextlib.closing(target), contextlib.suppress(OSError):
        while chunk := await source.read(1 << 16):
            target.write(chunk)
            await target.drain()
