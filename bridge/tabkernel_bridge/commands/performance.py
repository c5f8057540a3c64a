"""Metrics, coverage and memory."""

import re

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.atomic import replacing
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.asking import ask_page

_STRINGS = '"strings":['


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@command(
    "get_performance_metrics",
    effect="none",
    keywords="speed load time fast slow web vitals lcp cls timing",
    example='bridge.send("get_performance_metrics")["web_vitals"]',
)
async def get_performance_metrics(call: Call) -> Params:
    """Return the page's `web_vitals`, `timing`, `resources` and the browser's own `metrics`.

    The vitals are `ttfb`, `fcp`, `lcp` and `inp` in milliseconds, and `cls`. One that has not
    occurred is None.
    """
    await call.tab.session.send.Performance.enable()
    counters = (await call.tab.session.send.Performance.getMetrics())["metrics"]
    metrics = {_snake(each["name"]): each["value"] for each in counters}
    return dict(await ask_page(call, lambda agent: agent.performanceReport()), metrics=metrics)


def _coverage(files: list[Params]) -> Params:
    total, used = (sum(each[key] for each in files) for key in ("total", "used"))
    return {
        "files": files,
        "total": total,
        "used": used,
        "used_percent": round(100 * used / total, 1) if total else None,
    }


def _started(call: Call, kind: str) -> object:
    if f"{kind}_coverage" not in call.tab.kept:
        message = "Coverage was not started in this tab."
        raise BrowserError("invalid_argument", message, f"Send start_{kind}_coverage first.")
    return call.tab.kept.pop(f"{kind}_coverage")


@command(
    "start_js_coverage",
    requires="profiler",
    keywords="unused javascript code measure begin",
    example='bridge.send("start_js_coverage")',
)
async def start_js_coverage(call: Call) -> Params:
    """Begin to note which JavaScript runs. Reload afterwards to cover the page's start."""
    await call.tab.session.send.Profiler.enable()
    await call.tab.session.send.Profiler.startPreciseCoverage(
        {"callCount": False, "detailed": True}
    )
    call.tab.kept["js_coverage"] = True
    return {"started": True}


@command(
    "stop_js_coverage",
    requires="profiler",
    timeout=30_000,
    keywords="unused javascript dead code report",
    example='bridge.send("start_js_coverage")\nsmart.reload()\nbridge.send("stop_js_coverage")',
)
async def stop_js_coverage(call: Call) -> Params:
    """Return how many characters of each script were `used`, of its `total`."""
    _started(call, "js")
    profiler, files = call.tab.session.send.Profiler, []
    scripts = (await profiler.takePreciseCoverage())["result"]
    await profiler.stopPreciseCoverage()
    for script in scripts:
        ranges = [each for function in script["functions"] for each in function["ranges"]]
        if script["url"] and ranges:
            ran = bytearray(max(each["endOffset"] for each in ranges))
            for each in sorted(ranges, key=lambda each: each["startOffset"] - each["endOffset"]):
                start, end = each["startOffset"], each["endOffset"]  # Inner ranges overrule outer.
                ran[start:end] = bytes([each["count"] > 0]) * (end - start)
            files.append({"url": script["url"], "total": len(ran), "used": ran.count(1)})
    return _coverage(files)


@command(
    "start_css_coverage",
    keywords="unused styles rules measure begin",
    example='bridge.send("start_css_coverage")',
)
async def start_css_coverage(call: Call) -> Params:
    """Begin to note which CSS rules apply."""
    await call.tab.session.send.DOM.enable()
    await call.tab.session.send.CSS.enable()
    await call.tab.session.send.CSS.startRuleUsageTracking()
    call.tab.kept["css_coverage"] = True
    return {"started": True}


@command(
    "stop_css_coverage",
    timeout=30_000,
    keywords="unused styles rules report",
    example='bridge.send("start_css_coverage")\nbridge.send("stop_css_coverage")',
)
async def stop_css_coverage(call: Call) -> Params:
    """Return how many characters of each of the page's style sheets were `used`, of its `total`."""
    _started(call, "css")
    session, sheets = call.tab.session, list[Params]()
    await ask_page(call, lambda agent: agent.nextFrames())
    used: dict[str, float] = {}
    for rule in (await session.send.CSS.stopRuleUsageTracking())["ruleUsage"]:
        length = (rule["endOffset"] - rule["startOffset"]) * rule["used"]
        used[rule["styleSheetId"]] = used.get(rule["styleSheetId"], 0) + length
    await session.send.CSS.disable()  # Enabling it again announces the sheets that there are now.
    with session.listening("CSS.styleSheetAdded", lambda event: sheets.append(event["header"])):
        await session.send.CSS.enable()
    return _coverage(
        [
            {
                "url": each["sourceURL"],
                "total": int(each["length"]),
                "used": int(min(used.get(each["styleSheetId"], 0), each["length"])),
            }
            for each in sheets
        ]
    )


@command(
    "get_dom_counters",
    requires="heap",
    effect="none",
    keywords="memory leak nodes listeners count",
    example='bridge.send("get_dom_counters")',
)
async def get_dom_counters(call: Call) -> Params:
    """Return the `documents`, `nodes` and `js_event_listeners` that the tab's process holds."""
    metrics = (await get_performance_metrics(call))["metrics"]
    return {name: int(metrics[name]) for name in ("documents", "nodes", "js_event_listeners")}


@command(
    "force_gc",
    requires="heap",
    timeout=30_000,
    keywords="garbage collect collection free memory",
    example='bridge.send("force_gc")',
)
async def force_gc(call: Call) -> Params:
    """Collect the page's garbage, and return the heap's `bytes_before` and `bytes_after`."""
    send = call.tab.session.send
    before = (await send.Runtime.getHeapUsage())["usedSize"]
    await send.HeapProfiler.collectGarbage()
    return {"bytes_before": before, "bytes_after": (await send.Runtime.getHeapUsage())["usedSize"]}


@command(
    "take_heap_snapshot",
    requires="heap",
    timeout=120_000,
    keywords="memory leak dump profile",
    example='bridge.send("take_heap_snapshot")["path"]',
)
async def take_heap_snapshot(call: Call, path: str | None = None) -> Params:
    """Write the page's JavaScript heap to the workspace, in the format that DevTools opens."""
    file, session = (
        await call.file_to_write(path, "exports", "page.heapsnapshot"),
        call.tab.session,
    )
    held, in_strings = "", False

    def write(event: Params) -> None:
        """A secret may span two chunks, and one of digits must not spoil the tables of numbers."""
        nonlocal held, in_strings
        held += event["chunk"]
        if not in_strings:
            start = held.find(_STRINGS)
            in_strings = start >= 0
            end = start + len(_STRINGS) if in_strings else -len(_STRINGS)
            output.write(held[:end])
            held = held[end:]
        elif (end := held.rfind('",')) > 0:
            output.write(call.shared.secrets.redact_stored(held[:end]))
            held = held[end:]

    with (
        replacing(file, "w", encoding="utf-8", errors="replace") as output,
        session.listening("HeapProfiler.addHeapSnapshotChunk", write),
    ):
        await session.send.HeapProfiler.takeHeapSnapshot()
        output.write(call.shared.secrets.redact_stored(held))
    return {"path": str(file), "bytes": file.stat().st_size}
