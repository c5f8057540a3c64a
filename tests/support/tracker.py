"""A small issue tracker with a login, whose own data the tests of skills check."""

import contextlib
import html
import secrets
import threading
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

_LOGIN = """<h1>Log in</h1><form method=post><label>Username (required) <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
_NEW_USER = """<h1>Users</h1><form method=post><label>Name <input name=user></label>
<label>Password <input name=password type=password></label><label>Confirm password <input type=password></label><button>Add</button></form>"""
_NEW_ISSUE = """<h1>New issue</h1><form method=post><label>Title <input name=title></label>
<textarea name=text></textarea><label>Code <input name=code maxlength=5></label>
<label>Labels <select name=labels multiple><option>bug<option>docs<option>idea</select></label>
<input type=hidden name=team id=team><div onclick="team.value = event.target.textContent">
<a href=#>Red</a> <a href=#>Blue</a> <a href=#>Blue sky</a></div><button>Create</button></form>"""


class Tracker(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.users = {"admin": "hunter2-secret", "bo": "bos-own-word"}
        self.sessions, self.issues, self.logins = {}, [], []
        self.requests_per_login = 1_000_000

    def handle_error(self, request, client_address):
        """Browsers drop connections all the time."""


@contextlib.contextmanager
def tracker():
    with Tracker() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        app, path = self.server, urlsplit(self.path).path
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form = {name: ";".join(values) for name, values in parse_qs(sent).items()}
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        session = app.sessions.get(cookie and cookie.value)
        if path == "/favicon.ico":
            return self._send("", 204)
        if session:
            session["requests"] += 1
        user = session and session["requests"] <= app.requests_per_login and session["user"]
        if path == "/login" and form and app.users.get(form["user"]) == form["password"]:
            app.sessions[key := secrets.token_hex(8)] = {"user": form["user"], "requests": 0}
            app.logins.append(form["user"])
            return self._send("", 303, {"Location": "/", "Set-Cookie": f"session={key}"})
        if path == "/login" and not user:
            return self._send(_LOGIN)
        if path == "/login" or not user:
            return self._send("", 303, {"Location": "/" if user else "/login"})
        return self._page(app, user, path, form)

    def _page(self, app, user, path, form):
        if path == "/users" and form:
            app.users[form["user"]] = form["password"]
            return self._send("<h1>Users</h1><p class=notice>New user created.")
        if path == "/new" and self.command == "POST":
            if form.get("title") in (None, *(each["title"] for each in app.issues)):
                return self._send(f"<p class=errornote>That title is taken.</p>{_NEW_ISSUE}")
            app.issues.append(form | {"by": user})
            return self._send("", 303, {"Location": f"/issues/{len(app.issues)}"})
        if path.startswith("/issues/"):
            return self._send(f"<h1>{html.escape(app.issues[int(path[8:]) - 1]['title'])}</h1>")
        if path.startswith("/orders/"):
            number = int(path[8:])
            more = f"<a href=/orders/{number + 1}>Next</a>" * bool(number % 5)
            return self._send(
                f"<h1>Order of {'ABCDE'[number % 5]}nn</h1><p id=total>Total: ${number}.{75 if number > 20 else 50}</p>{more}"
            )
        return self._send({"/users": _NEW_USER, "/new": _NEW_ISSUE}.get(path, "<h1>Home</h1>"))

    def _send(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
