import csv
import json

import pytest

from tabkernel_bridge.commands.research import PARTS
from tabkernel_bridge.policy.rules import Policy
from tests.support.driver import failure

CARDS = (
    "<div id=shop>"
    + "".join(
        f"<div class='card c{n}'><h3><a href=/p{n}>Lamp {n}</a></h3><span class=price>${n},200.50</span>{'<i class=sale>Sale</i>' * (n == 2)}</div>"
        for n in (1, 2, 3)
    )
    + "</div>"
)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<table><tr><td>007<td>1.50<tr><td>x</table>",
            [["column_1", "column_2"], ["007", "1.50"], ["x", ""]],
        ),
        (
            "<table><tr><th>A<th>A<th>A_2<th><tr><td>1<td>2<td>3<td>4<td>5</table>",
            [["A", "A_3", "A_2", "column_4", "column_5"], list("12345")],
        ),
        (
            "<table><thead><tr><th colspan=3>Title<tr><th rowspan=2>Who<th colspan=2>Sales<tr><th>Q1<th>Q2<tbody><tr><td rowspan=0>Ann<td colspan=2>5<tr><td>6<td>7<tbody><tr><td>Bo<td>8<td>9</table>",
            [
                ["Who", "Sales / Q1", "Sales / Q2"],
                ["Ann", "5", "5"],
                ["Ann", "6", "7"],
                ["Bo", "8", "9"],
            ],
        ),
        (
            "<table><tr><th>A<th>B<tr><th scope=row>1<td><table><tr><td>x<td>y</table></table>",
            [["A", "B"], ["1", "x\ty"]],
        ),
        (
            "<table><tr><th>__proto__<th>On<tr hidden><td>0<tr><td><input value=v><td><input type=checkbox checked></table>",
            [["__proto__", "On"], ["v", "true"]],
        ),
        (
            "<div role=grid><div role=row><b role=columnheader>A</b><b role=columnheader>B</b></div><div role=row><i role=gridcell aria-colspan=2>1</i></div></div>",
            [["A", "B"], ["1", "1"]],
        ),
    ],
)
async def test_tables(page, html, expected):
    await page.show(html)
    table = await page.extract_table("table, [role=grid]")
    assert [table["columns"], *(list(row.values()) for row in table["rows"])] == expected
    assert (table["total_rows"], table["truncated"]) == (len(expected) - 1, False)


async def test_what_is_left_out_is_said(page):
    await page.show(
        "<table id=a><tr><th>A<th hidden>B"
        + "<tr><td>1<td hidden>2" * 5
        + "</table><table><tr><td>x</table>"
    )
    table = await page.extract_table("#a", max_rows=2)
    assert (table["total_rows"], table["truncated"], table["hidden_columns"]) == (5, True, ["B"])
    await failure(page.extract_table("table"), "ambiguous_selector")
    await failure(page.extract_table("#none", timeout=100), "element_not_found")


async def test_files_open_as_they_were_read(page):
    await page.show(
        '<table><tr><th>=A<th>B<th>C<tr><td>=1+1<td>-5<td>Zoë, "x"<br>y<tr><td>@a<td>-5+cmd<td>007</table>'
    )
    await page.extract_table("table", path="t.CSV")
    assert (page.workspace / "t.CSV").read_bytes().startswith(b"\xef\xbb\xbf")
    with open(page.workspace / "t.CSV", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=A", "B", "C"],
            ["'=1+1", "-5", 'Zoë, "x"\ny'],
            ["'@a", "'-5+cmd", "007"],
        ]
    table = await page.extract_table("table", path="t.json")
    assert json.loads((page.workspace / "t.json").read_text()) == table["rows"]
    await failure(page.extract_table("table", path="t.xlsx"), "invalid_argument")


async def test_detected_selectors_extract(page, site):
    framed = site.add("<table><tr><th>In<tr><td>frame</table>", cross_site=True)
    await page.show(
        f"<nav>{'<a href=/><b>a</b><i class=x>b</i></a>' * 5}</nav>{CARDS}<iframe src={framed}></iframe>"
    )
    cards, table = await page.detect_tables()
    assert (
        (await page.extract_table(table["selector"]))["rows"]
        == table["sample"]
        == [{"In": "frame"}]
    )
    for selector in (cards["selector"], "#shop"):
        rows = (await page.extract_table(selector))["rows"]
        assert rows[1] == {
            "title": "Lamp 2",
            "price": "$2,200.50",
            "url": f"{site.origin}/p2",
            "sale": "Sale",
        }


