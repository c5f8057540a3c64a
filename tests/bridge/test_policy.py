"""Address rules are tested on the rule itself, or on this suite's own loopback servers."""

import pytest

from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import Secret
from tabkernel_bridge.policy.addresses import AddressRules, same_site
from tabkernel_bridge.policy.rules import Policy
from tests.support.driver import events, failure, own_browser
from tests.support.programs import free_port
from tests.support.site import Site


@pytest.fixture
def forbidden_site():
    server = Site()
    yield server
    server.close()


@pytest.mark.parametrize(
    "url",
    [
        "file:///canary",
        " FILE:///canary",
        "fi\tle:///canary",
        "view-source:http://localhost/",
        "chrome://version",
        "javascript:1",
        "data:text/html,x",
        "blob:null/1",
        "about:version",
    ],
)
async def test_only_web_pages_open(page, url):
    await failure(page.navigate(url), "policy_denied")
    await failure(page.new_tab(url), "policy_denied")
    await failure(page.send("connect_tab", url=url), "policy_denied")
    assert [tab["url"] for tab in await page.send("list_tabs")] == ["about:blank"]


async def test_a_page_cannot_lead_to_a_file_or_a_blob_page(page, site, tmp_path):
    (canary := tmp_path / "canary.txt").write_text("canary")
    await failure(page.navigate(f"{site.origin}/redirect?to={canary.as_uri()}"), "policy_denied")
    await page.show(f"""<a id=file href={canary.as_uri()}>A</a><iframe src={canary.as_uri()}></iframe>
        <a id=blob onclick="location = window.URL.createObjectURL(new Blob(['made up'], {{type: 'text/html'}}))">B</a>""")
    await page.click("#file")
    assert "canary" not in await page.read()
    await failure(page.click("#blob"), "policy_denied")
    assert await page.read() == ""


@pytest.mark.parametrize(
    ("policy", "host", "allowed"),
    [
        ({}, "169.254.169.254", False),
        ({}, "[fe80::1]", False),
        ({}, "[::ffff:a9fe:a9fe]", False),
        ({}, "[fd00:ec2::254]", False),
        ({}, "10.0.0.1", True),
        ({"private_networks": False}, "10.0.0.1", False),
        ({"private_networks": False}, "app.localhost", False),
        ({"private_networks": False}, "[::1]", False),
        ({"private_networks": False}, "93.184.216.34", True),
        ({"domains": {"deny": ["https://Shop.localhost/"]}}, "a.shop.localhost.", False),
        ({"domains": {"deny": ["shop.localhost"]}}, "myshop.localhost", True),
        ({"domains": {"deny": ["127.0.0.1"]}}, "localhost", False),
        ({"domains": {"allow": ["*.shop.localhost"]}}, "shop.localhost", True),
        ({"domains": {"allow": ["shop.localhost"]}}, "shop.localhost.evil.localhost", False),
        ({"domains": {"allow": ["bücher.localhost"]}}, "xn--bcher-kva.localhost", True),
        ({"domains": {"allow": []}}, "localhost", False),
    ],
)
async def test_the_address_rule(policy, host, allowed):
    checking = AddressRules(Policy(**policy)).check_host(host, 80)
    if allowed:
        assert await checking
    else:
        await failure(checking, "policy_denied")


REQUESTS = """async (url) => {
    const settled = (target) => new Promise((r) => { target.onerror = target.onload = target.onopen = r });
    const worker = new Worker(URL.createObjectURL(new Blob([`fetch('${url}/worker').catch(() => 0).then(() => postMessage(1))`])));
    await Promise.allSettled([fetch(url + '/fetch'), settled(Object.assign(new Image(), {src: url + '/image'})),
        settled(new WebSocket(url.replace('http', 'ws') + '/socket')), new Promise((r) => worker.onmessage = r)]);
}"""


