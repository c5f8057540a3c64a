"""The session's one log of writes, filled from the browser's own events."""

import itertools
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol
from urllib.parse import unquote_plus, urlsplit

from tabkernel_bridge.core.errors import BrowserError, letters
from tabkernel_bridge.core.ring import Ring
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.policy.write_rules import SOCKET
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.writes.content import Content
from tabkernel_bridge.writes.entered import Entry

_LOGOUT, _TOKEN = words("LOGOUT_WORDS"), words("TOKEN_NAME")
_MOST_WRITES = 5000
_MOST_ENTERED = 30
_MOST_ENTRIES = 200
_SHORTEST_SIGN = 3
_MOST_LISTED = 20
_SECONDS_TO_GATE = 30


@dataclass(frozen=True)
class Cause:
    """The command that was running, or that ran last, and its place in a skill's replay."""

    kind: Literal["press", "script", "edit", "load"] = "load"
    run: str = ""  # That of a skill which another has called starts with the caller's.
    step: int = 0  # Unique among the replays.
    is_login: bool = False
    follows_params: bool = False  # This step or an earlier one has used a parameter.
    at: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Write:
    """`stopped` means that it never left the browser, and `lost` that no answer will come."""

    step: str  # The command that was running, or that ran last.
    tab_ids: tuple[str, ...]  # Its tab, and the one that opened that.
    method: str
    url: str
    operation: str | None
    fields: dict[str, Any]
    kind: Literal["form", "script", "beacon", "message"]
    is_same_site: bool
    by_input: bool  # An action's input sent it, and not a page's load or an earlier answer.
    carried: frozenset[str]  # The entered values in it, as `letters` gives them.
    cause: Cause = Cause()
    page: str = ""  # The address of the page that sent it.
    button: str = ""  # What the submit button added to its form.
    is_readable: bool = True  # The browser has told us its body.
    is_being_read: bool = False  # It has been asked to.
    answer: dict[str, str] = field(default_factory=dict)  # The verdict in a short JSON answer.
    caption: str = ""  # That of the button which was pressed.
    is_held: bool = False  # It waits for a person's answer.
    is_gated: bool = False  # The gate has seen it.
    is_caused: bool = False  # The page's script sent it on behalf of an action that gives input.
    state: Literal["pending", "answered", "lost", "stopped"] = "pending"
    status: int | None = None
    location: str = ""  # Where the answer redirects to.
    error: str | None = None  # The network's, or that in the body of a GraphQL or JSON-RPC answer.
    renews_login: bool = (
        False  # Its answer replaced a login's cookie, which answers seldom do here.
    )
    was_repeated: bool = False  # By the browser itself.
    is_background: bool = False  # A heartbeat or a long poll.
    is_abandoned: bool = False  # The page gave it up, or was left, before the answer.
    is_judged: bool = False  # If it failed, that has been said.
    sent_at: float = field(default_factory=time.monotonic)

    @property
    def name(self) -> str:
        parts = urlsplit(self.url)
        place = (
            parts.path
            if self.is_same_site and self.kind != "message"
            else parts.netloc + parts.path
        )
        method = "A message to" if self.kind == "message" else self.method
        method = "A WebSocket to" if method == SOCKET else method
        return f"{method} {place[:100]}" + (f" ({self.operation[:80]})" if self.operation else "")

    @property
    def succeeded(self) -> bool:
        return self.state == "answered" and not self.doubt()

    @property
    def is_the_users(self) -> bool:
        return self.kind != "beacon" and (self.by_input or bool(self.carried))

    @property
    def is_asked_for(self) -> bool:
        """Also one that had to fetch a token first."""
        return self.is_the_users or self.is_caused

    @property
    def is_turned_away(self) -> bool:
        """The site asked for a login."""
        return self.status == 401 or is_login_address(self.location)

    def take(self, content: Content) -> None:
        """Its body has been read after all."""
        self.operation, self.fields, self.is_readable = content.operation, content.fields, True

    def doubt(self) -> str | None:
        """Why the site may not have taken it."""
        unknown = "so it is not known whether the site took it. Look before sending it again."
        if self.state == "stopped":
            return f"{self.name} was not sent: {self.error}."
        if self.was_repeated:
            return (
                f"The connection broke after {self.name} had gone out, and the browser sent it "
                "again by itself. Look whether the site has it twice."
            )
        if self.state == "lost":
            return f"{self.name} got no answer ({self.error}), {unknown}"
        if self.status and self.status >= 500:
            return f"{self.name} was answered with {self.status}, {unknown}"
        if self.status and self.status >= 400:
            return f"The site refused {self.name} with {self.status}."
        if self._has_met_a_login():
            return f"The site answered {self.name} by asking for a login, so it has not taken it."
        return self.error and f"The site answered {self.name} with an error: {self.error!r}."

    def _has_met_a_login(self) -> bool:
        """A script follows the redirect, and takes the login page for a success."""
        is_about_logins = is_login_address(self.url) or _LOGOUT.search(self.url)
        return self.kind == "script" and is_login_address(self.location) and not is_about_logins

    def repeats(self, earlier: "Write") -> bool:
        """Whether it says the same again, with at most a fresh token or call number."""

        def said(write: Write) -> dict[str, Any]:
            return {
                name: value
                for name, value in write.fields.items()
                if not (_TOKEN.search(name) or (write.operation and name == "id"))
            }

        # With other fields for the same values it is a fallback, and not the next of several.
        is_fallback = bool(earlier.carried) and self.fields.keys() != earlier.fields.keys()
        return self.url == earlier.url and (
            (self.name, said(self)) == (earlier.name, said(earlier))
            or (is_fallback and self.name == earlier.name and self.carried >= earlier.carried)
        )


