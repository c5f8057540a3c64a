"""Which waits a command may cut short, and the evidence for that which it gives to a skill."""

from dataclasses import dataclass, field

from tabkernel_bridge.network.background import Habits
from tabkernel_bridge.scripts.shapes import Settled, Skipped

_ANY_REPLIES = "*"


@dataclass
class Shortcuts:
    """A recorded step shares one with its parts.

    An item of evidence names an idle timer, or says how many socket messages came at the nth
    time that the step settled, as in "2 replies:1".
    """

    recorded: list[str] | None = None  # The evidence of a skill's recording, during its replay.
    found: list[str] = field(default_factory=list)
    _settlings: int = 0

    def next_skipped(self, habits: Habits, timers: bool, replies: bool, counts: bool) -> Skipped:
        """Recorded replies are always skipped. `counts` is false where their number may vary."""
        self._settlings += counts
        own = f"{self._settlings} "
        evidence = self.recorded or []
        known = [each.removeprefix(own) for each in evidence if counts and each.startswith(own)]
        idle = habits.idle_timers() if self.recorded is None else evidence
        is_guessed = replies and (self.recorded is None or not counts)
        return {"timers": idle if timers else None, "replies": known + [_ANY_REPLIES] * is_guessed}

    def note(self, settled: Settled, counts: bool) -> None:
        timers = dict.fromkeys(settled["skipped_timers"], True) | settled["timers"]
        replies = [f"{self._settlings} {each}" for each in settled["replies"] if counts]
        self.found[:] = [e for e in {*self.found, *timers, *replies} if timers.get(e, True)][:100]
