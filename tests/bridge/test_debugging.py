"""From a symptom to the line: source maps, logged values, requests and mocks."""

import contextlib
import gzip
import json
import re
import shutil
import subprocess

import pytest

from tests.support.apps import ROOT
from tests.support.driver import failure, own_browser
from tests.support.programs import serving
from tests.support.servers import until

APP, VITE = ROOT / "tests/apps/basket", ROOT / "node_modules/.bin/vite"
SCRIPT = {"Content-Type": "text/javascript"}


@contextlib.contextmanager
def built(way, site, folder):
    tool, *options = way.split()
    if way == "vite serve":
        shutil.copytree(APP, folder)
        with serving(VITE, "--host", "127.0.0.1", "--port", "{port}", cwd=folder) as origin:
            yield origin
        return
    if tool == "vite":
        command = [VITE, "build", "--sourcemap", "--outDir", folder, "--logLevel", "error"]
    else:
        command = ["node", "webpack.js", *options, folder]
    subprocess.run(command, cwd=APP, check=True)
    for file in folder.rglob("*.js*"):
        site.add(file.read_bytes(), f"/{file.relative_to(folder)}", headers=SCRIPT)
    own = "<button>Add up</button><script src=/main.js></script>"
    yield site.add((folder / "index.html").read_bytes() if tool == "vite" else own)


@pytest.mark.parametrize(
    "way",
    [
        "vite serve",
        "vite build",
        "webpack development eval-source-map",
        "webpack production source-map",
    ],
)
async def test_an_error_is_followed_to_its_line(page, site, tmp_path, way):
    with built(way, site, tmp_path / "app") as url:
        await page.navigate(url)
        await page.click("button")
        assert not [path for path in site.visits if path.endswith(".map")]
        (entry,) = (await page.send("get_console_logs", level="error"))["logs"]
        assert entry["source"].endswith("src/cart.js:5")
        assert re.match(r"at .*src/cart.js:5:\d+\) sum \+= line.price;\n", entry["stack"])
        assert "src/main.js:5:" in entry["stack"] or "production" in way  # It inlines the call.
        assert "cart.js:5) at: sum += line.price;" in await page.diagnose()
        sender = (await page.send("get_network_request", url="from=basket"))["stack"]
        assert re.search(r'src/main.js:4:\d+\) fetch\("/api\?from=basket"\);', sender)


async def test_a_file_on_the_ignore_list_is_not_the_source(page, site):
    parts = {"version": 3, "sources": ["kit.ts", "app.ts"], "mappings": "AAAA;ACAA"}
    source_map = site.add(json.dumps(parts | {"ignoreList": [0]}).encode())
    code = f"function kit() {{ null.x }}\nkit()\n//# sourceMappingURL={source_map}"
    await page.show(f"<script src={site.add(code, headers=SCRIPT)}></script>")
    assert (await page.send("get_console_logs"))["logs"][-1]["source"] == "app.ts:1"


async def test_maps_that_are_broken_denied_or_of_an_earlier_page(site, tmp_path):
    good = {"version": 3, "sources": ["a.ts"], "sourcesContent": ["\nfail()"], "mappings": "AACA"}
    sections = {"version": 3, "sections": [{"offset": {"line": 0, "column": 0}, "map": good}]}
    denied = site.add(json.dumps(good).encode(), "/denied.map", cross_site=True)
    maps = [
        site.add(b")]}' guard\n" + json.dumps(sections).encode()),
        site.add(b'{"sources": 3}'),
        "/api?status=404",
        denied,
        f"/redirect?to={denied}",
    ]
    scripts = [site.add(f"null.x\n//# sourceMappingURL={url}", headers=SCRIPT) for url in maps]
    async with own_browser(tmp_path, site, {"domains": {"deny": ["localhost"]}}) as page:
        await page.show("".join(f"<script src={url}></script>" for url in scripts))
        for _ in ("this page", "an earlier one"):
            logs = (await page.send("get_console_logs"))["logs"]
            unmapped = [f"at ({url}:1:6) null.x" for url in scripts[1:]]
            assert [each["stack"] for each in logs] == ["at (a.ts:2:1) fail()", *unmapped]
            told = str((await page.show("<p>Next"))["warnings"])
            assert all(why in told for why in ("not valid", "gave 404", "policy"))
    assert "/denied.map" not in site.visits


