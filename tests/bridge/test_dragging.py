"""Drags in real libraries, judged by the libraries' own state."""

import pytest

from tests.support.apps import app_url, with_libraries

pytestmark = pytest.mark.shared_tab

STYLE = "<style>.item {padding: 10px; border: 1px solid; width: 160px} ul {float: left; margin: 0 20px}</style>"
TREES = ["Ash", "Birch", "Cedar", "Elm", "Fir"]
SORTABLE = "lists = [a, b].map((list) => new Sortable(list, {group: 'g', animation: 150, OPTIONS})); model = () => lists.map((each) => each.toArray())"
LISTS = {
    "sortable": (SORTABLE.replace("OPTIONS", ""), "sortablejs/Sortable.min.js"),
    "sortable-fallback": (
        SORTABLE.replace("OPTIONS", "forceFallback: true"),
        "sortablejs/Sortable.min.js",
    ),
    "sortable-locked": (SORTABLE.replace("OPTIONS", "sort: false"), "sortablejs/Sortable.min.js"),
    "jquery-ui": (
        "$('ul').sortable({connectWith: 'ul'}); model = () => [a, b].map((list) => $(list).sortable('toArray', {attribute: 'data-id'}))",
        "jquery/dist/jquery.min.js",
        "jquery-ui/dist/jquery-ui.min.js",
    ),
}


def lists_url(site, library, names=TREES):
    if library == "dnd-kit":
        return app_url(site, "dragging.jsx", f"{STYLE}<div id=app></div>")
    first, second = (
        "".join(f"<li class=item data-id={name}><span>{name}</span>" for name in each)
        for each in (names, ["Oak", "Pine", "Yew"])
    )
    script, *files = LISTS[library]
    html = f"{STYLE}<ul id=a>{first}</ul><ul id=b>{second}</ul><script>{script}</script>"
    return with_libraries(site, html, *files)


async def dragged(page, source, target):
    assert (await page.drag(f'text="{source}"', f'text="{target}"'))["warnings"] == []
    return await page.evaluate("model()")


@pytest.mark.parametrize("library", ["sortable", "sortable-fallback", "jquery-ui", "dnd-kit"])
async def test_an_item_takes_the_place_of_its_target(page, site, library):
    await page.navigate(lists_url(site, library))
    assert (await dragged(page, "Ash", "Elm"))[0] == ["Birch", "Cedar", "Elm", "Ash", "Fir"]
    assert (await dragged(page, "Fir", "Birch"))[0] == ["Fir", "Birch", "Cedar", "Elm", "Ash"]
    if library != "dnd-kit":
        assert (await dragged(page, "Elm", "Pine"))[1] == ["Oak", "Elm", "Pine", "Yew"]


@pytest.mark.parametrize("library", ["sortable", "jquery-ui"])
async def test_a_target_that_is_out_of_view(page, site, library):
    await page.navigate(lists_url(site, library, [f"T{n}" for n in range(60)]))
    assert (await dragged(page, "T1", "T40"))[0].index("T1") == 40


async def test_a_list_that_refuses_says_where_the_item_is(page, site):
    await page.navigate(lists_url(site, "sortable-locked"))
    [warning] = (await page.drag("text=Ash", "text=Cedar"))["warnings"]
    assert "place, number 3. It is number 1 of 5" in warning


async def test_nodes_are_moved_and_connected(page, site):
    url = app_url(site, "dragging.jsx", styles=["@xyflow/react/dist/style.css"])
    await page.navigate(f"{url}#flow")
    source, target = "[data-nodeid=load].source", "[data-nodeid=save].target"
    assert (await page.drag(source, target))["warnings"] == []
    assert "did nothing" in (await page.drag(source, (700, 60)))["warnings"][0]
    assert (await page.drag("text=clean", (333, 400)))["warnings"] == []
    model = await page.evaluate("model()")
    assert [(edge["source"], edge["target"]) for edge in model["edges"]] == [("load", "save")]
    assert model["nodes"][1]["position"] == pytest.approx({"x": 250, "y": 372}, abs=5)


@pytest.mark.parametrize(
    ("zone", "words"),
    [
        ("", "did nothing"),
        ("ondragover='return false' ondrop='return false'", "could not be checked"),
    ],
)
async def test_a_drop_without_a_visible_result(page, zone, words):
    await page.show(f"<b draggable=true>Card</b><h2 {zone}>Done</h2>")
    [warning] = (await page.drag("b", "h2"))["warnings"]
    assert words in warning