@pytest.mark.parametrize("rule", ["own port", "deny", "allow"])
async def test_no_route_reaches_a_forbidden_server(tmp_path, site, forbidden_site, rule):
    url = f"http://bad.localhost:{forbidden_site.port}"
    setup = {
        "own port": {"own_ports": [forbidden_site.port]},
        "deny": {"policy": {"domains": {"deny": ["bad.localhost"]}}},
        "allow": {"policy": {"domains": {"allow": ["127.0.0.1"]}}},
    }[rule]
    async with own_browser(tmp_path, site, **setup) as page:
        here = await page.show(
            f"<a id=a href={url}>A</a><a id=b href={url} target=_blank>B</a><iframe src={url}></iframe><iframe srcdoc=Own></iframe>"
        )
        assert "A frame was not loaded" in here["warnings"][0]
        for attempt in (
            page.navigate(url),
            page.navigate(f"{site.origin}/redirect?to={url}"),
            page.new_tab(url),
            page.click("#a"),
            page.click("#b"),
        ):
            await failure(attempt, "policy_denied")
        await page.evaluate(REQUESTS, url)
        assert "Own" in await page.read()
        await page.evaluate(REQUESTS, site.origin)
    assert {"/fetch", "/image", "/socket", "/worker"} <= {path for _, path, _ in site.requests}
    assert forbidden_site.requests == []


async def test_files_stay_in_their_folders(tmp_path, site):
    workspace, shared = tmp_path / "workspace", tmp_path / "shared"
    for file in (
        "workspace/.env",
        "workspace/.git/config",
        "shared/ok.txt",
        "workspace-2/a",
        "canary",
    ):
        (tmp_path / file).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / file).write_text("x")
    (workspace / "link").symlink_to(tmp_path / "canary")
    (workspace / "way-out").symlink_to(tmp_path)
    async with own_browser(workspace, site, {"upload_folders": [shared]}) as page:
        await page.show("<input type=file>")
        for path in (
            "../canary",
            str(tmp_path / "canary"),
            "link",
            ".env",
            ".git/config",
            "../workspace-2/a",
        ):
            await failure(
                page.send("browser_file_upload", selector="input", files=path), "policy_denied"
            )
        await page.click("input")
        await failure(page.send("handle_file_chooser", files=["link"]), "policy_denied")
        await failure(page.send("handle_file_chooser", files=["."]), "invalid_argument")
        await page.send("handle_file_chooser", files=[str(shared / "ok.txt")])
        assert await page.read("input") == "ok.txt"
        for path in ("../a.png", "link", "way-out/a.png", str(shared / "a.png")):
            await failure(page.screenshot(path=path), "policy_denied")
    assert (tmp_path / "canary").read_text() == "x"


@pytest.mark.parametrize(
    "method",
    [
        "Page.navigate",
        "DOM.setFileInputFiles",
        "DOM.getFileInfo",
        "Input.dispatchDragEvent",
        "Target.createTarget",
        "Fetch.disable",
        "Browser.setDownloadBehavior",
        "Page.setDownloadBehavior",
        "Network.loadNetworkResource",
        "IO.read",
        "Tracing.start",
    ],
)
async def test_raw_cdp_cannot_get_round_the_rules(page, method):
    await failure(page.send("cdp", method=method), "policy_denied")


async def test_raw_cdp(page):
    assert (await page.send("cdp", method="Runtime.evaluate", params={"expression": "6 * 7"}))[
        "result"
    ]["value"] == 42


@pytest.mark.parametrize(
    "commands", [{"deny": ["evaluate"]}, {"deny": ["browser_eval*"]}, {"allow": ["click"]}]
)
async def test_command_rules_hold_for_every_spelling(tmp_path, site, commands):
    async with own_browser(tmp_path, site, {"commands": commands}) as page:
        await failure(page.evaluate("1"), "policy_denied")
        await failure(page.send("browser_evaluate", expression="1"), "policy_denied")
        assert (await page.click((1, 1)))["settled"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[domain]\nallow = []", "domain: Extra"),
        ("version = 2", "version"),
        ("allow = [", "cannot be read"),
        ("domains.deny = ['a.b/c']", "without a port or path"),
        ("commands.deny = ['evalute']", "evalute"),
    ],
)
def test_a_faulty_policy_file_names_the_fault(tmp_path, text, words):
    (tmp_path / "policy.toml").write_text(text, encoding="utf-8-sig")
    with pytest.raises(ValueError, match=words):
        Policy.load(tmp_path / "policy.toml")


