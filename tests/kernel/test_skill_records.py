"""A replay changes the record that it was asked to, and no similar one."""

import pytest

from tabkernel import BrowserError, Session

SENDING = "fetch(`/set?${this.dataset.of}=${this.value ?? ''}`)"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with Session(home=tmp_path_factory.mktemp("home"), headless=True) as started:
        yield started


def stock_page(site, *items):
    rows = "".join(
        f"""<tr><td><input type=checkbox><th><a href=# data-of="{name}" onclick="{SENDING}">{name}</a>
        <td><input type=number name=form-{n}-stock id=id_form-{n}-stock data-of="{name}" oninput="{SENDING}">"""
        for n, name in enumerate(items)
    )
    return site.add(f"<table>{rows}</table>", "/stock")


def changed_by(session, site, skill, params=None):
    site.requests.clear()
    session.smart.run_skill(skill, params)
    return [each for each in site.visits if each.startswith("/set")][-1]


def refusal(session, site, skill, params):
    site.requests.clear()
    with pytest.raises(BrowserError) as caught:
        session.smart.run_skill(skill, params)
    assert not [each for each in site.visits if each.startswith("/set")]
    return caught.value.message


@pytest.mark.parametrize("what", ["task", "None, first=-2"])
@pytest.mark.parametrize("target", ["tr:has-text('Nail') >> role=spinbutton", "ref"])
def test_a_field_is_found_by_its_row_and_not_by_its_place(session, site, what, target):
    url = stock_page(site, "Bolt", "Nail", "Screw")
    opening = f"smart.navigate({url!r})"
    if target == "ref":
        session.execute(opening)
        fields = [each for each in session.smart.snapshot().splitlines() if "spinbutton" in each]
        target, opening = fields[1].partition("[ref=")[2].partition("]")[0], "smart.read('table')"
    session.execute(f"def task(stock='7'): {opening}; smart.fill({target!r}, stock)\ntask()")
    session.execute(f"compile_recording(name='stock', recording={what})")
    session.smart.navigate(stock_page(site, "Anchor", "Bolt", "Nail"))
    assert changed_by(session, site, "stock") == "/set?Nail=7"
    session.smart.navigate(stock_page(site, "Bolt", "Nail gun"))
    assert "Nothing matches" in refusal(session, site, "stock", {})


def test_a_row_that_a_parameter_names_is_not_one_that_begins_alike(session, site):
    url = stock_page(site, "Bolt", "Nail gun")
    fill = """smart.fill(f"tr:has-text('{item}') >> role=spinbutton", "7")"""
    session.execute(f"def task(item): smart.navigate({url!r}); {fill}\ntask('Bolt')")
    session.execute("compile_recording(task, 'stock')")
    assert changed_by(session, site, "stock", {"item": "Nail gun"}) == "/set?Nail%20gun=7"
    assert "Nothing matches" in refusal(session, site, "stock", {"item": "Nail"})


@pytest.mark.parametrize("selector", ["f'text={who}'", """f"role=link[name='{who}']" """])
def test_a_name_that_matched_as_a_whole_has_to_again(session, site, selector):
    url = stock_page(site, "Ann", "Joanna Smith")
    session.execute(f"def task(who): smart.navigate({url!r}); smart.click({selector})\ntask('Ann')")
    session.execute("compile_recording(task, 'open')")
    assert changed_by(session, site, "open", {"who": "Joanna Smith"}) == "/set?Joanna%20Smith="
    assert "Nothing matches" in refusal(session, site, "open", {"who": "Joanna"})


def tier_skill(session, site, tier):
    url = site.add(f"""<select aria-label=Tier data-of=tier onchange="{SENDING}">
        <option>Bronze<option>Silver<option>Gold Plus</select>""")
    session.execute(f"smart.navigate({url!r}); smart.form_fill({{'Tier': {tier!r}}})")
    return session.smart.compile_recording(None, "tier", first=-2)


def test_a_part_of_an_option_chooses_it_only_if_it_did_in_the_recording(session, site):
    assert "a part of its text" in tier_skill(session, site, "Silv")["warnings"][-1]
    assert changed_by(session, site, "tier", {"tier": "Plus"}) == "/set?tier=Gold%20Plus"
    tier_skill(session, site, "Silver")
    assert "without an option 'Plus'" in refusal(session, site, "tier", {"tier": "Plus"})
    assert "left as it was" in session.smart.run_skill("tier", {"tier": ""})["warnings"][0]


def test_a_repair_with_another_value_keeps_the_parameter(session, site):
    tier_skill(session, site, "Silver")
    refusal(session, site, "tier", {"tier": "Platinum"})
    session.execute("smart.select_option('select', 'Gold Plus')")
    session.smart.repair_skill("tier")
    assert changed_by(session, site, "tier", {"tier": "Silver"}) == "/set?tier=Silver"


def test_a_value_that_two_steps_share_by_chance_is_named(session, site):
    url = site.add("<input aria-label=Quantity>", "/contacts/1/edit")
    session.execute(f"smart.navigate({url!r}); smart.fill('input', '1')")
    skill = session.smart.compile_recording(None, "count", first=-2, parameters={"count": "1"})
    assert "Steps 1, 2 all take count" in skill["warnings"][0]
    with pytest.raises(BrowserError, match="count and record have one value"):
        session.smart.compile_recording(None, "count", parameters={"count": "1", "record": "1"})


def test_text_is_converted_as_the_function_says(session, site):
    session.execute(f"""def task(code, active: bool | None = None):
    smart.navigate({site.add("<p>Here")!r})
    return [code, active]
task(10115); compile_recording(task, 'typed')""")
    assert session.smart.run_skill("typed", {"code": "7", "active": "no"})["result"] == [7, False]
    assert "lose its first zero" in refusal(session, site, "typed", {"code": "01067"})


def test_a_check_leaves_out_the_quoted_name_of_the_record(session, site):
    def serve(name):
        said = f"s.textContent = 'The contact “{name}” was changed.'"
        return site.add(f'<button onclick="{said}">Save</button><p role=status id=s>', "/contact")

    session.execute(f"smart.navigate({serve('Ann Lee')!r}); smart.click('button')")
    session.smart.compile_recording(None, "save", first=-2)
    serve("Bo")
    assert session.smart.run_skill("save")["steps"] == 2
