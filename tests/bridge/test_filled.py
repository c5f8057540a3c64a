"""The app has the value, in the field that was meant, and still has it when the form is sent."""

import pytest

from tests.support.driver import failure

pytestmark = pytest.mark.shared_tab
NAVIGATION = "".join(f"<a href=/p{n}>Section {n}</a> " for n in range(12))
WIPING = """<label>Name <input id=who name=who></label><label>City <input oninput="who.value = ''"></label>"""


async def test_a_form_is_not_sent_with_a_field_that_the_page_has_emptied(page, site):
    await page.show(f"<form method=post action=/save>{WIPING}<button>Save</button></form>")
    for send in (lambda: page.click("button"), lambda: page.press("Enter")):
        await page.fill("label=Name", "Nordlys")
        await page.fill("label=City", "Bergen")
        assert "holds '', not 'Nordlys'" in (await failure(send(), "action_error")).message
    error = await failure(
        page.form_fill({"Name": "Ann", "City": "Cork"}, submit=True), "action_error"
    )
    assert "not sent" in error.message and "/save" not in site.visits
    assert (await page.click("button"))["writes"]


@pytest.mark.parametrize(("handler", "warnings"), [("fetch('/api', {method: 'POST'})", 1), ("", 0)])
async def test_a_button_outside_a_form_warns_only_if_it_writes(page, handler, warnings):
    await page.show(f'{WIPING}<button onclick="{handler}">Save</button>')
    await page.fill("label=Name", "Nordlys")
    await page.fill("label=City", "Bergen")
    assert len((await page.click("button"))["warnings"]) == warnings


async def test_what_a_button_or_another_edit_changes_is_no_fault(page):
    await page.show("""<form action=/api><input name=a><label><input type=radio name=r>A</label>
        <label><input type=radio name=r>B</label><button type=reset>Clear</button><button>Go</button></form>""")
    await page.fill("[name=a]", "first")
    await page.click("text=Clear")
    await page.check("label=A")
    await page.check("label=B")
    await page.fill("[name=a]", "second")
    await page.press("Backspace")
    assert (await page.click("text=Go"))["warnings"] == []


@pytest.mark.parametrize("event", ["keyup", "pointerup", "change"])
async def test_a_slider_gets_real_input(page, event):
    await page.show(f"""<label>Least <input id=s type=range max=500 step=50 value=0></label>
        <script>s.on{event} = (e) => e.isTrusted && (window.taken = +s.value)</script>""")
    assert (await page.form_fill({"Least": 200}))["warnings"] == []
    assert await page.evaluate("taken") == 200


async def test_a_time_in_segments_is_left_so_that_the_app_takes_it(page):
    segment = "<span role=spinbutton tabindex=0 aria-label={0} data-type={0}>00</span>"
    await page.show(f"""<div id=at role=group aria-label=At>{segment.format("hour")}:{segment.format("minute")}</div><script>
        at.onkeydown = ({{target, key}}) => target.textContent = target.textContent[1] + key;
        at.addEventListener('focusout', (e) => e.relatedTarget || (window.taken = at.textContent))</script>""")
    assert (await page.fill("#at", "09:30"))["warnings"] == []
    assert await page.evaluate("taken") == "09:30"


async def test_a_label_means_only_its_own_field(page):
    await page.show("""<header><input id=q placeholder="Search quotes, contacts..."></header>
        <div><label>Level</label><div><div id=level onclick="menu.hidden = !menu.hidden">All</div>
        <div id=menu hidden onclick="level.textContent = event.target.textContent; menu.hidden = true"><div>All</div><div>Major</div></div></div></div>
        <div><div>Allergies</div><input id=tick type=checkbox></div>""")
    await failure(page.form_fill({"Contact": "Metro"}, timeout=200), "element_not_found")
    await page.form_fill({"Level": "Major"})
    assert await page.evaluate("[q.value, level.textContent, tick.checked]") == ["", "Major", False]


@pytest.mark.parametrize(("item", "picked"), [("div", "Metro"), ("a href=/away", None)])
async def test_a_suggestion_is_picked_but_a_search_result_is_not(page, item, picked):
    await page.show(f"""<label>To <input id=to></label><div id=menu style="cursor: pointer"></div><script>
        let picked = null; menu.onmousedown = (e) => picked = e.target.textContent;
        to.oninput = () => menu.innerHTML = ['Metro North', 'Metro'].map(n => `<div><{item}>${{n}}</{item.split()[0]}></div>`).join('')</script>""")
    await page.form_fill({"To": "Metro"})
    assert await page.evaluate("picked") == picked


