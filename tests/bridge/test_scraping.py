"""Lists as records, and pages as Markdown."""

import asyncio
import csv
import json

import pytest

from tests.support.driver import failure
from tests.support.markdown import changed_text, rendered
from tests.support.python_docs import FOLDER, python_docs

pytestmark = pytest.mark.shared_tab

# The same number twice is two records, also where a page ends.
NUMBERS = [1, 2, 3, 3, 3, 3, *range(4, 40)]
LIST = f"""<ul id=list></ul><script>const all = {NUMBERS};
  const item = (n) => `<li style="height: 200px"><b>${{n}}</b> <i>${{Date.now()}}</i> <button>Show more</button>`;
  async function load() {{ await fetch('/api?delay=30'); const n = list.children.length;
    list.insertAdjacentHTML('beforeend', all.slice(n, n + 12).map(item).join(''));
    if (n + 12 >= all.length) end.remove() }}</script>"""
GROWING = {
    "button": "<button id=end onclick='load()'>Load more</button><nav><a href=?page=2>2</a></nav><script>load()</script>",
    "scrolling": "<p id=end>…</p><footer style='height: 3000px'></footer><script>new IntersectionObserver(([e]) => e.isIntersecting && load()).observe(end)</script>",
}
RECYCLING = """<div id=pane style="height: 300px; overflow: auto"><div id=list style="height: 3000px; position: relative"></div></div>
<script>(pane.onscroll = () => { const first = Math.floor(pane.scrollTop / 30); for (let n = first; n < Math.min(first + 12, 100); n++) {
  const row = list.children[n % 12] ?? list.appendChild(document.createElement('p'));
  row.style = `position: absolute; margin: 0; height: 30px; top: ${n * 30}px`; row.textContent = n } })(); pane.scrollTop = 900</script>"""


def pages(site, *rows_of_pages):
    """Each also has another list with a Next of its own."""
    for number, rows in enumerate(rows_of_pages):
        body = "".join(f"<tr><td>{n}<td>=item {n}<td>x" for n in rows)
        more = f"<a href=/list{number + 1}>Next</a>" * (number + 1 < len(rows_of_pages))
        other = "<aside><a href=/news>Next</a></aside>" * bool(more)
        site.add(
            f"{other}<div><table><tr><th>No<th>Name<th>Rest{body}</table>{more}</div>",
            f"/list{number}",
        )
    return f"{site.origin}/list0"


async def test_a_table_over_more_pages_than_text_would_take(page, site):
    await page.navigate(pages(site, *(NUMBERS[n : n + 4] for n in range(0, 42, 4))))
    await failure(page.paginate("table", table=True, columns=["Price"]), "invalid_argument")
    found = await page.paginate("table", table=True, columns=["name", "No"], path="all.csv")
    assert found["items"] == [{"Name": f"=item {n}", "No": str(n)} for n in NUMBERS]
    assert (found["pages"], found["stopped"], found["warnings"]) == (11, "last_page", [])
    with open(found["path"], encoding="utf-8-sig") as file:
        assert [*csv.reader(file)] == [["Name", "No"], *([f"'=item {n}", str(n)] for n in NUMBERS)]
    assert (await failure(page.next_page(), "element_not_actionable")).details["last_page"]


@pytest.mark.parametrize("way", GROWING)
async def test_a_list_that_grows(page, way):
    await page.show(LIST + GROWING[way])
    found = await page.paginate("li", fields={"n": {"selector": "b", "type": "integer"}})
    assert ([each["n"] for each in found["items"]], found["has_more"]) == (NUMBERS, False)


@pytest.mark.parametrize(("handler", "stopped"), [("fetch('/api')", "unsure"), ("", "unsure")])
async def test_a_load_more_that_stays_with_nothing_to_load(page, handler, stopped):
    await page.show(f'<table><tr><th>No<tr><td>1</table><button onclick="{handler}">Load more')
    found = await page.paginate("table", table=True, timeout=500)
    assert (found["items"], found["stopped"]) == ([{"No": "1"}], stopped)


