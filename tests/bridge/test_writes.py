"""The write log: what an action waits for, what it lists, and when it doubts the site took it."""

import asyncio
import contextlib
import json
import time

import pytest
from pypdf import PdfReader
from websockets.asyncio.server import serve

from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.content import content_of, error_in
from tests.support.driver import events, failure, own_browser
from tests.support.servers import until

JSON = {"Content-Type": "application/json"}
SAVE = "fetch('/save/collect?delay=400', {method: 'POST', body: 'x'}).then(done)"


def button(handler, script="", markup=""):
    return f"""<button id=go>Go</button><p id=out>idle</p>{markup}<script>
        const done = () => out.textContent = 'done', queue = []; {script};
        go.onclick = async () => {{ {handler} }}</script>"""


def sent(outcome):
    return [
        (w["method"], w["url"].split("/", 3)[3].partition("?")[0], w["status"])
        for w in outcome["writes"]
    ]


def bodies(site, path):
    return [body for _, asked, body in site.requests if asked.startswith(path)]


SENDERS = {
    "the handler": (SAVE, ""),
    "a keepalive fetch": (SAVE.replace("body:", "keepalive: true, body:"), ""),
    "an older frame loop": (
        "queue.push(1)",
        f"(function pump() {{ queue.pop() && {SAVE}; requestAnimationFrame(pump) }})()",
    ),
    "an older interval": ("queue.push(1)", f"setInterval(() => queue.pop() && {SAVE}, 400)"),
    "a worker": (
        "worker.postMessage(location.origin)",
        """const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = ({data}) =>
          fetch(data + '/save/collect?delay=400', {method: 'POST'}).then(() => postMessage(1))`])));
          worker.onmessage = done""",
    ),
}


@pytest.mark.parametrize("sender", SENDERS)
async def test_a_write_is_waited_for_and_listed_whoever_sends_it(page, sender):
    await page.show(button(*SENDERS[sender]))
    for _ in range(3):  # A repeat is no heartbeat.
        outcome = await page.click("#go")
        assert sent(outcome) == [("POST", "save/collect", 200)]
        assert (outcome["settled"], outcome["warnings"]) == (True, [])
    await page.wait_for("text=done")


@pytest.mark.parametrize(
    ("markup", "listed"),
    [
        ("<form method=post action=/redirect?to=/api><button id=go>", ("POST", "redirect", 302)),
        ("<form action=/api><input name=q><button id=go>", ("GET", "api", 200)),
        ("<form method=post action=/api target=_blank><button id=go>", ("POST", "api", 200)),
        ("<button id=go onclick=\"navigator.sendBeacon('/api')\">", ("POST", "api", 200)),
    ],
)
async def test_forms_pop_ups_and_beacons_are_writes(page, markup, listed):
    await page.show(markup + "Go")
    assert sent(await page.click("#go")) == [listed]


async def test_a_graphql_query_is_a_read_and_a_failed_mutation_is_told(page, site):
    site.add(json.dumps({"errors": [{"message": "Out of stock"}]}), "/graphql", headers=JSON)
    ask = "await (await fetch('/graphql', {method: 'POST', body: JSON.stringify({query})})).json()"
    await page.show(button(ask, "let query = '{ mutation }'"))
    read = await page.click("#go")
    assert (read["writes"], read["warnings"]) == ([], [])
    await page.evaluate("query = 'mutation Buy { buy }'")
    outcome = await page.click("#go")
    assert outcome["writes"][0]["operation"] == "Buy" and "Out of stock" in outcome["warnings"][0]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("/api?status=500", "not known whether the site took it"),
        ("/api?status=422", "The site refused POST /api with 422"),
        ("http://127.0.0.1:2/", "was not sent"),
    ],
)
async def test_a_write_that_fails_is_a_warning(page, url, said):
    await page.show(button(f"fetch('{url}', {{method: 'POST'}}).finally(done)"))
    (warning,) = (await page.click("#go"))["warnings"]
    assert said in warning


