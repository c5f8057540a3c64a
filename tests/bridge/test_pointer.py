import pytest

from tests.support.driver import failure, own_browser

pytestmark = pytest.mark.shared_tab

HIT = "onclick='window.hit = event.isTrusted'"
TALL = "<div style='height:3000px'></div>"

REACHABLE = {
    "far below, with smooth scrolling": f"<style>html{{scroll-behavior:smooth}}</style>{TALL}<button id=a {HIT}>A</button>{TALL}",
    "in nested scrollers": f"<div style='height:200px;overflow:auto'>{TALL}<div style='height:90px;overflow:auto'>{TALL}<button id=a {HIT}>A</button></div></div>",
    "under a tall sticky header": f"<header style='position:sticky;top:0;height:65vh;background:red'></header>{TALL}<button id=a {HIT}>A</button>{TALL}",
    "appearing late": f"<script>setTimeout(() => document.write(`<button id=a {HIT}>A</button>`), 800)</script>",
    "shown while its row is hovered": f"<style>li:not(:hover) span {{display:none}}</style>{TALL}<li>Row <span><button id=a {HIT}>A</button></span>",
    "enabled late": f"<button id=a disabled {HIT}>A</button><script>setTimeout(() => a.disabled = false, 800)</script>",
    "uncovered late": f"<button id=a {HIT}>A</button><div id=b style='position:fixed;inset:0'></div><script>setTimeout(() => b.remove(), 800)</script>",
    "half covered": f"<button id=a style='width:200px' {HIT}>A</button><div style='position:fixed;inset:0;width:150px'></div>",
    "wrapped over two lines": f"<p style='width:9em'>some text here <a id=a {HIT}>ab cd</a> more text</p>",
    "pulsing for ever": f"<button id=a {HIT}>A</button><script>a.animate({{scale: [1, 1.3]}}, {{duration: 300, iterations: Infinity}})</script>",
    "in a closed shadow root": f"<p id=h></p><script>h.attachShadow({{mode: 'closed'}}).innerHTML = `<button id=a {HIT}>A</button>`</script>",
    "in a declarative closed root": f"<p><template shadowrootmode=closed><button id=a {HIT}>A</button></template></p>",
    "showing slotted text": f"<p><template shadowrootmode=open><button id=a {HIT}><slot></slot></button></template><b>Slotted</b></p>",
    "of display: contents": f"<div id=a style='display:contents' {HIT}><b>A</b></div>",
}


@pytest.mark.parametrize("html", REACHABLE.values(), ids=REACHABLE)
async def test_clicks_an_element(page, html):
    await page.show(html)
    await page.click("#a")
    assert await page.evaluate("window.hit") is True


async def test_waits_until_the_element_is_at_rest(page):
    await page.show(
        "<button id=a onclick='window.at = this.getBoundingClientRect().x'>A</button><style>body{margin:0}</style>"
    )
    await page.evaluate(
        "void a.animate({translate: ['0px', '300px']}, {duration: 600, fill: 'forwards'})"
    )
    await page.click("#a")
    assert await page.evaluate("at") == 300


@pytest.mark.parametrize(
    ("html", "obstacle"),
    [
        (
            "<button id=a>A</button><div id=consent style='position:fixed;inset:0'><p>Cookies</p></div>",
            'covered by <div id=consent> "Cookies"',
        ),
        (
            "<button id=a>A</button><dialog id=d>Hi</dialog><script>d.showModal()</script>",
            "covered by <dialog id=d>",
        ),
        ("<button id=a disabled>A</button>", "disabled"),
        ("<fieldset disabled><button><b id=a>A</b></button></fieldset>", "disabled"),
        ("<div id=a role=button aria-disabled=true>A</div>", "disabled"),
        ("<button id=a hidden>A</button>", "not visible"),
        ("<button id=a style='pointer-events:none'>A</button>", "ignoring the pointer"),
        ("<button id=a style='position:fixed;left:-999px'>A</button>", "outside the viewport"),
        (
            "<button id=a>A</button><script>a.animate({translate: ['0px', '90000px']}, 90000)</script>",
            "still moving",
        ),
    ],
)
async def test_the_error_names_the_obstacle(page, html, obstacle):
    await page.show(html + "<script>onclick = () => window.hit = true</script>")
    error = await failure(page.click("#a", timeout=200), "element_not_actionable")
    assert obstacle in error.message
    assert await page.evaluate("window.hit") is None


