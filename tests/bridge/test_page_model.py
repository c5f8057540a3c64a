"""Every view is made from one model, which goes by what a page says and not by its DOM nodes."""

import re

import pytest

from tests.support.driver import events, failure

pytestmark = pytest.mark.shared_tab

APP = """<div id=app></div><script>
var state = {title: 'Tasks', tasks: ['Water', 'Sweep', 'Dust'], done: [], note: ''};
var draw = () => app.innerHTML = `<nav><a href=#a>Home</a> <a href=#b>Help</a></nav>
  <main><h1>${state.title}</h1><ul>${state.tasks.map((each) => `<li><span>${each}</span>
    <input type=checkbox aria-label=Done data-task=${each} ${state.done.includes(each) ? 'checked' : ''}>
    <button data-task=${each}>Delete</button>`).join('')}</ul>
  <input aria-label=Note value="${state.note}"><button id=refresh>Refresh</button></main>`;
onchange = ({target}) => {
  target.type === 'checkbox' ? state.done.push(target.dataset.task) : state.note = target.value;
  setTimeout(draw);
};
onclick = ({target}) => {
  if (target.localName !== 'button') return;
  state.tasks = state.tasks.filter((each) => each !== target.dataset.task);
  draw();
};
draw();
</script>"""


def bare(text):
    return re.sub(r" \[ref=e\d+\]", "", text)


async def refs_of(page, line):
    return re.findall(rf"{line} \[(ref=e\d+)\]", await page.snapshot())


async def test_a_redraw_tells_only_what_differs(page):
    await page.show(APP)
    assert (await page.click("#refresh"))["changes"] == ""
    ticked = await page.check("li:has-text('Sweep') >> role=checkbox")
    assert bare(ticked["changes"]) == 'changed: checkbox "Done" [checked]'
    filled = await page.fill("label=Note", "Later")
    assert (bare(filled["changes"]), filled["warnings"]) == ('changed: textbox "Note": Later', [])


async def test_a_ref_follows_its_row_through_redraws(page):
    await page.show(APP)
    water, sweep, dust = await refs_of(page, 'button "Delete"')
    await page.click(water)
    await page.click(dust)
    assert await page.evaluate("state.tasks") == ["Sweep"]
    await failure(page.click(water), "stale_ref")
    assert await refs_of(page, 'button "Delete"') == [sweep]


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ("", "state.tasks[0] = 'Mow'"),
        ("", "state.title = 'Archive'"),
        ("", "state.tasks.unshift('Water')"),
        ("state.tasks[1] = 'Water'", "state.tasks.shift()"),
        ("state.tasks[0] = 'Invoice 17'", "state.tasks[0] = 'Invoice 18'"),
    ],
)
async def test_a_ref_never_passes_to_other_content(page, before, change):
    await page.show(APP)
    await page.evaluate(f"{before}; draw()")
    first = (await refs_of(page, 'button "Delete"'))[0]
    await page.evaluate(f"{change}; draw()")
    await failure(page.click(first), "stale_ref")


async def test_rows_that_differ_by_style_are_marked(page):
    styles = ["", "font-weight:bold", "", "text-decoration:line-through", "background:gold", ""]
    rows = "".join(f"<tr style='{s}'><td>Ann<td>Mail {n}" for n, s in enumerate(styles))
    await page.show(f"<table>{rows}</table>")
    for view in (await page.snapshot(), await page.overview()):
        marks = re.findall(r"(?s)row(?: \[(bold|struck|highlighted)\])?.*?Mail", view)
        assert marks == ["", "bold", "", "struck", "highlighted", ""], view


async def test_a_short_view_drops_whole_rows(page):
    rows = "".join(
        f"<tr><td><input type=checkbox><td><a href=/m{n}>Subject {n}</a><td>{n}.50 EUR"
        for n in range(200)
    )
    await page.show(f"<table>{rows}</table><button>Settings</button>")
    overview = await page.overview()
    listed = [each for each in overview.splitlines() if "checkbox" in each]
    assert 5 < len(listed) < 200 and 'button "Settings"' in overview
    assert all(re.search(r"Subject (\d+).* \1\.50 EUR", each) for each in listed)


async def test_a_layout_table_is_not_a_table(page):
    inner = "<table><tr><th>Name<tr><td>Ann</table>"
    await page.show(f"<table><tr><td><td><h1>People</h1>{inner}<td></table>")
    snapshot = bare(await page.snapshot())
    assert snapshot.startswith('- heading "People"') and snapshot.count("- table") == 1


async def test_a_badge_is_not_an_error(page):
    row = "<li>Disk full <span class=\\'badge badge-danger\\'>Severe</span>"
    await page.show(f"""<ul id=u></ul><button onclick="u.innerHTML = '{row}'">Load</button>""")
    changes = (await page.click("button"))["changes"]
    assert "Severe" in changes and "error" not in changes


async def test_a_dialog_lists_a_drop_down_that_has_no_role(page):
    box = "<div>Priority</div><div style='cursor:pointer' onclick=0>Normal</div><button>OK</button>"
    await page.show(f"<button onclick=d.showModal()>New</button><dialog id=d>{box}</dialog>")
    assert '"Normal" [clickable] [hint="Priority"]' in (await page.click("text=New"))["changes"]


async def test_a_dialog_is_answered_ahead_for_one_action(page):
    await page.show("<button onclick=\"this.after(prompt('Name?') ?? 'none')\">Ask</button>")
    await page.handle_dialog(accept=True, prompt_text="Ann")
    outcome = await page.click("button")
    assert outcome["settled"] and '"Ann"' in outcome["changes"]
    await page.handle_dialog(accept=True)
    await page.click("body")
    assert events(outcome := await page.click("button"), "dialog") and not outcome["settled"]
    assert "none" in (await page.handle_dialog(accept=False))["changes"]


async def test_a_hidden_target_names_what_opens_it(page):
    await page.show(
        "<h3><a id=files href=#>Files (0)</a></h3><div hidden><button>Attach</button></div>"
    )
    error = await failure(page.click("text=Attach", timeout=60), "element_not_actionable")
    assert '#files  link "Files (0)"' in error.message


async def test_a_drop_down_is_read_as_its_choice_and_filled_by_selector(page):
    await page.show("<p>Size <select id=s><option>Small<option>Large</select> now")
    await page.form_fill({"#s": "Large"})
    assert (await page.read("p")).split() == ["Size", "Large", "now"]
