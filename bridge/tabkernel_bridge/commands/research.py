"""Looking a page over, comparing two, and keeping findings."""

import asyncio
from collections.abc import Awaitable
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.asking import ask_page
from tabkernel_bridge.policy.addresses import navigable
from tabkernel_bridge.research.comparison import dimensions

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]

# Each part's command, the dimension that it informs, and what is unknown without it.
PARTS = {
    "capture": ("capture_page", "architecture", "The page's structure"),
    "performance": ("get_performance_metrics", "performance", "Its speed"),
    "security": ("get_security_state", "security", "Its certificate and headers"),
    "fonts": ("detect_fonts", "fonts", "Its typography"),
    "meta": ("get_page_meta", "seo", "Its title, description and structured data"),
    "accessibility": ("audit_accessibility", "accessibility", "Its missing names and labels"),
    "mobile_readiness": ("audit_mobile_readiness", "mobile-readiness", "Its fitness for phones"),
}


@command(
    "get_page_meta",
    effect="none",
    keywords="seo description canonical open graph tags title",
    example='bridge.send("get_page_meta")',
)
async def get_page_meta(call: Call) -> Params:
    """Return the page's `title`, `description`, `canonical` address, `open_graph` tags and more."""
    return dict(await ask_page(call, lambda agent: agent.meta()))


async def _or_gap(work: Awaitable[Any], gaps: list[Params], dimension: str, unknown: str) -> Any:
    try:
        return await work
    except BrowserError as error:
        gaps.append(
            {
                "dimension": dimension,
                "reason": f"{error.code}: {error.message}",
                "impact": f"{unknown} could not be checked.",
                "reduces_confidence": True,
            }
        )
        return None


@command(
    "extract_page",
    smart="extract_page",
    needs="tab",
    effect="none",
    timeout=15_000,
    keywords="audit analyse research report everything seo site",
    example='smart.extract_page()["performance"]["web_vitals"]',
)
async def extract_page(call: Call) -> Params:
    """Return `capture`, `performance`, `security`, `fonts`, `meta`, `accessibility` and
    `mobile_readiness` at once. A part that fails is None, and `gaps` says why.
    """
    gaps: list[Params] = []

    async def part(type: str) -> Any:
        call.shared.policy.check_command([type])
        return await call.step(type)

    found = await asyncio.gather(*(_or_gap(part(t), gaps, *about) for t, *about in PARTS.values()))
    call.shared.findings.note_gaps([call.tab.url], gaps)
    return {"url": call.tab.url, **dict(zip(PARTS, found, strict=True)), "gaps": gaps}


async def _look_at(call: Call, url: str) -> tuple[Params, Params]:
    async with call.browser.scratch_tab(call.tab) as tab:
        await tab.override("Network.setCacheDisabled", {"cacheDisabled": True})
        await call.step("browser_navigate", url, tab_id=tab.id)
        page = await call.step("extract_page", tab_id=tab.id)
        detecting, listing = (
            call.step(t, tab_id=tab.id) for t in ("detect_framework", "detect_tables")
        )
        detected = await _or_gap(detecting, page["gaps"], "framework", "Its frameworks")
        tables = await _or_gap(listing, page["gaps"], "data-structure", "Its tables")
        call.shared.findings.note_gaps([url, tab.url], page["gaps"])
        return page, dimensions(tab, page, detected and detected["frameworks"], tables)


@command(
    "compare_pages",
    smart="compare_pages",
    runs_page=True,
    needs="tab",
    effect="none",
    timeout=30_000,
    keywords="two sites competitor versus difference benchmark",
    example='smart.compare_pages("https://example.com", "https://example.com")["scaffold"]',
)
async def compare_pages(call: Call, url_a: str, url_b: str) -> Params:
    """Load two pages in turn, beside the active tab and without the cache.

    `site_a` and `site_b` are as from `extract_page`. `scaffold["dimensions"]` maps each of eleven
    dimensions to the evidence from `site_a` and from `site_b`.
    """
    call.shared.policy.check_command(["browser_navigate", "navigate"])
    urls = navigable(url_a), navigable(url_b)
    (site_a, a), (site_b, b) = [await _look_at(call, url) for url in urls]
    sides = {name: {"site_a": a[name], "site_b": b[name]} for name in a}
    return {"site_a": site_a, "site_b": site_b, "scaffold": {"dimensions": sides}}


