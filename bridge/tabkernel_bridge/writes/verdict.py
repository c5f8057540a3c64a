"""What a replay's writes say about whether the site has its data."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal
from urllib.parse import urlsplit

from tabkernel_bridge.writes.log import Write

# How the last step ended: with every check passed, with the page turning the input down, or not.
Ending = Literal["passed", "turned_down", "failed"]
_GATEWAY_ERRORS = (502, 504)  # The server behind may still be at work.
_CREATED = 201
# Chromium sends a request again after these, and reports nothing of that if it fails too.
_BROKEN = re.compile("EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|ABORTED)")


@dataclass(frozen=True)
class End:
    """What is known of a replay's end besides its writes."""

    step: int
    ending: Ending
    asks_for_login: bool
    saves_by_post: bool  # In its recording a button sent a form, other than a login's.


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
    if write.state == "stopped" or write.cause.is_login:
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


def judge(writes: list[Write], end: End) -> Verdict:
    step, ending = end.step, end.ending
    turned_away = [each for each in writes if _is_turned_away(each, end)]
    writes = [each for each in writes if each not in turned_away]
    submitted, sent = any(map(_may_have_left, writes)), of_the_row(writes)
    if end.saves_by_post:  # Then a GET form before that is a search.
        searches = [*takewhile(lambda e: e.method == "GET" or not _is_deliberate(e), sent)]
        sent = [e for e in sent if not (e in searches and e.method == "GET" and not _in_doubt(e))]
    if ending == "passed":
        stopped = [each for each in writes if each.state == "stopped"]
        if not (faulty := _not_made_good(sent, stopped + turned_away)):
            return Verdict(submitted)
        if doubtful := [*filter(_in_doubt, faulty)]:
            return _doubted(doubtful)
        step = faulty[-1].cause.step
    elif doubtful := [*filter(_in_doubt, sent)]:
        return _doubted(doubtful)
    refused = [e for e in [*filter(_is_refused, sent), *turned_away] if e.cause.step == step]
    refusal = (refused[-1].doubt() or "The site asked for a login.") if refused else None
    if ending == "passed" and not refusal:
        refusal = faulty[-1].doubt()
    for each in sent:
        if not _is_refused(each) and not _was_in_vain(each, step, refused, end):
            doubt = f"The site had taken {each.name}, so it may have all or a part of the data."
            return Verdict(submitted, doubt, refusal)
    return Verdict(submitted, None, refusal)


def _is_turned_away(write: Write, end: End) -> bool:
    """A form that signs a user up leads to the login page too, and then the replay goes on."""
    if write.kind == "form" and write.status != 401:
        return write.is_turned_away and end.asks_for_login and write.cause.step == end.step
    return write.is_turned_away and not write.cause.is_login


def _was_in_vain(taken: Write, step: int, refused: list[Write], end: End) -> bool:
    """Whether the site's refusal covers a write that it answered as usual."""
    if taken.status == _CREATED:
        return False
    if not _is_deliberate(taken):  # It asked for suggestions, or checked a field.
        may_be_a_save = taken.method in ("PUT", "PATCH", "DELETE") or not end.saves_by_post
        return not may_be_a_save and (bool(refused) or end.ending == "turned_down")
    if taken.cause.step != step:
        return False
    if not refused:  # Many sites turn a form down with the status 200.
        leads_on = urlsplit(taken.location).path not in ("", urlsplit(taken.page).path)
        return end.ending == "turned_down" and not leads_on
    # It fetched a token first, or drew the page again after.
    return not taken.carried and any(
        each.carried or each.sent_at < taken.sent_at for each in refused
    )


def _not_made_good(sent: list[Write], never_arrived: list[Write]) -> list[Write]:
    """Failed writes that the page has hidden, and that nothing later has made up for."""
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
    return [
        each
        for each in [*failed, *(e for e in never_arrived if e.carried)]
        if not is_made_good(each)
    ]