async def test_secrets_are_typed_only_on_their_origins_and_never_shown(tmp_path, site, monkeypatch):
    value = 'p@ss "w0rd"&'
    monkeypatch.setenv("TABKERNEL_SECRET_PW", value)
    monkeypatch.setenv("TABKERNEL_SECRET_PIN", "918273")
    monkeypatch.setenv("TABKERNEL_SECRET_PIN_ORIGINS", site.other_origin + "/")
    form = "<form><input name=p autocomplete=current-password oninput='out.textContent = value' id=own></form><p id=out></p>"
    async with own_browser(tmp_path, site) as page:
        await page.show(
            f"{form}<iframe src={site.add('<input id=other>', cross_site=True)}></iframe>"
        )
        seen = [
            await page.fill("#own", Secret("PW")),
            await page.snapshot(),
            await page.evaluate("({[own.value]: [own.value]})"),
        ]
        await failure(page.fill("#other", Secret("PW")), "policy_denied")
        await failure(page.fill("#own", Secret("PIN")), "policy_denied")
        await page.type("#other", Secret("PIN"))
        await failure(page.type(None, Secret("PW")), "policy_denied")
        await failure(page.evaluate("x => x", Secret("PW")), "invalid_argument")
        with pytest.raises(BrowserError) as caught:
            await page.evaluate("throw new Error(own.value)")
        seen += [caught.value.as_dict(), submitted := await page.type("#own", "", submit=True)]
    assert "w0rd" not in str(seen)
    assert events(submitted, "navigation")[0]["url"].endswith("?p=[secret PW]")
    assert any("w0rd" in path for _, path, _ in site.requests)


async def test_a_secret_from_the_keyring(tmp_path, site):
    import keyring.backend

    class Stored(keyring.backend.KeyringBackend):
        priority = 1
        set_password = None

        def get_password(self, service, name):
            return {("tabkernel", "MAIL"): "from-keyring"}.get((service, name))

    keyring.set_keyring(Stored())
    async with own_browser(tmp_path, site) as page:
        await page.show("<input type=password>")
        await page.fill("input", Secret("MAIL"))
        assert await page.evaluate("document.querySelector('input').value == 'from-keyring'")
        error = await failure(page.fill("input", Secret("OTHER")), "invalid_argument")
        assert "TABKERNEL_SECRET_" in error.suggestion


async def test_a_blocked_request_is_reported_as_the_policy(tmp_path, site):
    policy = {"domains": {"deny": ["localhost"]}}
    blocked, unreachable = f"{site.other_origin}/api", f"http://127.0.0.1:{free_port()}/"
    async with own_browser(tmp_path, site, policy) as page:
        await page.show(f"""<button onclick="fetch('{blocked}').catch(() => {{}})">Get</button>""")
        (error,) = events(await page.click("button"), "http_error")
        assert error["error"] == "policy_denied: The policy does not allow the domain localhost."
        logged = (await page.send("get_network_requests", filter="localhost"))["requests"]
        assert [each["error"] for each in logged] == [error["error"]]
        redirecting = f"{site.origin}/redirect?to={blocked}"
        await failure(page.send("replay_request", url=redirecting), "policy_denied")
        await failure(page.navigate(redirecting), "policy_denied")
        assert "SOCKS" not in (await failure(page.navigate(unreachable), "network_error")).message


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("api.shop.co.uk", "www.shop.co.uk:8443", True),
        ("ads.co.uk", "shop.co.uk", False),
        ("ann.github.io", "bo.github.io", False),
        ("api.shop.example", "shop.example", True),
        ("10.0.0.1", "127.0.0.1", False),
        ("localhost:1", "localhost:2", True),
    ],
)
def test_same_site(one, other, expected):
    assert same_site(f"http://{one}/a", f"https://{other}/b") is expected