@command(
    "add_finding",
    smart="finding",
    needs="nothing",
    keywords="note claim evidence research conclusion",
    example="""
        smart.finding(claim="It has a heading", evidence=smart.read("h1"), method="read",
                      source_url="https://example.com", confidence="high")
    """,
)
async def add_finding(
    call: Call,
    claim: Words,
    evidence: Words | Annotated[list[Any] | dict[str, Any], Field(min_length=1)],
    source_url: Annotated[str, Field(pattern=r"^https?://\S+$")],
    confidence: Literal["high", "medium", "low"],
    method: Words,
    dimension: Words | None = None,
) -> Params:
    """Keep a finding. Its confidence is lowered if `gaps` named that page and dimension."""
    if "Secret(" in repr(evidence) and not isinstance(evidence, str):
        raise BrowserError("invalid_argument", "A secret is no evidence.", "Leave it out.")
    topic = dimension and dimension.lower().replace("_", "-")
    if topic in ("capture", "meta"):
        topic = PARTS[topic][1]
    return call.shared.findings.add(
        {
            "claim": claim,
            "evidence": evidence,
            "source_url": source_url,
            "confidence": confidence,
            "method": method,
            "dimension": topic,
        }
    )


@command(
    "list_findings",
    smart="findings",
    needs="nothing",
    effect="none",
    keywords="research conclusions claims",
    example="smart.findings()",
)
async def list_findings(call: Call) -> list[Params]:
    """List the session's findings."""
    return list(call.shared.findings.all)


@command(
    "clear_findings",
    smart="clear_findings",
    needs="nothing",
    effect="destroys",
    keywords="research forget reset",
    example="smart.clear_findings()",
)
async def clear_findings(call: Call) -> Params:
    """Forget the session's findings, and say how many were `cleared`."""
    count = len(call.shared.findings.all)
    call.shared.findings.all.clear()
    return {"cleared": count}


@command(
    "scroll_capture",
    shapes_run=True,
    smart="scroll_capture",
    returns="sections",
    timeout=15_000,
    keywords="screenshots long whole lazy sections series",
    example='smart.scroll_capture(max_sections=3)["section_count"]',
)
async def scroll_capture(
    call: Call, max_sections: Annotated[int, Field(ge=1, le=50)] = 10
) -> Params:
    """Take a screenshot of each screenful from the top, letting lazy content load, and scroll back.

    Returns `section_count`, `sections` with `scroll_y` and `screenshot`, and `reached_bottom`.
    """

    async def scroll_to(top: float) -> Params:
        async with Action(call) as action:
            await action.begin()
            await ask_page(call, lambda agent: agent.scrollPage(top, None))
            await action.settle()
        return dict(await ask_page(call, lambda agent: agent.scrollPage(None, None)))

    sections: list[Params] = []
    async with call.tab.turn:
        began = await ask_page(call, lambda agent: agent.scrollPage(None, None))
        place = await scroll_to(0)
        while len(sections) < max_sections and not (
            sections and place["top"] <= sections[-1]["scroll_y"]
        ):
            picture = await call.step("take_screenshot", format="jpeg")
            sections.append({"scroll_y": place["top"], "screenshot": picture})
            place = await scroll_to(place["top"] + place["height"])
        await scroll_to(began["top"])
    at_bottom = place["top"] <= sections[-1]["scroll_y"]
    return {"section_count": len(sections), "sections": sections, "reached_bottom": at_bottom}
