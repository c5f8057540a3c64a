"""A snapshot says what it leaves out, and what the page lets on about a control with no name."""

import re

import pytest

from tests.support.driver import failure
from tests.support.grids import grid_url

pytestmark = pytest.mark.shared_tab


async def test_a_side_bar_with_fields_is_kept_and_other_regions_get_a_line(page):
    await page.show(
        "<nav aria-label=Site><a href=/a>Home</a><a href=/b>Help</a></nav>"
        "<div><div><input aria-label=Filter></div></div><div><main><h1>Stock</h1></main></div>"
    )
    snapshot = await page.snapshot()
    assert 'textbox "Filter"' in snapshot and "Help" not in snapshot
    ref = re.search(r'navigation "Site" with 2 controls: smart.snapshot\("(e\d+)"\)', snapshot)[1]
    assert 'link "Help"' in await page.snapshot(ref)


async def test_a_canvas_gets_a_line(page):
    await page.show("<h1>Sales</h1><canvas width=400 height=200></canvas>")
    assert "a 400x200 canvas" in await page.snapshot()


@pytest.mark.parametrize(("library", "size"), [("ag-grid", "of 100 rows"), ("tabulator", "% of")])
async def test_a_virtual_grid_says_how_to_get_the_rest(page, site, library, size):
    await page.navigate(grid_url(site, library))
    await page.wait_for("text=N-1")
    ref = re.search(rf'{size}.*smart.extract_table\("(e\d+)"\)', await page.snapshot())[1]
    assert len((await page.extract_table(ref))["rows"]) == 100


@pytest.mark.parametrize(
    ("markup", "hint"),
    [
        ("<button id=it data-bs-original-title=Archive><i></i></button>", "Archive"),
        ("<button id=it><i class='fa fa-solid fa-trash-can'></i></button>", "trash-can"),
        ("<button id=it><svg width=9 height=9 data-testid=DeleteIcon></svg></button>", "delete"),
        ("<button id=it><svg width=9 height=9><use href=#icon-gear /></svg></button>", "gear"),
        ("<button id=it data-testid=open-menu></button>", "open-menu"),
        ("<div>Town: <input id=it></div>", "Town"),
        (
            "<table><thead><tr><th>Town<th>Units<tbody><tr><td>Oslo<td><input id=it></table>",
            "Units",
        ),
    ],
)
async def test_a_hint_is_marked_as_one_and_is_a_selector(page, markup, hint):
    await page.show(f"{markup}<script>it.onclick = () => document.title = 'hit'</script>")
    assert f'[hint="{hint}"]' in await page.snapshot()
    await page.click(f"hint={hint}")
    assert await page.evaluate("document.title") == "hit"


async def test_a_name_or_a_generated_id_gives_no_hint(page):
    await page.show("<button data-testid=go>Go</button><button id=':r1:'></button>")
    assert "hint" not in await page.snapshot()


async def test_a_choice_that_only_a_class_shows(page):
    await page.show("<button class='bk-btn bk-active'>Post</button><button class=inactive>Air")
    assert re.findall(r'"(\w+)" \[class=active', await page.snapshot()) == ["Post"]


async def test_find_takes_several_phrases_and_gives_the_field_after_a_caption(page):
    await page.show("<div>Postcode</div><input><p>Other</p><button>Save</button>")
    found = await page.find(["postcode", "save"])
    assert "textbox" in found and 'button "Save"' in found and "Other" not in found


async def test_a_found_cell_comes_with_its_row(page):
    await page.show("<table><tr><th>Metric<th>Value<tr><td><a href=/a>recall</a><td>0.93</table>")
    assert ": recall | 0.93" in await page.find("recall")


async def test_a_stale_ref_names_the_control_that_took_its_place(page):
    await page.show("<p id=a>Ann <button>Select all</button></p>")
    ref = re.findall(r"ref=(e\d+)", await page.find("Select all"))[-1]
    await page.evaluate("window.old = a.firstChild; a.innerHTML = a.innerHTML.replace('Ann', 'Bo')")
    error = await failure(page.click(ref), "stale_ref")
    assert 'There is now button "Select all"' in error.message
    assert await page.read(error.details["near_matches"][0]["ref"]) == "Select all"


async def test_an_enter_that_does_nothing_is_told(page):
    await page.show(
        "<input id=a><input id=b onkeydown=\"event.key == 'Enter' && this.after('Sent')\">"
    )
    assert "Enter changed nothing" in (await page.fill("#a", "x", submit=True))["warnings"][0]
    assert not (await page.fill("#b", "x", submit=True))["warnings"]


async def test_a_name_that_matches_nothing_is_shown_others_of_its_role(page):
    await page.show("<button>Help</button><div role=tree><div role=treeitem>docs</div></div>")
    error = await failure(
        page.click("role=treeitem[name='notes.txt']", timeout=50), "element_not_found"
    )
    assert 'treeitem "docs"' in error.message and "Help" not in error.message
