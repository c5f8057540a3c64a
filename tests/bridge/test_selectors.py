import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.selectors import Step, parse
from tests.support.driver import failure

pytestmark = pytest.mark.shared_tab

PAGE = """
<h2>Sign in to go on</h2><button title=1>Sign in</button><button hidden>Sign in</button>
<label for=m>E-mail: *</label><input id=m value=mail placeholder='Your address' data-testid=mail>
<input type=submit value='Send it'><a href=/x>Don't <b>stop</b></a><p>a >> b</p>
<table><tr><td>Ann<td><button>Edit 1</button><tr><td>Bo<td><button disabled>Edit 2</button></table>
<x-card><template shadowrootmode=open><div class=inner><i>Shadow</i></div></template></x-card>
<iframe id=f srcdoc='<button>Framed</button><li>three'></iframe><li>one<li>two</li>
<div role=navigation><b>Menu</b></div><script>"Sign in"</script>"""


@pytest.mark.parametrize(
    ("selector", "texts"),
    [
        ("h2", ["Sign in to go on"]),
        ("css=tr:first-child > td:first-child", ["Ann"]),
        ("text=sign in", ["Sign in"]),
        ("text=TO GO", ["Sign in to go on"]),
        ('text="Sign in"', ["Sign in"]),
        ('text="sign in"', []),
        ("text=Don't stop", ["Don't stop"]),
        ("text=Send it", ["Send it"]),
        ('text="a >> b"', ["a >> b"]),
        ("role=button[name='sign in']", ["Sign in"]),
        ('role=button[name="Edit"]', ["Edit 1", "Edit 2"]),
        ("role=button[name=Edit][disabled]", ["Edit 2"]),
        ("role=heading[level=2]", ["Sign in to go on"]),
        ("role=row[name=Bo] >> role=button", ["Edit 2"]),
        ("label=e-mail", ["mail"]),
        ("placeholder=address", ["mail"]),
        ("testid=mail", ["mail"]),
        ("xpath=//td[text()='Bo']", ["Bo"]),
        ("text=Bo >> .. >> button", ["Edit 2"]),
        ("button >> text=Edit 1", ["Edit 1"]),
        ("tr:has-text('ann') button", ["Edit 1"]),
        ("x-card .inner > i", ["Shadow"]),
        ("text=Shadow", ["Shadow"]),
        ("#f >> button", ["Framed"]),
        ("table >> text=Framed", []),
        ("li", ["one", "two", "three"]),
        ("li >> nth=2", ["three"]),
        ("li >> nth=-2", ["two"]),
        ("li >> nth=3", []),
        ("role=button[name=/^edit \\d$/i][disabled]", ["Edit 2"]),
        ("text=/^(Ann|Bo)$/", ["Ann", "Bo"]),
        ("label=/mail/", ["mail"]),
        ("button >> text=Sign in >> visible=true", ["Sign in"]),
        ("tr >> has=button:disabled >> td >> nth=0", ["Bo"]),
        ('tr >> internal:has-not="text=Bo" >> button', ["Edit 1"]),
        ("tr >> has-not-text=/bo/i >> button", ["Edit 1"]),
        ("h2 >> or=a", ["Sign in to go on", "Don't stop"]),
        ('role=button >> and="[title]"', ["Sign in"]),
        ("h2:has-text('go'), td:text-is('Ann')", ["Sign in to go on", "Ann"]),
        ("tr:has(td:text('bo')) button", ["Edit 2"]),
        ("tr:not(:has-text('Ann')) :text-matches('edit', 'i')", ["Edit 2"]),
        ("td:has-text('Ann') + td", ["Edit 1"]),
        ("button:has-text('Edit'):not([disabled])", ["Edit 1"]),
        (":nth-match(td:visible, 3)", ["Bo"]),
        ('internal:role=button[name="edit 1"i]', ["Edit 1"]),
        ('internal:attr=[placeholder="address"i]', ["mail"]),
        ("title=1", ["Sign in"]),
        ("nav > b", ["Menu"]),
        ("tr >> nth=1 >> td >> nth=0", ["Bo"]),
    ],
)
async def test_matches(page, selector, texts):
    await page.show(PAGE)
    assert await page.read_all(selector) == texts


async def test_several_visible_matches_are_listed_with_selectors_that_work(page):
    await page.show("<ul><li>Ann <button id=x>Edit</button><li>Bo <button>Edit</button></ul>")
    error = await failure(page.click("text=Edit"), "ambiguous_selector")
    assert 'in "Bo Edit"' in error.message
    rows = [await page.read(f"{each['selector']} >> ..") for each in error.details["candidates"]]
    assert rows == ["Ann Edit", "Bo Edit"]
    assert (await page.wait_for("text=Edit"))["settled"]


