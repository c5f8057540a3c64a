"""Serves one running cell: its calls, its output and its report."""

import asyncio
import contextlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from tabkernel.protocol import Command
from tabkernel.session.cell import CellHost, Failure, Shown
from tabkernel.session.worker import messages
from tabkernel.session.worker.process import WorkerProcess
from tabkernel_bridge.core.errors import BrowserError, unexpected
from tabkernel_bridge.policy.addresses import same_site

_ERRORS_REMEMBERED = 100
_DISPLAY_COST = 1000  # Counted against the output limit, so that empty displays are limited too.

Ending = messages.Done | Literal["restored"]


class Conversation:
    def __init__(self, process: WorkerProcess, host: CellHost, output_mb: int) -> None:
        self.value: Shown | None = None
        self.out_of_memory = False
        self.fault: Exception | None = None  # Ours, to be raised once the cell has ended.
        self._process = process
        self._host = host
        self._output_mb = output_mb
        self._output_left = output_mb << 20
        self._parts: defaultdict[str, list[str]] = defaultdict(list)
        self._errors: OrderedDict[int, BrowserError] = OrderedDict()
        self._error_count = 0
        self._call: asyncio.Task[None] | None = None
        self._stopped = False

    async def follow(self) -> Ending:
        """Read until the cell is done or the standby has taken over."""
        while True:
            match message := await self._process.receive():
                case messages.Done():
                    return message
                case messages.Notice(type="restored"):
                    return "restored"
                case messages.Notice():
                    self.out_of_memory = True
                case messages.Output():
                    with self._outliving_faults():
                        self._take_output(message)
                case messages.Show():
                    with self._outliving_faults():
                        self._show(message)
                case messages.Question():
                    self._begin(message)
                case _:
                    self._process.kill()
            await asyncio.sleep(0)  # A flood of messages must not starve the deadline.

    def stop(self) -> None:
        """From now on the cell sends nothing to the page."""
        self._stopped = True
        if self._call:
            self._call.cancel()

    async def finish(self) -> None:
        self.stop()
        if self._call:
            with contextlib.suppress(asyncio.CancelledError):
                await self._call

    def failure(self, report: messages.FailureReport) -> Failure:
        cause = self._errors.get(report.cause or 0)
        return Failure(report.name, report.message, report.traceback, cause, report.line)

    @contextlib.contextmanager
    def _outliving_faults(self) -> Iterator[None]:
        """Leaving the worker in the middle of a cell would cost the variables."""
        try:
            yield
        except Exception as error:
            self.fault = self.fault or error

    def _spend(self, size: int) -> bool:
        if self._output_left >= 0 > self._output_left - size:
            self._host.note(
                f"Output past {self._output_mb} MB was dropped. Write large results to a file."
            )
        self._output_left -= size
        return self._output_left >= 0

    def _take_output(self, output: messages.Output) -> None:
        if not self._spend(len(output.text) or _DISPLAY_COST):
            return
        if output.name == "stdout" or output.name == "stderr":
            self._host.stream(output.name, output.text)
        else:
            self._parts[output.name].append(output.text)

    def _show(self, show: messages.Show) -> None:
        images = "".join(self._parts["image"]).split("\n")[:-1]
        shown = Shown("".join(self._parts["text"]), images, "".join(self._parts["data"]))
        self._parts.clear()
        if show.kind == "value":
            self.value = shown
        elif self._spend(_DISPLAY_COST) or shown.text:
            self._host.display(shown)

    def _begin(self, question: messages.Question) -> None:
        if self._stopped:
            return
        if self._call and not self._call.done():  # An honest worker waits for its answer.
            self._process.kill()
        else:
            self._call = asyncio.create_task(self._answer(question))

    async def _answer(self, question: messages.Question) -> None:
        value = None
        await self._process.drain()  # Answers do not pile up for a worker that reads none.
        with self._outliving_faults():
            value = await self._value_for(question)
        self._process.send({"type": "answer", "id": question.id, "value": value})

    async def _value_for(self, question: messages.Question) -> Any:
        match question:
            case messages.Explain():
                return self._host.explain(question.topic)
            case messages.Advise():
                return self._host.advise(question.name)
            case messages.Input():
                return await self._host.ask_person(question.prompt, question.password)
            case messages.Replayed():
                return await self._host.replayed(question.name, question.failure)
            case messages.Judge():
                return await self._host.judge(question)
            case messages.Claim():
                return await self._host.claim(question.path)
            case messages.SameSite():
                return same_site(question.url, question.other)
            case messages.Call(requests=[only]):
                return [await self._run(only)]
            case messages.Call() if len(question.requests) <= messages.MAX_CONCURRENT_CALLS:
                return await asyncio.gather(*map(self._run, question.requests))
        limit = f"send_all takes at most {messages.MAX_CONCURRENT_CALLS} commands."
        return [self._error(BrowserError("invalid_argument", limit, "Send them in batches."))]

    async def _run(self, call: messages.CallRequest) -> dict[str, Any]:
        try:
            args, kwargs = messages.with_secrets([call.args, call.kwargs], self._process.secret_key)
            tab_id = None if call.tab_id is None else str(call.tab_id)
            command = Command(
                surface=call.surface,
                name=call.name,
                args=args,
                kwargs=kwargs,
                tab_id=tab_id,
                origin=dict(call.origin) if call.origin else None,
            )
            return vars(await self._host.call(command))
        except Exception as error:
            return self._error(unexpected(error, call.name[:100]))

    def _error(self, error: BrowserError) -> dict[str, Any]:
        self._error_count += 1
        self._errors[self._error_count] = error
        if len(self._errors) > _ERRORS_REMEMBERED:
            self._errors.popitem(last=False)
        return {"kind": "error", "value": error.as_dict(), "number": self._error_count}
