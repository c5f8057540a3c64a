"""One handler for each request of protocol.py."""

import asyncio
import contextlib
import json
import time
from collections.abc import Awaitable, Callable
from typing import Any

from tabkernel import protocol
from tabkernel.protocol import Answer, CellReply, Command, Done
from tabkernel.session.activity import STOPPED
from tabkernel.session.cell import CellEnd, Failure, Shown
from tabkernel.session.core import SessionCore
from tabkernel.session.envelopes import run_step
from tabkernel.session.host import Host
from tabkernel.session.queue import Turn
from tabkernel.session.replies.reader import page_in
from tabkernel.session.replies.reply import Reply, WholeReply
from tabkernel.session.replies.report import Sink
from tabkernel.session.shell.running import run_action, time_limit_of
from tabkernel.session.stopping import until_stopped
from tabkernel.session.worker.messages import with_secrets
from tabkernel_bridge.core.errors import BrowserError, CodedError
from tabkernel_bridge.page.glance import first_look
from tabkernel_bridge.person.demonstration import demonstrate

MAX_CODE_CHARACTERS = 200_000
_SUSPICIOUSLY_SHORT_MS = 50
_SECONDS_FOR_HISTORY = 0.5


def time_limit(request: protocol.AnyRequest) -> float | None:
    """The milliseconds for which it may wait in the queue."""
    if isinstance(request, protocol.Action):
        return time_limit_of(request)
    return request.timeout_ms if isinstance(request, protocol.Cell) else None


def _with_secrets(command: Command) -> Command:
    args, kwargs = with_secrets([command.args, command.kwargs], "$secret")
    return command.model_copy(update={"args": args, "kwargs": kwargs})


async def _cell(core: SessionCore, cell: protocol.Cell, turn: Turn) -> CellReply:
    sink = turn.output or (WholeReply if cell.audience == "program" else Reply)(core.kept_replies)
    host, limit = Host(core, sink), cell.timeout_ms
    host.reader = core.reader(cell.reader)
    if cell.audience == "agent":
        host.missed = core.unheard.take(turn.client, turn.arrived_at)
    if limit is not None and limit < _SUSPICIOUSLY_SHORT_MS:
        host.note("timeout_ms is in milliseconds: 60000 is one minute.")
    if turn.waited_for:
        host.note(f"The cell first waited {turn.waited_ms:.0f} ms for {turn.waited_for}.")
    if len(cell.code) > MAX_CODE_CHARACTERS:
        message = (
            f"The cell has {len(cell.code):,} characters, and the limit is "
            f"{MAX_CODE_CHARACTERS:,}. Split it up: variables persist between cells."
        )
        end = CellEnd("error", failure=Failure("CellTooLong", message))
        return sink.finish(await host.report(end, None))
    before = await core.camera.still(None)
    core.history.begin_cell(is_kept=cell.shown_as != "")
    host.activity.code, report, after = cell.code, None, None
    try:
        async with core.shared.execution.running("cell"):
            left = limit and limit - turn.waited_ms
            end = await core.worker.run(cell.code, host, timeout_ms=left, stop=turn.stop)
            core.interruptions.end()
            if end.status in ("ok", "error"):
                with contextlib.suppress(
                    CodedError
                ):  # The cell has ended, so a stop only ends this.
                    await until_stopped(core.dispatcher.finish_saves("pause"), turn.stop)
                    if core.shared.questions.open:
                        await until_stopped(core.shared.questions.until_answered(), turn.stop)
        report = await host.report(end, limit)
        after = host.picture if report.ok else await host.picture_of_failure()
    finally:
        reply = report.reply() if report else CellReply(status="error", error_name="action_error")
        error = None if reply.ok else f"{reply.error_name}: {reply.error_message}"
        outcome: dict[str, Any] = {
            "output": host.kept_output,
            "error": error,
            "url": report and report.url,
        }
        if report and (failure := report.end.failure):
            outcome |= {"line": failure.line, "traceback": "\n".join(failure.traceback)}
        if cell.shown_as and host.replay_failure:  # The code around it has caught the error.
            outcome["error"] = host.replay_failure
        code = cell.shown_as or cell.code
        core.history.end_cell(code, not outcome["error"], outcome, before=before, after=after)
    if cell.audience == "agent":
        printed = "\n".join(filter(None, [host.missed * turn.stop.is_set(), host.output]))
        core.unheard.keep(turn.client, host.began_at, turn.stop.is_set(), printed, host.sent())
    if cell.flush_history:
        await asyncio.to_thread(core.history.writer.flush, _SECONDS_FOR_HISTORY)
    return sink.finish(report)


async def _as_cell(host: Host, sink: Sink, work: Awaitable[Shown | None]) -> CellReply:
    try:
        end = CellEnd("ok", value=await work)
    except BrowserError as error:
        end = CellEnd("error", failure=Failure("BrowserError", error.message, cause=error))
    return sink.finish(await host.report(end, None))


async def _command(core: SessionCore, command: Command, turn: Turn) -> Answer:
    answer = await until_stopped(Host(core, Sink()).call(_with_secrets(command)), turn.stop)
    core.shared.journal.take()
    return answer


async def _query(core: SessionCore, query: protocol.Query, turn: Turn) -> Answer:
    work = core.dispatcher.run_unobserved(query.name, **query.kwargs)
    return Answer(value=await until_stopped(work, turn.stop))


