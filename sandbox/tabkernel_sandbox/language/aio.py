"""asyncio for cells: real tasks and timers, on a loop that has no sockets or threads."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox.channel import Stop
from tabkernel_sandbox.language import Refused
from tabkernel_sandbox.language.awaiting import awaitable


class _Sleeper:
    def select(self, timeout: float | None) -> list[object]:
        time.sleep(3600 if timeout is None else timeout)
        return []


class _TimerLoop(asyncio.BaseEventLoop):
    _selector = _Sleeper()

    def _process_events(self, events: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    def run_in_executor(self, *args: Any) -> Any:  # type: ignore[override]
        raise Refused("Cells have no threads. Call the function directly.")

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if not isinstance(context.get("exception"), Stop):
            super().call_exception_handler(context)


def run(main: Any, *, debug: bool | None = None) -> Any:
    """Like asyncio.run, but it also works in a cell that awaits, and takes a finished result."""
    outer = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        with asyncio.Runner(loop_factory=_TimerLoop) as runner:
            return runner.run(_awaited(main))
    finally:
        asyncio._set_running_loop(outer)


async def _awaited(value: Any) -> Any:
    return await awaitable(value)


def gather(*work: Any, return_exceptions: bool = False) -> Any:
    if asyncio._get_running_loop() is None:  # As in asyncio.run(asyncio.gather(...)).
        return _later(lambda: gather(*work, return_exceptions=return_exceptions))
    return asyncio.gather(*map(awaitable, work), return_exceptions=return_exceptions)


async def _later(start: Callable[[], Any]) -> Any:
    return await start()


def create_task(work: Any, *, name: str | None = None) -> asyncio.Task[Any]:
    return asyncio.create_task(work if asyncio.iscoroutine(work) else _awaited(work), name=name)


class _LoopView:
    time = staticmethod(time.monotonic)
    run_until_complete = staticmethod(run)
    create_task = staticmethod(create_task)


REPLACEMENTS: dict[str, Any] = {
    "run": run,
    "gather": gather,
    "create_task": create_task,
    "ensure_future": create_task,
    "wait_for": lambda work, timeout: asyncio.wait_for(awaitable(work), timeout),
    "get_event_loop": _LoopView,
    "get_running_loop": _LoopView,
}