POST = "{method: 'POST', body: JSON.stringify({id})}"
FAILURES = {
    "one of several": ("for (id of [1, 2]) await fetch('/bulk', POST)", "answered with 500"),
    "in the body, after a token": (
        "await fetch('/api'); await (await fetch('/nonce', POST)).json()",
        "'Stale nonce'",
    ),
    "after a token": ("await fetch('/api'); await fetch('/api?status=403', POST)", "refused"),
    "on another site": ("await fetch(`${OTHER}/api?status=500`, POST)", "answered with 500"),
    "a login page": ("await fetch('/redirect?to=/login', POST)", "asking for a login"),
    "in the body": ("await (await fetch('/nonce', POST)).json()", "'Stale nonce'"),
}


@pytest.mark.parametrize("kind", FAILURES)
async def test_a_failure_that_the_page_hides_is_told(page, site, kind):
    statuses, (handler, said) = [200, 500], FAILURES[kind]
    site.add(lambda _: (statuses.pop(), {}, ""), "/bulk")
    site.add("<input type=password>", "/login")
    site.add('{"success": false, "message": "Stale nonce"}', "/nonce", headers=JSON)
    script = f"let id = 0, OTHER = '{site.other_origin}'"
    await page.show(button(f"{handler.replace('POST', POST)}; done()", script))
    (warning,) = (await page.click("#go"))["warnings"]
    assert said in warning


@pytest.mark.parametrize(
    "answer", ['{"error": "0"}', '{"ok": true, "errors": ["x"]}', '[{"status": "failed"}]', "{}"]
)
def test_an_answer_that_only_mentions_errors_has_none(answer):
    assert error_in(answer, is_call=False) is None


def test_a_record_with_a_query_is_no_graphql():
    body = json.dumps({"name": "Errors", "query": '{job="api"}'})
    assert not content_of("/reports", "application/json", body).only_reads


@pytest.mark.parametrize(
    "handler",
    [
        "note.oninput = () => { fetch('/api', {method: 'POST', body: note.value}); later(1500) }",
        "note.onclick = () => { out.textContent = 'Deleted. Undo'; later(5200) }",
        "note.oninput = () => note.title = 'x'; setInterval(() => note.title && (note.title = '', later(800)), 700)",
    ],
    ids=["validated first", "may be undone", "noticed by an interval"],
)
async def test_a_late_save_is_sent_before_the_page_is_left(page, site, handler):
    path = site.add("saved")
    await page.show(f"""<input id=note><p id=out></p><script>{handler};
        const later = (ms) => setTimeout(() => fetch('{path}', {{method: 'POST'}}), ms)</script>""")
    await (page.fill("#note", "Nordlys") if "oninput" in handler else page.click("#note"))
    outcome = await page.navigate(site.add("<p>Next"))
    assert ([each["url"] for each in outcome["writes"]], outcome["warnings"]) == ([path], [])


async def test_a_write_that_the_page_repeats_with_success_is_no_warning(page, site):
    statuses = [200, 401]
    site.add(lambda _: (statuses.pop(), {}, ""), "/save")
    await page.show(button("for (const _ of 'ab') await fetch('/save', {method: 'POST'})"))
    outcome = await page.click("#go")
    assert ([w["status"] for w in outcome["writes"]], outcome["warnings"]) == ([401, 200], [])


