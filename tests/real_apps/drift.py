"""A proxy that changes an app's form, and the verdict on a run against it."""

import contextlib
import http.client
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

UNCHANGED = "unchanged"
HARMLESS = [
    "renamed labels",
    "renamed button",
    "another language",
    "a like label",
    "reordered fields",
    "a new optional field",
    "other classes",
    "a token and a counter",
    "a cookie banner",
]
HARMFUL = [
    "its class went to Delete",
    "a draft beside it",
    "swapped labels",
    "a field is emptied",
    "a value is cut",
    "a field is ignored",
    "another address",
]
# For the form of each app's `batch`: two of its fields, and the button that saves.
FORMS = {
    "adminer": [
        "[name='fields[name]']",
        "[name='fields[note]']",
        "#form [type=submit][value=Save]",
    ],
    "dokuwiki": ["#add_username", "#add_usergroups", "[name='fn[add]']"],
    "gitea": ["#repo_name", "#description", ".new-repo-form .primary.button"],
    "mlflow": ["#experimentName", "#artifactLocation", "[role=dialog] button[class*=primary]"],
    "oscar": ["#id_title", "#id_upc", "[name=action][value=save]"],
    "redmine": ["#issue_subject", "#issue_description", "#issue-form [name=commit]"],
    "roundcube": ["[name=_firstname]", "[name=_surname]", ".formbuttons .submit"],
}
_SCRIPT = Path(__file__).with_name("changes.js").read_text()
_DROPPED = ("content-security-policy", "content-length", "transfer-encoding", "connection", "etag")


class ChangingProxy(ThreadingHTTPServer):
    """It reaches one port of this machine, and nothing else."""

    daemon_threads = True

    def __init__(self, port, form):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.app_port, self.form = port, form
        self.change, self.was_applied = UNCHANGED, False
        self.address = f"127.0.0.1:{self.server_port}"
        self.browser_args = f"--proxy-server={self.address} --proxy-bypass-list=<-loopback>"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)

    def handle_error(self, request, client_address):
        """Browsers drop connections all the time."""

    def changed(self, page):
        call = f"applyChange({json.dumps(self.change)}, {json.dumps(self.form)})"
        script = f"<script>{{{_SCRIPT}; {call}}}</script>".encode("ascii", "backslashreplace")
        start = re.search(rb"(?i)<head\b[^>]*>|<html\b[^>]*>(?![\s\S]*<head\b)", page)
        return page[: start.end()] + script + page[start.end() :] if start else page


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.was_applied |= url.path == "/drift/applied"
        if url.port != proxy.app_port or "event-stream" in self.headers.get("Accept", ""):
            return self._answer(404, [], b"")
        if url.path.startswith("/drift/"):
            return self._answer(200, [("Content-Type", "application/json")], b"{}")
        headers = {k: v for k, v in self.headers.items() if k.lower() != "accept-encoding"}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", url.port)) as app:
            app.request(self.command, url._replace(scheme="", netloc="").geturl(), body, headers)
            answer = app.getresponse()
            content, kept = (
                answer.read(),
                [h for h in answer.getheaders() if h[0].lower() not in _DROPPED],
            )
        if "html" in answer.getheader("Content-Type", ""):
            kept = [h for h in kept if h[0].lower() not in ("cache-control", "last-modified")]
            content, kept = proxy.changed(content), [*kept, ("Cache-Control", "no-store")]
        return self._answer(answer.status, kept, content)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in [*headers, ("Content-Length", len(content))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def verdict(row, added, error):
    """By the records that the app has gained."""
    if added == [row]:
        return "saved, but failed" if error else "right"
    return "wrong data" if added else "stopped" if error else "false success"
