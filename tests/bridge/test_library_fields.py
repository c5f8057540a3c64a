"""Each kind of field on real libraries, judged by the library's own value."""

import datetime

import pytest

from tests.support.driver import failure
from tests.support.field_kits import field_url, library_page

pytestmark = pytest.mark.shared_tab

CODE = "\n".join(
    f'def f{n}(a):\n    if a["k"]:\n        return [({n}, {{}})]  \n' for n in range(60)
)
CODE_EDITORS = ["monaco", "monaco, bundled", "editors.js#codemirror", "codemirror 5", "ace"]
RICH_EDITORS = ["tinymce", "trix", "editors.js#lexical", "editors.js#quill"]


def on(*names):
    return pytest.mark.parametrize("kit", names, indirect=True)


@pytest.fixture
async def kit(page, site, request):
    await page.navigate(field_url(site, request.param))
    return page


def held(page):
    return page.evaluate("held()")


@on(*CODE_EDITORS)
async def test_a_code_editor_takes_and_gives_its_text_exactly(kit):
    for code in (CODE, "f(", ""):
        assert (await kit.fill("label=Field", code))["warnings"] == []
        assert [await held(kit), await kit.read("label=Field")] == [code, code]


@on(*RICH_EDITORS)
async def test_a_rich_editor_takes_and_gives_its_text(kit):
    for text in ("One <b> & *two*\nThree", "Four", ""):
        assert (await kit.fill("label=Field", text))["warnings"] == []
        assert [await held(kit), await kit.read("label=Field")] == [text, text]


@on("tinymce")
async def test_an_editor_that_is_quick_to_take_a_paste_gets_the_text_once(kit):
    hurry = "(later => setTimeout = (f, ms) => ms ? later(f, ms) : queueMicrotask(f))(setTimeout)"
    await kit.evaluate(f"void {hurry}")
    await kit.fill("label=Field", "One\nTwo")
    assert await held(kit) == "One\nTwo"


@on(*CODE_EDITORS, *RICH_EDITORS, "ionic text")
async def test_select_text(kit):
    await kit.fill("label=Field", "the quick fox")
    assert (await kit.select_text("label=Field", "quick"))["warnings"] == []
    await kit.type(None, "slow")
    assert (await held(kit)).replace("\xa0", " ") == "the slow fox"
    await failure(kit.select_text("label=Field", "dog"), "element_not_found")


@on("monaco", "editors.js#codemirror")
async def test_select_text_that_is_not_drawn(kit):
    await kit.fill("label=Field", "first\n" + "\n" * 400)
    assert (await kit.select_text("label=Field", "first"))["warnings"] == []
    await kit.press("Delete")
    assert await held(kit) == "\n" * 401


@on("imask", "inputmask")
async def test_a_mask_may_punctuate_but_not_lose_digits(kit):
    assert (await kit.fill("label=Field", "4155550123"))["warnings"] == []
    assert await held(kit) == "4155550123"
    for wrong in ("41555501", "415555012399"):
        assert f"not '{wrong}'" in (await kit.fill("label=Field", wrong))["warnings"][0]


@on("antd.jsx#clamp", "headless.jsx#aria-clamp")
async def test_a_clamp_on_blur_is_a_warning(kit):
    assert (await kit.fill("label=Field", "4"))["warnings"] == []
    assert await held(kit) == 4
    assert "holds '10', not '25'" in (await kit.fill("label=Field", "25"))["warnings"][0]
    error = await failure(kit.form_fill({"Field": 30}, submit_text="Next"), "action_error")
    assert "not sent. 'Field' holds '10', not '30'" in error.message
    await kit.type("label=Field", "26", clear=True)
    assert "holds '10', not '26'" in (await kit.click("text=Next"))["warnings"][0]


