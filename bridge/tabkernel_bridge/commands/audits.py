"""Checks of a page's accessibility, and of its fitness for phones."""

from collections.abc import Awaitable, Callable

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import Count, command
from tabkernel_bridge.page.locate import keep_trying
from tabkernel_bridge.scripts.protocol import DocumentMethods

_WIDEST_PHONE = 600
_NOT_CHECKED = (
    "iframes, keyboard use, focus order, ARIA's validity, the contrast of icons and of text on "
    "pictures, captions, and whether names make sense"
)


async def _audit(call: Call, question: Callable[[DocumentMethods], Awaitable[Params]]) -> Params:
    async def attempt() -> Params:
        document = call.tab.scope.current()
        report = await question(document.agent)
        report["findings"] = [
            {"rule": each.pop("rule"), "ref": document.ref(each.pop("handle")), **each}
            for each in report["findings"]
        ]
        return report

    return await keep_trying(call, attempt)


@command(
    "audit_accessibility",
    effect="none",
    timeout=30_000,
    keywords="a11y wcag contrast alt text missing labels problems check axe",
    example='bridge.send("audit_accessibility")["findings"]',
)
async def audit_accessibility(call: Call, limit: Count = 10) -> Params:
    """Find low contrast, missing names and labels, and other common failures of WCAG.

    Each of the `findings` has a `rule` and its element's `ref`, up to `limit` for a rule. `counts`
    has the totals.
    """
    return await _audit(call, lambda agent: agent.accessibility(limit)) | {
        "not_checked": _NOT_CHECKED
    }


@command(
    "audit_mobile_readiness",
    effect="none",
    timeout=30_000,
    keywords="phone friendly responsive tap targets overflow scrolls sideways horizontal check",
    example="""
        bridge.send("emulate_device", device="Pixel 7")
        bridge.send("audit_mobile_readiness")
    """,
)
async def audit_mobile_readiness(call: Call, limit: Count = 10) -> Params:
    """Find what overflows sideways, and small text and controls, at the tab's present `width`.

    Each of the `findings` has a `rule` and its element's `ref`, up to `limit` for a rule.
    """
    report = await _audit(call, lambda agent: agent.mobileReadiness(limit))
    if report["width"] > _WIDEST_PHONE and report["fits_device_width"] and not call.is_step:
        remedy = 'bridge.send("emulate_device", device="Pixel 7")'
        call.remarks.note(f"The tab is wider than a phone. To audit at that size, first {remedy}.")
    return report
