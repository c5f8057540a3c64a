"""What an action changed. It stays data until it is printed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from tabkernel_bridge.core.notation import quote, written

Kind = Literal["appeared", "changed", "went", "error", "message", "scrolled", "page", "control"]


@dataclass(frozen=True)
class Change:
    kind: Kind
    role: str = ""
    name: str = ""
    states: Sequence[str] = ()
    value: str = ""
    ref: str = ""
    was: str = ""
    is_error: bool = False
    is_success: bool = False
    controls: Sequence["Change"] = ()
    more: int = 0  # Controls that are not listed or, without a role or a name, changes of its kind.
    position: Sequence[int] = ()  # After a scroll: x, y, and the greatest y.
    in_frame: bool = False

    @property
    def is_count(self) -> bool:
        return bool(self.more and not (self.role or self.name))

    def lines(self) -> Iterator[str]:
        if self.is_count:
            yield f"{self.kind}: {self.more} more"
            return
        yield self._line() + f" (was {quote(self.was)})" * bool(self.was)
        yield from (f"  {each._line()}" for each in self.controls)
        if self.more:
            yield f"  {self.more} more: smart.overview(ref)"

    def _line(self) -> str:
        element = written(self.role, self.name, self.states, self.ref, self.value).lstrip()
        if self.kind == "scrolled":
            x, y, most = self.position
            element = f"to {f'x={x}, ' * bool(x)}y={y} of {most} {element}".rstrip()
        label = f"new {'frame' if self.in_frame else 'page'}" if self.kind == "page" else self.kind
        return element if self.kind == "control" else f"{label}: {element}"


class Changes(str):
    """An outcome's `changes`: text for its reader, with `items` for our own code."""

    items: list[Change]

    @classmethod
    def of(cls, items: Iterable[Change]) -> Self:
        listed = [*items]
        changes = cls("\n".join(line for each in listed for line in each.lines()))
        changes.items = listed
        return changes


def items_of(changes: str) -> list[Change]:
    return changes.items if isinstance(changes, Changes) else []
