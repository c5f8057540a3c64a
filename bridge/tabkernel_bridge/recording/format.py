"""The format of a recording. A cell may hand one back, so it is validated like any input."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_STEPS = 2000
# Stands wherever a password, a card number or a one-time code was.


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class Located(_Record):
    """An element, and selectors that each matched it alone when it was used."""

    locators: list[str]
    role: str = "element"
    label: str = ""
    sensitive: bool = False


class Event(_Record):
    type: str
    data: dict[str, Any]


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


class Recording(_Record):
    format: Literal[1] = 1
    steps: Annotated[list[Step], Field(max_length=MOST_STEPS)]