@pytest.mark.every_transport
async def test_values_are_as_they_were_when_logged_and_repeats_are_counted(page):
    await page.show("""<script>
      const state = {user: {name: 'Ann', roles: [{id: 1}], seen: new Map([['a', new Set([2])]])}, get lazy() { document.title = 'read' }};
      state.self = state; console.log(state); state.user.name = 'Bo';
      for (let n = 0; n < 1500; n++) console.info('%c%s of %d', 'color: red', 'one', 2);
      Promise.reject({code: 7, why: {field: 'town'}})</script>""")
    logs = (await page.send("get_console_logs"))["logs"]
    assert [(each["text"], each.get("count")) for each in logs] == [
        (
            '{user: {name: "Ann", roles: [{id: 1}], seen: Map {"a" => Set {2}}}, lazy: (getter), self: [circular]}',
            None,
        ),
        ("one of 2", 1500),
        ('Uncaught {code: 7, why: {field: "town"}}', None),
    ]
    assert await page.evaluate("document.title") == ""


async def test_both_bodies_outlast_a_navigation(page, site):
    zipped = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    site.add(gzip.compress(b'{"error": "No town"}'), "/orders", status=500, headers=zipped)
    post = "fetch('/orders', {method: 'POST', body: JSON.stringify({town: null, key: p.value, api_token: 7 + `ab`})})"
    await page.show(f'<input id=p type=password><img src=/x?status=404><button onclick="{post}">Go')
    await page.fill("#p", "typed-word-81")
    await page.click("button")
    assert (await page.wait_for_response("/orders"))["body"] == '{"error": "No town"}'
    sent = '{"town":null,"key":"[withheld]","api_token":"[masked]"}'
    assert f"it sent {sent}" in await page.diagnose()
    await page.show("<p>Elsewhere", cross_site=True)
    for wanted, count in ({"status": "5xx"}, 1), ({"status": "failed"}, 2), ({"kind": "XHR"}, 1):
        found = await page.send("get_network_requests", **wanted)
        assert (found["total"], found["requests"][-1]["request_body"]) == (count, sent)
    whole = await page.send("get_network_request", url="/orders")
    assert (whole["request_body"], whole["body"]) == (sent, '{"error": "No town"}')
    assert whole["initiator"] == "script" and whole["timing"].keys() >= {"wait", "total"}


async def test_waiting_for_a_response_ignores_those_before_the_action(page):
    await page.show(
        "<button>Nothing</button><script>fetch('/api?n=1').then(r => r.text())</script>"
    )
    await page.click("button")
    await failure(page.wait_for_response("/api", timeout=100), "timeout")
    await page.evaluate("void setTimeout(() => fetch('/api?n=2'), 200)")
    assert json.loads((await page.wait_for_response("/api", 60_000))["body"]) == {"n": "2"}


async def test_mocks_by_method_for_so_many_times_and_with_a_delay(page, site):
    await page.show("<p>Here")
    url, mock = f"{site.other_origin}/api", {"pattern": "/api", "action": "mock"}
    await page.send("browser_intercept", **mock, method="put", status_code=201)
    await page.send("browser_intercept", **mock, method="PUT", status_code=503, times=2)
    await page.send(
        "browser_intercept",
        pattern="/api",
        action="modify",
        method="GET",
        status_code=202,
        times=1,
        delay=300,
    )
    ask = "async (url, method) => { const began = Date.now(); return [(await fetch(url, {method})).status, Date.now() - began] }"
    found = [await page.evaluate(ask, url, each) for each in ("PUT", "GET", "PUT", "PUT", "GET")]
    assert [status for status, _ in found] == [503, 202, 503, 201, 200]
    assert found[1][1] >= 299


async def test_a_delayed_mock_that_is_removed_still_keeps_its_request_from_the_site(page, site):
    await page.show("<p>Here")
    await page.send("browser_intercept", pattern="/pay", action="mock", body="Mock", delay=500)
    await page.evaluate("void (window.paid = fetch('/pay').then((answer) => answer.text()))")
    await until(lambda: page.shared.browsers.browser.active.interception.rules[0].hits)
    await page.send("browser_intercept", pattern="*", action="disable")
    assert await page.evaluate("paid") == "Mock"


async def test_init_scripts_and_media_features(page, site, tmp_path):
    await failure(page.send("add_init_script", script="if ("), "script_error")
    await page.send("add_init_script", script="window.flag = 'set'")
    await page.send("emulate_media", reduced_motion="reduce", forced_colors=True)
    media = "['(prefers-reduced-motion)', '(forced-colors)'].map(q => matchMedia(q).matches)"
    shows = f"<script>document.write(`<p>${{[window.flag, {media}]}}</p>`)</script>"
    await page.show(f"{shows}<iframe src={site.add(shows, cross_site=True)}></iframe>")
    assert await page.read_all("p") == ["set,true,true"] * 2
    async with own_browser(
        tmp_path, site, {"commands": {"deny": ["evaluate", "get_cookies"]}}
    ) as guarded:
        await failure(guarded.send("add_init_script", script="1"), "policy_denied")
        await failure(guarded.send("export_storage_state", path="a.json"), "policy_denied")
