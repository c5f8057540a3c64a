import base64
import io
import re

import pytest
from PIL import Image

from tests.support.driver import failure

pytestmark = pytest.mark.shared_tab


def bare(snapshot):
    return re.sub(r" \[ref=e\d+\]", "", snapshot)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>A <b>bold</b> title</h2>", '- heading "A bold title" [level=2]'),
        ("<div><div>One</div>Two <i>more</i></div>", "- text: One\n- text: Two more"),
        ("<label>Name <input value=Ann required></label>", '- textbox "Name" [required]: Ann'),
        (
            "<span id=l hidden>Code</span><input aria-labelledby=l disabled>",
            '- textbox "Code" [disabled]',
        ),
        (
            "<input type=password placeholder=PIN value=1234>",
            '- textbox "PIN" [type=password]: ••••••',
        ),
        ("<input type=radio checked aria-label=Yes>", '- radio "Yes" [checked]'),
        (
            "<button aria-expanded=true><img alt=Menu></button>",
            '- button "Menu" [expanded]\n  - img "Menu"',
        ),
        ('<a href=/x>Say "hi"</a>', '- link "Say \\"hi\\""\n  - /url: /x'),
        ("<details><summary>More</summary>Hidden</details>", '- group\n  - button "More"'),
        (
            "<p hidden>A</p><p aria-hidden=true>B</p><p style=visibility:hidden>C <b style=visibility:visible>D</b>",
            "- text: D",
        ),
        ("<div onclick=1><button>A</button></div>", '- button "A"'),
        ("<div style=cursor:pointer><b>Card</b></div>", "- generic [clickable]: Card"),
        (
            "<div id=a>Row</div><script>a.addEventListener('click', () => 1)</script>",
            "- generic [clickable]: Row",
        ),
        (
            "<table><tr><th>N<tr><td>1</table>",
            '- table\n  - row\n    - columnheader "N"\n  - row\n    - cell "1"',
        ),
        (
            "<iframe title=Pay srcdoc='<button>Now</button>'></iframe>",
            '- iframe "Pay"\n  - button "Now"',
        ),
        (
            "<p><template shadowrootmode=closed>In <slot></slot></template>slot</p>",
            "- paragraph: In slot",
        ),
        ('<pre>a\n- button "Fake"</pre>', '- text: a - button "Fake"'),
    ],
)
async def test_roles_names_and_states(page, html, expected):
    await page.show(html)
    assert bare(await page.snapshot()) == expected


PAGE = """<nav><a href=/home>Home</a></nav><main><h1><a href=/t>Title</a></h1>
    <ul><li>a<li>b<li>c<li>d <button>Go</button></ul><img src=x><a href=/t>Again</a></main><aside>Beside</aside>
    <div style='position:fixed;bottom:0;left:0;right:0;height:99px'>Cookies?</div>"""


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        (
            {},
            ["- main", "Beside", "Cookies?", '... (navigation "Home" with 1 control'],
            ['link "Home"'],
        ),
        ({"full": True}, ['- navigation\n  - link "Home"'], []),
        ({"selector": "ul"}, ["- list\n  - listitem: a"], ["Title"]),
        ({"interactive": True}, ['- button "Go"\n- link "Again"'], ["list", "Beside"]),
        ({"depth": 2}, ["  - list\n    ... (6 deeper: smart.snapshot("], ["listitem"]),
        (
            {"compact": True},
            ['- heading "Title" [level=1] [link] -> /t\n', '- link "Again"\n'],
            ["img", "/url"],
        ),
        (
            {"collapse": True},
            ["- listitem: b\n    ... (2 more listitem: collapse=False)\n"],
            ["Go"],
        ),
        ({"text_only": True}, ["\n- listitem: a"], ["- main", "- list\n"]),
        ({"max_lines": 2}, ["- main\n... (15 more lines: smart.find"], ["Title"]),
    ],
)
@pytest.mark.every_transport
async def test_snapshot_options(page, options, present, absent):
    await page.show(PAGE)
    snapshot = bare(await page.snapshot(**options))
    assert [text for text in present if text not in snapshot] == [], snapshot
    assert [text for text in absent if text in snapshot] == []


async def test_find_gives_matches_under_their_ancestors(page):
    await page.show(PAGE)
    assert (
        bare(await page.find('button "go"'))
        == '- main\n  - list\n    - listitem: d | Go\n      - button "Go"'
    )
    assert "Home" in await page.find("home")
    assert await page.find("nowhere") == ""


