"""A chrome.exe for Wine, which cannot run the real one.

The Windows half is started, watched and killed as a browser is. It has the Linux half run a real
Chromium with its flags. When either process ends, so does the other.
"""

import contextlib
import json
import secrets
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

ADDRESS_FILE = "linux-chromium.json"


def windows_half():
    port, token = json.loads(Path("C:/", ADDRESS_FILE).read_bytes())
    with socket.create_connection(("127.0.0.1", port)) as link:
        link.sendall(json.dumps([token, sys.argv[1:]]).encode() + b"\n")
        link.recv(1)


@contextlib.contextmanager
def linux_half(chromium, prefix):
    token = secrets.token_hex(16)

    def for_linux(flag):
        name, _, path = flag.partition("=")
        if name != "--user-data-dir":
            return flag
        return f"{name}={prefix}/dosdevices/{path[0].lower()}" + path[1:].replace("\\", "/")

    class Launch(socketserver.StreamRequestHandler):
        def handle(self):
            given, flags = json.loads(self.rfile.readline())
            assert secrets.compare_digest(given, token)
            command = [chromium, *map(for_linux, flags), *["--no-sandbox"] * is_root()]
            browser = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            threading.Thread(target=self.kill_when_left, args=(browser,), daemon=True).start()
            browser.wait()

        def kill_when_left(self, browser):
            with contextlib.suppress(OSError):
                self.connection.recv(1)
            browser.kill()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Launch) as server:
        server.daemon_threads = True
        (prefix / "drive_c" / ADDRESS_FILE).write_text(
            json.dumps([server.server_address[1], token])
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def is_root():
    return Path("/proc/self").stat().st_uid == 0


if __name__ == "__main__":
    windows_half()
