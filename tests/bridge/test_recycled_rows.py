"""A ref stays with its item, not with an element that a list reuses."""

import re

import pytest

from tests.support.apps import app_url
from tests.support.driver import failure
from tests.support.grids import grid_url

pytestmark = pytest.mark.shared_tab


async def refs(page, role):
    return re.findall(rf"- {role}.*\[(ref=e\d+)\]", await page.snapshot())


@pytest.mark.parametrize(
    "names",
    [["Bo", "Cy", "Di"], ["Ed", "Ann", "Bo", "Cy"], ["Di"], ["Ed", "Flo", "Gus", "Hal"]],
    ids=["removed", "inserted", "filtered", "paged"],
)
async def test_a_list_keyed_by_index(page, site, names):
    await page.navigate(app_url(site, "rows.jsx"))
    old, *_ = await refs(page, "button")
    await page.click(old)
    await page.click(old)
    assert await page.read(old) == "Likes: 2"
    await page.evaluate("(names) => setNames(names)", names)
    await page.wait_for(f".person:first-child >> text={names[0]}")
    await failure(page.click(old), "stale_ref")
    new, *_ = await refs(page, "button")
    await page.click(new)
    assert new != old and await page.evaluate("got") == names[0]


async def test_an_edit_keeps_the_refs_of_a_row(page, site):
    await page.navigate(app_url(site, "rows.jsx"))
    before = await refs(page, "button")
    await page.evaluate("setNames(['Anne', 'Bo', 'Cy', 'Di'])")
    await page.wait_for("text=Anne")
    assert await refs(page, "button") == before


async def test_figures_that_all_change_keep_their_refs(page):
    rows = "".join(f"<tr><td>{name}<td><a href=#>{n}.50</a>" for n, name in enumerate("ABC"))
    await page.show(f"<table>{rows}</table>")
    before = await refs(page, "link")
    await page.evaluate("for (const a of document.links) a.text = `${parseInt(a.text) + 1}.50`")
    assert await refs(page, "link") == before


async def test_a_virtual_list(page, site):
    await page.navigate(f"{app_url(site, 'rows.jsx')}#pooled")
    old, *_ = await refs(page, "button")
    assert "only the items in view" in (await page.extract(".row"))["warnings"][0]
    await page.scroll("#pane", dy=3000)
    await failure(page.click(old), "stale_ref")


@pytest.mark.parametrize("distance", [{"dy": 900}, {"dx": 700}])
async def test_a_spreadsheet(page, site, distance):
    await page.navigate(grid_url(site, "handsontable"))
    [cell] = re.findall(r"\[(ref=e\d+)\]", await page.snapshot(selector='text="3/2"'))
    await page.evaluate("api.setDataAtCell(3, 2, 'edited')")
    assert await page.read(cell) == "edited"
    await page.scroll((400, 300), **distance)
    await failure(page.read(cell), "stale_ref")
