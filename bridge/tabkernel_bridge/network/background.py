"""Tells long polls, heartbeats and polling from requests that matter, by how they behave."""

import re
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from tabkernel_bridge.scripts.conventions import WAIT

_TIMESTAMP = re.compile(r"\d{10,}|0\.\d{6,}")
_MOST_REMEMBERED = 200
# How often a request may be repeated within one action before it counts as polling.
_MOST_REPEATS = {False: 2, True: 5}
_MOST_SILENCES = 2
_MOST_TIMERS = 2000


@dataclass(eq=False)
class Sent:
    """A request, as far as its behaviour goes."""

    method: str
    url: str
    body: str
    operation: str | None
    is_write: bool
    is_caused: bool  # The page's script was running on behalf of an action or of its load.
    is_unprompted: bool  # No action that gives input was running.
    is_the_users: bool  # The input sent it, or it carries a value that was entered.
    sent_at: float = field(default_factory=time.monotonic)
    ended_at: float | None = None
    has_failed: bool = False
    is_refused: bool = False  # By its status, by an error in its body, or by a login page.
    is_background: bool = False
    streak: int = 0  # The like requests in a row before it, each of which the server held open.

    @cached_property
    def endpoint(self) -> tuple[str, str, str, str | None]:
        parts = urlsplit(self.url)
        return self.method, parts.netloc, _numberless(parts.path), self.operation

    @cached_property
    def text(self) -> str:
        return _TIMESTAMP.sub("0", f"{self.method} {self.url[:2000]} {self.body[:2000]}")

    @cached_property
    def names(self) -> set[str]:
        """Those of its query's parameters, by which one script serves several purposes."""
        return {name for name, _ in parse_qsl(urlsplit(self.url).query)}

    @cached_property
    def shape(self) -> str:
        return _numberless(self.text)


def _numberless(text: str) -> str:
    return " ".join(
        "0" if any(map(str.isdigit, word)) else word for word in re.findall(r"[\w-]+", text)
    )


class Habits:
    """What a session has learned about the sites that it visits."""

    def __init__(self) -> None:
        self.long_polls: dict[tuple[str, str, str, str | None], Sent] = {}  # The latest of each.
        self._silences: Counter[str] = Counter()
        self._timers: dict[str, bool] = {}
        self._failed: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    def note_timers(self, verdicts: dict[str, bool]) -> None:
        """One that has ever changed anything is never taken for idle again."""
        for key, is_idle in verdicts.items():
            self._timers[key] = self._timers.pop(key, True) and is_idle
        while len(self._timers) > _MOST_TIMERS:
            del self._timers[next(iter(self._timers))]

    def idle_timers(self) -> list[str]:
        return [key for key, is_idle in self._timers.items() if is_idle][-_MOST_REMEMBERED:]

    def has_failed_before(self, url: str) -> bool:
        """Also notes that it has failed now."""
        if not (is_known := url in self._failed):
            self._failed.append(url)
        return is_known

    def note_silence(self, socket_url: str) -> None:
        self._silences[_numberless(socket_url.partition("?")[0])] += 1

    def answers_messages(self, socket_url: str) -> bool:
        return self._silences[_numberless(socket_url.partition("?")[0])] < _MOST_SILENCES


class Rhythm:
    """The recent requests of one page."""

    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._recent: deque[Sent] = deque(maxlen=_MOST_REMEMBERED)

    def judge(self, sent: Sent, action_began_at: float) -> None:
        """Set `is_background`."""
        like = [each for each in self._recent if each.shape == sent.shape]
        self._recent.append(sent)
        if self._follows_long_poll(sent, like) or self._is_known_long_poll(sent):
            return self.note_long_poll(sent)
        repeats = [
            each
            for each in like
            if each.text == sent.text and each.sent_at >= action_began_at and not each.has_failed
            # Several equal writes at once are a bulk action.
            if each.ended_at or not (sent.is_write and sent.is_caused)
        ]
        polls = not sent.is_unprompted or sent.is_caused
        sent.is_background = (polls and len(repeats) >= _MOST_REPEATS[sent.is_write]) or (
            not sent.is_caused and _is_on_the_beat(sent, like)
        )
        return None

    def note_long_poll(self, sent: Sent) -> None:
        sent.is_background = True
        self._habits.long_polls[sent.endpoint] = sent

    def _is_known_long_poll(self, sent: Sent) -> bool:
        if not (last := self._habits.long_polls.get(sent.endpoint)):
            return False
        if last.ended_at and not last.has_failed and sent.sent_at - last.ended_at > WAIT.held_open:
            del self._habits.long_polls[
                sent.endpoint
            ]  # Nothing took its place, so it was just slow.
            return False
        return not (sent.is_caused and sent.is_the_users) and last.names <= sent.names

    def _follows_long_poll(self, sent: Sent, like: list[Sent]) -> bool:
        last = like[-1] if like else None
        if not last or not last.ended_at or last.has_failed or last.is_the_users:
            return False
        was_held = last.ended_at - last.sent_at >= WAIT.held_open
        if not was_held or sent.sent_at - last.ended_at > WAIT.resent:
            return False
        sent.streak = last.streak + 1
        # Slow pages of data also follow one another, but they differ, and they end.
        return sent.text == last.text or (sent.streak > 2 and not sent.is_write)


def _is_on_the_beat(sent: Sent, like: list[Sent]) -> bool:
    """Whether the page sends it by itself at regular times, and this is one of those."""
    beats = [each.sent_at for each in like if each.is_unprompted or each.is_background]
    if len(beats) < 2:
        return False
    period, gap = beats[-1] - beats[-2], sent.sent_at - beats[-1]
    same = sent.text == like[-1].text
    return (same or len(beats) > 2) and period / 2 <= gap <= 3 * period + WAIT.resent
