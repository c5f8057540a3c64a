"""Every request from a front end to a session, and every reply. framing.py carries them."""

from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

from tabkernel.errors import SessionError
from tabkernel_bridge.core.errors import BrowserError, CodedError, ErrorCode

DEFAULT_TIMEOUT_MS = 50_000


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Fault(Model):
    """An error on its way to a client."""

    code: ErrorCode
    message: str
    suggestion: str
    details: dict[str, Any] = {}
    source: Literal["command", "session"] = "command"

    @classmethod
    def of(cls, error: CodedError) -> Self:
        source: Any = "command" if isinstance(error, BrowserError) else "session"
        return cls(**error.as_dict(), source=source)

    def error(self) -> CodedError:
        kind = BrowserError if self.source == "command" else SessionError
        return kind(self.code, self.message, self.suggestion, **self.details)


class Done(Model):
    pass


class Image(Model):
    data: str  # base64
    type: str


class Picture(Model):
    data: str  # base64
    format: str
    width: int
    height: int


class CellReply(Model):
    """`text` is what a reader is shown. If the output was streamed, it is only the ending."""

    status: Literal["ok", "error", "timeout", "interrupted", "died"]
    error_name: str = ""
    error_message: str = ""
    cause: Fault | None = None  # The BrowserError that the cell did not catch.
    text: str = ""
    images: list[Image] = []
    # For a program: what was printed, and the value as JSON, which the output limit may have cut.
    output: str = ""
    value: str = "null"

    @property
    def ok(self) -> bool:
        return self.status == "ok"


class Answer(Model):
    """A command's result. `kind` is beside the value, so that page data cannot pose as a handle."""

    value: Any
    kind: Literal["data", "outcome", "image", "sections", "tab", "interrupted"] = "data"
    events: list[dict[str, Any]] = []  # Those of the feed, for a caller that takes them.
    healed: list[str] = []  # Selectors of what was used in place of a target that did not match.
    complaints: list[str] = []  # The warnings which say that a form is not valid.
    differences: list[str] = []  # Those which say that a value is not as asked.
    seen: list[dict[str, Any]] = []  # The words that an action brought onto the page.
    writes: list[dict[str, Any]] = []  # The requests that may have changed data.
    bulky: tuple[str, ...] | None = None  # As the command's. None if it prints as it is.


class StepReply(Model):
    """The REST API's step envelope."""

    result: list[Any]
    changes: str
    events: list[dict[str, Any]]
    warnings: list[str]
    scroll: dict[str, Any] | None
    cursor: dict[str, Any] | None
    timing: dict[str, int]
    action_id: int | None
    screenshot_before: Picture | None
    screenshot_after: Picture | None


class Chunk(Model):
    data: str = ""  # base64


class StatusReply(Model):
    busy: bool
    browser: Literal["hidden", "visible"] | None
    url: str | None
    checkpoint: bool
    idle_seconds: int
    gaps: list[str] | None  # What the OS sandbox leaves open. None before the first cell.
    history_id: str
    workspace: str


Reply = TypeVar("Reply", bound=Model)


class Request(Model, Generic[Reply]):
    reply_type: ClassVar[type[Model]]
    queued: ClassVar[bool] = True  # Otherwise it is answered at once, even while a cell runs.

    @property
    def streams(self) -> bool:
        """Whether its output comes as Jupyter's messages, ahead of the reply."""
        return False


class Cell(Request[CellReply]):
    """An agent gets one capped reply, and a program all of it with the value as data."""

    kind: Literal["cell"] = "cell"
    reply_type = CellReply
    code: str
    timeout_ms: float | None = None  # It includes the wait in the queue.
    audience: Literal["agent", "program", "shell", "notebook"] = "agent"
    reader: str | None = None  # A client that names itself gets an overview of each new page.
    allow_stdin: bool = False
    flush_history: bool = False
    ends_session: bool = False
    # For our own code around a replay: what the history shows. If empty, the cell is left out.
    shown_as: str | None = None

    @property
    def streams(self) -> bool:
        return self.audience in ("shell", "notebook")