async def test_a_list_that_recycles_its_rows(page):
    await page.show(RECYCLING)
    assert (await page.paginate("#list p", max_items=500))["items"] == [*map(str, range(100))]


TURNING = """<div class=has-slider><ul id=list></ul>{control}</div><aside><button>Show more</button></aside><script>let n = 0;
  const card = (n) => `<li><h3>Post ${{n}}</h3><a href=/post>View more</a>`;
  function turn() {{ list.innerHTML = card(++n) + card(++n); next.hidden = n > 4 }} turn()</script>
  <footer><a href=/blog>See more from our blog</a></footer>"""


@pytest.mark.parametrize("control", ["class=next>&#9679;", ">Next ▶"])
async def test_other_controls_that_say_more_are_not_followed(page, control):
    await page.show(TURNING.format(control=f"<button id=next onclick=turn() {control}</button>"))
    assert (await page.paginate("h3"))["items"] == [f"Post {n}" for n in range(1, 7)]


@pytest.mark.parametrize(("hint", "every_ms"), [("", 200), ("Loading…", 1200)])
async def test_a_list_that_a_timer_extends_and_whose_rows_all_change(page, hint, every_ms):
    await page.show(f"""<ul id=list></ul><p id=hint>{hint}</p><script>let count = 10;
      const draw = () => list.innerHTML = Array.from({{length: count}}, (_, n) => `<li style="height: 99px">${{n}} of ${{count}}`).join('');
      draw(); setInterval(() => count < 30 && scrollY + innerHeight > count * 99 && (count += 10, hint.hidden = count == 30, draw()), {every_ms})</script>""")
    assert (await page.paginate("li", timeout=60_000))["items"] == [f"{n} of 30" for n in range(30)]


async def test_a_shifted_page_repeats_nothing_and_a_failure_is_told(page, site):
    await page.navigate(pages(site, [1, 2, 3], [3, 4, 5], [6]))
    site.add("<table><tr><th>Menu<tr><td>Contact</table>", "/list2", status=503)
    found = await page.paginate("table", table=True, timeout=500)
    assert [each["No"] for each in found["items"]] == [*"12345"]
    assert (found["stopped"], found["has_more"]) == ("error", True)
    assert "kept once" in found["warnings"][0] and "gave 503" in found["warnings"][1]


async def test_a_stopped_export_leaves_what_it_had(page, site):
    await page.navigate(pages(site, [1], [2], [3]))
    site.add("<table><tr><th>No<tr><td>2</table><a href=/hold>Next</a>", "/list1")
    export = asyncio.create_task(page.paginate("table", table=True, columns=["No"], path="a.json"))
    while "/hold" not in site.visits and not export.done():
        await asyncio.sleep(0.02)
    export.cancel()
    await asyncio.wait([export])
    assert json.loads((page.workspace / "a.json").read_text()) == [{"No": "1"}, {"No": "2"}]


@pytest.mark.parametrize("control", ["", "<button disabled>Next</button>"])
async def test_the_last_page_is_told_in_one_way(page, control):
    await page.show(f"<p>Row</p>{control}")
    error = await failure(page.next_page(timeout=500), "element_not_actionable")
    assert error.details["last_page"] and error.message.startswith("This is the last page")