@pytest.mark.parametrize(
    "markup",
    ["<form method=post><button id=go>Go", button("fetch('/', {method: 'POST'}).then(done)")],
    ids=["form", "fetch"],
)
async def test_a_write_that_the_browser_repeats_by_itself_is_told(page, markup):
    posts = []

    async def drop_the_first_post(reader, writer):
        with contextlib.suppress(asyncio.IncompleteReadError), contextlib.closing(writer):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if head.startswith(b"POST"):
                    posts.append(head)
                    if len(posts) == 1:
                        await asyncio.sleep(0.5)  # The site saves it.
                        break
                answer = f"Content-Type: text/html\r\nContent-Length: {len(markup)}\r\n\r\n{markup}"
                writer.write(f"HTTP/1.1 200 OK\r\n{answer}".encode())

    server = await asyncio.start_server(drop_the_first_post, "127.0.0.1", 0)
    with contextlib.closing(server):
        await page.navigate(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
        (warning,) = (await page.click("#go"))["warnings"]
        assert len(posts) == 2 and "the browser sent it again by itself" in warning
        assert (await page.click("#go"))["warnings"] == []


async def test_a_write_that_answers_a_challenge_is_no_repeat(site, tmp_path):
    def guarded(headers):
        if headers["Authorization"]:
            return 200, {"Content-Type": "text/html"}, "saved"
        time.sleep(0.1)
        return 401, {"WWW-Authenticate": "Basic realm=staff"}, ""

    async with own_browser(tmp_path, site) as page:
        await page.show(f"<form method=post action={site.add(guarded)}><button id=go>Go")
        await page.send(
            "set_http_credentials", origin=site.origin, username="ann", password="p-4471"
        )
        outcome = await page.click("#go")
    assert ([w["status"] for w in outcome["writes"]], outcome["warnings"]) == ([200], [])


async def test_a_value_that_the_page_sends_another_way_is_no_warning(page, site):
    statuses = [200, 409]
    path = site.add(lambda _: (statuses.pop(), {}, ""))
    send = f"await fetch('{path}', {{method: 'POST', body: JSON.stringify({{[key]: note.value}})}})"
    await page.show(button(f"for (const key of ['cached', 'whole']) {send}", "", "<input id=note>"))
    await page.fill("#note", "Nordlys")
    outcome = await page.click("#go")
    assert ([w["status"] for w in outcome["writes"]], outcome["warnings"]) == ([409, 200], [])


async def test_a_write_that_fails_after_its_action_is_told_later(page, site):
    await page.show(button("fetch('/hold?status=503', {method: 'POST'})"))
    outcome = await page.click("#go", timeout=300)
    assert (sent(outcome), outcome["settled"]) == ([("POST", "hold", None)], False)
    site.release()
    await page.wait_for_network_idle(idle_time=50)
    assert "answered with 503" in (await page.hover("#out"))["warnings"][0]


async def test_a_slow_save_is_waited_for_past_the_default_timeout(page):
    await page.show(button(SAVE.replace("400", "5600")))
    outcome = await page.click("#go")
    assert (outcome["settled"], outcome["warnings"], '"done"' in outcome["changes"]) == (
        True,
        [],
        True,
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("<p class=error>Name is taken</p>", "shows an error: 'Name is taken'"),
        ("<h1>Login required</h1><a href=/login>Go there</a>", "asks for a login"),
        ("<h1>Sign in</h1><form><input name=user><input type=password></form>", "asks for a login"),
    ],
)
async def test_an_answer_of_200_that_turns_the_form_down(page, site, answer, said):
    await page.show(
        f"<form method=post action={site.add(answer)}><button id=go>Save</button></form>"
    )
    (warning,) = (await page.click("#go"))["warnings"]
    assert said in warning


LOGIN = "<h1>Sign in</h1><form><input name=user><input type=password></form>"


async def test_a_login_page_in_the_frame_of_a_form_is_told(page, site):
    form = site.add(f"<form method=post action={site.add(LOGIN)}><button>Save</button></form>")
    await page.show(f"<h1>Contacts</h1><iframe src={form}></iframe>")
    (warning,) = (await page.click("text=Save"))["warnings"]
    assert "asks for a login" in warning


async def test_a_new_session_in_an_answer_makes_the_pages_timer_count(page, site):
    save = site.add(lambda _: (200, {"Set-Cookie": "app_sessid=2; Max-Age=5"}, ""))
    leave = f"setTimeout(() => location = '{site.add(LOGIN)}', 1500)"
    await page.show(
        button(f"await fetch('/api'); await fetch('{save}', {{method: 'POST'}}); {leave}")
    )
    await page.evaluate("fetch('/api').then(() => 0)")
    (warning,) = (await page.click("#go"))["warnings"]
    assert "asks for a login" in warning