@pytest.mark.parametrize(
    ("kit", "value"),
    [
        ("antd.jsx#code", "482915"),
        ("headless.jsx#input-otp-code", "482915"),
        ("mui.jsx#date", "2031-03-09"),
        ("headless.jsx#aria-date", "2031-03-09"),
        ("headless.jsx#aria-time", "17:05:00"),
        ("antd.jsx#date", "2031-03-09"),
        ("antd.jsx#slider", 335),
        ("mui.jsx#slider", 335),
        ("headless.jsx#aria-slider", 335),
        ("headless.jsx#radix-slider", 335),
        ("nouislider", 335),
        ("antd.jsx#toggle", True),
        ("antd.jsx#radios", "Guinea"),
        ("ionic toggle", True),
        ("shoelace toggle", True),
        ("ionic text", "otter"),
        ("shoelace text", "otter"),
        ("ionic one", "Peru"),
        ("mui.jsx#chips", ["Peru"]),
        ("tinymce", "Notes"),
        ("monaco", "print(1)"),
    ],
    indirect=["kit"],
)
async def test_form_fill_reaches_it_by_its_label(kit, value):
    assert (await kit.form_fill({"Field": value}))["warnings"] == []
    assert await held(kit) == value


@on("headless.jsx#aria-date")
async def test_a_segment_that_lost_a_digit_is_entered_again(kit):
    await kit.evaluate("""window.typed = 0;
        addEventListener("beforeinput", (event) => {
            if (++typed === 4) event.stopPropagation(), event.preventDefault();
        }, true)""")
    assert (await kit.fill("label=Field", "2031-03-09"))["warnings"] == []
    assert (await held(kit), await kit.evaluate("typed")) == ("2031-03-09", 12)


@on("mui.jsx#date", "headless.jsx#aria-date")
async def test_a_date_in_segments_is_replaced(kit):
    assert (await kit.fill("label=Field", "2031-01-31"))["warnings"] == []
    assert (await kit.date_pick("label=Field", "2028-02-29"))["warnings"] == []
    assert await held(kit) == "2028-02-29"
    await failure(kit.fill("label=Field", "2027-02-31"), "invalid_argument")


@on("antd.jsx#slider", "mui.jsx#slider")
async def test_a_slider_that_cannot_reach_the_value_says_so(kit):
    [warning] = (await kit.fill("label=Field", 900))["warnings"]
    assert "500, not 900" in warning.replace("'", "")


@on(
    "antd.jsx#one",
    "mui.jsx#one",
    "headless.jsx#radix-one",
    "headless.jsx#aria-one",
    "select2 one",
    "tom-select one",
    "choices one",
    "ionic one",
    "quasar one",
    "quasar typed",
)
async def test_select_one(kit):
    for _ in range(2):
        outcome = await kit.select_option("label=Field", "guinea")
        assert (outcome["selected"], outcome["warnings"], await held(kit)) == (
            "Guinea",
            [],
            "Guinea",
        )
    await kit.click("text=Next")


@on(
    "antd.jsx#several",
    "mui.jsx#several",
    "mui.jsx#chips",
    "headless.jsx#headless-several",
    "headless.jsx#react-select-several",
    "select2 several",
    "tom-select several",
    "choices several",
    "shoelace several",
    "quasar several",
)
async def test_a_list_chooses_just_those(kit):
    for wanted in (["Guinea", "Peru"], ["Norway", "Peru"]):
        outcome = await kit.select_option("label=Field", wanted)
        assert (outcome["selected"], outcome["warnings"]) == (wanted, [])
        assert sorted(await held(kit)) == wanted
    outcome = await kit.select_option("label=Field", "Chad")
    assert outcome["warnings"][0].startswith("Besides 'Chad', the list holds")
    await kit.click("text=Next")


@on("antd.jsx#long", "antd.jsx#searched")
async def test_an_option_that_is_not_drawn_yet(kit):
    for depot in ("Depot 240", "Depot 24"):
        assert (await kit.select_option("label=Field", depot))["selected"] == depot
        assert await held(kit) == depot


@on("mui.jsx#refusing")
async def test_a_choice_that_is_not_taken_is_an_error(kit):
    error = await failure(kit.select_option("label=Field", "Guinea"), "action_error")
    assert "It shows 'Equatorial Guinea'" in error.message