async def test_the_page_never_sees_a_press_that_would_miss(page):
    await page.show("""<button id=a onmouseover='trap.hidden = false'>A</button>
        <div id=trap hidden style='position:fixed;inset:0' onmousedown='window.hit = 1' onclick='window.hit = 1'></div>""")
    await page.hover((500, 500))
    error = await failure(page.click("#a", timeout=500), "element_not_actionable")
    assert "covered by" in error.message
    assert await page.evaluate("window.hit") is None


@pytest.mark.parametrize("cross_site", [False, True])
@pytest.mark.every_transport
async def test_clicks_through_nested_offset_and_scaled_frames(page, site, cross_site):
    inner = site.add(
        f"{TALL}<button style='width:12px;height:12px;padding:0' onclick='this.id = `hit`'></button>"
    )
    middle = site.add(
        f"{TALL}<iframe src={inner} style='border:17px solid;padding:9px;margin:31px'></iframe>",
        cross_site=cross_site,
    )
    await page.show(
        f"{TALL}<iframe src={middle} width=600 height=400 style='border:23px solid;transform:scale(.8)'></iframe>{TALL}"
    )
    outcome = await page.click("iframe >> iframe >> button")
    assert outcome["warnings"] == []
    await page.wait_for("#hit")


async def test_a_cover_over_a_frame_is_an_obstacle(page, site):
    await page.show(
        f"<iframe src={site.add('<button>A</button>', cross_site=True)}></iframe><div id=veil style='position:fixed;inset:0'></div>"
    )
    error = await failure(page.click("button", timeout=200), "element_not_actionable")
    assert "<div id=veil>" in error.message


async def test_works_in_a_sandboxed_frame_that_runs_no_script(page):
    await page.show("<iframe sandbox srcdoc='<input type=checkbox><input id=t>'></iframe>")
    assert (await page.check("[type=checkbox]", timeout=600_000))["settled"]
    await page.fill("#t", "x")
    assert "[checked]" in await page.snapshot()


@pytest.mark.every_transport
async def test_buttons_counts_and_modifiers(page):
    await page.show("""<p id=a>Text</p><script>seen = [];
        for (const type of ['click', 'dblclick', 'contextmenu'])
          a.addEventListener(type, e => { e.preventDefault(); seen.push(type + (e.shiftKey ? '+shift' : '')) })</script>""")
    await page.click("#a", modifiers=["Shift"])
    await page.click("#a", button="right")
    await page.send("browser_double_click", selector="#a")
    assert await page.evaluate("seen") == [
        "click+shift",
        "contextmenu",
        "click",
        "click",
        "dblclick",
    ]


async def test_clicks_a_point(page):
    await page.show("<script>onclick = e => window.at = [e.clientX, e.clientY]</script>")
    await page.send("browser_click", x=120, y=45)
    assert await page.evaluate("at") == [120, 45]
    await failure(page.click((99999, 1)), "invalid_argument")


@pytest.mark.every_transport
async def test_hover_reports_what_css_reveals(page):
    await page.show(
        "<style>#m{display:none} #a:hover + #m{display:block}</style><p id=a>Menu</p><p id=m>Item</p>"
    )
    assert 'appeared: paragraph "Item"' in (await page.hover("#a"))["changes"]


