"""The format of a recording. A cell may hand one back, so it is validated like any input."""

import contextlib
import json
import re
from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tabkernel_bridge.scripts import shapes

MOST_STEPS = 2000
_PRINTED_CHANGE = re.compile(
    r'^(new page|error|message|appeared|changed): (?:(\w+) )?("(?:\\.|[^"\\])*")', re.MULTILINE
)
WRITING_A_FILE = "open"  # In `left_out`.


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class Fingerprint(_Record):
    kind: Annotated[str, Field(max_length=100)]  # "field", "toggle", "button", "link", or a tag.
    name: str = ""
    field: str = ""  # The name that a form sends it under. For a button or toggle, with its value.
    id: str = ""
    test_id: str = ""
    href: str = ""
    hint: str = ""  # Its placeholder, or its icon.
    type: str = ""
    classes: list[str] = []
    place: str = ""  # Among the controls of its kind in its form, as "2 of 5".
    before: str = ""  # The `field` of its neighbours.
    after: str = ""
    others: list[str] = []  # The names of those near it.
    in_row: bool = False

    def for_page(self) -> shapes.Fingerprint:
        return cast(shapes.Fingerprint, self.model_dump())


class Located(_Record):
    """An element, and selectors that each matched it alone when it was used."""

    locators: list[str]
    role: str = "element"
    label: str = ""
    sensitive: bool = False
    multiline: bool = False
    fingerprint: Fingerprint | None = None
    asked: str = ""  # The label by which `form_fill` found it.


class Event(_Record):
    type: str
    data: dict[str, Any]


class ReplayStep(_Record):
    run: Annotated[str, Field(max_length=1000)]
    step: int
    is_login: bool
    follows_params: bool
    load: Annotated[str, Field(max_length=100)] = ""  # What `load_skill` gave as `id`.
    planned: int = 0  # The step's number in the skill's plan.


class Origin(_Record):
    """The call in a cell that made a step. The worker says this, so nothing safe rests on it."""

    call: Annotated[str, Field(max_length=100)] = ""  # Unique. A macro's steps share it.
    site: Annotated[str, Field(max_length=300)] = ""  # The same each time round a loop.
    line: Annotated[int, Field(exclude=True)] = 0  # In the running cell, for the live view.
    in_skill: bool = False
    replay: Annotated[ReplayStep | None, Field(exclude=True)] = None
    whole_choices: bool = False  # A part of an option's text does not choose it.
    computed: bool = False  # An argument is not written in the cell.
    is_discarded: Annotated[bool, Field(exclude=True)] = False  # Its result is.
    wrote_file: bool = False  # Since the call before.
    method: Annotated[str, Field(max_length=100)] = ""  # Playwright's, if one made the call.
    # How long it waits for its element, where that is not its `timeout`.
    wait_ms: Annotated[float | None, Field(exclude=True, ge=0, le=86_400_000)] = None
    # The caller takes the feed's events with the answer or, if they hold it up, before that too.
    takes_events: Annotated[Literal["", "after", "during"], Field(exclude=True)] = ""
    resumes: Annotated[int, Field(exclude=True)] = 0  # The call that such events interrupted.


class Write(_Record):
    """A request that may have changed data."""

    method: str
    path: str
    status: int | None
    submits: bool  # It sends a form, or carries a value that was entered.
    refused: bool  # The site asked for a login.
    host: str = ""  # Unless it is the page's own site.
    operation: str | None = None
    is_form: bool = False
    is_pressed: bool = False  # A button, a key or a script sent it, and not an edit or a load.
    by_input: bool = False
    is_readable: bool = True
    button: str = ""
    carries: dict[str, list[str]] = {}  # The fields that held each step's value, by its `entry`.
    keywords: dict[str, str] = {}
    answer: dict[str, str] = {}
    doubt: str | None = None


class Seen(_Record):
    """Words that a step brought onto the page. `kind` is that of a `Change`."""

    kind: str
    role: str
    text: str
    is_success: bool = False


class Step(_Record):
    number: int
    command: str
    args: dict[str, Any]
    targets: dict[str, Located] = {}
    tab_id: str
    page: str
    time: float
    duration_ms: float = 0
    error: str | None = None
    url: str = ""
    changes: str = ""
    events: list[Event] = []
    found_any: bool = False
    # The rest is missing from the recordings of earlier releases.
    origin: Origin | None = None
    context: str = ""  # Its tab's browser context, unless that is the default one.
    # By argument: a secret's name, or "#n" for the nth typed password.
    secrets: dict[str, str] = {}
    values: list[tuple[list[str | int], str]] = []  # Short texts that it read, each by its path.
    writes: list[Write] = []
    sends_messages: bool = False  # Over a socket.
    idle: list[str] = []  # What need not have been waited for. See `Shortcuts`.
    entry: str = ""  # Names the value that it entered.
    secret_origins: list[str] = []  # Where it typed a password.
    planned: int = 0  # In a replay, its number in the skill's plan.
    entry_key: str = ""  # In a replay, that of its value.
    complaints: list[str] = []  # The browser's own, that a form is not valid.
    seen: list[Seen] = []
    differed: bool = False  # A field did not end up as it was asked to.
    chose_part: bool = False  # It chose an option by a part of its text.
    left_out: list[str] = []  # Commands before it that shaped the run, and cannot be recorded.
    left_after: list[str] = []  # Those after the last step.

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_release(cls, step: Any) -> Any:
        """Its steps have `changes` only as the text that it printed."""
        if not isinstance(step, dict) or "seen" in step:
            return step
        seen = []
        for found in _PRINTED_CHANGE.finditer(str(step.get("changes", ""))):
            with contextlib.suppress(ValueError):
                kind, role, text = found[1].removeprefix("new "), found[2], json.loads(found[3])
                seen.append({"kind": kind, "role": role or "", "text": text})
        return step | {"seen": seen}


class Recording(_Record):
    format: Literal[1] = 1
    steps: Annotated[list[Step], Field(max_length=MOST_STEPS)]
