"""Frames, workers and separate browser contexts."""

from tabkernel_bridge.browser.frames import Frame
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.tabs import activate
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command, one_of

_TARGET_TYPES = ("page", "iframe", "worker", "shared_worker", "service_worker")


def _described(frame: Frame) -> Params:
    return {"frame_id": frame.id, "name": frame.name, "url": frame.url}


@command(
    "get_frame_tree",
    effect="none",
    keywords="iframes list embedded",
    example='bridge.send("get_frame_tree")["children"]',
)
async def get_frame_tree(call: Call) -> Params:
    """Return the main frame, with `frame_id`, `name`, `url` and nested `children`."""

    def tree(frame: Frame) -> Params:
        return _described(frame) | {"children": [*map(tree, frame.children)]}

    return tree(call.tab.main)


@command(
    "switch_to_frame",
    recorded=True,
    keywords="iframe enter inside embedded",
    example="""
        for frame in bridge.send("get_frame_tree")["children"]:
            bridge.send("switch_to_frame", frame_id=frame["frame_id"])
    """,
)
async def switch_to_frame(call: Call, frame_id: str) -> Params:
    """Have selectors, reads and scripts begin in a frame, given by its id, name or URL.

    It holds until the tab navigates. Selectors see into frames without this.
    """
    frames = list(call.tab.main.walk())
    named = (
        f for f in frames if frame_id and frame_id in (f.id, f.name, f.url, f.url.partition("?")[0])
    )
    if not (frame := next(named, None)):
        listed = "; ".join(f"{each.id} {each.name} {each.url[:80]}" for each in frames[:20])
        message = f"There is no frame {frame_id[:60]!r}. The frames are: {listed}"
        raise BrowserError("invalid_argument", message, "Pass one's id, name or URL.")
    call.tab.chosen_frame, call.tab.worker = frame, None
    call.replay_args = {"frame_id": frame.name or frame.url.partition("?")[0]}
    return _described(frame)


@command(
    "switch_to_main_frame",
    recorded=True,
    keywords="iframe leave top parent out",
    example='bridge.send("switch_to_main_frame")',
)
async def switch_to_main_frame(call: Call) -> Params:
    """Undo `switch_to_frame` or `attach_to_target`."""
    call.tab.chosen_frame = call.tab.worker = None
    return _described(call.tab.main)


@command(
    "get_targets",
    needs="browser",
    effect="none",
    requires="targets",
    keywords="list workers pages debuggable",
    example='bridge.send("get_targets", target_type="page")',
)
async def get_targets(call: Call, target_type: str | None = None) -> list[Params]:
    """List pages, cross-site frames and workers, each with `target_id`, `type` and `url`."""
    kinds = [one_of("target_type", target_type, _TARGET_TYPES)] if target_type else _TARGET_TYPES
    return [
        {
            "target_id": each["targetId"],
            "type": each["type"],
            "url": each["url"],
            "title": each["title"],
        }
        for each in await call.browser.targets()
        if each["type"] in kinds
    ]


@command(
    "attach_to_target",
    shapes_run=True,
    needs="tab",
    requires="targets",
    keywords="worker debug evaluate inside",
    example=(
        'bridge.send("attach_to_target", target_id=bridge.send("get_targets", '
        'target_type="page")[0]["target_id"])'
    ),
)
async def attach_to_target(call: Call, target_id: str) -> Params:
    """Make a target the current one: a page is activated, and a frame switched to.

    With a worker, `smart.evaluate` runs in it until `switch_to_main_frame`.
    """
    browser = call.browser
    targets = {each["target_id"]: each for each in await get_targets(call)}
    target = targets[one_of("target", target_id, targets)]
    if tab := browser.tab_of_frame(target["target_id"]):
        await activate(tab)
        tab.chosen_frame, tab.worker = tab.frames.by_id[target["target_id"]], None
        return target | {"tab_id": tab.id}
    wanted = {"targetId": target["target_id"], "flatten": True}
    session_id = (await browser.root.send_raw("Target.attachToTarget", wanted))["sessionId"]
    worker, contexts = browser.connection.session(session_id), list[Params]()
    with worker.listening("Runtime.executionContextCreated", contexts.append):
        await worker.send.Runtime.enable()
        await browser.until_polled(lambda: bool(contexts))
    call.tab.worker, call.tab.kept["worker_context"] = worker, contexts[0]["context"]["uniqueId"]
    return target | {"tab_id": call.tab.id}


@command(
    "create_browser_context",
    needs="browser",
    requires="contexts",
    timeout=30_000,
    keywords="incognito private isolated separate cookies second user account clean",
    example='bridge.send("create_browser_context")\nbridge.send("close_tab")',
)
async def create_browser_context(call: Call, dispose: bool = True) -> Params:
    """Open and activate a tab with cookies and storage of its own. New tabs then share them.

    With `dispose`, they are thrown away when the last of those tabs closes.
    """
    browser = call.browser
    context = await browser.root.send_raw("Target.createBrowserContext", {"disposeOnDetach": True})
    browser.contexts[context["browserContextId"]] = dispose
    browser.downloads.follow(context)
    tab = await activate(await browser.open_tab(context))
    return tab | {"tab_id": tab["id"], "context_id": context["browserContextId"]}