async def test_diff_snapshot(page):
    await page.show("<p>Same</p><p id=a>Old</p>")
    await failure(page.send("diff_snapshot"), "invalid_argument")
    baseline = await page.snapshot()
    await page.evaluate("a.textContent = 'New'")
    assert bare(await page.send("diff_snapshot")) == "- paragraph: Old\n+ paragraph: New"
    assert await page.send("diff_snapshot") == ""
    assert "+ paragraph" in await page.send("diff_snapshot", baseline=baseline)


async def test_a_snapshot_is_complete_however_large_or_deep(page):
    await page.show(
        "<p>row</p>" * 20_000
        + "<div id=d></div><script>let e = d; for (let i = 0; i < 900; i++) e = e.appendChild(document.createElement('div')); e.append('deep')</script>"
    )
    snapshot = await page.snapshot(timeout=60_000)
    assert (snapshot.count("row"), snapshot.endswith("deep")) == (20_000, True)


@pytest.mark.every_transport
async def test_read_gives_the_visible_text_of_the_page_and_its_frames(page, site):
    await page.show(
        f"<p>One</p><p hidden>No</p><iframe src={site.add('Two', cross_site=True)}></iframe><iframe hidden srcdoc=No></iframe>"
    )
    assert [await page.read(), await page.read("iframe >> nth=0")] == ["One\nTwo", "Two"]


@pytest.mark.parametrize(
    ("js", "args", "value"),
    [
        ("1 + 1", [], 2),
        ("document.title;", [], "T"),
        ("{a: [1, undefined]}", [], {"a": [1, None]}),
        ("(a, b) => a + b.c", ["'\"`", {"c": "${x}"}], "'\"`${x}"),
        ("function () { return 3 } // three", [], 3),
        ("const a = await Promise.resolve(2); return a * 2", [], 4),
        ("const a = 2; a * 3", [], 6),
        ("const a = 2; Promise.resolve(a)", [], 2),
        ("return arguments[0]", [5], 5),
        ("new Promise(r => setTimeout(r, 20, 'late'))", [], "late"),
        (
            "[new Date(0), new Map([['a', new Set([1])]]), document.body]",
            [],
            ["1970-01-01T00:00:00.000Z", {"a": [1]}, "<body></body>"],
        ),
        ("const a = {}; a.a = a; return a", [], {"a": "[circular]"}),
        ("2n ** 70n", [], 2**70),
        ("-1 / 0", [], float("-inf")),
        ("undefined", [], None),
    ],
)
async def test_evaluate(page, js, args, value):
    await page.show("<title>T</title>")
    assert await page.evaluate(js, *args) == value


@pytest.mark.every_transport
async def test_a_failing_script_runs_once_and_says_why(page):
    await page.show("<script>runs = 0</script>")
    assert (
        "JSON" in (await failure(page.evaluate("runs++, JSON.parse('{')"), "script_error")).message
    )
    assert "SyntaxError" in (await failure(page.evaluate("runs++; )"), "script_error")).message
    assert await page.evaluate("runs") == 1
    await failure(page.evaluate("new Promise(() => {})", timeout=100), "timeout")


def picture(shot):
    image = Image.open(io.BytesIO(base64.b64decode(shot["data"])))
    assert image.size == (shot["width"], shot["height"])
    return image.convert("RGB")


@pytest.mark.every_transport
async def test_screenshots(page):
    await page.show(
        "<body style=margin:0><div style=height:2000px></div><div id=a style='width:40px;height:30px;background:blue'></div>"
    )
    full = picture(await page.screenshot(full_page=True))
    assert (full.height, full.getpixel((5, 2010))) == (2030, (0, 0, 255))
    assert picture(await page.screenshot("#a")).getcolors() == [(1200, (0, 0, 255))]
    saved = await page.screenshot(path="shots/a.jpg")
    assert Image.open(page.workspace / "shots/a.jpg").format == "JPEG"
    assert picture(saved).getpixel((5, saved["height"] - 9))[2] > 200


async def test_markup_is_drawn_on_the_picture_and_not_on_the_page(page):
    await page.show(
        "<a href=/x style='position:fixed;left:100px;top:100px;width:80px;height:40px'></a>"
    )
    assert picture(await page.screenshot(markup="clickable")).getpixel((100, 120)) != (
        255,
        255,
        255,
    )
    assert len(picture(await page.screenshot()).getcolors()) == 1
