"""Which failed writes are worth a warning."""

from collections.abc import Iterator

from tabkernel_bridge.writes.log import Write


def doubts_to_tell(writes: list[Write], expects_refusals: bool) -> Iterator[str]:
    """Each once, and not of one that the page has repeated with success or is its own affair."""
    for at, write in enumerate(writes):
        if write.is_judged or not (doubt := write.doubt()):
            continue
        write.is_judged = True
        is_unknown = write.state == "lost" or (write.status or 0) >= 500
        is_asked_for = write.is_asked_for and not expects_refusals
        if write.is_same_site or write.carried:
            matters = is_asked_for or (is_unknown and write.kind != "beacon")
        else:  # The page's own API on another site, or else somebody's statistics.
            has_left = write.state != "stopped"
            matters = is_asked_for and has_left and not any(each.succeeded for each in writes)
        if matters and not any(each.succeeded and each.repeats(write) for each in writes[at + 1 :]):
            yield doubt
