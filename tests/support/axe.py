"""axe-core, as the oracle of the accessibility audit."""

from tests.support.apps import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
# Ours are wider than axe's rules of the same name.
_OURS = {
    "select-name": "label",
    "input-button-name": "button-name",
    "input-image-alt": "button-name",
    "aria-input-field-name": "aria-field-name",
    "aria-toggle-field-name": "aria-field-name",
    "role-img-alt": "image-alt",
    "svg-img-alt": "image-alt",
}
_RULES = """color-contrast image-alt label link-name button-name html-has-lang document-title
    frame-title empty-heading heading-order aria-hidden-focus meta-viewport"""
_RUN = """async (values) => { const found = await axe.run({runOnly: {type: 'rule', values}, elementRef: true, iframes: false});
  const all = [...document.querySelectorAll('*')];
  return ['violations', 'incomplete'].map(kind => found[kind].flatMap(v => v.nodes.map(n => [v.id, all.indexOf(n.element)]))) }"""
_INDEX = "(handle) => [...document.querySelectorAll('*')].indexOf(agent.elementOf(handle))"


async def compare_with_axe(page):
    """Faults as (rule, markup): those that both find, only axe, and only we where axe is sure."""
    findings = (await page.send("audit_accessibility", limit=10_000))["findings"]
    document = page.shared.browsers.browser.active.main.document
    ours = {
        (each["rule"], (await document.run(_INDEX, document.handle(int(each["ref"][1:]))))["value"])
        for each in findings
        if each["rule"] != "contrast-not-known"
    }
    await page.send("cdp", method="Runtime.evaluate", params={"expression": AXE.read_text()})
    found = await page.evaluate(_RUN, [*_RULES.split(), *_OURS], timeout=120_000)
    theirs, unsure = ({(_OURS.get(rule, rule), at) for rule, at in each} for each in found)
    markup = await page.evaluate(
        "[...document.querySelectorAll('*')].map(e => e.cloneNode().outerHTML)"
    )
    groups = ours & theirs, theirs - ours, ours - theirs - unsure
    return [sorted((rule, markup[at]) for rule, at in each) for each in groups]
