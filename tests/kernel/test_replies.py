"""What a model reads: printed results, the overview of a new page, and an error's surroundings."""

import re

import pytest

from tests.support.servers import environment, mcp_client, text_of

OVERVIEW = "Now on this page:"
FORM = "<title>Order</title><h1>Order</h1><label>Town <input id=town maxlength=4></label><button onclick=\"this.after('Sent')\">Send</button>"
FILLER = "".join(f"<p><a href=/p{n}>Filler {n}</a>" for n in range(60))


def bare(text):
    return re.sub(r" ?\[ref=e\d+\]", "", text)


async def show(agent, site, html):
    return bare(await agent.ok(f"smart.navigate({site.add(html)!r})"))


async def test_an_outcome_prints_as_lines_and_is_a_dict_to_code(agent, site):
    await show(agent, site, FORM)
    assert await agent.value("smart.hover('h1')") == "No change of text or controls seen."
    printed = bare(await agent.value("done = smart.fill('#town', 'Oslo'); done"))
    assert printed == 'changed: textbox "Town": Oslo'
    code = "import json; isinstance(done, dict), sorted(json.loads(json.dumps(done))), done == dict(done)"
    keys = ["changes", "events", "settled", "url", "warnings", "writes"]
    assert await agent.value(code) == repr((True, keys, True))


async def test_a_warning_is_printed_once(agent, site):
    await show(agent, site, FORM)
    assert (await agent.ok("smart.fill('#town', 'Bergen')")).count("'Bergen'") == 1
    assert (await agent.ok("smart.fill('#town', 'Tromso'); 1")).count("'Tromso'") == 1


async def test_a_table_prints_its_keys_once(agent, site):
    await show(agent, site, "<table><tr><th>A<th>B<tr><td>1<td>x | y<tr><td>2<td></table>")
    lines = (await agent.value("smart.extract_table()")).splitlines()
    assert lines == ["rows, 2 dicts:", "A | B", r"1 | x \| y", "2 | "]


async def test_logs_of_earlier_pages_print_as_a_count(agent, site):
    await show(agent, site, "<script>console.error('Old fault')</script>")
    await show(agent, site, "<script>console.error('New fault')</script>")
    code = "bridge.send('get_console_logs', pattern='old fault|new fault')"
    for text in (await agent.value(code), await agent.value(code + "['logs']")):
        assert "New fault" in text and "Old fault" not in text and "Earlier pages: 1 more" in text
    assert "Old fault" in await agent.value(f"list({code}['logs'])")


async def test_a_compiled_skill_prints_without_its_text(agent, site):
    await agent.ok("bridge.send('start_recording')")  # Without the steps of earlier tests.
    half_of_a_pair = r"smart.evaluate('document.title = `Half \\ud83d`')"
    await agent.ok(f"{half_of_a_pair}; smart.navigate({site.add(FORM)!r})")
    await agent.ok("smart.fill('#town', 'Oslo')")
    code = "skill = compile_recording(bridge.send('stop_recording'), 'short-print'); skill"
    printed = await agent.value(code)
    assert "short-print" in printed and "description:" not in printed


async def test_a_new_page_gets_one_overview(agent, site):
    reply = await show(agent, site, FORM)
    assert 'textbox "Town"; button "Send"' in reply.partition(OVERVIEW)[2]
    assert OVERVIEW not in await agent.ok("smart.click('text=Send')")


async def test_no_overview_follows_a_page_that_the_cell_has_printed(agent, site):
    code = f"smart.navigate({site.add(FORM)!r}); "
    assert OVERVIEW not in await agent.ok(code + "smart.snapshot()")
    assert OVERVIEW in await agent.ok(code + "unseen = smart.snapshot()")


async def test_an_overview_is_short_says_what_it_leaves_out_and_keeps_secrets(agent, site):
    many = "".join(f"<p><a href=/p{n}>Article number {n}</a>" for n in range(900))
    reply = await show(agent, site, f"{many}<p>Yours is hunter2-secret</p>{FORM}")
    assert len(reply) < 2200 and 'textbox "Town"' in reply and "hunter2" not in reply
    assert re.search(r"\.\.\. \(\d+ more: smart.find", reply)


async def test_a_bar_that_was_shown_before_is_only_counted(agent, site):
    bar = "<nav><a href=/a>Parcels</a> <a href=/b>Letters</a></nav>"
    assert "Parcels" in await show(agent, site, f"{bar}<main>{FORM}</main>")
    again = await show(agent, site, f"{bar}<main>{FORM}</main>")
    assert "Parcels" not in again and "2 as before" in again and "Town" in again


async def test_the_overview_can_be_turned_off(tmp_path, site):
    async with mcp_client(environment(tmp_path, overview="false")) as client:
        code = f"smart.navigate({site.add(FORM)!r})"
        reply = text_of(await client.call_tool("execute", {"code": code}))
    assert 'new page: "Order"' in reply and OVERVIEW not in reply


@pytest.mark.parametrize(
    ("markup", "target", "shown"),
    [
        ("<p>Terms</p><button disabled>Pay</button>", "text=Pay", "Terms"),
        ("<p>Terms</p><button>Pay now</button>", "text=Pay know", "Terms"),
        ("<dialog open><p>Really?</p><button>Yes</button></dialog>", "#zzz", "Really?"),
        ("<form><input aria-label=Town autofocus><p>Terms</p></form>", "#zzz", "Terms"),
    ],
)
async def test_an_error_shows_the_part_of_the_page_that_it_is_about(
    agent, site, markup, target, shown
):
    await show(agent, site, FILLER + markup)
    reply = await agent.fails(f"smart.click({target!r}, timeout=100)")
    assert shown in reply and '"Filler 0"' not in reply and "lines elsewhere" in reply


async def test_a_new_route_does_not_repeat_the_controls_that_stayed(agent, site):
    go = "<button onclick=\"location.hash='/b';this.after(document.createElement('textarea'))\">Go</button>"
    assert "Town" in await show(agent, site, FORM + go)
    again = (await agent.ok("done = smart.click('text=Go')")).partition(OVERVIEW)[2]
    assert "textbox" in again and "Town" not in again and "as before" in again


async def test_an_overview_does_not_repeat_what_the_cell_has_printed(agent, site):
    page = site.add(f"<button onclick=d.showModal()>Open</button><dialog id=d>{FORM}</dialog>")
    text = await agent.ok(f"smart.navigate({page!r}); smart.click('text=Open')")
    assert text.count('textbox "Town"') == 1


async def test_a_new_view_at_one_address_gets_an_overview(agent, site):
    view = "".join(f"<p>Order {n} is ready" for n in range(30)) + "<input aria-label=Filter>"
    await show(agent, site, f"<button onclick=\"document.body.innerHTML = '{view}'\">In</button>")
    assert "Filter" in (await agent.ok("done = smart.click('text=In')")).partition(OVERVIEW)[2]


async def test_a_failed_cell_tells_what_it_had_sent_and_matched_loosely(agent, site):
    await show(agent, site, "<button onclick=\"fetch('/api', {method: 'POST'})\">Save all</button>")
    reply = await agent.fails("smart.click('text=Save')\nsmart.click('#none', timeout=60)")
    assert re.search(r"Done:\n  line 1 click: .*POST /api", reply)
    assert "'text=Save' matched only a part of button \"Save all\"" in reply
