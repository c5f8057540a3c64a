"""A loopback proxy between the browser and one app, which spoils one exchange when told to."""

import asyncio
import contextlib
import random
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

SERVER_ERROR = (
    b"HTTP/1.1 500 Internal Server Error\r\nContent-Type: text/html\r\nContent-Length: 30\r\n"
    b"Connection: close\r\n\r\n<h1>Internal Server Error</h1>"
)
MESSAGE = "MESSAGE"


@dataclass(frozen=True)
class Exchange:
    """The nth page, fetch or socket message of its name since `Proxy.begin`."""

    name: str
    nth: int


@dataclass
class Fault:
    kind: str  # delay, drop, error or logout
    at: Exchange
    seconds: float = 0
    has_struck: bool = False


class Proxy:
    def __init__(self, app):
        self._port = app.port
        self._connections = set()
        self.begin(None)

    def begin(self, fault):
        self.fault, self.seen, self.sizes = fault, [], {}
        self._dice = random.Random(1)

    @contextlib.asynccontextmanager
    async def running(self):
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, limit=1 << 20)
        port = server.sockets[0].getsockname()[1]
        self.browser_args = f"--proxy-server=127.0.0.1:{port} --proxy-bypass-list=<-loopback>"
        try:
            yield self
        finally:
            server.close()
            for task in self._connections:
                task.cancel()

    def _strikes(self, name):
        exchange = Exchange(name, sum(each.name == name for each in self.seen))
        self.seen.append(exchange)
        strikes = self.fault and self.fault.at == exchange
        if strikes:
            self.fault.has_struck = True
        return exchange, self.fault if strikes else None

    async def _serve(self, reader, writer):
        self._connections.add(task := asyncio.current_task())
        with (
            contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError),
            contextlib.closing(writer),
        ):
            head = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
            method, target, _ = head.split(" ", 2)
            url = urlsplit(target if "://" in target else f"//{target}")
            if (url.hostname, url.port) == ("127.0.0.1", self._port):  # No page gets further.
                from_app, to_app = await asyncio.open_connection(url.hostname, url.port)
                with contextlib.closing(to_app):
                    relay = self._tunnel if method == "CONNECT" else self._request
                    await relay(head, reader, writer, from_app, to_app)
        self._connections.discard(task)

    async def _request(self, head, reader, writer, from_app, to_app):
        """One to a connection."""
        length = re.search(r"(?im)^content-length: (\d+)", head)
        body = await reader.readexactly(int(length[1])) if length else b""
        method, target, _ = head.split(" ", 2)
        exchange = fault = None
        if re.search(r"(?im)^sec-fetch-dest: (document|iframe|empty)", head):
            operation = re.search(rb'"method": ?"([\w.]+)"', body)
            name = f"{method} {urlsplit(target).path} {operation[1].decode() if operation else ''}"
            exchange, fault = self._strikes(name.strip())
        sizes, jitter = self.sizes, self.fault and self.fault.kind == "delay" and exchange
        dropped = "(proxy-)?connection"
        if self.fault and self.fault.kind == "logout" and self.fault.has_struck:
            dropped += "|cookie|authorization"
        head = re.sub(rf"(?im)^({dropped}):.*\n", "", re.sub(r"http://[^/]+", "", head, count=1))
        to_app.write(f"{head[:-2]}Connection: close\r\n\r\n".encode("latin-1") + body)
        answer = await from_app.readuntil(b"\r\n\r\n")
        sizes[exchange] = len(body)
        kind = fault and fault.kind
        if kind in ("drop", "error"):
            await from_app.read()  # The app finishes its work.
            return writer.write(SERVER_ERROR) if kind == "error" else writer.transport.abort()
        await asyncio.sleep(fault.seconds if fault else self._dice.uniform(0, 0.3) * bool(jitter))
        answer = re.sub(rb"(?im)^connection:.*\n", b"", answer)
        writer.write(answer[:-2] + b"Connection: close\r\n\r\n")
        while data := await from_app.read(1 << 16):
            writer.write(data)
            await writer.drain()
        return None

    async def _tunnel(self, head, reader, writer, from_app, to_app):
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        loop, held_until = asyncio.get_running_loop(), 0

        async def answers():
            while data := await from_app.read(1 << 16):
                await asyncio.sleep(held_until - loop.time())
                writer.write(data)
            writer.close()

        answering = asyncio.create_task(answers())
        try:
            while data := await reader.read(1 << 16):
                to_app.write(data)
                # Not the handshake, and not a heartbeat.
                if len(data) > 30 and not data.startswith(b"GET "):
                    exchange, fault = self._strikes(MESSAGE)
                    self.sizes[exchange] = len(data)
                    if fault and fault.kind == "drop":
                        await to_app.drain()
                        return writer.transport.abort()
                    held_until = loop.time() + fault.seconds if fault else held_until
        finally:
            answering.cancel()
        return None
