"""Compares each write of a replay with the skill's recording, while the browser holds it."""

import asyncio
import contextlib

from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.entered import Entry, flattened
from tabkernel_bridge.writes.log import Write
from tabkernel_bridge.writes.shapes import Shape


class Guard:
    def __init__(self, shapes: dict[int, list[Shape]]) -> None:
        self.entries: dict[str, Entry] = {}
        self.failure: str | None = None
        self.has_healed = False  # The step's element is not quite the recorded one.
        self._shapes = shapes
        self._step: int | None = None
        self._recorded: list[Shape] | None = None  # None for a step that the recording lacks.
        self._awaited: list[Shape] = []
        self._passed = asyncio.Event()
        self._shape_of: dict[Write, Shape] = {}

    def begin_step(self, step: int, planned: int) -> None:
        if step != self._step:
            self._step, self._recorded, self.has_healed = step, self._shapes.get(planned), False
            self._awaited = [each for each in self._recorded or () if each.saves]
            self._passed = asyncio.Event()

    async def objection(self, write: Write) -> str | None:
        """Why the write must not leave."""
        if self._recorded is None or write.cause.is_login or not _may_be_the_steps(write):
            return None
        sent = flattened(write.fields)
        faults, is_strict = [], self.has_healed and write.kind != "form"
        for shape in [each for each in self._recorded if each.is_like(write)]:
            is_compared = shape.saves or self.has_healed
            fault = is_compared and shape.fault_in(write, sent, self.entries, is_strict)
            if not fault:
                self._let_pass(write, shape)
                return None
            is_the_save = write.kind == "form" or write.by_input or write.carried
            faults += [fault] if is_the_save and (self._awaited or self.has_healed) else []
        if faults:
            return self._stop(write, faults[0])
        if not self._is_suspect(write):
            return None
        # It may be new traffic beside the recorded write, which then follows at once.
        passed, expected = self._passed, self._awaited[:1]
        if expected and write.kind != "form":
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(passed.wait(), WAIT.recorded_write)
                return None
        instead = f"sent {expected[0].name}" if expected else "sent nothing like it"
        return self._stop(write, f"in the recording this step {instead}")

    def fault_in_answer(self, write: Write) -> str | None:
        shape = self._shape_of.pop(write, None)
        return shape.fault_in_answer(write.answer) if shape else None

    def _let_pass(self, write: Write, shape: Shape) -> None:
        if shape.saves:
            self._shape_of[write] = shape
            if shape in self._awaited:  # Those before it may have come by chance.
                del self._awaited[: self._awaited.index(shape) + 1]
            for key in shape.carries if not self._awaited else ():  # A loop may not enter it again.
                self.entries.pop(key, None)
            self._passed.set()
            self._passed = asyncio.Event()

    def _is_suspect(self, write: Write) -> bool:
        """Whether a write that the step did not make in the recording may do harm."""
        is_done = any(each.saves for each in self._recorded or ()) and not self._awaited
        others = (each for shapes in self._shapes.values() for each in shapes if not each.saves)
        if is_done or any(each.is_like(write) for each in others):
            return False
        if write.kind == "form" or (self.has_healed and write.is_asked_for):
            return True
        if write.cause.kind == "edit" or not self._awaited:
            return False
        # An app that reads by POST asks for more when its cache is cold.
        is_other_call = any(each.has_address_of(write) for each in self._awaited)
        return bool(write.carried) or (write.by_input and not is_other_call)

    def _stop(self, write: Write, why: str) -> str:
        self.failure = self.failure or f"{write.name} was stopped before it left: {why}."
        return why


def _may_be_the_steps(write: Write) -> bool:
    if write.kind == "form":
        return write.cause.kind != "load"
    return write.cause.kind != "load" and (write.is_asked_for or write.cause.kind == "script")