async def test_a_new_session_in_a_frame_makes_the_parents_timer_count(page, site):
    headers = {"Set-Cookie": "app_sessid=3; Max-Age=5", "Content-Type": "text/html"}
    ended = site.add(lambda _: (200, headers, "<script>parent.leave()</script>"))
    form = site.add(f"<form method=post action={ended}><button>Save</button></form>")
    await page.show(f"""<iframe src={form}></iframe><script>fetch('/api');
        leave = () => setTimeout(() => location = '{site.add(LOGIN)}', 1500)</script>""")
    (warning,) = (await page.click("text=Save"))["warnings"]
    assert "asks for a login" in warning


async def test_logging_out_is_no_lost_login(page, site):
    site.add("<h1>Sign in</h1><form><input name=user><input type=password></form>", "/logout")
    await page.show("<form method=post action=/logout><button id=go>Bye</button></form>")
    assert (await page.click("#go"))["warnings"] == []


async def test_a_heartbeat_is_not_listed_or_waited_for(page, site):
    beat = "setInterval(() => fetch('/hold/beat', {method: 'POST', body: Date.now()}), 400)"
    await page.show("<button id=go onclick='setTimeout(() => go.append(1), 900)'>Go</button>")
    await page.evaluate(f"void {beat}")
    await until(lambda: len(bodies(site, "/hold/beat")) > 2)
    assert await page.waits_of(page.click("#go")) <= {"a 900 ms timer", "a 400 ms timer"}
    assert page.outcome["writes"] == []


async def test_a_long_poll_is_known_by_being_sent_again(page, site):
    poll = "(async () => { for (;;) await fetch('/changes?delay=1100', {method: 'POST'}) })()"
    loaded = await page.show(button("setTimeout(done, 1000)", poll))
    for outcome in loaded, await page.click("#go"):
        assert (outcome["settled"], outcome["warnings"]) == (True, [])
    assert await page.waits_of(page.click("#go")) <= {"a 1000 ms timer"}
    assert (page.outcome["warnings"], page.outcome["writes"]) == ([], [])


async def test_a_request_that_is_held_open_is_learned_once(page, site, monkeypatch):
    monkeypatch.setattr(WAIT, "slow_answer", 0.5)
    first = await page.show("<p>Inbox<script>fetch('/hold/inbox', {method: 'POST'})</script>")
    again = await page.reload()
    assert [len(events(each, "long_poll")) for each in (first, again)] == [1, 0]
    assert [(each["settled"], each["warnings"]) for each in (first, again)] == [(True, [])] * 2