class Judge(Protocol):
    """Has a say in whether a write may leave the browser."""

    failure: str | None

    async def objection(self, write: Write) -> str | None: ...
    def fault_in_answer(self, write: Write) -> str | None: ...


class WriteLog:
    def __init__(self) -> None:
        self.judge: Judge | None = None
        self.last_refusal: BrowserError | None = None
        self.refused_kinds: set[str] = set()
        self.entries: deque[Entry] = deque(maxlen=_MOST_ENTRIES)
        self._writes: Ring[Write] = Ring(_MOST_WRITES)
        self.cause = Cause()
        self.last_press = Cause()
        self._entered: deque[str] = deque(maxlen=_MOST_ENTERED)

    def add(self, write: Write) -> Write:
        self._writes.add(write)
        return write

    def note_cause(self, cause: Cause) -> None:
        self.cause = cause
        if cause.kind in ("press", "script") and not cause.is_login:
            self.last_press = cause

    def note_entered(self, value: str) -> str | None:
        """Remember a value, to know the request that sends it. A short one proves nothing."""
        if len(sign := letters(value)[:100]) < _SHORTEST_SIGN:
            return None
        self._entered.append(sign)
        return sign

    def enter(self, spellings: list[str], page: float) -> Entry:
        self.entries.append(Entry(self.entries[-1].id + 1 if self.entries else 1, spellings, page))
        return self.entries[-1]

    def at_gate(self, method: str, url: str) -> Write | None:
        """The oldest such write that is about to leave, once."""
        recent = [*itertools.islice(reversed(self._writes), _MOST_ENTRIES)]
        for each in recent[::-1]:
            is_new = each.state == "pending" and not each.is_gated
            if (
                is_new
                and (each.method, each.url) == (method, url)
                and each.sent_at > time.monotonic() - _SECONDS_TO_GATE
            ):
                each.is_gated = True
                return each
        return None

    def carried_by(self, text: str) -> frozenset[str]:
        sent = letters(unquote_plus(text)) if self._entered else ""
        return frozenset(sign for sign in self._entered if sign in sent)

    def of_replay(self, run: str) -> list[Write]:
        """A slow write may have been taken for a long poll, so the user's own are all kept."""
        return [
            each
            for each in self._writes
            if each.cause.run.startswith(run) and (each.is_the_users or not each.is_background)
        ]

    def since(self, at: float, tab_ids: Iterable[str] | None = None) -> list[Write]:
        """Oldest first, and without heartbeats and long polls."""
        recent = itertools.takewhile(lambda each: each.sent_at >= at, reversed(self._writes))
        wanted = None if tab_ids is None else set(tab_ids)
        return [
            each
            for each in recent
            if not each.is_background and (wanted is None or wanted.intersection(each.tab_ids))
        ][::-1]


def listed(writes: list[Write]) -> list[dict[str, Any]]:
    """As an outcome has them. The messages on one socket are one entry."""
    distinct = [*{each.url if each.kind == "message" else each: each for each in writes}.values()]
    kept = set(sorted(distinct, key=lambda each: (each.succeeded, not each.carried))[:_MOST_LISTED])
    return [
        {"method": each.method, "url": each.url[:500], "status": each.status}
        | ({"operation": each.operation[:200]} if each.operation else {})
        for each in distinct
        if each in kept
    ]