@pytest.mark.parametrize(
    "selector", ["text=Sing in", "#signin", "role=link[name='Sign in']", "Sign in"]
)
async def test_no_match_offers_near_ones(page, selector):
    await page.show("<button id=sign-in>Sign in</button><button>Other</button>")
    error = await failure(page.click(selector, timeout=60), "element_not_found")
    assert [each["selector"] for each in error.details["near_matches"]] == ["#sign-in"]


@pytest.mark.parametrize(
    "selector",
    [
        "",
        "a >> ",
        "div[",
        "xpath=//[",
        "txt=a",
        "nth=0",
        "a >> nth=x",
        "role=button[nam=a]",
        "a" * 5000,
        "role=buton",
        "text=/(/",
        "a:right-of(b)",
        "_react=Button",
        "has=a",
        "getByRole('button')",
    ],
)
async def test_a_bad_selector_is_refused_without_waiting(page, selector):
    await failure(page.click(selector, timeout=600_000), "invalid_argument")


@pytest.mark.every_transport
async def test_a_ref_means_one_element_and_never_another(page):
    await page.show("<ul id=u><li>one</li></ul>")
    ref = re.search(r"listitem \[ref=(e\d+)\]", await page.snapshot())[1]
    await page.evaluate("u.insertAdjacentHTML('afterbegin', '<li>zero</li>')")
    assert f"[ref={ref}]: one" in await page.snapshot()
    assert [await page.read(f"[ref={ref}]"), await page.send("get_text", ref=ref)] == ["one", "one"]
    await page.evaluate("u.innerHTML = '<li>zero<li>two'")
    await failure(page.click(f"ref={ref}"), "stale_ref")
    await page.reload()
    assert f"[ref={ref}]" not in await page.snapshot()
    await failure(page.click(f"ref={ref}"), "stale_ref")


async def test_a_word_in_running_text_is_not_a_target_in_another_case(page):
    await page.show("<a href=#a>You have 23 unread messages</a><button>Mark as unread</button>")
    assert len(await page.read_all("text=Unread")) == 2
    assert "#a" not in (await page.click("text=Unread"))["url"]
    error = await failure(page.click("role=link[name=Unread]", timeout=60), "element_not_found")
    await page.click(error.details["near_matches"][0]["selector"])
    assert await page.evaluate("location.hash") == "#a"


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ("<div><div><div>Go on <b>THIS</b></div></div></div>", "div:has-text('Go on')"),
        ("<h2>Go</h2><button THIS>Go</button>", "text=Go"),
        ("<a href=/go THIS>Go</a><a href=/go>Go</a>", "text=Go"),
        (
            "<ul><li><button>Other</button><ul><li>Ann <button THIS>Go</button></ul></ul>",
            "li:has-text('Ann') >> button",
        ),
    ],
)
async def test_several_matches_are_one_if_only_one_can_be_meant(page, markup, selector):
    listener = (
        "<script>onclick = (e) => { e.preventDefault(); window.hit = e.target.outerHTML }</script>"
    )
    await page.show(markup + listener)
    await page.click(selector)
    assert "this" in (await page.evaluate("hit")).lower()


async def test_wait_for_states(page):
    await page.show("<p id=a>A</p>")
    await page.evaluate("setTimeout(() => a.hidden = true, 200); setTimeout(() => a.remove(), 500)")
    await page.wait_for("#a", state="hidden")
    assert await page.read_all("#a") == []
    await page.wait_for("#a", 5000, "detached")
    assert await page.evaluate("document.querySelector('#a')") is None
    await failure(page.wait_for("#a", timeout=100), "timeout")


PIECES = [
    *"\"'[]()=\\ >a1-",
    " >> ",
    "text=",
    "role=",
    "nth=",
    "ref=",
    "e1",
    "[name=",
    ":has-text(",
    ":visible",
    "\n",
]


@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_parses_or_is_an_invalid_argument(selector):
    try:
        steps = parse(selector)
    except BrowserError as error:
        assert error.code == "invalid_argument"
    else:
        assert steps and all(isinstance(step.value, str) for step in steps)


@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20)
    .map("".join)
    .filter(str.strip)
)
def test_quoted_text_survives_parsing(text):
    quoted = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    steps = parse(f"text={quoted} >> role=link[name={quoted}]")
    assert (steps[0].value, steps[0].exact, *steps[1:]) == (
        text,
        True,
        Step("role", "link", name=text),
    )
