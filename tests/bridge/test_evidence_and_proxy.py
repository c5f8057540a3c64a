import json
import shutil
from pathlib import Path

import pproxy
import pytest

from tabkernel_bridge.chromium import versions
from tabkernel_bridge.policy.upstream import Upstream
from tests.support.driver import failure, own_browser
from tests.support.programs import free_port, listening

PLAYER = """async (url) => { const video = Object.assign(document.createElement('video'), {src: url, muted: true});
  await video.play(); await new Promise((onended) => Object.assign(video, {onended}));
  const pen = new OffscreenCanvas(1, 1).getContext('2d'); pen.drawImage(video, 0, 0, 1, 1);
  return [...pen.getImageData(0, 0, 1, 1).data].map((part) => part > 127) }"""


async def test_a_film_plays_and_shows_the_page(page, site):
    await failure(page.send("stop_video"), "invalid_argument")
    await page.send("create_tab")  # With two tabs, another screencast is already running.
    await page.send("start_video")
    await page.show(
        "<body bgcolor=red><p id=p>Red<script>p.animate({opacity: [0, 1]}, {duration: 300, iterations: 99})</script>"
    )
    await page.evaluate(
        "async () => { for (let n = 0; n < 30; n++) await new Promise(requestAnimationFrame) }",
        timeout=60_000,
    )
    film = Path((await page.send("stop_video"))["path"]).read_bytes()
    assert film[4:8] == b"ftyp"
    url = site.add(film, headers={"Content-Type": "video/mp4"})
    assert await page.evaluate(PLAYER, url, timeout=60_000) == [True, False, False, True]


async def test_a_trace_names_the_long_task_and_what_blocked_rendering(page, site):
    style = site.add("p {}", "/slow.css", headers={"Content-Type": "text/css"})
    busy = (
        "setTimeout(function crunch() { for (const end = Date.now() + 400; Date.now() < end; ); })"
    )
    await page.send("start_trace")
    await page.show(
        f"<link rel=stylesheet href='{style}?delay=100'><p>Hello<script>{busy}</script>"
    )
    summary = await page.send("stop_trace")
    assert [
        each["ms"] >= 390 for each in summary["long_tasks"] if each["function"] == "crunch"
    ] == [True]
    assert [each["url"] for each in summary["render_blocking"]] == [f"{style}?delay=100"]
    assert "fcp" in summary["web_vitals"]
    assert json.loads(Path(summary["path"]).read_bytes())["traceEvents"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_an_upstream_proxy_with_a_password_a_bypass_and_the_policy(site, tmp_path, scheme):
    port, passed = free_port(), []
    arguments = {"rserver": [], "verbose": passed.append, "authtime": 0}
    server = await pproxy.Server(f"{scheme}://127.0.0.1:{port}#ann:p@ss").start_server(arguments)
    async with server, own_browser(tmp_path, site, {"domains": {"deny": ["no.localhost"]}}) as page:
        rules, address = page.shared.browsers.setting.rules, f"{scheme}://ann@127.0.0.1:{port}"
        rules.upstream = Upstream.at(address, ("127.0.0.0/8",), "wrong")
        error = await failure(page.show("<p>Far", cross_site=True), "network_error")
        assert "through the proxy" in error.message
        rules.upstream = Upstream.at(address, ("127.0.0.0/8",), "p@ss")
        assert (await page.show("<p>Far", cross_site=True))["status"] == 200
        assert (await page.show("<p>Near"))["status"] == 200
        await failure(page.navigate(f"http://no.localhost:{site.port}"), "policy_denied")
    reached = {line.rpartition(" ")[2] for line in passed if line.endswith(f":{site.port}")}
    assert reached == {f"localhost:{site.port}"}


@pytest.mark.skipif(not (SQUID := shutil.which("squid", path="/usr/sbin")), reason="needs Squid")
async def test_squid_with_the_rules_that_it_comes_with(site, tmp_path):
    port, config = free_port(), tmp_path / "squid.conf"
    rules = Path("/etc/squid/squid.conf").read_text().replace("3128", f"127.0.0.1:{port}")
    own = "pid_filename none;access_log none;cache_log /dev/null;pinger_enable off;"
    own += "shutdown_lifetime 0 seconds;dns_nameservers 127.0.0.1;netdb_filename none"
    config.write_text(rules + own.replace(";", "\n"))
    with listening([SQUID, "-N", "-n", f"test{port}", "-f", config], port):
        async with own_browser(tmp_path / "home", site) as page:
            page.shared.browsers.setting.rules.upstream = Upstream.at(f"127.0.0.1:{port}", (), None)
            assert (await page.show("<p>Far"))["status"] == 200
            post = "fetch('/api', {method: 'POST', body: 'GET / '.repeat(5e4)})"
            for _ in range(2):  # On one connection.
                assert "squid" in await page.evaluate(f"{post}.then((r) => r.headers.get('via'))")
            error = await failure(page.navigate(f"https://127.0.0.1:{site.port}"), "network_error")
            assert "through the proxy: 403" in error.message


async def test_a_browser_that_is_too_old_is_refused(site, tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "OLDEST", 9999)
    async with own_browser(tmp_path, site) as page:
        error = await failure(page.show("<p>Hello"), "unsupported")
    assert "Chromium 9999 or later" in error.message
