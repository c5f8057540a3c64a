import re

import pytest

pytestmark = pytest.mark.shared_tab


async def changes_of(page, markup, handler, script=""):
    await page.show(
        f"{markup}<button id=go>Go</button><script>{script}; go.onclick = () => {{ {handler} }}</script>"
    )
    return re.sub(r" \[ref=e\d+\]", "", (await page.click("#go"))["changes"])


@pytest.mark.parametrize(
    ("markup", "handler", "expected"),
    [
        ("<p>Same</p>", "", ""),
        ("<p id=a>1</p>", "a.firstChild.data = '2'", 'changed: paragraph "2" (was "1")'),
        ("<p id=a>1</p>", "a.textContent = '1'", ""),
        ("<ul id=a></ul>", "a.innerHTML = '<li>Milk'", 'appeared: listitem "Milk"'),
        ("<p id=a>Old news</p>", "a.remove()", 'went: paragraph "Old news"'),
        ("<form id=a><h2>Sign in</h2></form>", "a.hidden = true", 'went: form "Sign in"'),
        ("<p id=a hidden>Saved</p>", "a.hidden = false", 'appeared: paragraph "Saved"'),
        (
            "<style>.on p{display:block} p{display:none}</style><p>Menu</p>",
            "document.body.className = 'on'",
            'appeared: paragraph "Menu"',
        ),
        (
            "<p id=a style='opacity:0'>Toast</p>",
            "a.style.opacity = 1",
            'appeared: paragraph "Toast"',
        ),
        ("", "go.ariaExpanded = true", 'changed: button "Go" [expanded]'),
        (
            "<div id=a></div>",
            "a.innerHTML = '<p>Loading'; setTimeout(() => a.innerHTML = '<p>Ready', 50)",
            'appeared: paragraph "Ready"',
        ),
        (
            "<dialog id=a>Sure?<button>Yes</button></dialog>",
            "a.showModal()",
            'appeared: dialog "Sure? Yes"\n  button "Yes"',
        ),
    ],
)
async def test_says_what_appeared_changed_or_went(page, markup, handler, expected):
    assert await changes_of(page, markup, handler) == expected


async def test_leaves_out_what_the_page_was_doing_anyway(page):
    ticking = "setInterval(() => { clock.textContent = Date.now(); log.append(document.createElement('hr'), 'x') }, 10)"
    changes = await changes_of(
        page,
        "<p id=a>1</p><p id=clock></p><div id=log style='position:fixed;right:0'></div>",
        "setTimeout(() => a.textContent = 2, 200)",
        f"clock.textContent = 0; {ticking}",
    )
    assert changes == 'changed: paragraph "2" (was "1")'


async def test_a_large_change_is_told_briefly(page):
    changes = await changes_of(
        page, "<ul id=a></ul>", "a.innerHTML = `<li>${'word '.repeat(99)}`.repeat(3000)"
    )
    assert len(changes) < 500
    assert changes.endswith("appeared: 2996 more")


async def test_its_refs_can_be_acted_on(page):
    await page.show("<button onclick=\"this.outerHTML = '<input aria-label=Code>'\">Go</button>")
    ref = re.search(r'textbox "Code" \[(ref=e\d+)\]', (await page.click("text=Go"))["changes"])[1]
    await page.fill(ref, "7")
    assert await page.read("input") == "7"


async def test_a_form_that_the_browser_stops_is_a_warning(page):
    await page.show(
        "<form onsubmit='return false' oninput='this.checkValidity()'><label>Name <input id=n required></label>"
        "<label>Age <input id=a type=number min=18></label><button>Send</button></form>"
    )
    assert "18" in (await page.fill("#a", 7))["warnings"][0]
    (warning,) = (await page.click("button"))["warnings"]
    assert re.fullmatch(r'The form is not valid. textbox "Name".*fill.*"Age".*18\.', warning)
    await page.fill("#n", "Ann")
    await page.fill("#a", 18)
    assert (await page.click("button"))["warnings"] == []


async def test_a_list_that_is_drawn_anew_tells_only_its_difference(page):
    script = "const draw = (text) => a.innerHTML = [...text].map((c) => `<li>${c}`).join(''); draw('abcdefg')"
    changes = await changes_of(page, "<ul id=a></ul>", "draw('abcdfgh')", script)
    assert changes == 'appeared: listitem "h"\nwent: listitem "e"'


async def test_coloured_words_are_one_passage(page):
    handler = "a.innerHTML = '<span>curl</span> <span>-d</span> <span>x</span>'"
    assert await changes_of(page, "<p id=a></p>", handler) == 'appeared: paragraph "curl -d x"'


async def test_the_weightiest_changes_come_first_however_many_others_there_are(page):
    arrivals = (
        "<p>Noise</p>" * 30
        + "<button>Undo</button><p role=status>Queued</p>"
        + "<ul role=menu><li role=menuitem>Retry</ul><p class=error>No stock</p>"
    )
    changes = await changes_of(page, "<div id=a></div>", f"a.innerHTML = '{arrivals}'")
    assert changes.splitlines()[:5] == [
        'error: "No stock"',
        "appeared: menu",
        '  menuitem "Retry"',
        'appeared: status "Queued"',
        'appeared: button "Undo"',
    ]
    assert re.search(r"appeared: \d+ more$", changes)


async def test_a_form_that_appears_lists_its_fields(page):
    fields = "".join(f"<input aria-label=F{n}>" for n in range(8))
    changes = await changes_of(page, f"<form id=a hidden>{fields}</form>", "a.hidden = false")
    assert changes.count("  textbox") == 8


async def test_formatting_in_an_editor_is_told(page):
    await page.show("<div contenteditable>Closed on Friday</div>")
    assert (await page.select_text("div", "Friday"))["selected"] == "Friday"
    assert 'appeared: bold "Friday"' in (await page.press("Control+b"))["changes"]


async def test_a_value_that_a_script_sets_is_told(page):
    changes = await changes_of(page, "<input id=a aria-label=File>", "a.value = 'b.py'")
    assert changes == 'changed: textbox "File": b.py'


async def test_an_app_that_draws_late_is_waited_for(page, site):
    late = "new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 900)']))).onmessage = () => root.innerHTML = '<h1>Stock</h1>'"
    code = site.add(late, headers={"Content-Type": "text/javascript"})
    outcome = await page.show(f"<div id=root></div><script src={code}></script>")
    assert 'heading "Stock"' in outcome["changes"] and not outcome["wall"]


async def test_a_form_among_other_news_lists_its_real_controls(page):
    decoy = "<span style='position:absolute;top:-2000px'><input aria-label=Trap></span>"
    form = f"<div class=a hidden>{decoy}<input aria-label=Town><a id=b>Browse</a></div>"
    news = (
        "<p class=a hidden>Note</p>" * 4 + "<script>b.addEventListener('click', () => {})</script>"
    )
    show = "for (const each of document.querySelectorAll('.a')) each.hidden = false"
    changes = await changes_of(page, form + news, show)
    assert '  textbox "Town"\n  link "Browse"' in changes and "Trap" not in changes


async def test_what_leaves_a_hidden_list_is_not_told(page):
    markup = "<ul hidden><li id=a>Undo</li></ul><p id=b>Draft</p>"
    assert await changes_of(page, markup, "a.remove(); b.remove()") == 'went: paragraph "Draft"'
