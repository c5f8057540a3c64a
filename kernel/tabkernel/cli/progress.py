"""The log and the exit statuses of `tabkernel replay`."""

import sys
import time

from tabkernel.untrusted_text import printable

STOPPED, REFUSED = 1, 2


def log(text: str) -> None:
    """Without a terminal, as from cron, each line has its time."""
    stamp = "" if sys.stderr.isatty() else time.strftime("%Y-%m-%d %H:%M:%S ")
    for line in printable(text).splitlines():
        print(stamp + line, file=sys.stderr, flush=True)
