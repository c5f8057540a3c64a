import base64
import io
import json
from pathlib import Path

from PIL import Image

from tests.support.driver import events, failure, own_browser

JS = {"Content-Type": "text/javascript"}


async def pixel(page, x, y):
    return (
        Image.open(io.BytesIO(base64.b64decode((await page.screenshot())["data"])))
        .convert("RGB")
        .getpixel((x, y))
    )


async def test_cookies(page, site):
    await page.show("<p>", path="/cookies")
    await page.send("set_cookie", name="a", value="one", http_only=True, same_site="lax")
    await page.send("set_cookie", name="b", value="two")
    await page.reload()
    assert site.last_headers["/cookies"]["Cookie"] == "a=one; b=two"
    assert {each["value"] for each in await page.send("get_cookies")} == {"[masked]"}
    assert await page.send("delete_cookies", name="b") == {"deleted": 1}
    (left,) = await page.send("get_cookies", reveal=True)
    assert (left["value"], left["http_only"], await page.evaluate("document.cookie")) == (
        "one",
        True,
        "",
    )
    await failure(page.send("set_cookie", name="c", value="a;b"), "invalid_argument")


async def test_web_storage_and_indexeddb(page):
    await failure(page.send("get_storage"), "invalid_argument")
    await page.show("<p>")
    await page.send("set_storage", key="k'\"", value="</script>", storage_type="session")
    assert (
        await page.evaluate("({...sessionStorage})")
        == await page.send("get_storage", storage_type="session")
        == {"k'\"": "</script>"}
    )
    await page.send("clear_storage", storage_type="session")
    assert await page.evaluate("sessionStorage.length") == 0
    await page.evaluate("""new Promise((done) => { const r = indexedDB.open('shop', 2); r.onsuccess = () => done(r.result.close());
        r.onupgradeneeded = () => { const s = r.result.createObjectStore('items'); for (let n = 0; n < 5; n++) s.add({n}, n) } })""")
    assert await page.send("get_databases") == [{"name": "shop", "version": 2, "stores": ["items"]}]
    found = await page.send("query_object_store", database="shop", store="items", limit=1, skip=3)
    assert found == {"records": [{"key": 3, "value": {"n": 3}}], "total": 5, "has_more": True}
    assert (
        "shop"
        in (await failure(page.send("clear_database", database="shap"), "invalid_argument")).message
    )
    await page.send("clear_database", database="shop")
    assert (await page.send("query_object_store", database="shop", store="items"))["total"] == 0


async def test_emulation_lasts_and_reaches_frames(page, site):
    await page.send("emulate_device", device="pixel 7")
    await page.send("set_timezone", timezone="Asia/Tokyo")
    await page.send("set_locale", locale="de-DE")
    await page.send("emulate_media", color_scheme="dark")
    inner = site.add("<p>Inner", "/emulated", cross_site=True)
    await page.show(
        f"<meta name=viewport content='width=device-width'><iframe name=inner src={inner}></iframe>"
    )
    assert await page.evaluate("[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0]") == [
        412,
        2.625,
        True,
    ]
    await page.send("set_geolocation", latitude=59.9, longitude=10.7)
    assert (
        await page.evaluate(
            "new Promise((r) => navigator.geolocation.getCurrentPosition((p) => r(p.coords.latitude)))"
        )
        == 59.9
    )
    await page.send("switch_to_frame", frame_id="inner")
    probe = "[new Date(0).getHours(), (1.5).toLocaleString(), matchMedia('(prefers-color-scheme: dark)').matches]"
    assert await page.evaluate(probe) == [9, "1,5", True]
    asked = site.last_headers["/emulated"]
    assert "Pixel 7" in asked["User-Agent"] and asked["Accept-Language"].startswith("de-DE")
    await page.send("switch_to_main_frame")
    await page.send("set_viewport", width=700, height=500)
    await page.send("set_user_agent", user_agent="Crawler/1")
    assert await page.evaluate("[innerWidth, innerHeight, navigator.userAgent]") == [
        700,
        500,
        "Crawler/1",
    ]
    await failure(page.send("set_timezone", timezone="Mars/Base"), "invalid_argument")


