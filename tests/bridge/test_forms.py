import pytest

from tests.support.driver import events, failure

pytestmark = pytest.mark.shared_tab


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("<input value=old>", "new"),
        ("<input value=old>", ""),
        ("<input>", "日本語 👨‍👩‍👧 é"),
        ("<input>", "\"'</script>${x}\\"),
        ("<input type=email value=a@b.c>", "ann@example.com"),
        ("<input type=number value=1>", "12.5"),
        ("<textarea>old</textarea>", "two\nlines"),
        ("<input type=date>", "2026-12-31"),
        ("<input type=time>", "23:59"),
        ("<input type=range>", "70"),
        ("<input type=color>", "#ff8800"),
    ],
)
async def test_fill_replaces_the_value(page, field, value):
    await page.show(
        f"<label>Field {field}</label><script>oninput = e => window.seen = e.target.value</script>"
    )
    assert (await page.fill("label=Field", value))["warnings"] == []
    assert await page.evaluate("seen") == value


@pytest.mark.parametrize(
    ("field", "warning"),
    [
        ("<input maxlength=3>", "holds '123', not '12345' (maxlength is 3)"),
        ("<input oninput=\"value = value.replace('3', '0')\">", "holds '12045'"),
        ("<input oninput=\"setTimeout(() => this.value = '', 100)\">", "holds ''"),
        ("<input type=password maxlength=3>", "holds 3 characters, not the 5 given"),
    ],
)
@pytest.mark.parametrize("method", ["fill", "type"])
async def test_a_value_that_did_not_stick_is_a_warning(page, field, warning, method):
    await page.show(field)
    outcome = await getattr(page, method)("input", "12345")
    assert warning in outcome["warnings"][0]


async def test_fill_refuses_what_cannot_work_and_keeps_the_value(page):
    await page.show(
        "<input id=d type=date value=2020-01-01><input id=r readonly><input id=c type=checkbox><p>Text</p>"
    )
    assert (
        "2026-12-31"
        in (await failure(page.fill("#d", "31/12/2026"), "invalid_argument")).suggestion
    )
    assert await page.read("#d") == "2020-01-01"
    assert (
        "read-only"
        in (await failure(page.fill("#r", "x", timeout=100), "element_not_actionable")).message
    )
    assert (
        "smart.check" in (await failure(page.fill("#c", "x"), "element_not_actionable")).suggestion
    )
    await failure(page.fill("p", "x"), "element_not_actionable")


async def test_no_text_goes_to_a_field_that_steals_the_focus(page):
    await page.show("<input id=a onfocus='b.focus()'><input id=b>")
    await failure(page.fill("#a", "x"), "element_not_actionable")
    assert await page.read("#b") == ""


@pytest.mark.every_transport
async def test_type_sends_one_trusted_event_of_each_kind_per_key(page):
    await page.show("""<input value=x><script>seen = [];
        for (const type of ['keydown', 'input', 'keyup'])
          addEventListener(type, e => e.isTrusted && seen.push(`${type} ${e.key ?? e.data}${e.shiftKey ? ' shift' : ''}`))</script>""")
    await page.type("input", "a!")
    assert await page.evaluate("seen") == [
        "keydown a",
        "input a",
        "keyup a",
        "keydown ! shift",
        "input !",
        "keyup ! shift",
    ]
    await page.type("input", "Z 日本👍")
    assert await page.read("input") == "xa!Z 日本👍"


async def test_type_can_clear_and_submit(page, site):
    await page.show(
        f"<form action={site.add('<h1>Results</h1>')}><input name=q type=email value=old></form>"
    )
    assert (await page.type("input", "a@b.c", clear=True, submit=True))["url"].endswith(
        "?q=a%40b.c"
    )


async def test_type_follows_the_focus_through_boxes_of_one_digit(page):
    await page.show("<input maxlength=1 oninput='nextSibling?.focus()'>" * 3)
    assert (await page.type("input >> nth=0", "472"))["warnings"] == []
    assert await page.read_all("input") == ["4", "7", "2"]


async def test_typing_waits_for_the_debounce_after_the_last_key(page):
    await page.show("""<input id=q><p id=out></p><script>let t;
        q.oninput = () => { clearTimeout(t); t = setTimeout(() => out.textContent = q.value, 300) }</script>""")
    await page.type("#q", "lamp")
    assert await page.read("#out") == "lamp"


@pytest.mark.parametrize("modifier", ["Control", "Meta", "ControlOrMeta"])
async def test_chords_copy_and_paste(page, modifier):
    await page.show("<input id=a><input id=b>")
    await page.fill("#a", modifier)
    for key in (f"{modifier}+a", f"{modifier}+C", "Tab", f"{modifier}+v", "Shift+1", "+"):
        await page.press(key)
    assert await page.read("#b") == f"{modifier}!+"