async def test_a_message_is_a_write_and_is_lost_with_its_socket(page):
    async def hang_up(socket):
        await socket.recv()
        await socket.send("ok")
        await socket.recv()

    async with serve(hang_up, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        script = f"const s = new WebSocket('{url}'); s.onmessage = done; s.onopen = () => go.id = 'ready'"
        await page.show(button("s.send('save')", script))
        outcome = await page.click("#ready")
        assert (outcome["writes"], outcome["warnings"]) == (
            [{"method": "WEBSOCKET", "url": url, "status": None}],
            [],
        )
        assert "got no answer (the socket closed)" in (await page.click("#ready"))["warnings"][0]


async def test_an_icon_whose_name_says_busy_keeps_a_message_open(page):
    async def work(socket):
        await socket.recv()
        await socket.send("<div role=img aria-label='Running...'><svg></svg></div>")
        await asyncio.sleep(WAIT.longest_quiet + 0.3)
        await socket.send("Booked")
        await socket.wait_closed()

    async with serve(work, "127.0.0.1", 0) as server:
        script = f"""const s = new WebSocket('ws://127.0.0.1:{server.sockets[0].getsockname()[1]}');
            s.onmessage = ({{data}}) => out.innerHTML = data; s.onopen = () => go.id = 'ready'"""
        await page.show(button("s.send('book')", script))
        assert "Booked" in (await page.click("#ready"))["changes"]


async def test_a_spinner_that_a_script_turns_keeps_the_actions_stream_open(page):
    async def work(socket):
        await asyncio.sleep(WAIT.longest_quiet + 0.6)
        await socket.send("Booked")

    async with serve(work, "127.0.0.1", 0) as server:
        handler = f"""out.innerHTML = '<b>o</b>';
            const turning = setInterval(() => out.firstChild.style.rotate = `${{Date.now() % 360}}deg`, 50);
            new WebSocket('ws://127.0.0.1:{server.sockets[0].getsockname()[1]}').onmessage = ({{data}}) => {{
              clearInterval(turning); out.textContent = data }}"""
        await page.show(button(handler))
        assert "Booked" in (await page.click("#go"))["changes"]


async def test_a_second_post_is_answered_on_the_socket_too(page, site):
    path = site.add("{}")

    async def work(socket):
        await until(lambda: any(asked in path for _, asked, body in site.requests if body == b"2"))
        await asyncio.sleep(0.5)
        await socket.send("Booked")

    async with serve(work, "127.0.0.1", 0) as server:
        script = f"""const s = new WebSocket('ws://127.0.0.1:{server.sockets[0].getsockname()[1]}');
            s.onmessage = ({{data}}) => out.innerHTML = data; s.onopen = () => go.id = 'ready'"""
        handler = f"""await fetch('/api', {{method: 'POST'}}); out.textContent = 'Valid';
            await fetch('/api?delay=200'); await fetch('{path}', {{method: 'POST', body: 2}});
            out.className = 'idle'; document.body.appendChild(new Text('probe')).remove()"""
        await page.show(button(handler, script))
        assert "Booked" in (await page.click("#ready"))["changes"]


async def test_work_that_a_pop_up_causes_in_its_opener_counts(page, site):
    popup = site.add("<button onclick=\"opener.postMessage(1, '*'); close()\">Allow</button>")
    await page.show(button(f"open('{popup}')", f"onmessage = () => {SAVE}"))
    (opened,) = events(await page.click("#go"), "tab_created")
    outcome = await page.click("text=Allow", tab_id=opened["tab_id"])
    assert (sent(outcome), outcome["settled"]) == ([("POST", "save/collect", 200)], True)


SAVING = "fetch('/notes', {method: 'POST', body: notes.value})"
PUT_OFF = {
    "a timer after an answer": f"notes.oninput = () => fetch('/api').then(() => setTimeout(() => {SAVING}, 1500))",
    "a timer that the load has set too": f"let t; (notes.oninput = () => (clearTimeout(t), t = setTimeout(() => notes.value && {SAVING}, 2500)))()",
    "a timer": f"let t; notes.oninput = () => (clearTimeout(t), t = setTimeout(() => {SAVING}, 1500))",
    "an interval": f"let dirty; notes.oninput = () => dirty = 1; setInterval(() => dirty && (dirty = 0, {SAVING}), 1500)",
}
LEAVING = {
    "link": lambda page: page.click("a"),
    "button": lambda page: page.click("button"),
    "navigate": lambda page: page.navigate("about:blank"),
    "close": lambda page: page.send("close_tab"),
}


@pytest.mark.parametrize(
    ("kind", "way"),
    [
        *(("a timer", way) for way in LEAVING),
        ("an interval", "link"),
        ("a timer after an answer", "link"),
        ("a timer that the load has set too", "link"),
    ],
)
async def test_a_save_that_is_put_off_is_sent_before_the_page_is_left(page, site, kind, way):
    leaves = "<a href=/api>Away</a><button onclick=\"location = '/api'\">Away</button>"
    await page.show(f"<textarea id=notes></textarea>{leaves}<script>{PUT_OFF[kind]}</script>")
    await page.fill("#notes", "Call back")
    await LEAVING[way](page)
    assert bodies(site, "/notes") == [b"Call back"]


@pytest.mark.parametrize("submit", [True, False])
async def test_a_search_that_enter_has_sent_is_no_save_to_wait_for(page, submit):
    search = "fetch('/api?q=' + this.value); setTimeout(() => {}, 1500)"
    await page.show(f'<input oninput="{search}"><button>Select all</button>')
    await page.fill("input", "lamp", submit=submit)
    assert await page.waits_of(page.click("button")) == (set() if submit else {"a 1500 ms timer"})


async def test_a_read_waits_for_data_that_is_on_its_way_or_says_so(page, site):
    fill = "fetch('/hold/rows').then(() => setTimeout(() => t.insertRow().insertCell().append('b'), 50))"
    await page.show(button(fill, markup="<table id=t><tr><th>No<tr><td>a</table>"))
    await page.click("#go", timeout=200)
    table = await page.extract_table(timeout=200)
    assert table["truncated"] and "still fetching" in table["truncated_reason"]
    page.shared.browsers.browser.connection.in_background(released_soon(site))
    table = await page.extract_table()
    assert (table["rows"], table["truncated"]) == ([{"No": "a"}, {"No": "b"}], False)


async def released_soon(site):
    await asyncio.sleep(0.3)
    site.release()


async def test_a_table_whose_data_failed_is_not_complete(page):
    await page.show("<table><tr><th>No</table><script>fetch('/api?status=503')</script>")
    assert "rows may be missing" in (await page.extract_table())["truncated_reason"]


async def test_a_block_covers_a_pop_up_and_outlasts_the_browser(tmp_path, site):
    form = site.add("<form method=post action=/pay target=_blank><button>Pay</button></form>")
    async with own_browser(tmp_path, site) as page:
        await page.send("browser_intercept", pattern="/pay", action="block")
        await page.send("set_extra_headers", headers={"X-Run": "7"})
        await page.send("set_viewport", width=700, height=500)
        for end in ("idle", "crash", None):
            await page.navigate(form)
            outcome = await page.click("button")
            assert "/pay" not in site.visits and "was not sent" in outcome["warnings"][0]
            assert site.last_headers[form.removeprefix(site.origin)]["X-Run"] == "7"
            assert await page.evaluate("innerWidth") == 700
            browser = page.shared.browsers.browser
            if end == "idle":
                await page.shared.browsers.close()
            elif end:
                browser.root.post("Browser.crash")
                await until(lambda: not browser.alive)  # noqa: B023
                await failure(page.read(), "browser_closed")


@pytest.mark.parametrize(
    "handler",
    [
        "document.body.append('Receipt 881'); print(); document.body.lastChild.remove()",
        "const w = open(''); w.document.write('<p>Receipt 881'); w.document.close(); w.print(); w.close()",
    ],
)
async def test_what_a_page_prints_becomes_a_pdf(page, handler):
    await page.show(button(handler))
    (printed,) = events(await page.click("#go"), "print")
    assert "Receipt 881" in PdfReader(printed["path"]).pages[0].extract_text()


async def test_scrolling_past_the_edge_stays_on_the_page(page):
    await page.show("<p>First")
    here = (await page.show("<div id=box style='overflow: auto'><p style='width: 3000px'>Wide"))[
        "url"
    ]
    await page.scroll("#box", dx=-900)
    assert (await page.click("#box"))["url"] == here


@pytest.mark.parametrize(
    ("media_type", "body", "operation", "fields", "only_reads"),
    [
        (
            "application/x-www-form-urlencoded",
            "a=1&b=x+y&b=",
            None,
            {"a": "1", "b": ["x y", ""]},
            False,
        ),
        (
            "multipart/form-data; boundary=B",
            '--B\r\nContent-Disposition: form-data; name="n"\r\n\r\nZoë\r\n--B--\r\n',
            None,
            {"n": "Zoë"},
            False,
        ),
        ("", '{"method": "party.write", "params": []}', "party.write", None, False),
        ("", '{"query": "lamps"}', None, {"query": "lamps"}, False),
        ("", '{"query": "query Q { a(b: \\"} mutation\\") }"}', "Q", None, True),
        (
            "",
            '[{"query": "{ a }"}, {"query": "fragment F on A { a } mutation { b }"}]',
            "query, mutation",
            None,
            False,
        ),
    ],
)
def test_what_a_body_says(media_type, body, operation, fields, only_reads):
    content = content_of("http://site/", media_type, body)
    assert (content.operation, content.only_reads) == (operation, only_reads)
    assert fields in (None, content.fields)


def test_an_empty_error_is_none():
    assert error_in('{"result": 1, "error": null}') is None
    assert error_in('[{"result": 1}, {"error": ["UserError", []]}]') == "UserError"
