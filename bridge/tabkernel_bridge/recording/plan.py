"""What a skill knows of each of its steps besides the code, and the state of a replay by it."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tabkernel_bridge.recording.format import Fingerprint
from tabkernel_bridge.writes.guard import Guard
from tabkernel_bridge.writes.shapes import Shape

SUBMIT = "[submit]"  # How `form_fill` asks for the form's own button.


class PlannedElement(BaseModel):
    model_config = ConfigDict(defer_build=True)
    asked: str = ""  # The label, or the last part of the selector. Empty if that varies.
    fingerprint: Fingerprint | None = None
    # "by_id" where a wrong guess would not show in a write, and "never" where none can be held.
    heals: Literal["freely", "by_id", "never"] = "freely"


class PlannedStep(BaseModel):
    model_config = ConfigDict(defer_build=True)
    parameters: list[str] = []
    elements: Annotated[list[PlannedElement], Field(max_length=500)] = []
    writes: Annotated[list[Shape], Field(max_length=100)] = []
    secret_origins: list[str] = []
    # By the `asked` of its target: what need not be waited for. See `Shortcuts`.
    idle: dict[str, Annotated[list[str], Field(max_length=100)]] = {}


Plan = dict[int, PlannedStep]


def entry_key(step: int, index: int) -> str:
    return f"{step}.{index}"


def last_part(selector: str) -> str:
    return selector.rpartition(" >> ")[2]


@dataclass
class Replaying:
    plan: Plan
    guard: Guard = field(init=False)
    # By step and element: the record of what was found in its place.
    healed: dict[tuple[int, int], dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.guard = Guard({number: step.writes for number, step in self.plan.items()})

    def index_of(self, step: int, asked: str) -> int | None:
        """Of the element that is asked for in these words, or else of the one that varies."""
        known = [each.asked for each in self.plan[step].elements] if step in self.plan else []
        return next((known.index(each) for each in (asked, "") if each in known), None)

    def idle_work(self, step: int, asked: str) -> list[str] | None:
        """None for a step that the recording lacks."""
        if step not in self.plan:
            return None
        return self.plan[step].idle.get(asked, self.plan[step].idle.get("", []))

    def secret_origins(self, step: int) -> list[str]:
        """Empty if the recording typed no secret."""
        own = self.plan[step].secret_origins if step in self.plan else []
        return own or sorted({o for each in self.plan.values() for o in each.secret_origins})
