"""A site that counts the payments that arrive, and answers each as a test says."""

import contextlib
import html
import json
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "ledger-password"
LOGIN = """<h1>Sign in</h1>{error}<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
FIELDS = """<label>Reference <input name=ref></label><label>Amount <input name=amount></label>
<label>Due <input name=due></label><button>Pay</button>"""
TELL = "answer => said.textContent = answer.ok ? 'Payment saved' : 'Sorry'"
BODY = "new URLSearchParams(new FormData(document.forms[0]))"
WORKER = """onmessage = event => fetch('/save', {method: 'POST', body: new URLSearchParams(event.data)})
    .then(answer => postMessage({ok: answer.ok}), () => postMessage({ok: false}))"""
# By the way in which it is sent, the attributes of the form.
WAYS = {
    "form": "method=post action=/save",
    "get": "action=/save",
    "link": f"onsubmit=\"location = '/save?' + {BODY}; return false\"",
    "blank": "method=post action=/save target=_blank",
    "fetch": f"onsubmit=\"fetch('/save', {{method: 'POST', body: {BODY}}}).then({TELL}); return false\"",
    "optimistic": f"onsubmit=\"fetch('/save', {{method: 'POST', body: {BODY}}}); said.textContent = 'Payment saved'; return false\"",
    "worker": f'onsubmit="worker.onmessage = event => ({TELL})(event.data); worker.postMessage(String({BODY})); return false"',
}
SAVED = "<h1>Payments</h1><p role=status>Payment saved</p><a href=/logout>Sign out</a>"
# What each fate does: whether the payment is saved, and the answer's status and page.
FATES = {
    "ok": (True, 200, SAVED),
    "slow": (True, 200, SAVED),
    "refused": (False, 422, "<h1>Pay</h1><p role=alert class=error>Amount is invalid</p>"),
    "turned down": (False, 200, "<h1>Pay</h1><p role=alert class=error>Amount is invalid</p>"),
    "saved, then warned": (True, 303, "/admin/auth/user/7/"),
    "odd page": (True, 200, "<h1>A new design</h1><p>Everything here has been rearranged.</p>"),
    "saved, 500": (True, 500, "<h1>Oops</h1>"),
    "saved, 504": (True, 504, "<h1>Gateway timeout</h1>"),
    "saved late": (True, 504, "<h1>Gateway timeout</h1>"),
    "503": (False, 503, "<h1>Unavailable</h1>"),
    "saved, lost": (True, None, ""),
    "lost": (False, None, ""),
    "saved, reset": (True, None, ""),
}


class Ledger(ThreadingHTTPServer):
    """`fate` is called with a payment's reference, and names one of FATES."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.fate = lambda ref: "ok"
        self.slow_seconds = 1
        self.arrived, self.saved, self.logins = Counter(), [], []
        self.password, self.token = PASSWORD, "first"
        self.is_down, self.failing_logins = False, 0

    @property
    def saved_refs(self):
        return Counter(each["ref"] for each in self.saved)

    def handle_error(self, request, client_address):
        """Browsers are killed in the middle of requests."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = body.startswith("{")
        fields = json.loads(body) if is_json else dict(parse_qsl(body or url.query, True))
        if url.path == "/favicon.ico":
            self._send(204, "")
        elif site.is_down:
            self._send(503, "<h1>Down for maintenance</h1>")
        elif url.path == "/login":
            self._log_in(fields)
        elif f"session={site.token}" not in self.headers.get("Cookie", ""):
            self._send(302, "", Location="/login")
        elif url.path == "/save":
            self._save(fields)
        elif url.path.startswith("/admin"):
            self._send(200, "<h1>User 7</h1><p class=error>The receipt could not be sent</p>")
        elif url.path == "/worker.js":
            self._send(200, WORKER, **{"Content-Type": "text/javascript"})
        elif url.path == "/payments":
            rows = "<li>Paid" * site.saved_refs[fields["ref"]]
            self._send(200, f"<h1>Payments of {html.escape(fields['ref'])}</h1><ul>{rows}</ul>")
        else:
            way = fields.get("way", "form")
            script = "<script>worker = new Worker('/worker.js')</script>" * (way == "worker")
            form = f"<form {WAYS[way]}>{FIELDS}</form><p role=status id=said></p>"
            self._send(200, f"<h1>Pay</h1>{form}<a href=/logout>Sign out</a>{script}")

    do_POST = do_GET

    def _log_in(self, fields):
        site = self.server
        if self.command == "GET":
            return self._send(200, LOGIN.format(error=""))
        site.logins.append(fields["password"])
        if len(site.logins) <= site.failing_logins:
            return self._send(502, "<h1>Bad gateway</h1>")
        if fields["password"] != site.password:
            return self._send(200, LOGIN.format(error="<p role=alert>Wrong password</p>"))
        return self._send(302, "", Location="/", **{"Set-Cookie": f"session={site.token}"})

    def _save(self, fields):
        site = self.server
        site.arrived[fields["ref"]] += 1
        is_saved, status, page = FATES[fate := site.fate(fields["ref"])]
        time.sleep(site.slow_seconds if fate == "slow" else 0.05 * (status is None))
        if fate == "saved late":
            threading.Timer(site.slow_seconds, site.saved.append, [fields]).start()
        elif is_saved:
            site.saved.append(fields)
        if status == 303:
            return self._send(status, "", Location=page)
        if status:
            return self._send(status, page)
        self.close_connection = True
        # Chromium sends a request again if its connection just ends, but not after a broken answer.
        broken = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
        return self.wfile.write(broken * (fate != "saved, reset"))

    def _send(self, status, page, **headers):
        headers = {
            "Content-Type": "text/html; charset=utf-8",
            "Cache-Control": "no-store",
        } | headers
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(page.encode())}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


SKILLS = """
def log_in():
    smart.navigate(f"{URL}/login")
    smart.login("ann", secret("LEDGER"))

def pay(ref, amount, due, way="form"):
    smart.navigate(f"{URL}/?way={way}")
    smart.form_fill({"Reference": ref, "Amount": amount, "Due": due})
    smart.click("text=Pay >> nth=-1")

def is_paid(ref):
    smart.navigate(f"{URL}/payments?ref={ref}")
    return bool(smart.read_all("li"))

log_in()
compile_recording(log_in, "log-in")
pay("example", "9.90", "2027-01-01")
compile_recording(pay, "pay")
compile_recording(pay, "pay-once", done=is_paid)
"""
