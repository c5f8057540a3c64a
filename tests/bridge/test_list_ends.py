"""`last_page` needs proof. Without it a list ends as `unsure`, or as an error."""

import pytest

from tests.support.driver import failure

pytestmark = pytest.mark.shared_tab


def paged(pager, script=""):
    """Three pages of three rows. `pager` is a JavaScript template of `at`, the page's number."""
    return f"""<table><thead><tr><th>No<th>Code<tbody id=rows></table><p id=bar></p><script>
      let at = Number(new URLSearchParams(location.search).get('from')) / 3;
      function go(to) {{ at = to; rows.innerHTML = [2, 1, 0].map(n => `<tr><td>${{at * 3 - n}}<td>x`).join('');
        bar.innerHTML = `{pager}`; {script} }} go(at + 1)</script>"""


def when_more(markup):
    return f"${{at < 3 ? `{markup}` : ''}}"


NUMBERS = "${[1, 2, 3].map(n => n == at ? `<b>${n}</b>` : `<a href='javascript:go(${n})'>${n}</a>`).join(' ')}"
NEXT = "<button ${at < 3 ? '' : 'disabled'} onclick='go(at + 1)'>Next</button>"
WHOLE = {
    "bare numbers": paged(NUMBERS),
    "icons in a bar that is named for both": paged(
        "<nav class=previous-next-bar><button class=first-page disabled>·</button>"
        "<button class=next-page ${at < 3 ? '' : 'disabled'} onclick='go(at + 1)'>·</button></nav>"
    ),
    "a total that grows": paged(f"${{at * 3 - 2}}–${{at * 3}} o dros ${{at * 3}} {NEXT}"),
    "a count that does not move": paged(f"<span>Showing 3 of 9</span> {NEXT}"),
    "a count of something else": paged(f"<nav><span>Page ${{at}}, 4 per page</span> {NEXT}</nav>"),
    "a Next that is no button": paged(
        when_more("<span id=on>Next page</span>"),
        "at < 3 && on.addEventListener('click', () => go(at + 1))",
    ),
    "an offset, under unknown words": paged(
        "${at > 1 ? `<a href='?from=${at * 3 - 6}'>Yn ôl</a>` : ''} "
        + when_more("<a href='?from=${at * 3}'>Nesaf</a>")
    ),
    "a Next that is off for a while": paged(
        "<button id=on disabled onclick='go(at + 1)'>Next</button> Page ${at} of 3",
        "at < 3 && setTimeout(() => on.disabled = false, 1300)",
    ),
    "a count, and a Next that stays on": paged(
        "<button onclick='at < 3 && go(at + 1)'>次へ</button> 9件中 ${at * 3 - 2}–${at * 3}件"
    ),
}


@pytest.mark.parametrize("kind", WHOLE)
async def test_a_list_is_followed_by_its_structure(page, kind):
    await page.show(WHOLE[kind])
    assert (await page.extract_table())["truncated"]
    found = await page.paginate("table", table=True)
    assert [int(each["No"]) for each in found["items"]] == [*range(1, 10)]
    assert (found["stopped"], found["has_more"], found["warnings"]) == ("last_page", False, [])


@pytest.mark.parametrize(
    ("pager", "said"),
    [
        ("<button onclick='go(at + 1)'>Nesaf</button>", "'Nesaf'"),
        ("1–3 / 9", "'1–3 / 9'"),
        ("1–3 of 3+", "'1–3 of 3+'"),
        ("Total 9 items", "'Total 9 items'"),
        ("Showing the first 3 results", "the first 3"),
        ("<select><option>1<option>2</select>", "'1 / 2'"),
        ("<button>Next</button>", "Next brought no items"),
    ],
)
async def test_no_way_on_and_no_proof_is_unsure(page, pager, said):
    await page.show(paged(pager))
    found = await page.paginate("table", table=True, timeout=300)
    assert (len(found["items"]), found["stopped"], found["has_more"]) == (3, "unsure", None)
    assert said in found["warnings"][0]
    error = await failure(page.next_page(timeout=300), "element_not_actionable")
    assert error.details["last_page"] is None


@pytest.mark.parametrize(
    "around",
    [
        "",
        "<a href=/about>About us</a>",
        "<span>3 orders</span> <button>Allforio</button>",
        "<button>Add row</button>",
        "Spring 2027",
    ],
)
async def test_a_list_of_one_page_is_whole(page, around):
    await page.show(paged(around))
    found = await page.paginate("table", table=True)
    assert (found["stopped"], found["warnings"]) == ("last_page", [])
    assert not (await page.extract_table())["truncated"]


@pytest.mark.parametrize(
    "instead",
    [
        "location = '/ended'",
        "document.body.innerHTML = '<p>Bitte später erneut versuchen'",
        "document.body.innerHTML = '<table><tr><th>Hinweis<th>Zeit<tr><td>Wartung<td>9 Uhr'",
    ],
)
async def test_another_page_in_the_place_of_the_list_is_an_error(page, site, instead):
    site.add("<h1>Sitzung abgelaufen</h1>", "/ended")
    await page.show(
        paged("<button onclick=fail()>Weiter</button>") + f"<script>fail = () => {instead}</script>"
    )
    found = await page.paginate("table", table=True, timeout=300)
    assert (len(found["items"]), found["stopped"]) == (3, "error")


@pytest.mark.parametrize(
    ("asks", "stopped"),
    [("/redirect?to=/login", "error"), ("/api?status=403", "error")],
)
async def test_a_load_more_that_brings_nothing_is_no_end(page, site, asks, stopped):
    site.add("<input type=password>", "/login")
    await page.show(paged(f"<button onclick=\"fetch('{asks}')\">Load more</button>"))
    assert (await page.paginate("table", table=True, timeout=300))["stopped"] == stopped


async def test_a_full_page_with_an_unknown_control_further_off_is_unsure(page):
    for rows, stopped in (10, "unsure"), (9, "last_page"):
        cells = "<tr><td>1<td>x" * rows
        await page.show(f"<table>{cells}</table><button style='margin: 150px 0'>Nesaf</button>")
        assert (await page.paginate("table", table=True))["stopped"] == stopped


@pytest.mark.parametrize(
    ("asks", "rows", "is_truncated"),
    [
        ("'/api?status=401'", 0, True),
        ("'/api?status=401'", 1, False),
        ("'/api?status=429'", 1, True),
        ("`${OTHER}/api?status=500`", 0, True),
        ("`${OTHER}/api?status=500`", 1, False),
        ("""'/errors', {method: 'POST', body: '{"query": "{ orders }"}'}""", 0, True),
    ],
)
async def test_a_table_whose_request_failed_is_not_complete(page, site, asks, rows, is_truncated):
    site.add('{"errors": ["timeout"]}', "/errors", headers={"Content-Type": "application/json"})
    await page.show(f"""<table><thead><tr><th>No<th>Code<tbody>{"<tr><td>1<td>x" * rows}</table>
        <script>const OTHER = '{site.other_origin}'; fetch({asks}).then(r => r.text())</script>""")
    assert (await page.extract_table())["truncated"] == is_truncated


async def test_next_page_of_a_table_in_a_shadow_root(page):
    table = "<table><tr><th>No<th>Code" + "<tr><td>1<td>x" * 6 + "</table>"
    await page.show(f"""<div><template shadowrootmode=open>{table}
        <button onclick="this.previousElementSibling.innerHTML = '<tr><td>7'">Next</button></template></div>""")
    assert (await page.next_page())["next_page_detected"]
