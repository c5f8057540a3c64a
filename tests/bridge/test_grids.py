"""Reading grids that draw only what is in view, or draw it in several parts."""

import pytest

from tests.support.driver import failure
from tests.support.grids import grid_url

pytestmark = pytest.mark.shared_tab

SCROLLS = "[...grid.querySelectorAll('*')].filter((e) => e.scrollTop || e.scrollLeft).map((e) => [e.scrollTop, e.scrollLeft])"


@pytest.mark.parametrize(
    "library",
    [
        *("ag-grid", "handsontable", "tabulator", "antd-sticky", "antd-virtual"),
        "ag-grid-lazy",
        "mui",
    ],
)
async def test_every_row_and_column_is_read_and_the_scroll_put_back(page, site, library):
    await page.navigate(grid_url(site, library, 50))
    await page.wait_for("text=N-1")
    await page.scroll((400, 300), dx=200, dy=300)
    data, scrolls = await page.evaluate("data"), await page.evaluate(SCROLLS)
    table = await page.extract_table("#grid")
    assert (table["columns"], table["rows"], table["truncated"]) == (list(data[0]), data, False)
    assert scrolls and await page.evaluate(SCROLLS) == scrolls
    [found] = await page.detect_tables()
    for selector in ("table", found["selector"]):
        first = await page.extract_table(selector, max_rows=3)
        assert first["rows"] == data[:3] and "max_rows" in first["truncated_reason"]


async def test_rows_come_in_the_order_on_show(page, site):
    await page.navigate(grid_url(site, "ag-grid", 40))
    await page.click("role=columnheader[name='Rank']")
    shown = await page.evaluate("data.map((_, n) => api.getDisplayedRowAtIndex(n).data.Order)")
    items = (await page.extract("#grid", fields=["order"]))["items"]
    assert [item["order"] for item in items] == shown != [f"N-{n}" for n in range(40)]


async def test_a_paged_grid_says_that_there_is_more(page, site):
    await page.navigate(grid_url(site, "mui-paged"))
    table = await page.extract_table()
    assert (table["rows"], table["total_rows"]) == ((await page.evaluate("data"))[:25], 100)
    assert table["truncated"] and "paginate" in table["truncated_reason"]


@pytest.mark.parametrize(("count", "is_cut"), [(25, False), (26, True)])
async def test_a_pager_tells_that_there_is_more_where_no_total_does(page, site, count, is_cut):
    await page.navigate(grid_url(site, "tabulator-paged", count))
    await page.wait_for("text=N-24")
    table = await page.extract_table()
    assert (len(table["rows"]), table["truncated"]) == (25, is_cut)


async def test_the_next_step_of_a_form_is_no_pager(page):
    await page.show("<table><tr><th>Item<tr><td>Lamp</table><button>Next</button>")
    assert not (await page.extract_table())["truncated"]


async def test_a_canvas_is_never_a_complete_table(page, site):
    await page.navigate(grid_url(site, "canvas-datagrid"))
    assert "canvas" in (await failure(page.extract_table("#grid"), "unsupported")).message
    await page.show("""<div id=grid><canvas width=600><table role=grid aria-rowcount=90>
        <tr aria-rowindex=1><th aria-colindex=1>A<tr aria-rowindex=2><td aria-colindex=1>x</table></canvas></div>""")
    for selector in ("table", "#grid"):
        table = await page.extract_table(selector)
        assert table["rows"] == [{"A": "x"}] and "canvas" in table["truncated_reason"]


SPACED = """<div id=pane style='STYLE'><table><thead><tr><th>N<th>Same</thead><tbody id=rows></table></div><script>
    const draw = () => { const first = Math.min(170, Math.floor((pane.scrollTop + scrollY) / 30)), gap = (n) => `<tr><td style='padding: 0; height: ${n * 30}px'>`;
        rows.innerHTML = gap(first) + Array.from({length: 30}, (_, n) => `<tr style='height: 30px'><td>${first + n}<td>same`).join('') + gap(170 - first) };
    addEventListener('scroll', draw, true); draw()</script><style>table {border-spacing: 0} * {overflow-anchor: none}</style>"""
GROWING = """<div id=pane style='height: 200px; overflow: auto'><table><thead><tr><th>N<th>Same</thead><tbody id=rows></table></div><script>
    let n = 0, busy; const more = () => { for (let k = 0; k < 50; k++) rows.insertAdjacentHTML('beforeend', `<tr><td>${n++}<td>same`); busy = false };
    pane.onscroll = () => { if (!busy && n < 200 && pane.scrollTop + 220 > pane.scrollHeight) busy = fetch('/api?delay=50').then(more) }; more()</script>"""


@pytest.mark.parametrize(
    "html",
    [SPACED.replace("STYLE", "height: 300px; overflow: auto"), SPACED, GROWING],
    ids=["in a pane", "in the window", "growing"],
)
async def test_a_table_without_aria_is_read_by_where_its_rows_lie(page, html):
    await page.show(html)
    table = await page.extract_table()
    assert table["rows"] == [{"N": str(n), "Same": "same"} for n in range(200)]
    assert not table["truncated"]


async def test_a_whole_table_in_a_pane_is_not_truncated(page):
    await page.show(
        f"<div style='height: 90px; overflow: auto'><table><tr><th>A{'<tr><td>x' * 20}</table></div>"
    )
    table = await page.extract_table()
    assert (len(table["rows"]), table["truncated"]) == (20, False)


async def test_a_grouped_header_of_custom_cells(page):
    def row(index, role, *texts):
        cells = (f"<div role={role} aria-colindex={n}>{t}</div>" for n, t in enumerate(texts, 1))
        return f"<div role=row aria-rowindex={index} style=display:flex>{''.join(cells)}</div>"

    custom = "<input type=checkbox hidden><div role=columnheader>{}</div>".format
    head = row(1, "columnheader", "", "Metrics") + row(
        2, "columnheader", *map(custom, ["Run", "F1"])
    )
    body = "".join(row(n, "gridcell", "oak", n) for n in range(3, 30))
    await page.show(
        f"<style>[aria-colindex]{{width:90px}}</style><div role=grid><div>{head}</div>"
        f"<div style='height:99px;overflow:auto'>{body}</div></div>"
    )
    assert (await page.extract_table("role=grid"))["rows"][0] == {"Run": "oak", "Metrics / F1": "3"}
