"""What a performance trace says: the longest tasks, and what blocked rendering."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tabkernel_bridge.chromium.connection import Params

_LONG_TASK_MS = 50
_MOST_LISTED = 5


def _data(event: Params) -> Params:
    data = event.get("args", {}).get("data")
    return data if isinstance(data, dict) else {}


def _samples(events: list[Params]) -> Iterator[tuple[int, int, tuple[str, str]]]:
    """The process, the time and the page's innermost function, for each sample of the profiler.

    The trace's own FunctionCall events would name our wrappers of the page's callbacks.
    """
    times: dict[object, int] = {}
    places: defaultdict[object, dict[object, tuple[str, str] | None]] = defaultdict(dict)
    for event in sorted((e for e in events if e["name"].startswith("Profile")), key=_time):
        profile, data = (event["pid"], event.get("id")), _data(event)
        times.setdefault(profile, data.get("startTime") or _time(event))
        chunk, known = data.get("cpuProfile", {}), places[profile]
        for node in chunk.get("nodes", ()):
            frame = node["callFrame"]
            script = f"{frame.get('url', '')[:200]}:{frame.get('lineNumber', 0) + 1}"
            own = (script, frame["functionName"]) if frame.get("url") else None
            known[node["id"]] = own or known.get(node.get("parent"))
        for node, delta in zip(chunk.get("samples", ()), data.get("timeDeltas", ()), strict=False):
            times[profile] += delta
            if place := known.get(node):
                yield event["pid"], times[profile], place


def _time(event: Params) -> int:
    return int(event["ts"])


def long_tasks(events: list[Params]) -> list[Params]:
    """On pages' main threads, each with the function that took most of it."""
    mains = {
        (each["pid"], each["tid"])
        for each in events
        if each["name"] == "thread_name" and each["args"]["name"] == "CrRendererMain"
    }
    tasks = [
        each
        for each in events
        if each["name"] == "RunTask"
        and each.get("dur", 0) >= _LONG_TASK_MS * 1000
        and (each["pid"], each["tid"]) in mains
    ]
    samples, found = list(_samples(events)), []
    for task in sorted(tasks, key=lambda each: -each["dur"])[:_MOST_LISTED]:
        inside = Counter(
            place
            for pid, at, place in samples
            if pid == task["pid"] and 0 <= at - task["ts"] < task["dur"]
        )
        script, function = inside.most_common(1)[0][0] if inside else (None, None)
        found.append({"ms": round(task["dur"] / 1000), "script": script, "function": function})
    return found


def render_blocking(events: list[Params]) -> list[Params]:
    ended = {_data(e).get("requestId"): e["ts"] for e in events if e["name"] == "ResourceFinish"}
    found = [
        {"url": data["url"][:200], "ms": round((ended[data["requestId"]] - each["ts"]) / 1000)}
        for each in events
        if each["name"] == "ResourceSendRequest"
        and (data := _data(each)).get("renderBlocking") in ("blocking", "in_body_parser_blocking")
        and data["requestId"] in ended
    ]
    return sorted(found, key=lambda each: -each["ms"])[:_MOST_LISTED]
