"""What a replay's writes say about whether the site has its data."""

import re
from dataclasses import dataclass
from typing import Literal

from tabkernel_bridge.writes.log import Write

# How the last step ended: with every check passed, with the page turning the input down, or not.
Ending = Literal["passed", "turned_down", "failed"]
_GATEWAY_ERRORS = (502, 504)  # The server behind may still be at work.
_CREATED = 201
# Chromium sends a request again after these, and reports nothing of that if it fails too.
_BROKEN = re.compile("EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|ABORTED)")


@dataclass(frozen=True)
class Verdict:
    """With neither `doubt` nor `refusal`, the site took all of a replay that passed, or none."""

    submitted: bool = False  # Something has left the browser that may change data.
    doubt: str | None = None  # Why the site may have some of it.
    refusal: str | None = None
    is_outage: bool = False  # The site failed, whatever the data.
    may_come_late: bool = False  # No answer came, so the site may yet save it.
    may_be_twice: bool = False


def _is_deliberate(write: Write) -> bool:
    """A button or a script sent it, and not an edit or a page's load."""
    return write.kind == "form" or write.cause.kind in ("press", "script")


def _may_have_left(write: Write) -> bool:
    if write.state == "stopped" or write.is_turned_away or write.cause.is_login:
        return False
    if write.kind == "message":  # Typing sends them too, but only a press commits them.
        return _is_deliberate(write)
    if write.carried or write.kind == "form" or write.cause.kind == "script":
        return True
    is_the_pages_own = write.kind == "beacon" or write.cause.kind == "load"
    return not is_the_pages_own and (write.is_same_site or write.is_asked_for)


def of_the_row(writes: list[Write]) -> list[Write]:
    """What a page's script sends before any parameter is used is the same for every row."""
    return [
        each
        for each in writes
        if _may_have_left(each)
        and (each.cause.follows_params or each.cause.kind == "script" or each.kind == "form")
    ]


def _unanswered(write: Write) -> bool:
    return write.state != "answered" or write.status in _GATEWAY_ERRORS


def _in_doubt(write: Write) -> bool:
    """Not every socket replies, so a message's silence means nothing."""
    is_open = write.state == "pending" and write.kind not in ("message", "beacon")
    return is_open or write.state == "lost" or write.was_repeated or (write.status or 0) >= 500


def _is_refused(write: Write) -> bool:
    return write.state == "answered" and not _in_doubt(write) and bool(write.doubt())


def _doubted(doubtful: list[Write]) -> Verdict:
    twice = [each for each in doubtful if each.was_repeated or _BROKEN.search(each.error or "")]
    first = (twice or doubtful)[0]
    return Verdict(
        submitted=True,
        doubt=first.doubt() or f"{first.name} has had no answer, so the site may have taken it.",
        is_outage=True,
        may_come_late=any(map(_unanswered, doubtful)),
        may_be_twice=bool(twice),
    )


def judge(writes: list[Write], step: int, ending: Ending, posts: bool) -> Verdict:
    """`step` is the last that ran. `posts` says that the skill saves by more than a GET form."""
    submitted = any(map(_may_have_left, writes))
    sent = [
        each
        for each in of_the_row(writes)
        if not (posts and each.method == "GET" and not _in_doubt(each))
    ]
    if ending == "passed":
        if not (faulty := _not_made_good(sent, writes)):
            return Verdict(submitted)
        if doubtful := [*filter(_in_doubt, faulty)]:
            return _doubted(doubtful)
        step = faulty[-1].cause.step
    elif doubtful := [*filter(_in_doubt, sent)]:
        return _doubted(doubtful)
    refused = [
        each
        for each in writes
        if each.cause.step == step and _is_refused(each) and (each in sent or each.is_turned_away)
    ]
    refusal = refused[-1].doubt() if refused else None
    for each in sent:
        if not _is_refused(each) and not _was_in_vain(each, step, refused, ending):
            doubt = f"The site had taken {each.name}, so it may have all or a part of the data."
            return Verdict(submitted, doubt, refusal)
    return Verdict(submitted, None, refusal)


def _was_in_vain(taken: Write, step: int, refused: list[Write], ending: Ending) -> bool:
    """Whether the site's refusal covers a write that it answered as usual."""
    if taken.status == _CREATED:
        return False
    if not _is_deliberate(taken):  # It asked for suggestions, or checked a field.
        return bool(refused) or ending == "turned_down"
    if taken.cause.step != step:
        return False
    if not refused:  # Many sites turn a form down with the status 200.
        return ending == "turned_down"
    # It fetched a token first, or drew the page again after.
    return not taken.carried and any(
        each.carried or each.sent_at < taken.sent_at for each in refused
    )


def _not_made_good(sent: list[Write], writes: list[Write]) -> list[Write]:
    """Failed writes that the page has hidden, and that nothing later has made up for."""
    never_arrived = [
        each
        for each in writes
        if (each.state == "stopped" or each.is_turned_away)
        and each.carried
        and not each.cause.is_login
    ]
    taken = [each for each in sent if each.succeeded]

    def is_made_good(write: Write) -> bool:
        if write.kind == "beacon" or (write.is_abandoned and not (write.status or write.carried)):
            return True
        if write.kind == "message" and write.is_abandoned:
            return True
        if _in_doubt(write) and _is_deliberate(write) and (write.carried or write.was_repeated):
            return not write.is_same_site and any(each.carried >= write.carried for each in taken)
        is_aside = not write.carried and not (write.is_same_site and write.is_asked_for)
        return any(
            each.carried >= write.carried
            and (each.sent_at > write.sent_at or each.carried or is_aside)
            for each in taken
        )

    failed = [each for each in sent if _in_doubt(each) or _is_refused(each)]
    return [each for each in [*failed, *never_arrived] if not is_made_good(each)]