async def test_editing_and_styles(page):
    await page.show(
        "<style>h1:hover {color: rgb(1, 2, 3)} p {font-family: Missing, 'Liberation Mono'}</style><h1 lang=en>Old</h1><p>Text</p><hr>"
    )
    await page.send("force_pseudo_state", selector="h1", states=["hover"])
    fonts = (await page.send("detect_fonts"))["fonts"]
    assert [each["rendered_as"] for each in fonts if "Missing" in each["family"]] == [
        ["Liberation Mono"]
    ]
    assert await page.send("get_computed_style", selector="h1", properties=["color"]) == {
        "color": "rgb(1, 2, 3)"
    }
    await page.send("set_attribute", selector="h1", name="title", value='"x"')
    await page.send("remove_attribute", selector="h1", name="lang")
    await page.send("remove_node", selector="hr")
    assert (
        "New" in (await page.send("set_outer_html", selector="p", html="<h2>New</h2>"))["changes"]
    )
    assert (
        await page.send("get_html", selector="body")
        == '<body><h1 title="&quot;x&quot;">Old</h1><h2>New</h2></body>'
    )
    await failure(
        page.send("set_attribute", selector="h1", name="a b", value=""), "invalid_argument"
    )
    await failure(
        page.send("get_computed_style", selector="h1", properties=["colour"]), "invalid_argument"
    )


async def test_overlays_show_in_screenshots(page):
    white = (255, 255, 255)
    await page.show(
        "<body style=margin:0><div id=above></div><div id=box style='height:300px;background:#fff'>x</div>"
    )
    await page.send("highlight_element", selector="#box")
    assert await pixel(page, 100, 100) != white
    await page.send("highlight_element")
    assert await pixel(page, 100, 100) == white
    await page.evaluate(
        "let n = 0; (function move() { above.style.height = (++n % 2) * 20 + 'px'; box.firstChild.data = n; requestAnimationFrame(move) })()"
    )
    for type in ("show_paint_rects", "show_layout_shifts"):
        await page.send(type, enabled=True)
        await page.evaluate("new Promise((r) => setTimeout(r, 100))")
        assert await pixel(page, 100, 100) != white
        await page.send(type, enabled=False)
        assert await pixel(page, 100, 100) == white


async def test_coverage(page, site):
    idle = "function idle() { return '" + "x" * 900 + "' }"
    script = site.add(f"{idle}; function busy() {{}}; busy()", headers=JS)
    await page.send("start_js_coverage")
    await page.show(
        f"<style>p{{color:red}}.absent{{color:blue}}</style><p>x<script src={script}></script>"
    )
    (file,) = [
        each for each in (await page.send("stop_js_coverage"))["files"] if each["url"] == script
    ]
    assert file["total"] - file["used"] == len(idle)
    await page.send("start_css_coverage")
    css = await page.send("stop_css_coverage")
    assert (css["used"], css["total"]) == (12, 31)
    await failure(page.send("stop_css_coverage"), "invalid_argument")


async def test_memory(page):
    await page.show(
        "<script>window.kept = Array.from({length: 5000}, () => document.createElement('p')); window.word = 'needle' + 42</script>"
    )
    assert (await page.send("get_dom_counters"))["nodes"] > 5000
    page.shared.secrets.withhold("0,0,0")
    page.shared.secrets.withhold("pin-9471")
    await page.evaluate("window.pin = ['pin', 9471].join('-')")
    heap = json.loads(Path((await page.send("take_heap_snapshot"))["path"]).read_text())
    assert "needle42" in heap["strings"] and "pin-9471" not in heap["strings"]
    await page.evaluate("window.weak = new WeakRef(kept); kept = null")
    await page.send("force_gc")
    assert await page.evaluate("weak.deref() === undefined")


