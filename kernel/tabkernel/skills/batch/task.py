"""What a batch does for each row."""

import functools
from dataclasses import dataclass, replace

from tabkernel.skills.batch.table import Row
from tabkernel.skills.calling import Invocation
from tabkernel.skills.folder import Manifest
from tabkernel_bridge.core.secrets import WITHHELD


@dataclass(frozen=True)
class Task:
    call: Invocation  # With the parameters that hold for every row.
    manifest: Manifest
    source: str
    timeout_ms: float
    login: Invocation | None = None

    @functools.cached_property
    def withheld(self) -> set[str]:
        """The parameters that are written to no file."""
        return {name for name, each in self.manifest.parameters.items() if each.secret}

    def call_for(self, row: Row) -> Invocation:
        return replace(self.call, params=self.call.params | row.values)

    def public(self, row: Row) -> dict[str, str]:
        given = self.call.params | row.values
        return {name: WITHHELD if name in self.withheld else given[name] for name in given}

    def shares_a_password(self, row: Row) -> bool:
        """Whether the skill may log in by itself, and as the same user for each row."""
        uses_one = bool(self.withheld) or "secret(" in self.source
        return uses_one and not self.withheld & row.values.keys()