async def test_markdown_says_what_the_page_says(page):
    await page.show("""<main><h2>Sizes<a href=#s>¶</a></h2><p>10<sup>3</sup> of &lt;div&gt; *stars*</p><ol start=3><li>Third</ol>
      <table><tr><th>A<th>B<tr><td rowspan=2>a|b<td><code>c|d</code><tr><td>e</table>
      <div><pre><code class=language-js>let a = "```";<br>  b_c()</code></pre><button>Copy</button></div>
      <ul><li><input type=checkbox checked> Done<li><input type=checkbox> Open</ul>
      <details><summary>More</summary><p>Folded<p hidden>Never</details><aside>A footnote</aside></main>""")
    markdown = await page.send("get_markdown")
    html = rendered(markdown)
    assert str(html.p) == "<p>10<sup>3</sup> of &lt;div&gt; *stars*</p>"
    assert (html.h2.text, html.ol["start"]) == ("Sizes", "3")
    assert [each.text for each in html.select("td")] == ["a|b", "c|d", "a|b", "e"]
    assert html.select_one("pre .language-js").text == 'let a = "```";\n  b_c()\n'
    assert markdown.endswith("- [x] Done\n- [ ] Open\n\n**More**\n\nFolded\n\nA footnote")
    assert "Copy" not in markdown


async def test_markdown_keeps_what_only_style_or_attributes_say(page):
    await page.show(f"""<article>Promo</article><p>C++ at AT&amp;T<p style="display: flex"><span>10</span><span>3</span></p>
      <p><strike>9</strike> <math><msup><mn>10</mn><mn>3</mn></msup></math><ol reversed><li>Two<li>One</ol>
      <table><tr><th>Plan<tr><td>Pro<td><svg aria-label=Included width=9 height=9></svg></table><p>{"Long words. " * 60}""")
    assert (await page.send("get_markdown")).split("\n\n")[:6] == [
        "Promo",
        "C++ at AT&T",
        "10 3",
        "~~9~~ `${10}^{3}$`",
        "- (2) Two\n- (1) One",
        "| Plan |  |\n| --- | --- |\n| Pro | Included |",
    ]


@pytest.mark.skipif(not FOLDER.exists(), reason="Debian's python3-doc is not installed")
@pytest.mark.parametrize("name", ["library/operator", "tutorial/floatingpoint"])
async def test_markdown_of_sphinx(page, name):
    with python_docs() as origin:
        await page.navigate(f"{origin}/{name}.html")
        markdown, changes = await changed_text(page, "[role=main]")
    assert changes <= {(">>>", "")}  # The button that hides the prompts.
    assert "```python3\n" in markdown


async def test_a_partly_drawn_list_says_so_however_it_is_read(page):
    cells = "row.className = 'row'; row.innerHTML = `<b class=id>${n}</b> <i class=name>Item</i>`"
    await page.show(RECYCLING.replace("row.textContent = n", cells).replace("('p')", "('div')"))
    assert len(await page.read_all(".row")) == 12
    assert "draws only" in (await page.press("Shift"))["warnings"][0]
    table = await page.extract_table("#pane")
    assert (len(table["rows"]), table["truncated"]) == (12, True)
    error = await failure(page.extract_table(timeout=100), "element_not_found")
    assert "Its main list is '#list > div.row'" in error.message


async def test_cards_with_empty_cells_keep_their_columns_and_come_once(page):
    cells = "row.className = 'row'; row.innerHTML = `<b class=cell>${n}</b><b class=cell>${n % 25 ? '' : 'Rare'}</b><b class=cell>End</b>`"
    await page.show(RECYCLING.replace("row.textContent = n", cells).replace("('p')", "('div')"))
    items = (await page.paginate(".row", table=True))["items"]
    assert [(each["cell"], each["cell_3"]) for each in items] == [
        (str(n), "End") for n in range(100)
    ]


async def test_a_virtual_list_is_known_by_items_that_lie_in_wrappers(page):
    await page.show(RECYCLING.replace("row.textContent = n", "row.innerHTML = `<b>${n}</b>`"))
    assert (await page.paginate("b"))["items"] == [str(n) for n in range(100)]


async def test_a_bulk_action_is_not_taken_for_a_way_on(page):
    rows = "".join(f"<tr><td><input type=checkbox><td>Order {n}" for n in range(7))
    bulk = "<p><select><option>Packed</select><button>Change status</button>"
    await page.show(f"<form method=post><table>{rows}</table>{bulk}</form>")
    assert (await page.paginate("table", table=True))["stopped"] == "last_page"
