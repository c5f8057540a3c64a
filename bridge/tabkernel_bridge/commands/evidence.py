"""A video of a tab, and a performance trace."""

import asyncio
import json

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.chromium.streams import read_stream, save_stream
from tabkernel_bridge.chromium.versions import OLDEST_FOR_VIDEO, check_version
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.asking import ask_page
from tabkernel_bridge.research.trace import long_tasks, render_blocking

# What the Performance panel of DevTools reads.
_CATEGORIES = """devtools.timeline disabled-by-default-devtools.timeline blink.user_timing loading
    disabled-by-default-devtools.timeline.frame v8.execute disabled-by-default-v8.cpu_profiler"""
_TRACE_BUFFER_KB = 100_000


def _not_started(what: str) -> BrowserError:
    message = f"No {what} was started in this tab."
    return BrowserError("invalid_argument", message, f"Send start_{what} first.")


@command(
    "start_video",
    keywords="film movie screencast record screen",
    example='bridge.send("start_video")\nbridge.send("stop_video", discard=True)',
)
async def start_video(call: Call) -> Params:
    """Begin to record a video of the tab. It shows whatever the page shows, secrets included."""
    check_version(call.browser.version, OLDEST_FOR_VIDEO, "A video")
    if not call.tab.drawing.is_recording:
        await call.tab.drawing.start_recording()
    return {"started": True}


@command(
    "stop_video",
    needs="tab",
    timeout=60_000,
    keywords="film movie screencast save mp4",
    example='bridge.send("start_video")\nsmart.reload()\nbridge.send("stop_video")["path"]',
)
async def stop_video(call: Call, path: str | None = None, *, discard: bool = False) -> Params:
    """End the video, and save it in the workspace as MP4. Returns its `path` and `bytes`."""
    if not call.tab.drawing.is_recording:
        raise _not_started("video")
    file = None if discard else await call.file_to_write(path, "videos", "video.mp4")
    stream = await call.tab.drawing.stop_recording()
    if not file:
        call.tab.session.post("IO.close", {"handle": stream})
        return {"path": None, "bytes": 0}
    await save_stream(call.tab.session, stream, file)
    return {"path": str(file), "bytes": file.stat().st_size}


@command(
    "start_trace",
    requires="profiler",
    keywords="performance profile timeline slow jank begin",
    example='bridge.send("start_trace")\nbridge.send("stop_trace")',
)
async def start_trace(call: Call) -> Params:
    """Begin a performance trace of the tab. Reload afterwards to cover the page's load."""
    config = {"includedCategories": _CATEGORIES.split(), "traceBufferSizeInKb": _TRACE_BUFFER_KB}
    await call.tab.session.send_raw(
        "Tracing.start", {"transferMode": "ReturnAsStream", "traceConfig": config}
    )
    call.tab.kept["trace"] = True
    return {"started": True}


@command(
    "stop_trace",
    requires="profiler",
    timeout=120_000,
    keywords="performance profile timeline slow long tasks render blocking devtools",
    example='bridge.send("start_trace")\nsmart.reload()\nbridge.send("stop_trace")',
)
async def stop_trace(call: Call, path: str | None = None) -> Params:
    """Save the trace for DevTools. Returns `web_vitals`, `long_tasks` and `render_blocking`."""
    if "trace" not in call.tab.kept:
        raise _not_started("trace")
    file, session = await call.file_to_write(path, "exports", "trace.json"), call.tab.session
    del call.tab.kept["trace"]
    complete: asyncio.Future[Params] = asyncio.get_running_loop().create_future()
    with session.listening("Tracing.tracingComplete", complete.set_result):
        await session.send_raw("Tracing.end")
        ended = await complete
    trace = json.loads(b"".join([piece async for piece in read_stream(session, ended["stream"])]))
    trace = call.shared.secrets.redact_stored(trace)
    write_atomically(file, json.dumps(trace).encode())
    if ended["dataLossOccurred"]:
        call.tab.warn("The trace's buffer filled up, so its end is missing. Trace a shorter time.")
    return {
        "path": str(file),
        "web_vitals": (await ask_page(call, lambda agent: agent.performanceReport()))["web_vitals"],
        "long_tasks": long_tasks(trace["traceEvents"]),
        "render_blocking": render_blocking(trace["traceEvents"]),
    }
