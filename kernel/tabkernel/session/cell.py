"""What passes between the session and its worker while a cell runs."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from tabkernel.protocol import Answer, Command
from tabkernel_bridge.core.errors import BrowserError

# How much of a value is wanted as JSON: a notebook draws a table of a sample.
DataWanted = Literal["none", "sample", "whole"]


@dataclass(frozen=True)
class Vocabulary:
    """The names that the worker offers to cells. Their meaning stays in the session."""

    smart_methods: list[str]
    timeouts: dict[str, int]
    namespaces: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Shown:
    """A displayed object: its text, the base64 data of the images in it, and its start as JSON."""

    text: str
    images: list[str] = field(default_factory=list)
    data: str = ""


class CellHost(Protocol):
    """The session's side of a running cell."""

    data_wanted: DataWanted

    async def call(self, request: Command) -> Answer:
        """Run a command whose secret handles have become `Secret` objects, or raise."""

    @property
    def seconds_excused(self) -> float:
        """Spent waiting for a person's answer, which the cell's time limit leaves out."""

    def explain(self, topic: str | None) -> str:
        """Help for "smart", "smart.click", "bridge", a bridge type, a query, or everything."""

    def advise(self, name: str) -> str:
        """What to use in place of `smart.<name>`, which does not exist."""

    async def ask_person(self, prompt: str, password: bool) -> str | None:
        """None if the cell's client has nobody at it."""

    async def judge(self, replay: Any) -> Any:
        """What the writes of a replay say about whether the site has its data."""

    async def claim(self, path: str) -> str | None:
        """Wait until no other session is writing this file. Returns why that was in vain."""

    async def replayed(self, name: str, failure: str | None) -> None:
        """A skill has ended."""

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None: ...

    def display(self, shown: Shown) -> None: ...

    def note(self, text: str) -> None:
        """Add a line to the reply. It is shown as trusted, so never text from the worker."""


@dataclass(frozen=True)
class Failure:
    """Why a cell ended early. `cause` is the session's own record of an uncaught BrowserError."""

    name: str
    message: str
    traceback: list[str] = field(default_factory=list)
    cause: BrowserError | None = None
    line: int = 0  # Of the cell.


@dataclass(frozen=True)
class CellEnd:
    """How a cell ended, and what became of the variables.

    They are `kept` as the cell left them, `restored` to what they were before it, or `lost`.
    """

    status: Literal["ok", "error", "timeout", "interrupted", "died"]
    variables: Literal["kept", "restored", "lost"] = "kept"
    value: Shown | None = None
    failure: Failure | None = None
