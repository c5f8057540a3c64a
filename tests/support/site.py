"""A loopback web server whose pages each test writes for itself."""

import contextlib
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Site(ThreadingHTTPServer):
    """Besides added pages it has /api?delay=&status=, /hold (until `release`), /redirect?to= and
    /words?count=, an event stream."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self.server_address[1]
        self.origin = f"http{'s' * bool(tls)}://127.0.0.1:{self.port}"
        self.other_origin = f"http://localhost:{self.port}"  # Another site, so another process.
        self.pages = {}
        self.requests = []
        self.last_headers = {}
        self._released = threading.Event()
        self._numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, body, path=None, *, cross_site=False, status=200, headers=None):
        path = path or f"/page{next(self._numbers)}"
        self.pages[path] = (
            status,
            {"Content-Type": "text/html; charset=utf-8"} | (headers or {}),
            body,
        )
        return (self.other_origin if cross_site else self.origin) + path

    @property
    def visits(self):
        """Without what a page that an earlier test left open may go on asking for."""
        return [path for _, path, _ in self.requests if not path.startswith(("/api", "/favicon"))]

    def release(self):
        released, self._released = self._released, threading.Event()
        released.set()

    def handle_error(self, request, client_address):
        """Browsers drop connections all the time."""

    def close(self):
        self.release()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        released = site._released
        query = dict(parse_qsl(url.query))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.last_headers[url.path] = self.headers
        site.requests.append((self.headers["Host"], self.path, sent))
        time.sleep(int(query.get("delay", 0)) / 1000)
        if url.path.startswith("/hold") or "hold" in query:
            released.wait(120)
        if url.path == "/words":
            self._send_words(int(query["count"]))
            return
        status, headers, body = site.pages.get(url.path) or (
            int(query.get("status", 200)),
            {"Content-Type": "application/json", "Access-Control-Allow-Origin": "*"},
            json.dumps(query),
        )
        if callable(body):
            status, headers, body = body(self.headers)
        if url.path == "/redirect":
            status, headers = 302, {"Location": query["to"]}
        if isinstance(body, str):
            is_page = "html" in headers.get("Content-Type", "")
            body = (("<!doctype html>" if is_page else "") + body).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (
                {"Content-Length": len(body), "Cache-Control": "no-store"} | headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def _send_words(self, count):
        self.close_connection = True
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for number in range(count):
                time.sleep(0.05)
                self.wfile.write(f"data: w{number} \n\n".encode())
            self.wfile.write(b"event: end\ndata: end\n\n")

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
