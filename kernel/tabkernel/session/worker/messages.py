"""The messages that a worker may send. Each is validated, since a worker may be hostile."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import Secret
from tabkernel_bridge.recording.format import Origin

MAX_MESSAGE_BYTES = 8 << 20
MAX_NESTING = 100
MAX_CONCURRENT_CALLS = 100

Gap = Literal["files", "network", "programs", "signals", "processes", "memory"]
Preloaded = Literal[
    "smart",
    "bridge",
    "sleep",
    "compile_recording",
    "TIMEOUTS",
    "BrowserError",
    "secret",
    "display",
    "help",
]
_Short = Annotated[str, StringConstraints(max_length=1000)]
_ProcessId = Annotated[int, Field(gt=1, lt=2**31)]


class _Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Started(_Message):
    type: Literal["started"]
    pid: _ProcessId
    gaps: list[Gap]


class Ready(_Message):
    type: Literal["ready"]
    standby: _ProcessId | None


class Notice(_Message):
    type: Literal["restored", "out_of_memory"]


class Output(_Message):
    """Printed text, or a part of what the next `Show` shows. Each image ends with a newline."""

    type: Literal["output"]
    name: Literal["stdout", "stderr", "text", "image", "data"]
    text: str


class Show(_Message):
    type: Literal["show"]
    kind: Literal["display", "value"]


class CallRequest(_Message):
    surface: Literal["smart", "bridge"]
    name: str
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    tab_id: Any = None
    origin: Origin | None = None


class Question(_Message):
    """The worker waits for the answer with this id."""

    id: int


class Call(Question):
    type: Literal["call"]
    requests: list[CallRequest]


class Explain(Question):
    type: Literal["explain"]
    topic: _Short | None


class Advise(Question):
    type: Literal["advise"]
    name: _Short


class Input(Question):
    type: Literal["input"]
    prompt: _Short
    password: bool


class SameSite(Question):
    type: Literal["same_site"]
    url: str
    other: str


class Replayed(Question):
    type: Literal["replayed"]
    name: _Short
    failure: _Short | None


class Judge(Question):
    type: Literal["judge"]
    run: _Short
    step: int
    ending: Literal["passed", "turned_down", "failed", "looked"]
    by_command: bool  # A command or a check failed, and not the skill's own code.
    recorded_paths: Annotated[list[str], Field(max_length=1000)]  # Of the forms that it sent.
    leaves: bool  # Nothing more will be done on the page.
    tolerated_errors: Annotated[list[str], Field(max_length=1000)]


class Claim(Question):
    type: Literal["claim"]
    path: Annotated[str, StringConstraints(max_length=5000)]


class FailureReport(_Message):
    name: _Short
    message: str
    traceback: Annotated[list[str], Field(max_length=100)]
    cause: int | None
    line: Annotated[int, Field(ge=0, lt=2**31)] = 0


class Done(_Message):
    type: Literal["done"]
    failure: FailureReport | None
    reminders: Annotated[list[Literal["sleep"]], Field(max_length=1)]
    rebound: Annotated[list[Preloaded], Field(max_length=10)]


_Questions = Call | Explain | Advise | Input | SameSite | Replayed | Judge | Claim
Message = Started | Ready | Notice | Output | Show | Done | _Questions
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse(line: bytes) -> Message | None:
    """The message, or None for anything that an honest worker would not have sent."""
    try:
        return _MESSAGE.validate_python(json.loads(line))
    except (ValueError, RecursionError):
        return None


def with_secrets(value: Any, secret_key: str, depth: int = 0) -> Any:
    """`value` with its secret handles restored. Pages cannot know the key that marks them."""
    if depth > MAX_NESTING:
        raise BrowserError(
            "invalid_argument",
            f"An argument is nested more than {MAX_NESTING} levels deep.",
            "Flatten it, or pass it as JSON text.",
        )
    if isinstance(value, list):
        return [with_secrets(item, secret_key, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if secret_key in value:
        return Secret(str(value[secret_key])[:200])
    return {key: with_secrets(item, secret_key, depth + 1) for key, item in value.items()}