@pytest.mark.every_transport
async def test_scrolls_the_page_a_scroller_and_to_an_element(page):
    await page.show(
        f"<div id=box style='height:99px;overflow:auto'>{TALL}</div>{TALL}<p id=end>End</p>"
    )
    await page.scroll("#box", dy=120)
    assert "y=500" in (await page.scroll(dy=500))["changes"]
    assert await page.evaluate("[box.scrollTop, scrollY]") == [120, 500]
    await page.scroll("#end")
    assert await page.evaluate("end.getBoundingClientRect().bottom <= innerHeight")
    assert "Nothing scrolled" in (await page.scroll(dy=500))["warnings"][0]


async def test_scrolling_waits_for_what_it_loads(page):
    await page.show(f"""{TALL}<p id=end>End</p><script>
        new IntersectionObserver(([e]) => e.isIntersecting && fetch('/api?delay=200').then(() => end.textContent = 'More')).observe(end)</script>""")
    await page.scroll(dy=5000)
    assert await page.read("#end") == "More"


@pytest.mark.every_transport
async def test_html5_drag(page):
    await page.show(f"""<p id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">A</p>{TALL}
        <p id=b ondragover='event.preventDefault()' ondrop="this.textContent = event.dataTransfer.getData('text')">B</p>""")
    await page.drag("#a", "#b")
    assert await page.read("#b") == "card"


async def test_pointer_drag(page):
    await page.show("""<p id=a style='width:50px'>A</p><script>moves = 0;
        a.onpointerdown = e => a.setPointerCapture(e.pointerId);
        a.onpointermove = e => moves += e.buttons; a.onpointerup = e => window.end = [e.x, e.y]</script>""")
    await page.drag("#a", (400, 300))
    assert await page.evaluate("[end, moves > 5]") == [[400, 300], True]


@pytest.mark.every_transport
async def test_acts_in_a_background_tab(page, site):
    await page.show(
        "<input><button onclick='requestAnimationFrame(() => this.textContent = `Hit`)'>A</button>"
    )
    first = (await page.send("get_active_tab"))["id"]
    await page.send("create_tab", url=site.add("<p>Front</p>"))
    await page.type("input", "ab", tab_id=first)
    assert '"Hit"' in (await page.click("button", tab_id=first))["changes"]
    assert await page.read("input", tab_id=first) == "ab"
    assert (await page.screenshot(tab_id=first))["data"]


@pytest.mark.every_transport
async def test_an_effect_runs_to_its_end_in_a_background_tab(page, site):
    effect = """<button onclick="step(1)">Start</button><script>
        function step(n) {
          document.querySelector("button").textContent = `Frame ${n}`;
          if (n < 30) requestAnimationFrame(() => step(n + 1));
        }</script>"""
    behind = (await page.send("create_tab", url=site.add(effect)))["id"]
    await page.send("create_tab", url=site.add("<p>Front</p>"))
    outcome = await page.click("button", tab_id=behind, timeout=10_000)
    assert outcome["settled"] and '"Frame 30"' in outcome["changes"]


@pytest.mark.every_transport
async def test_works_under_strict_csp_and_trusted_types(page, site):
    site.add(
        "a.onclick = () => a.textContent = 'Hit'",
        "/csp.js",
        headers={"Content-Type": "text/javascript"},
    )
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
    await page.show(
        "<input><button id=a>A</button><script src=/csp.js></script>",
        headers={"Content-Security-Policy": policy},
    )
    await page.fill("input", "x")
    assert (await page.click("#a"))["events"] == []
    assert await page.evaluate("a.textContent") == "Hit"


async def test_clicks_and_pictures_agree_at_another_scale_factor(tmp_path, site):
    import base64
    import io

    from PIL import Image

    async with own_browser(tmp_path, site, arguments=("--force-device-scale-factor=2",)) as page:
        await page.show(
            f"<div id=a style='position:fixed;left:300px;top:200px;width:8px;height:8px;background:red' {HIT}></div>"
        )
        await page.click("#a")
        assert await page.evaluate("[hit, devicePixelRatio]") == [True, 2]
        shot = await page.screenshot()
        picture = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")
        assert picture.size == (shot["width"], shot["height"])
        assert picture.getpixel((304, 204)) == (255, 0, 0)


