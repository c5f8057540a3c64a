"""Accessible names, judged by Chromium's own accessibility tree."""

import re

import pytest

from tests.support.field_kits import field_url
from tests.support.name_cases import CASES
from tests.support.name_oracle import compare_names

pytestmark = pytest.mark.shared_tab

KITS = """tinymce, trix, select2 one, tom-select several, choices several, ionic one, ionic toggle,
shoelace several, shoelace toggle, mui.jsx#chips, mui.jsx#date, mui.jsx#sheet, antd.jsx#clamp,
antd.jsx#radios, headless.jsx#headless-several, headless.jsx#aria-one, headless.jsx#aria-date"""


def compared(page, *roles):
    return compare_names(page.shared.browsers.browser.active, *roles)


@pytest.mark.parametrize("topic", CASES)
async def test_written_cases(page, topic):
    await page.show("".join(f"<div>{case}</div>" for case in CASES[topic]))
    comparison = await compared(page)
    assert comparison.differences == []
    assert len(comparison.agreements) >= len(CASES[topic])


@pytest.mark.parametrize("kit", re.split(r",\s", KITS))
async def test_libraries(page, site, kit):
    await page.navigate(field_url(site, kit))
    comparison = await compared(page)
    assert comparison.agreements and comparison.differences == []


async def test_captions_hold_no_script(page):
    script = "<script>1</script><style>b {top: 0}</style><b hidden>no</b>"
    await page.show(
        f"<fieldset><legend>Size{script}</legend><input></fieldset><table><caption>Parts{script}</caption><tr><th>A<tr><td>1</table>"
    )
    comparison = await compared(page, re.compile("group|table"))
    assert [each.ours for each in comparison.agreements] == ["Size", "Parts"]


async def test_the_oracle_sees_into_frames_and_reports_a_difference(page, site):
    inner = site.add("<button>In</button><input type=file>", cross_site=True)
    await page.show(f"<iframe src={inner}></iframe>")
    await page.wait_for("text=In")
    comparison = await compared(page)
    assert [each.ours for each in comparison.agreements] == ["In"]
    # The browser's own words would hide the hint, which says what the file is for.
    assert [(each.role, each.ours) for each in comparison.differences] == [("button", "")]


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ("<p><label>Town</label><input></p>", 'textbox "Town"'),
        ("<button><i title=Trash></i></button>", 'button "Trash"'),
        ("<button title=Trash>\uf1f8</button>", 'button "Trash"'),
        ("<a href=#><article>News</article></a>", 'link "News"'),
        (
            "<input type=checkbox aria-labelledby=p><p id=p>Use <input type=password value=abc></p>",
            'checkbox "Use ••••••"',
        ),
    ],
)
async def test_where_we_part_from_chromium(page, markup, line):
    await page.show(markup)
    assert line in await page.snapshot()


async def test_a_label_is_found_as_it_is_written(page):
    await page.show(
        "<style>label {text-transform: uppercase} label::before {content: '* '}</style><label>Mail <input id=a></label><label>Mail again <input></label><label style=visibility:hidden for=b>Town</label><input id=b>"
    )
    await page.fill('label="Mail"', "ann")
    await page.fill("label=Town", "Oslo")
    assert await page.evaluate("[a.value, b.value]") == ["ann", "Oslo"]
    assert 'textbox "* MAIL"' in await page.snapshot()


async def test_an_invisible_control_keeps_its_name(page):
    await page.show("<button style=visibility:hidden><b>Save</b></button>")
    assert (await page.wait_for("role=button[name='Save']", state="attached"))["settled"]
