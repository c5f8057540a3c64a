"""Requests of our own front ends that are answered with data, not with a cell's output."""

import asyncio
import json
import time
from collections.abc import Awaitable, Coroutine
from typing import Any

from tabkernel.session.cell import Request
from tabkernel.session.core import Session
from tabkernel.session.envelopes import run_plain, run_step
from tabkernel.session.host import Host
from tabkernel.session.replies.report import Sink
from tabkernel.session.shell.running import run_action
from tabkernel.session.stopping import until_stopped
from tabkernel.session.worker.messages import with_secrets
from tabkernel_bridge.core.errors import BrowserError

Message = dict[str, Any]
IN_TURN = frozenset(["action", "call", "commands", "plain", "transfer"])


def failure(code: str, message: str, suggestion: str, **details: Any) -> Message:
    return {"ok": False, "error": code, "message": message, "suggestion": suggestion} | (
        {"details": details} if details else {}
    )


async def _or_failure(work: Awaitable[Message]) -> Message:
    try:
        return await work
    except BrowserError as error:
        return failure(error.code, error.message, error.suggestion, **error.details)


async def _call(session: Session, request: Request) -> Message:
    """For the Python API. The value is JSON text, since Jupyter's own JSON has no NaN."""
    answer = await Host(session, Sink()).call(request)
    session.dispatcher.setting.journal.take()
    return {
        "ok": True,
        "kind": answer.kind,
        "value": json.dumps(answer.value, ensure_ascii=False).encode(errors="replace").decode(),
    }


async def _transfer(session: Session, chunk: Message) -> Message:
    assert session.shipping
    try:
        return {"ok": True, **await asyncio.to_thread(session.shipping.transfer, **chunk)}
    except OSError as error:
        return failure(
            "action_error", f"{chunk['path']}: {error.strerror}.", "Check the gateway's disk."
        )


def _work(session: Session, options: Message) -> Coroutine[Any, Any, Message]:
    if "commands" in options:
        return run_step(session, options["commands"], options["screenshot"])
    if "plain" in options:
        return run_plain(session, options["plain"], options["params"])
    if "call" in options:
        return _call(session, Request(**with_secrets(json.loads(options["call"]), "$secret")))
    if "transfer" in options:
        return _transfer(session, options["transfer"])
    login = session.keeper.login if session.keeper else None
    return run_action(
        session.dispatcher, login, options["action"], options["words"], options["cwd"]
    )


async def answer_in_turn(session: Session, options: Message, stop: asyncio.Event) -> Message:
    async def work() -> Message:  # Reading the request may fail too.
        return await _work(session, options)

    return await _or_failure(until_stopped(work(), stop))


async def answer_aside(session: Session, question: Message, busy: bool) -> Message:
    """For the control channel, on which nothing waits for a running cell."""
    if question["question"] == "live":
        if session.keeper and "gestures" in question:
            session.keeper.used_at = time.monotonic()
        return await _or_failure(session.takeover.answer(question))
    if question["question"] == "stop_stepping":
        await session.execution.prefer(False)
    return _status(session, busy)


def _status(session: Session, busy: bool) -> Message:
    dispatcher, keeper = session.dispatcher, session.keeper
    browser, handover = dispatcher.running_browser, dispatcher.handover
    tab = browser and browser.active
    return {
        "busy": busy,
        "browser": browser and ("hidden" if browser.is_hidden else "visible"),
        "url": dispatcher.secrets.redact(tab.url) if tab else None,
        "checkpoint": bool(handover and not handover.ended.done()),
        "idle_seconds": round(time.monotonic() - keeper.used_at) if keeper and not busy else 0,
        "gaps": session.worker.gaps,
        "history_id": session.history.writer.session_id,
    }
