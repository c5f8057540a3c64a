"""The worker's loop: take a standby, run a cell, say how it ended."""

import builtins
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox import introspection, packages, tracebacks
from tabkernel_sandbox.channel import Channel, Stop
from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.language import attributes, audit, compiler, modules, person
from tabkernel_sandbox.language.builtins import cell_builtins
from tabkernel_sandbox.output import Output, Stream
from tabkernel_sandbox.preloaded import Line, preloaded
from tabkernel_sandbox.skills.methods import Skills
from tabkernel_sandbox.standby import Standbys


class Server:
    def __init__(self, channel: Channel, settings: dict[str, Any]) -> None:
        self._channel = channel
        self._may_fork = settings["fork"]
        self._standbys = Standbys(channel)
        self._output = Output(channel, settings["output_mb"] << 20)
        self._streams = Stream(self._output, "stdout"), Stream(self._output, "stderr")
        self._reminders: set[str] = set()
        self._in_cell = False
        line = Line(channel, self._output, settings)
        self._tracer = line.tracer
        line.local_methods = Skills(line).methods()
        self._preloaded = preloaded(line, self._output, settings["timeouts"], self._reminders.add)
        line.preloaded = self._preloaded
        person.ask = lambda prompt, password: line.ask("input", prompt=prompt, password=password)
        self._watch_opened_files(line)
        self._variables: dict[str, Any] = {"__name__": "__main__"}
        # Among the builtins, so that `del smart` brings back a name that a cell has rebound.
        self._variables["__builtins__"] = cell_builtins(self._variables) | self._preloaded

    def serve(self) -> None:
        if not packages.allowed:  # They open their own files, and could get round it anyway.
            audit.install(os.getcwd())
        packages.display = lambda value: self._output.show("display", value)
        signal.signal(signal.SIGINT, self._interrupt)
        gc.freeze()  # A collection would touch, and so copy, the pages shared with a standby.
        while True:
            self._channel.receive("proceed")  # The session now allows one fork.
            standby = self._standbys.renew() if self._may_fork else None
            self._channel.send({"type": "ready", "standby": standby})
            if standby:
                self._rehearse()
            cell = self._channel.receive("run")
            self._output.data_wanted = cell["data"]
            work = self._describe if cell["describe"] else self._evaluate
            self._channel.send(self._run(work, cell["code"], f"<cell {cell['number']}>"))

    def _rehearse(self) -> None:
        """After a fork, memory is copied at its first use. Better now than during a cell."""
        variables = {"__builtins__": self._variables["__builtins__"]}
        json.loads(json.dumps({"value": [compiler.run("'a'.upper()", "<rehearsal>", variables)]}))

    def _evaluate(self, source: str, filename: str) -> Any:
        tracebacks.remember(filename, source)
        return compiler.finish(compiler.run(source, filename, self._variables))

    def _describe(self, dotted: str, _: str) -> Any:
        return introspection.describe(dotted, self._variables)

    def _run(self, work: Callable[[str, str], Any], source: str, filename: str) -> dict[str, Any]:
        sys.stdout, sys.stderr = self._streams
        self._channel.stopped = False
        self._reminders.clear()
        self._tracer.cell += 1
        self._output.begin_cell()
        attributes.forget_classes()
        rebound_before = self._rebound()
        failure = None
        try:
            try:
                self._in_cell = True
                value = work(source, filename)
                if value is not None:
                    self._output.show("value", value)
                packages.end_cell()
            finally:
                self._in_cell = False
        except MemoryError:
            self._give_way_to_standby()
        except SystemExit as error:
            failure = self._failure(error, filename) if error.code else None
        except BaseException as error:
            failure = self._failure(error, filename)
        self._standbys.flush_files()
        self._output.end_cell()
        reminders = sorted(self._reminders)
        rebound = sorted(self._rebound() - rebound_before)
        return {"type": "done", "failure": failure, "reminders": reminders, "rebound": rebound}

    def _rebound(self) -> set[str]:
        return {
            name
            for name, original in self._preloaded.items()
            if self._variables.get(name, original) is not original
            and name not in ("page", "expect")  # Cells have always had their own use for these.
        }

    def _failure(self, error: BaseException, filename: str) -> dict[str, Any]:
        names = self._variables["__builtins__"] | self._variables
        hint = tracebacks.hint(error, names, modules.IMPORTABLE)
        if isinstance(error, BrowserError) and error._number is None:
            hint = str(error.suggestion)
        return {
            "name": "Stop" if isinstance(error, Stop) else type(error).__name__[:200],
            "message": f"{tracebacks.message(error)}\n{hint}".strip(),
            "traceback": tracebacks.lines_with_causes(error),
            "line": tracebacks.line_in(error, filename),
            "cause": error._number if isinstance(error, BrowserError) else None,
        }

    def _give_way_to_standby(self) -> None:
        """What the cell made still fills the memory, so the state before it is the usable one."""
        try:
            self._output.flush()
            self._channel.send({"type": "out_of_memory"})
        finally:
            os._exit(1)

    def _interrupt(self, *_: object) -> None:
        if self._in_cell:
            self._channel.stop()

    def _watch_opened_files(self, line: Line) -> None:
        def open(file: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
            is_named = isinstance(file, str | bytes | os.PathLike)
            if is_named and self._in_cell and "a" not in mode and {*"w+"} & {*mode}:
                path = os.fsdecode(file).encode(errors="replace").decode()[:5000]
                if refusal := line.ask("claim", path=path.replace("\0", "")):
                    raise PermissionError(refusal)
            file = builtins.open(file, mode, *args, **kwargs)  # noqa: SIM115
            self._standbys.watch(file)
            self._tracer.wrote_file |= file.writable()
            return file

        open.__doc__ = (
            "Open a file in the workspace folder. Text is UTF-8 unless you say otherwise."
        )
        io.open = open  # pathlib opens files through this name.