@on("antd.jsx#searched", "mui.jsx#chips")
async def test_search_text_that_chose_nothing_is_told(kit):
    await kit.fill("label=Field", "Zzz")
    assert "holds '', not 'Zzz'" in (await kit.press("Tab"))["warnings"][0]


@on("ag-grid", "handsontable", "tabulator", "mui.jsx#sheet")
async def test_editing_hits_the_cell_that_was_named(kit):
    await kit.click("text=Bolt")
    assert (await kit.fill("role=gridcell[name='30']", "45"))["warnings"] == []
    assert (await kit.type("text=Washer", " M8", submit=True))["warnings"] == []
    assert await held(kit) == [["Bolt", "12"], ["Washer M8", "45"]]


@on("ag-grid")
async def test_a_read_only_cell_is_an_error(kit):
    await failure(kit.fill("text=Bolt", "Nut"), "element_not_actionable")
    assert await held(kit) == [["Bolt", "12"], ["Washer", "30"]]


JQUERY_UI = "jquery/dist/jquery.min.js jquery-ui/dist/jquery-ui.min.js jquery-ui/dist/themes/base/jquery-ui.min.css"


@pytest.mark.parametrize(
    ("files", "markup"),
    [
        (
            "htmx.org/dist/htmx.min.js",
            "<input id=f name=q hx-get=/api hx-trigger='keyup changed delay:100ms' hx-target=#out>",
        ),
        (
            JQUERY_UI,
            "<input id=f><script>$(f).autocomplete({source: ({term}) => out.append(term)})</script>",
        ),
        (
            "",
            "<pre id=f contenteditable onkeydown='composes = event.keyCode == 229' onkeyup='if (!composes) out.textContent = f.textContent'>x</pre>",
        ),
    ],
    ids=["htmx", "jquery-ui", "an editor that ignores composing"],
)
async def test_listeners_for_keys_hear_a_fill(page, site, files, markup):
    await page.navigate(library_page(site, files, f"<p id=out>-</p>{markup}"))
    await page.fill("#f", "lantern")
    assert "lantern" in await page.read("#out")


@pytest.mark.parametrize(
    ("files", "wrapper", "opening"),
    [
        ("", "<dialog id=d>%s</dialog>", "d.showModal()"),
        (JQUERY_UI, "<div id=d>%s</div>", "$(d).dialog({modal: true})"),
        (
            "bootstrap/dist/js/bootstrap.min.js bootstrap/dist/css/bootstrap.min.css",
            "<div id=d class=modal><div class=modal-dialog><div class=modal-content>%s</div></div></div>",
            "new bootstrap.Modal(d).show()",
        ),
    ],
    ids=["native", "jquery-ui", "bootstrap"],
)
async def test_a_dialogs_controls_beat_their_twins_behind_it(page, site, files, wrapper, opening):
    form = "<label>Title <input id=%s></label><button onclick='saved = %r'>Save</button>"
    markup = form % ("a", 1) + wrapper % (form % ("b", 2)) + f"<script>{opening}</script>"
    await page.navigate(library_page(site, files, markup))
    await page.fill("label=Title", "Boat")
    await page.click("text=Save")
    assert await page.evaluate("[a.value, b.value, saved]") == ["", "Boat", 2]


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Price<td><select id=a><option>EUR<option>NOK</select><td><input id=b></table>",
        "<div><label for=a>Price:</label><div><select id=a><option>EUR<option>NOK</select><input id=b></div></div>",
    ],
)
async def test_the_value_decides_between_two_fields_under_one_label(page, markup):
    await page.show(markup)
    assert (await page.form_fill({"Price": "NOK"}))["warnings"] == []
    assert "the field beside it" in (await page.form_fill({"Price": "12"}))["warnings"][0]
    assert await page.evaluate("[a.value, b.value]") == ["NOK", "12"]