class Command(Request[Answer]):
    """One call of `smart` or `bridge`. From a client, {"$secret": NAME} stands for a secret."""

    kind: Literal["command"] = "command"
    reply_type = Answer
    surface: Literal["smart", "bridge"] = "bridge"
    name: str
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    tab_id: str | None = None
    origin: dict[str, Any] | None = None  # Where in a cell it was called, for the recorder.


class Query(Request[Answer]):
    """A command for the front end's own use: it takes no events, and the history leaves it out."""

    kind: Literal["query"] = "query"
    reply_type = Answer
    name: str
    kwargs: dict[str, Any] = {}


class Tool(Request[CellReply]):
    """A command as an MCP tool, which is answered as a cell is."""

    kind: Literal["tool"] = "tool"
    reply_type = CellReply
    command: Command


class Step(Request[StepReply]):
    """Commands of the REST API. `screenshot` has the options of its two pictures."""

    kind: Literal["step"] = "step"
    reply_type = StepReply
    commands: list[Command]
    screenshot: dict[str, Any] | None


class Action(Request[Answer]):
    """The words of `tabkernel run`. A failure has the page's `snapshot` in its details."""

    kind: Literal["action"] = "action"
    reply_type = Answer
    name: str
    words: list[str]
    cwd: str = ""


class ConnectTab(Request[CellReply]):
    kind: Literal["connect_tab"] = "connect_tab"
    reply_type = CellReply
    url: str | None = None
    tab_id: str | None = None
    reader: str | None = None


class Demonstrate(Request[CellReply]):
    """Record a person until they close the window, or the request is cancelled."""

    kind: Literal["demonstrate"] = "demonstrate"
    reply_type = CellReply
    url: str

    @property
    def streams(self) -> bool:
        return True


class Transfer(Request[Chunk]):
    """Read a part of a file in a gateway session's workspace or, given `data`, write one."""

    kind: Literal["transfer"] = "transfer"
    reply_type = Chunk
    path: str
    offset: int
    data: str | None = None


class Status(Request[StatusReply]):
    kind: Literal["status"] = "status"
    reply_type = StatusReply
    queued = False


class Live(Request[Answer]):
    """A frame of the live view or, given `gestures`, a person's input to it."""

    kind: Literal["live"] = "live"
    reply_type = Answer
    queued = False
    ticket: str | None  # None if the server has checked its own token.
    tab_id: str | None = None
    seen: str | None = None
    gestures: list[dict[str, Any]] | None = None
    viewer: str | None = None  # Names an open page, which can take control.


class Stop(Request[Done]):
    """A person stops what the live view shows as running, unless that has ended since."""

    kind: Literal["stop"] = "stop"
    reply_type = Done
    queued = False
    activity: int


class Decide(Request[Done]):
    """A person's answer to the question whether a write may leave."""

    kind: Literal["decide"] = "decide"
    reply_type = Done
    queued = False
    question: str
    decision: Literal["once", "kind", "refuse"]


class StopStepping(Request[Done]):
    kind: Literal["stop_stepping"] = "stop_stepping"
    reply_type = Done
    queued = False


class Cancel(Request[Done]):
    """Stop one request of that Jupyter client, running or queued, or else all of them."""

    kind: Literal["cancel"] = "cancel"
    reply_type = Done
    queued = False
    client: str
    msg_id: str | None = None


AnyRequest = (
    Cell | Command | Query | Tool | Step | Action | ConnectTab | Demonstrate | Transfer
) | (Status | Live | Stop | Decide | StopStepping | Cancel)


class RequestMessage(Model):
    request: Annotated[AnyRequest, Field(discriminator="kind")]
    writes: Literal["allow", "ask", "deny"] = "allow"  # The least that the client counts on.
    can_ask: bool = False  # It has a person to ask about a write.
    step: bool = False  # Put the session into step mode first.
    # The client's process, with which the request ends. None for a client on another machine,
    # whose session has a workspace of its own and reports the files that changed.
    pid: int | None


class FileChange(Model):
    path: str
    size: int
    digest: str
    replaces: str | None  # The digest of what the client had of that file last.


class ReplyMessage(Model):
    reply: dict[str, Any] = {}
    fault: Fault | None = None
    files: list[FileChange] = []

    def result(self, request: Request[Reply]) -> Reply:
        if self.fault:
            raise self.fault.error()
        return cast(Reply, request.reply_type.model_validate(self.reply))