async def test_the_page_in_other_forms(page, site):
    prose = "<p>" + "Lamps light a desk, and a good one lasts for years. " * 8 + "</p>"
    await page.show(f"""<title>Guide</title><div class=menu><a href=/a>Home</a> <a href=/b>Shop</a></div><h1>Lamps</h1>
        <div class=post>{prose}<p hidden>Unseen</p><h2>Care</h2><p>Read <a href=/more>more</a> on it.</p>{prose}</div><footer>Legal</footer><button>Buy</button>""")
    markdown = await page.send("get_markdown")
    assert (
        markdown.startswith("# Lamps")
        and "## Care" in markdown
        and f"[more]({site.origin}/more)" in markdown
    )
    assert not [word for word in ("Home", "Legal", "Unseen") if word in markdown]
    tree = await page.send("get_accessibility_tree", depth=2)
    assert {"role": "button", "name": "Buy", "truncated": True} in tree["children"]
    dom = await page.send("get_dom_snapshot", max_depth=3)
    assert dom["children"][1]["children"][1] == {
        "tag": "h1",
        "attributes": {},
        "text": "Lamps",
        "children": [],
    }
    assert (await page.send("capture_page"))["headings"] == [
        {"level": 1, "text": "Lamps"},
        {"level": 2, "text": "Care"},
    ]
    pdf = Path(
        (await page.send("print_to_pdf", format="legal", landscape=True))["path"]
    ).read_bytes()
    assert pdf.startswith(b"%PDF") and b"/MediaBox [0 0 1008 612]" in pdf
    for type in ("print_to_pdf", "take_heap_snapshot", "export_har"):
        await failure(page.send(type, path="../outside"), "policy_denied")


async def test_frames_and_workers(page, site):
    worker = site.add("self.answer = 42; postMessage(0)", headers=JS)
    inner = site.add("<p>Inner", cross_site=True)
    await page.show(f"<p>Outer</p><iframe src={inner}></iframe>")
    (frame,) = (await page.send("get_frame_tree"))["children"]
    await page.send("switch_to_frame", frame_id=frame["frame_id"])
    assert (await page.read_all("p"), await page.evaluate("location.href")) == (["Inner"], inner)
    await page.send("switch_to_main_frame")
    await page.evaluate(
        "url => new Promise((r) => (window.kept = new Worker(url)).onmessage = r).then(() => 1)",
        worker,
    )
    (target,) = await page.send("get_targets", target_type="worker")
    await page.send("attach_to_target", target_id=target["target_id"])
    assert await page.evaluate("answer") == 42
    await page.send("switch_to_main_frame")
    assert await page.read_all("p") == ["Outer", "Inner"]


async def test_a_context_has_its_own_cookies_and_the_same_policy(tmp_path, site):
    async with own_browser(tmp_path, site, {"domains": {"deny": ["localhost"]}}) as page:
        url = site.add("<a href=/api download=a.json>Get</a>")
        await page.navigate(url)
        await page.evaluate("document.cookie = 'who=ann'")
        await page.send("create_browser_context")
        await page.navigate(url)
        assert await page.evaluate("document.cookie") == ""
        await failure(page.navigate(site.other_origin), "policy_denied")
        assert Path(events(await page.click("a"), "download")[0]["path"]).read_text() == "{}"
        await page.send("close_tab")
        assert await page.evaluate("document.cookie") == "who=ann"
        assert (await page.shared.browsers.browser.root.send.Target.getBrowserContexts())[
            "browserContextIds"
        ] == []
        await page.shared.browsers.browser.close()
        await page.shared.browsers.browser.connection._reading
        assert (await page.send("reconnect_tab"))["url"] == url
        assert (await page.send("get_capabilities"))["unsupported"] == []


async def test_whole_forms_and_sliders(page):
    await page.show("""<input id=a><input id=b type=checkbox><select id=c><option>x<option>y</select><input id=d type=range step=10>
        <p role=slider tabindex=0 aria-valuenow=5 onkeydown="ariaValueNow -= event.key == 'ArrowLeft' ? 1 : -1">Volume</p>""")
    await page.send("browser_fill_form", fields={"#a": 7, "#b": True, "#c": "y"})
    assert await page.evaluate("[a.value, b.checked, c.value]") == ["7", True, "y"]
    error = await failure(
        page.send(
            "browser_fill_form",
            fields=[{"selector": "#a", "value": ""}, {"selector": "#z", "value": 1}],
            timeout=200,
        ),
        "element_not_found",
    )
    assert error.details["filled"] == ["#a"]
    assert (await page.send("browser_slider", selector="p", value=2))["value"] == 2
    assert (await page.send("browser_slider", selector="#d", value=33))["warnings"] == [
        "The slider is at 30, not 33."
    ]