async def test_bare_text_before_a_field_is_its_label(page):
    await page.show("<p>Table name: <input id=a><script>0</script> Engine: <input id=b></p>")
    await page.form_fill({"Table name": "coupons", "Engine": "x"})
    assert await page.evaluate("[a.value, b.value]") == ["coupons", "x"]


@on("nouislider range")
async def test_each_handle_of_a_range(kit):
    await kit.fill("role=slider >> nth=0", 100)
    await kit.fill("role=slider >> nth=1", 300)
    assert await held(kit) == pytest.approx([100, 300])


@on("flatpickr in a shadow root")
async def test_a_calendar_in_a_shadow_root(kit):
    date = f"{datetime.date.today().year + 1}-04-18"
    await kit.date_pick("label=Field", date)
    assert await held(kit) == date


@on("choices from a script")
async def test_the_highlighted_option_of_an_empty_list_is_not_chosen_yet(kit):
    await kit.select_option("role=combobox", ["Chad", "Peru"])
    assert await held(kit) == ["Chad", "Peru"]


@on("editors.js#codemirror")
async def test_the_typed_part_of_a_code_editor_reads_as_the_whole(kit):
    await kit.fill(".cm-content", CODE)
    assert await kit.read_all(".cm-content") == [CODE]


@on("quasar date", "antd.jsx#date")
async def test_a_calendar_goes_by_years_to_a_distant_date(kit):
    await kit.evaluate("clicks = 0; addEventListener('click', () => clicks++, true)")
    await kit.date_pick("label=Field", "2027-01-20")
    assert (await held(kit), await kit.evaluate("clicks") < 12) == ("2027-01-20", True)


@on("quasar date")
async def test_a_calendar_behind_an_icon_is_opened_and_closed_again(kit):
    await kit.form_fill({"Field": "2031-05-20"})
    assert await held(kit) == "2031-05-20" and not await kit.read_all(".q-date")


TICKED_LINKS = """<div><div role=combobox id=c tabindex=0 aria-controls=m aria-expanded=false><b>Tags</b>
<div role=listbox id=m hidden style="position:absolute;background:#fff"><a class="active selected">Clear</a><br>
<a>red</a><br><a>green</a><br><a>blue</a></div></div><div id=shown></div></div><script>
const links = [...m.querySelectorAll('a')], open = (is) => { m.hidden = !is; c.ariaExpanded = is;
  shown.innerHTML = links.filter((e) => e.matches('.checked')).map((e) => `<p>${e.text}</p>`).join('') };
c.onclick = ({target}) => target === links[0] ? links.forEach((e) => e.classList.remove('checked'))
  : links.includes(target) ? target.classList.toggle('checked') : open(m.hidden);
c.onkeydown = ({key}) => key === 'Escape' && open(false);
</script>"""


async def test_options_that_are_ticked_by_a_class(page):
    await page.show(TICKED_LINKS)
    for wanted in (["red", "green"], ["green", "blue"], ["blue"]):
        assert (await page.select_option("text=Tags", wanted))["selected"] == wanted
        assert await page.read_all("#shown p") == wanted
    assert "holds 'blue'" in (await page.select_option("text=Tags", "red"))["warnings"][0]
    await page.click("text=Tags")
    assert 'text "green" [class=checked]' in (await page.click("#m >> text=green"))["changes"]


async def test_a_legend_labels_the_bare_text_field_under_it(page):
    box = "<label><input type=checkbox id=b>Private notes</label>"
    await page.show(f"<fieldset><legend>Notes</legend><p>Edit</p><textarea id=a></textarea>{box}")
    await page.form_fill({"Notes": "It is online"})
    assert await page.evaluate("[a.value, b.checked]") == ["It is online", False]


@on("monaco", "monaco, bundled", "ace")
async def test_indentation_that_an_editor_adds_to_typed_lines_is_told(kit):
    outcome = await kit.type("label=Field", "if (a) {\n    b", clear=True)
    assert await held(kit) != "if (a) {\n    b"
    assert "smart.fill enters text exactly" in outcome["warnings"][0]