async def _tool(core: SessionCore, tool: protocol.Tool, turn: Turn) -> CellReply:
    """The result as JSON text, and its pictures as pictures."""

    async def work() -> Shown:
        answer = await host.call(_with_secrets(tool.command))
        value = answer.value
        images = [value] if answer.kind == "image" else []
        if answer.kind == "sections":
            images = [section["screenshot"] for section in value["sections"]]
        pictures = [data for each in images if (data := each.pop("data")) and not each["path"]]
        if answer.kind == "outcome":
            core.shared.journal.take()  # The outcome says the same.
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return Shown(text or '""', pictures)

    host, before = Host(core, sink := Reply(core.kept_replies)), await core.camera.still(None)
    reply = await _as_cell(host, sink, until_stopped(work(), turn.stop))
    if reply.ok and host.picture and core.history.latest:
        core.history.writer.write(core.history.latest, before=before, after=host.picture)
    return reply


async def _step(core: SessionCore, step: protocol.Step, turn: Turn) -> protocol.StepReply:
    commands = [*map(_with_secrets, step.commands)]
    return await until_stopped(run_step(Host(core, Sink()), commands, step.screenshot), turn.stop)


async def _action(core: SessionCore, action: protocol.Action, turn: Turn) -> Answer:
    work = run_action(Host(core, Sink()), action, turn.tell)
    return Answer(value=await until_stopped(work, turn.stop))


async def _connect_tab(core: SessionCore, request: protocol.ConnectTab, turn: Turn) -> CellReply:
    async def work() -> Shown:
        chosen = await host.send("connect_tab", url=request.url, tab_id=request.tab_id)
        lines = [
            f"{each['id']} {each['url']} {each['title']!r}"
            + " (active)" * each["active"]
            + " (not connected)" * ("connected" in each)
            for each in await host.send("list_tabs")
        ]
        overview = await first_look(core.shared, chosen["id"])
        if (reader := core.reader(request.reader)) and (tab := core.shared.tab(chosen["id"])):
            reader.saw(page_in(tab))
        host.note(f"smart now drives tab {chosen['id']}.")
        return Shown("\n".join([*lines, overview]))

    host = Host(core, sink := Reply(core.kept_replies))
    return await _as_cell(host, sink, until_stopped(work(), turn.stop))


async def _demonstrate(core: SessionCore, request: protocol.Demonstrate, turn: Turn) -> CellReply:
    async def begin() -> None:
        await host.send("browser_navigate", url=request.url)
        sink.stream("stderr", "Recording. Close the window, or press Ctrl-C here, when done.\n")

    async def work() -> None:
        await demonstrate(core.shared, begin, turn.stop)
        core.shared.journal.take()  # The person has seen it all.
        host.notes.clear()

    host = Host(core, sink := turn.output or Sink())
    return await _as_cell(host, sink, work())


async def _transfer(core: SessionCore, request: protocol.Transfer, turn: Turn) -> protocol.Chunk:
    assert core.shipping
    return await asyncio.to_thread(core.shipping.transfer, request)


async def _status(core: SessionCore, _: protocol.Status, turn: Turn) -> protocol.StatusReply:
    shared, keeper, busy = core.shared, core.keeper, bool(turn.queue.turns)
    browser, tab = shared.browsers.running_browser, shared.tab()
    return protocol.StatusReply(
        busy=busy,
        browser=("hidden" if browser.is_hidden else "visible") if browser else None,
        url=shared.secrets.redact(tab.url) if tab else None,
        checkpoint=shared.waits_for_person or shared.questions.open is not None,
        idle_seconds=round(time.monotonic() - keeper.used_at) if keeper and not busy else 0,
        gaps=None if core.worker.gaps is None else [*core.worker.gaps],
        history_id=core.history.writer.session_id,
        workspace=shared.files.workspace.as_posix(),
    )


async def _live(core: SessionCore, request: protocol.Live, turn: Turn) -> Answer:
    if core.keeper and request.gestures is not None:
        core.keeper.used_at = time.monotonic()
    view, activity = await core.takeover.answer(request), core.activity
    # A checkpoint's link does not reach the agent's code.
    if request.ticket is None and request.gestures is None and turn.queue.turns:
        running = {key: getattr(activity, key) for key in ("id", "code", "step", "line")}
        view["running"] = core.history.redact(running) | {
            "seconds": int(time.monotonic() - activity.began_at)
        }
    if (
        request.ticket is None
        and request.gestures is None
        and (asked := core.shared.questions.open)
    ):
        view["question"] = asked.shown | {"id": asked.id}
    return Answer(value=view)


async def _stop(core: SessionCore, request: protocol.Stop, turn: Turn) -> Done:
    if turn.queue.turns and request.activity == core.activity.id:
        core.activity.note(STOPPED)
        turn.queue.turns[0].stop.set()
    return Done()


async def _decide(core: SessionCore, request: protocol.Decide, turn: Turn) -> Done:
    if not core.shared.questions.decide(request.question, request.decision):
        raise BrowserError("invalid_argument", "That question is no longer open.", "Look again.")
    return Done()


async def _stop_stepping(core: SessionCore, _: protocol.StopStepping, turn: Turn) -> Done:
    await core.shared.execution.prefer(False)
    return Done()


async def _cancel(core: SessionCore, request: protocol.Cancel, turn: Turn) -> Done:
    for each in turn.queue.turns:
        if each.client == request.client and request.msg_id in (None, each.msg_id):
            each.stop.set()
    return Done()


HANDLERS: dict[type, Callable[[SessionCore, Any, Turn], Awaitable[protocol.Model]]] = {
    protocol.Cell: _cell,
    protocol.Command: _command,
    protocol.Query: _query,
    protocol.Tool: _tool,
    protocol.Step: _step,
    protocol.Action: _action,
    protocol.ConnectTab: _connect_tab,
    protocol.Demonstrate: _demonstrate,
    protocol.Transfer: _transfer,
    protocol.Status: _status,
    protocol.Live: _live,
    protocol.Stop: _stop,
    protocol.Decide: _decide,
    protocol.StopStepping: _stop_stepping,
    protocol.Cancel: _cancel,
}
