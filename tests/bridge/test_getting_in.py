"""HTTP authentication, one-time codes, passkeys, storage state, the clipboard and page tools."""

import base64
import hashlib
import json
import re
import stat

import pyotp
import pytest

from tabkernel_bridge.core.secrets import Secret, Secrets
from tests.support.driver import events, failure, own_browser

SEED = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


def basic(headers):
    is_right = headers["Authorization"] == f"Basic {base64.b64encode(b'ann:p-4471').decode()}"
    return is_right, 'Basic realm="staff"'


def digest(headers):
    given = dict(re.findall(r'(\w+)="([^"]*)"', headers["Authorization"] or ""))
    wanted = md5(md5("ann", "staff", "p-4471"), "n1", md5("GET", given.get("uri", "")))
    return given.get("response") == wanted, 'Digest realm="staff", nonce="n1"'


@pytest.mark.parametrize("scheme", [basic, digest])
async def test_http_authentication(site, tmp_path, monkeypatch, scheme):
    def answer(headers):
        is_right, challenge = scheme(headers)
        kind = {"Content-Type": "text/html"}
        return (
            (200, kind, "Staff area")
            if is_right
            else (401, kind | {"WWW-Authenticate": challenge}, "No")
        )

    monkeypatch.setenv("TABKERNEL_SECRET_STAFF", "p-4471")
    url, login = (
        site.add(answer, f"/{scheme.__name__}/"),
        {"origin": site.origin, "username": "ann"},
    )
    async with own_browser(tmp_path, site) as page:
        assert "set_http_credentials" in (await page.navigate(url))["wall"]["suggestion"]
        await page.send("set_http_credentials", **login, password="wrong-one")
        assert "refused" in (await page.navigate(url))["wall"]["reason"]
        await page.send("set_http_credentials", **login, password=Secret("STAFF"))
        await page.new_tab(url)
        assert (await page.navigate(url))["status"] == 200
        logged = str(await page.send("get_network_requests", reveal=True))
        assert base64.b64encode(b"ann:p-4471").decode() not in logged
        elsewhere = login | {"origin": site.other_origin, "password": Secret("STAFF")}
        await failure(page.send("set_http_credentials", **elsewhere), "policy_denied")


@pytest.mark.parametrize("stored", [SEED.lower(), f"otpauth://totp/Shop:ann?secret={SEED}"])
async def test_a_seed_gives_the_present_code(page, site, monkeypatch, stored):
    monkeypatch.setenv("TABKERNEL_SECRET_SHOP_TOTP", stored)
    monkeypatch.setattr(page.shared, "secrets", Secrets({}))
    await page.show("<form action=/sent><input name=code></form>")
    outcome = await page.fill("input", Secret("SHOP_TOTP"), submit=True)
    assert outcome["url"].endswith("code=[secret SHOP_TOTP]")
    assert pyotp.TOTP(SEED).verify(site.visits[-1].partition("=")[2], valid_window=1)


async def test_a_passkey_is_made_and_used(page):
    await page.show("<p>Keys", cross_site=True)  # An IP address cannot have one.
    await page.send("add_virtual_authenticator")
    both = """async () => {
      const challenge = new Uint8Array(16), user = {id: challenge, name: 'ann', displayName: 'Ann'};
      const made = await navigator.credentials.create({publicKey: {challenge, user, rp: {name: 'Shop'},
        pubKeyCredParams: [{type: 'public-key', alg: -7}], authenticatorSelection: {residentKey: 'required'}}});
      return made.id === (await navigator.credentials.get({publicKey: {challenge}})).id }"""
    assert await page.evaluate(both, timeout=60_000)


async def test_storage_state_goes_out_and_comes_in_without_a_request(page, site):
    await page.send("create_browser_context")
    await page.show("<p>Here", cross_site=True, headers={"Set-Cookie": "who=ann-77; HttpOnly"})
    await page.evaluate("localStorage.cart = 'Zoë'")
    await page.navigate("about:blank")
    site.requests.clear()
    saved = await page.send("export_storage_state", path="state.json")
    file = page.workspace / "state.json"
    assert ("ann-77" in str(saved), stat.S_IMODE(file.stat().st_mode)) == (False, 0o600)
    assert json.loads(file.read_bytes())["origins"] == [
        {"origin": site.other_origin, "localStorage": [{"name": "cart", "value": "Zoë"}]}
    ]

    await page.send("create_browser_context")
    assert (await page.send("import_storage_state", path="state.json"))["skipped"] == []
    assert site.visits == []
    await page.navigate(site.add("<p>Here", "/again", cross_site=True))
    assert site.last_headers["/again"]["Cookie"] == "who=ann-77"
    assert await page.evaluate("localStorage.cart") == "Zoë"

    file.write_text('{"cookies": [{"value": "ann-77"}]}')
    error = await failure(page.send("import_storage_state", path="state.json"), "invalid_argument")
    assert "cookies.0.name" in error.message and "ann-77" not in error.message
    await page.shared.browsers.close()  # Later tests want the default context.


COPIES = {
    "the clipboard's API": "navigator.clipboard.writeText('INV-7\\né')",
    "execCommand": "t.value = 'INV-7\\né'; t.select(); document.execCommand('copy')",
}


@pytest.mark.parametrize("how", COPIES)
async def test_a_copy_is_told_and_can_be_read(page, how):
    await page.show(f'<textarea id=t></textarea><button onclick="{COPIES[how]}">Copy</button>')
    await page.send("set_clipboard", text="Earlier")
    await page.click("#t")
    await page.press("ControlOrMeta+v")
    assert await page.read("#t") == "Earlier"
    assert events(await page.click("button"), "clipboard_changed")
    assert await page.send("get_clipboard") == {"text": "INV-7\né"}
    assert len(await page.send("list_tabs")) == 1


@pytest.mark.parametrize("transport", ["attached"])
async def test_a_persons_clipboard_needs_the_policys_leave(page, monkeypatch):
    await page.send("set_clipboard", text="Theirs")
    await failure(page.send("get_clipboard"), "policy_denied")
    monkeypatch.setattr(
        page.shared, "policy", page.shared.policy.model_copy(update={"clipboard": True})
    )
    assert (await page.send("get_clipboard"))["text"] == "Theirs"


TOOLS = """<p id=cart role=status></p><script>document.modelContext.registerTool({
  name: 'add', description: 'Adds to the cart', inputSchema: {type: 'object', properties: {item: {type: 'string'}}},
  async execute({item}) { if (!item) throw new Error('No item'); cart.innerText = `Added ${item}`; return {count: 1} }})</script>"""


async def test_page_tools(page):
    assert (await page.show(TOOLS))["page_tools"] == ["add"]
    (tool,) = await page.send("list_page_tools")
    assert [*tool["input_schema"]["properties"]] == ["item"]
    outcome = await page.send("call_page_tool", name="add", arguments={"item": "Lamp"})
    assert (outcome["result"], "Added Lamp" in outcome["changes"]) == ({"count": 1}, True)
    assert page.shared.recorder.steps[-1]["args"]["arguments"] == {"item": "Lamp"}
    assert (
        "No item"
        in (await failure(page.send("call_page_tool", name="add"), "script_error")).message
    )
    assert "page_tools" not in await page.show("<p>Plain")
    await failure(page.send("call_page_tool", name="add", timeout=100), "element_not_found")
