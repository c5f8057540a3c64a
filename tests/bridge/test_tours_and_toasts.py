import pytest

from tests.support.apps import app_url
from tests.support.driver import failure

pytestmark = pytest.mark.shared_tab

STYLES = ["shepherd.js/dist/css/shepherd.css", "driver.js/dist/driver.css"]


@pytest.mark.parametrize("variant", ["closable", "locked"])
@pytest.mark.parametrize("library", ["shepherd", "driver", "antd"])
async def test_a_tour_is_closed_or_else_stepped_through(page, site, library, variant):
    await page.navigate(f"{app_url(site, 'notices.jsx', styles=STYLES)}#{library}:{variant}")
    assert (await page.modal_dismiss())["dismissed"]
    assert not await page.evaluate("isTouring()")
    await page.click("#save")


async def test_a_wizard_is_not_stepped_through(page):
    await page.show("""<dialog id=d oncancel='return false' closedby=none>Delete all? <button onclick='got = 1'>Next</button></dialog>
        <script>var got = 0; d.showModal()</script>""")
    await failure(page.modal_dismiss(timeout=200), "action_error")
    assert await page.evaluate("got") == 0


async def test_a_backdrop_that_stays_is_an_error(page):
    await page.show("""<p>Text</p><div style='position: fixed; inset: 0; background: #0008'></div>
        <div role=dialog style='position: fixed'><button onclick='parentNode.remove()'>Close</button></div>""")
    assert "backdrop" in (await failure(page.modal_dismiss(timeout=200), "action_error")).message


@pytest.mark.parametrize("library", ["message", "notification", "sonner"])
async def test_toasts_of_libraries(page, site, library):
    await page.navigate(f"{app_url(site, 'notices.jsx')}#{library}")
    await page.click("#save")
    assert (await page.wait_toast())["toast"] == "Draft stored"


FLOAT = "style='position: fixed; bottom: 0'"


@pytest.mark.parametrize(
    ("html", "script"),
    [
        (f"<div id=x {FLOAT}><p>Older</div>", "x.innerHTML = '<p>Stored'"),
        (f"<div id=x {FLOAT} hidden>Stored</div>", "x.hidden = false"),
        ("<div id=x></div>", f"x.attachShadow({{mode: 'closed'}}).innerHTML = `<p {FLOAT}>Stored`"),
    ],
)
async def test_a_toast_is_known_by_how_it_comes(page, html, script):
    await page.show(f'<button onclick="{script}">Save</button>{html}')
    await page.click("button")
    assert (await page.wait_toast())["toast"] == "Stored"


async def test_other_changes_are_no_toasts(page):
    await page.show(f"""<div {FLOAT}><b>Cart</b><i id=x></i></div><p id=y></p><ul id=z role=menu hidden {FLOAT}><li>Copy</ul>
        <button onclick="x.append('One item'); y.append('Text'); z.hidden = false">Add</button>""")
    await page.click("button")
    await failure(page.wait_toast(timeout=200), "timeout")


SHADE = "<div id=shade style='position:absolute; inset:0; z-index:9'></div>"


async def test_a_tour_is_known_by_a_shade_that_is_not_fixed(page):
    await page.show(f"""<button>Deploy</button>{SHADE}
        <div id=step style='position:absolute; top:40%; left:40%; z-index:10'>
          <button><i>&nbsp;</i></button><h2>Willkommen</h2><button>Los</button></div>
        <script>onkeydown = () => [shade, step].forEach((each) => each.remove())</script>""")
    assert (await page.modal_dismiss())["dismissed"]
    assert await page.evaluate("!window.shade")


async def test_a_bare_shade_is_not_denied(page):
    await page.show(f"<button>Deploy</button>{SHADE}")
    outcome = await page.modal_dismiss(timeout=100)
    assert not outcome["dismissed"] and "covers the page" in outcome["warnings"][0]


REPLACING = {
    "the old one goes later": ("show(); setTimeout(() => old?.remove(), 300)", 1),
    "the old one goes just after": ("show(); setTimeout(() => old?.remove())", 1),
    "the old one goes just before": ("old?.remove(); setTimeout(show)", 1),
    "the old one has gone": ("old?.remove(); setTimeout(show, 300)", 1),
    "it is only drawn anew": ("old?.remove(); show()", 0),
}


@pytest.mark.parametrize(("handler", "told"), REPLACING.values(), ids=REPLACING)
async def test_a_toast_that_takes_the_place_of_its_like_is_told(page, handler, told):
    await page.show(f"""<button>Save</button><div id=tray style="position: fixed; top: 9px; right: 9px"></div>
        <script>const toast = "<div class=toast style='background: #cfc; padding: 9px'>Saved for good</div>";
        const show = () => tray.insertAdjacentHTML("beforeend", toast);
        document.querySelector("button").onclick = () => {{ const old = tray.firstChild; {handler} }}</script>""")
    for count in 1, told:
        assert (await page.click("button"))["changes"].count("Saved for good") == count
