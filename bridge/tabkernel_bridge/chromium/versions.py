"""The oldest releases of Chromium that work."""

import re

from tabkernel_bridge.core.errors import BrowserError

OLDEST = 140  # Before it, closed shadow roots that come with the HTML are missing without a sign.
OLDEST_FOR_VIDEO = 153


def check_version(product: str, oldest: int, what: str) -> None:
    """`product` is as `Browser.getVersion` has it, such as Chrome/141.0.7390.54."""
    if (major := re.search(r"/(\d+)\.", product)) and int(major[1]) < oldest:
        raise BrowserError(
            "unsupported",
            f"{what} needs Chromium {oldest} or later, and this browser is {product[:60]}.",
            "Update the browser, or name a newer one in TABKERNEL_BROWSER.",
        )