@pytest.mark.parametrize(
    "html",
    [
        "<svg><rect width=99 height=40 onclick='document.title=1'/><g><text y=20 style='pointer-events:none'>Pump</text></g></svg>",
        "<div><div style='height:40px' onclick='document.title=1'></div><b style='position:absolute;top:9px;pointer-events:none'>Pump</b></div>",
    ],
)
async def test_the_shape_under_a_caption_is_no_cover(page, html):
    await page.show(html)
    await page.click("text=Pump")
    assert await page.evaluate("document.title") == "1"


SHIFTS = {
    "as a field is left": "<input autofocus onblur='gap.style.height = `90px`'>",
    "as it is pressed": "<script>onpointerdown = () => gap.style.height = `90px`</script>",
    "drawn anew": "<script>onmousedown = () => box.innerHTML += ''</script>",
    "drawn anew by a timer": "<script>onmousedown = () => setTimeout(() => box.innerHTML += '')</script>",
}
HEARS = """<div id=gap></div><div id=box><button>Go</button></div><script>var heard = [];
    for (const type of ['mousedown', 'mouseup', 'click', 'dblclick'])
        addEventListener(type, ({target}) => heard.push(`${type} ${target.localName}`), true)</script>"""
ONE_CLICK = ["mousedown button", "mouseup button", "click button"]


@pytest.mark.parametrize("cause", SHIFTS.values(), ids=SHIFTS)
async def test_a_button_that_its_own_press_moves_gets_one_click(page, cause):
    await page.show(cause + HEARS)
    assert (await page.click("button"))["warnings"] == []
    assert await page.evaluate("heard") == ONE_CLICK


async def test_a_click_that_cannot_be_finished_at_the_new_place_is_an_error(page):
    locks = "gap.style.height = '90px'; box.firstChild.disabled = true"
    await page.show(f"{HEARS}<script>onpointerdown = () => {{ {locks} }}</script>")
    error = await failure(page.click("button", timeout=1500), "action_error")
    assert "got no click" in error.message
    assert "click button" not in await page.evaluate("heard")


async def test_a_press_that_moves_the_whole_frame_is_a_click(page, site):
    await page.show(
        f"{SHIFTS['as a field is left']}<div id=gap></div><iframe src={site.add(HEARS)}></iframe>"
    )
    await page.click("button")
    assert await page.evaluate("frames[0].heard") == ONE_CLICK


async def test_a_double_click_follows_a_button_that_its_press_moves(page):
    await page.show(SHIFTS["as it is pressed"] + HEARS)
    await page.click("button", click_count=2)
    assert await page.evaluate("heard") == [*ONE_CLICK, *ONE_CLICK, "dblclick button"]


async def test_a_double_click_does_not_end_on_what_its_first_click_has_moved_there(page):
    await page.show(f"{HEARS}<script>onclick = () => gap.style.height = '90px'</script>")
    error = await failure(page.click("button", click_count=2), "action_error")
    assert "only one click" in error.message
    assert await page.evaluate("heard") == ONE_CLICK


@pytest.mark.parametrize(
    "goes", ["box.remove()", "box.innerHTML += ''; requestAnimationFrame(() => box.hidden = true)"]
)
async def test_a_menu_item_that_acts_on_the_press_and_goes_is_no_fault(page, goes):
    await page.show(f"{HEARS}<script>onmousedown = () => {{ {goes} }}</script>")
    assert (await page.click("button"))["warnings"] == []
    heard = await page.evaluate("heard")
    assert [each.split()[0] for each in heard[:2]] == ["mousedown", "mouseup"]
    assert "click button" not in heard


@pytest.mark.parametrize("target", ["button", (15, 15)])
async def test_a_press_that_opens_a_dialog_is_released(page, target):
    await page.show("<button onmousedown='confirm(1)' onmouseup='this.textContent++'>0</button>")
    await page.click(target)
    await page.handle_dialog(True)
    assert await page.read("button") == "1"
