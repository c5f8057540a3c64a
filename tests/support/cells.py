"""Runs cells in a real worker, with a host that records what reaches it."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from tabkernel.protocol import Answer
from tabkernel.session.cell import Vocabulary
from tabkernel.session.worker import Limits, Worker
from tabkernel.session.worker.process import WorkerProcess
from tabkernel_bridge.core.errors import BrowserError

VOCABULARY = Vocabulary(["echo", "fail", "hang"], {"browser_click": 5000})


@dataclass
class RecordingHost:
    requests: list = field(default_factory=list)
    printed: str = ""
    displays: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    data_wanted: str = "none"
    seconds_excused: float = 0

    async def call(self, request):
        self.requests.append(request)
        if request.name == "fail":
            raise BrowserError("timeout", "It took too long.", "Wait longer.", waited=5)
        if request.name == "hang":
            await asyncio.Event().wait()
        return Answer(value=repr(request.args))

    def explain(self, topic):
        return f"about {topic}"

    def advise(self, name):
        return f"Not {name}."

    async def ask_person(self, prompt, password):
        return None

    async def claim(self, path):
        return None

    def replayed(self, name, failure):
        pass

    def stream(self, name, text):
        self.printed += text

    def display(self, shown):
        self.displays.append(shown)

    def note(self, text):
        self.notes.append(text)


class UnfencedProcess(WorkerProcess):
    arguments = (str(Path(__file__).with_name("unfenced_worker.py")),)


class Cells:
    def __init__(self, workspace, process_type=WorkerProcess, required=False, **limits):
        workspace.mkdir(exist_ok=True)
        self.workspace = workspace
        self.worker = Worker(workspace, VOCABULARY, Limits(**limits), required)
        self.worker.process_type = process_type

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.worker.close()

    async def run(self, code, timeout_ms=60_000, stop=None):
        self.host = RecordingHost()
        stop = stop or asyncio.Event()
        return await self.worker.run(code, self.host, timeout_ms=timeout_ms, stop=stop)

    async def value(self, code):
        end = await self.run(code)
        assert end.status == "ok", end
        return end.value and end.value.text

    async def failure(self, code):
        end = await self.run(code)
        assert end.status == "error", end
        return end.failure
