"""The audits, and comparing the page with a saved picture."""

import re

import pytest
from PIL import Image

from tests.support.apps import with_libraries
from tests.support.axe import compare_with_axe
from tests.support.driver import failure

FAULTS = """<meta name=viewport content="user-scalable=no"><h1>Shop</h1><h3>Skipped</h3><h4></h4>
<p style="color: #222; background: #111">Dark</p><p style="color: #949494; font-size: 24px">Large</p>
<p style="color: oklch(0.8 0.1 200)">Pale</p><div style="opacity: .4"><b>Faded</b></div>
<div style="background: #000"><p style="background: #fff3; color: #777">Layers</p></div>
<p style="background: linear-gradient(#000, #222); color: #fff">Gradient</p>
<div style="position: relative"><div style="position: absolute; inset: 0; background: #000"></div>
<p style="position: relative; color: #fff">On a sibling</p></div><button disabled>Off</button>
<img src=/a width=9 height=9><img src=/a alt=""><label>Beside</label><input><select><option>One</select>
<a href=/x><svg width=9 height=9></svg></a><button></button><iframe></iframe>
<div aria-hidden=true><a href=/y>Hidden</a></div><span class=visually-hidden style="color: #eee">Told</span>"""
KINDS = "primary secondary success danger warning info light dark"
BOOTSTRAP = "".join(
    f"<div class='card bg-{a}-subtle'><a href=/ class='link-{b}'>Link</a><button class='btn btn-outline-{b}'>Go</button><span class='badge bg-{b} bg-opacity-50'>New</span></div>"
    for a in KINDS.split()
    for b in KINDS.split()
)


async def test_the_accessibility_audit_agrees_with_axe(page, site):
    await page.navigate(
        with_libraries(site, FAULTS + BOOTSTRAP, "bootstrap/dist/css/bootstrap.css")
    )
    found = await page.send("audit_accessibility")
    first = found["findings"][0]
    assert (await page.read(first["ref"]), first["detail"]) == (
        "Dark",
        "#222222 on #111111 is 1.18:1, and needs 4.5:1",
    )
    assert found["counts"]["contrast-not-known"] == 2
    agreed, missed, invented = await compare_with_axe(page)
    assert (missed, invented) == ([], [])
    assert len({rule for rule, _ in agreed}) == 12


async def test_the_mobile_audit_names_what_overflows(page):
    await page.send("emulate_device", device="iPhone SE")
    await page.show(f"""<meta name=viewport content="width=device-width"><div style="overflow: auto"><p style="width: 900px">Scrolls</div>
      <section><div id=wide style="min-width: 600px"><p>Inside</div></section><p id=word>{"w" * 90}</p>""")
    findings = (await page.send("audit_mobile_readiness"))["findings"]
    assert [each["element"].split(">")[0] for each in findings] == ["<div id=wide", "<p id=word"]
    assert "min-width: 600px" in findings[0]["detail"]
    assert await page.read(findings[0]["ref"]) == "Inside"


SHOP = """<style>@keyframes go { to { translate: 90px; rotate: 1turn } } body { font: 14px sans-serif; color: #333 }</style>
<h1>Shop</h1><p>Total <b id=sum>68</b><p id=note>Free delivery<p><button style="background: #2563eb; border: 0">Buy</button>
<p><input value=Typed><p id=clock>12:00<div id=card style="border: 1px solid #ddd; width: 90px">Card</div>
<div style="margin: 40px; width: 30px; height: 30px; background: red; animation: go 1s infinite"></div>"""


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("sum.textContent = 86", "<b id=sum>"),
        ("note.style.color = '#c00'", "<p id=note>"),
        ("document.querySelector('button').style.background = '#3b82f6'", "<button>"),
        ("note.style.color = '#555'", "<p id=note>"),
        ("card.style.borderColor = 'white'", "<div id=card>"),
    ],
)
async def test_a_small_change_is_found_and_named(page, change, named):
    await page.show(SHOP)
    await page.screenshot(path="shop.png")
    await page.evaluate(change)
    found = await page.compare_screenshot("shop.png")
    assert 0 < found["ratio"] < 0.01
    assert [named in each["elements"][0] for each in found["regions"]] == [True], found
    assert (208, 0, 0) in {c for _, c in Image.open(found["diff_path"]).getcolors(10**6)}


async def test_the_caret_animations_smoothing_and_masks_do_not_count(page):
    await page.show(SHOP + "<style>input { caret-animation: manual }</style>")
    await page.click("input")
    await page.screenshot(path="shop.png")
    await page.press("Home")
    await page.evaluate(
        "clock.textContent = '13:45'; note.style.willChange = 'transform'; note.style.translate = '.3px'"
    )
    assert (await page.compare_screenshot("shop.png"))["ratio"] > 0
    found = await page.compare_screenshot("shop.png", mask=["#clock"])
    assert (found["ratio"], found["regions"], found["diff_path"]) == (0, [], None)
    assert len(found["animated"]) == 1


async def test_an_element_that_grew_and_a_file_that_is_no_picture(page):
    await page.show("<div style='height: 3000px'></div>" + SHOP)
    await page.screenshot("#card", path="card.png")
    assert (await page.compare_screenshot("card.png", "#card"))["ratio"] == 0
    await page.evaluate("card.style.width = '182px'")
    found = await page.compare_screenshot("card.png", "#card")
    assert found["ratio"] >= 0.5
    assert await page.read(re.search(r"ref=\w+", found["regions"][0]["elements"][0])[0]) == "Card"
    (page.workspace / "text.png").write_text("Hello")
    for path in ("text.png", "absent.png"):
        await failure(page.compare_screenshot(path), "invalid_argument")
    await failure(page.compare_screenshot("/etc/hostname"), "policy_denied")