@pytest.mark.parametrize(
    ("offered", "picked"),
    [(["Bergen, Norway"], "Bergen, Norway"), (["Bergen, Norway", "Bergen, Germany"], None)],
)
async def test_the_only_suggestion_that_adds_a_detail_is_picked(page, offered, picked):
    await page.show(f"""<label>To <input id=to></label><div id=menu style="cursor: pointer"></div><script>
        let picked = null; menu.onmousedown = (e) => picked = e.target.textContent;
        to.oninput = () => menu.innerHTML = {offered}.map(n => `<div>${{n}}</div>`).join('')</script>""")
    await page.form_fill({"To": "Bergen"})
    assert await page.evaluate("picked") == picked


async def test_a_field_that_gives_way_to_an_editor_is_replaced_and_read_back(page):
    await page.show("""<p><input id=shown name=price value=32.0000><input id=edited name=price type=number value=32 hidden></p><script>
        shown.onfocus = () => { shown.hidden = !(edited.hidden = false); setTimeout(() => edited.focus()) };
        edited.onblur = () => { edited.hidden = !(shown.hidden = false); shown.value = (+edited.value).toFixed(4) }</script>""")
    assert (await page.fill("#shown", "47.50"))["warnings"] == []
    assert await page.evaluate("edited.value") == "47.50"


async def test_a_field_of_an_unknown_type_takes_a_search(page):
    await page.show("""<input id=unit type=input oninput="units.hidden = false"><ul id=units role=listbox hidden>
        <li role=option onclick="unit.value = 'Meter'; units.hidden = true">Meter</ul>""")
    assert (await page.search_select("#unit", "Met", pick="Meter"))["picked"] == "Meter"


@pytest.mark.parametrize(("handler", "warnings"), [("rows.children[1].hidden = true", 0), ("", 1)])
async def test_enter_is_no_fault_where_typing_has_filtered(page, handler, warnings):
    await page.show(
        f'<input oninput="{handler}"><div style="height: 200px"><ul id=rows><li>Oak<li>Ash</ul></div>'
    )
    assert len((await page.fill("input", "Oak", submit=True))["warnings"]) == warnings


async def test_a_control_is_reached_past_sticky_bars_and_scrolled_panes(page):
    rows = "".join(
        f"<tr><td><input type=checkbox id=a{n}><td>a<td><button id=b{n}>B</button>{'<td>x' * 4}<td><button id=c{n}>C</button>"
        for n in range(40)
    )
    await page.show(f"""<style>td {{ min-width: 150px; height: 40px }} header {{ position: sticky; top: 0; height: 200px; z-index: 3 }}
        .frozen td:first-child {{ position: sticky; left: 0; min-width: 440px; background: #eee }}</style><header>Bar</header>
        <div style="overflow-x: auto; width: 800px"><table id=t onclick="pressed.push(event.target.id)">{rows}</table></div><script>pressed = []</script>""")
    await page.click("#c2")
    await page.check("#a2")
    await page.evaluate("t.className = 'frozen'")
    for target in ("#c3", "#b37"):
        await page.click(target)
    assert await page.evaluate("pressed") == ["c2", "a2", "c3", "b37"]


@pytest.mark.parametrize(
    ("answer", "logged_in"),
    [
        ("<a href=/logout>Quit</a>", True),
        ("<h1>Konto gesperrt</h1>", None),
        (f"{NAVIGATION}<h1>Konto gesperrt</h1>", None),
        (f"{NAVIGATION}<p>We have sent a link to ann. Open it to finish signing in.", None),
        (f"{NAVIGATION}<p>Hallo, ann", True),
        ("<p class=error>Locked</p>", "action_error"),
    ],
)
async def test_a_form_that_has_gone_is_no_proof_of_a_login(page, site, answer, logged_in):
    await page.show(
        f"<form method=post action={site.add(answer)}><input name=user><input type=password><button>Go</button></form>"
    )
    if logged_in == "action_error":
        await failure(page.login("ann", "lamp-light-7"), logged_in)
    else:
        outcome = await page.login("ann", "lamp-light-7")
        assert (outcome["logged_in"], len(outcome["warnings"])) == (logged_in, int(not logged_in))


async def test_a_login_may_land_on_a_missing_page(page, site):
    missing = site.add(lambda _: (404, {"Content-Type": "text/html"}, "<a href=/logout>Quit</a>"))
    await page.show(
        f"<form method=post action=/redirect?to={missing}><input><input type=password><button>Go"
    )
    assert (await page.login("ann", "lamp-light-7"))["logged_in"]


@pytest.mark.parametrize(
    ("added", "warnings"), [("<label><input type=checkbox> Due</label>", 0), ("Due is taken", 1)]
)
async def test_a_list_that_adds_a_field_may_go_blank_again(page, added, warnings):
    await page.show(f"""<select onchange="out.innerHTML = '{added}'; value = ''">
        <option></option><option>Due</option></select><p id=out>""")
    assert len((await page.select_option("select", "Due"))["warnings"]) == warnings