async def test_extract_data(page, site):
    await page.show(
        f"""{CARDS}<p id=eu>1.234,5 €</p><script type=application/ld+json>{{"@type": "Store"}}</script>"""
    )
    fields = {
        "price": {"selector": ".price", "type": "number"},
        "url": {"selector": "a", "attribute": "href"},
        "sale": {"selector": ".sale", "type": "boolean"},
    }
    found = await page.extract_data(
        {
            "cards": [{"selector": ".card", "fields": fields}],
            "names": ["h3"],
            "more": {"none": "#x", "eu": {"selector": "#eu", "type": "number"}},
        }
    )
    assert found["cards"][1] == {"price": 2200.5, "url": f"{site.origin}/p2", "sale": True}
    assert (found["cards"][0]["sale"], found["names"][2], found["more"]) == (
        False,
        "Lamp 3",
        {"none": None, "eu": 1234.5},
    )
    everything = await page.extract_data()
    assert (everything["structured_data"], everything["tables"][0]["total_rows"]) == (
        [{"@type": "Store"}],
        3,
    )
    await failure(page.extract_data({"a": {"selector": "p", "type": "money"}}), "invalid_argument")


async def test_extract_page_measures(page, site):
    url = site.add(
        "<title>T</title><p id=above></p><h1>Hello</h1><img src=data:, width=9 height=9><input><p style=height:300px>Text</p>"
    )
    await page.navigate(f"{url}?delay=200")
    await page.send("get_performance_metrics")
    await page.evaluate("above.style.height = '300px'")
    found = await page.extract_page()
    vitals = found["performance"]["web_vitals"]
    assert 200 <= vitals["ttfb"] <= vitals["fcp"] <= vitals["lcp"] and vitals["cls"] > 0
    assert (
        found["gaps"],
        found["meta"]["title"],
        found["mobile_readiness"]["fits_device_width"],
    ) == ([], "T", False)
    assert (
        found["accessibility"]["images_without_alt"],
        found["accessibility"]["fields_without_label"],
    ) == (1, 1)


@pytest.mark.parametrize("part", PARTS)
async def test_a_failed_part_is_a_gap_that_caps_findings_about_that_page(page, monkeypatch, part):
    type, dimension, _ = PARTS[part]
    url = (await page.show("<h1>Hi"))["url"]
    monkeypatch.setattr(page.shared, "policy", Policy(commands={"deny": [type]}))
    found = await page.extract_page()
    assert [name for name in PARTS if found[name] is None] == [part]
    assert [gap["dimension"] for gap in found["gaps"]] == [dimension]
    await page.clear_findings()
    for source, topic, confidence in (
        (url, part, "high"),
        (url, dimension, "medium"),
        (url + "x", dimension, "high"),
        (url, "price", "high"),
    ):
        await page.finding(
            claim="c",
            evidence="e",
            method="m",
            source_url=source,
            dimension=topic,
            confidence=confidence,
        )
    capped = [(each["confidence"], each["confidence_capped"]) for each in await page.findings()]
    assert capped == [("medium", True), ("low", True), ("high", False), ("high", False)]


async def test_a_blocked_page_is_all_gaps_and_a_finding_is_validated(page):
    await page.show("<button onclick=alert(1)>Go</button>")
    await page.click("button")
    assert len((await page.extract_page())["gaps"]) == len(PARTS)
    await failure(
        page.finding(claim=" ", evidence="e", method="m", source_url="x", confidence="sure"),
        "invalid_argument",
    )


async def test_each_dimension_has_its_own_evidence(page, site):
    plain = site.add("<p>Plain")
    rich = site.add(
        f"""<title>Rich</title><meta name=viewport content=width=device-width>{CARDS}<img src={site.other_origin}/api>
        <script>jQuery = {{fn: {{jquery: '3'}}}}; console.error('Oops')</script>""",
        headers={"X-Frame-Options": "DENY", "Cache-Control": "max-age=1"},
    )
    await page.show("<input value=mine>")
    dimensions = (await page.compare_pages(plain, f"{rich}?delay=50"))["scaffold"]["dimensions"]
    assert len(dimensions) == 11
    assert [name for name, each in dimensions.items() if each["site_a"] == each["site_b"]] == []
    assert dimensions["third-party-load"]["site_b"]["hosts"] == ["localhost"]
    assert dimensions["error-surface"]["site_b"]["first_errors"] == ["Oops"]
    assert (await page.read("input"), len(await page.send("list_tabs"))) == ("mine", 1)


async def test_scroll_capture_follows_lazy_content_and_scrolls_back(page):
    await page.send("set_viewport", width=400, height=400)
    await page.show(
        "<body style=margin:0><div id=a style=height:800px></div><script>onscroll = () => scrollY >= 400 && (a.style.height = '1000px')</script>"
    )
    await page.evaluate("scrollTo(0, 30)")
    found = await page.scroll_capture()
    assert ([each["scroll_y"] for each in found["sections"]], found["reached_bottom"]) == (
        [0, 400, 600],
        True,
    )
    assert await page.evaluate("scrollY") == 30
    assert (await page.scroll_capture(2))["reached_bottom"] is False


async def test_wait_for_idle(page):
    await page.show("<p id=p></p><script>timer = setInterval(() => p.textContent++, 20)</script>")
    assert (await page.wait_for_idle(700))["status"] == "timeout"
    await page.evaluate("clearInterval(timer)")
    assert (await page.wait_for_idle())["status"] == "idle"