async def test_a_misspelt_key_gets_the_right_one(page):
    assert "Enter" in (await failure(page.press("Entr"), "invalid_argument")).suggestion


@pytest.mark.every_transport
async def test_fills_in_a_cross_site_frame_and_at_a_point(page, site):
    await page.show(
        f"<iframe src={site.add('<input style=width:100%;height:99px>', cross_site=True)}></iframe>"
    )
    await page.fill("input", "one")
    await page.fill((90, 60), "two")
    await page.type(None, "!")
    assert await page.read("input") == "two!"


@pytest.mark.parametrize(
    "html",
    [
        "<label><input type=checkbox> Agree</label>",
        "<input id=a type=checkbox hidden><label for=a>Agree</label>",
        "<label><input type=checkbox style='position:absolute;clip:rect(0 0 0 0)'> Agree to <a href=/x>all the long terms</a></label>",
        "<div role=switch aria-label=Agree aria-checked=false onclick='this.ariaChecked = this.ariaChecked != `true`'>o</div>",
    ],
)
async def test_check_clicks_only_when_needed(page, html):
    await page.show(html)
    for checked in (True, True, False):
        assert (await page.check("label=Agree", checked))["warnings"] == []
        assert ("[checked]" in await page.snapshot()) == checked


@pytest.mark.every_transport
async def test_check_warns_when_the_page_refuses(page):
    await page.show("<input type=checkbox onclick='return false'><input type=radio checked>")
    assert "still unchecked" in (await page.check("[type=checkbox]"))["warnings"][0]
    await failure(page.check("[type=radio]", False), "invalid_argument")


SELECT = """<select onchange='window.seen = [...(window.seen ?? []), value, event.isTrusted]'>
    <option value=no>Norway<option disabled>Peru<optgroup label=G><option value=se>Sweden<option>South Sudan</optgroup></select>"""


@pytest.mark.parametrize(
    ("option", "value"),
    [("Sweden", "se"), ("se", "se"), ("SWEDEN", "se"), ("Sudan", "South Sudan")],
)
@pytest.mark.every_transport
async def test_select_option_makes_one_trusted_change(page, option, value):
    await page.show(SELECT)
    assert (await page.select_option("select", option))["warnings"] == []
    assert await page.evaluate("seen") == [value, True]


async def test_select_option_lists_the_choices_and_refuses_a_disabled_one(page):
    await page.show(SELECT)
    assert (
        "'Norway', 'Peru'"
        in (
            await failure(
                page.select_option("select", "Chad", timeout=100), "element_not_actionable"
            )
        ).message
    )
    assert (
        "disabled"
        in (
            await failure(
                page.select_option("select", "Peru", timeout=100), "element_not_actionable"
            )
        ).message
    )


async def test_select_several_and_warn_of_a_revert(page):
    await page.show(
        "<select id=m multiple><option>A<option>B<option>C</select><select id=r onchange='selectedIndex = 0'><option>A<option>B</select>"
    )
    await page.select_option("#m", ["A", "C"])
    assert await page.read("#m") == "A, C"
    assert "did not keep" in (await page.select_option("#r", "B"))["warnings"][0]


async def test_clicking_a_select_is_an_event_that_can_be_answered(page):
    await page.show(SELECT)
    assert events(await page.click("select"), "select_open")[0]["options"][2] == "Sweden"
    await page.send("handle_select", indices=[2])
    assert await page.evaluate("seen") == ["se", True]


@pytest.mark.parametrize("listener", ["s", "document"])
async def test_a_list_whose_page_takes_the_arrow_keys(page, listener):
    await page.show(
        f"""<select id=s onchange='told = value'><option>Home<option>Work<option>Mobile</select>
        <script>{listener}.addEventListener('keydown', (e) => e.preventDefault())</script>"""
    )
    assert (await page.select_option("select", "Mobile"))["warnings"] == []
    assert await page.evaluate("told") == "Mobile"


async def test_a_labelled_field_that_is_kept_off_screen_stands_for_its_widget(page):
    await page.show(
        """<label for=a>To</label><input id=a tabindex=-1 style='position:absolute;left:-5000px'>
        <ul><li><input id=b></ul>"""
    )
    assert (await page.fill("label=To", "ann"))["warnings"] == []
    assert await page.evaluate("b.value") == "ann"


async def test_fill_can_submit(page):
    await page.show("<form onsubmit='sent = q.value; return false'><input name=q value=old></form>")
    await page.fill("input", "new", submit=True)
    assert await page.evaluate("sent") == "new"
