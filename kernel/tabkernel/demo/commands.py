"""The demo shop."""

import functools
from typing import TYPE_CHECKING

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import command

if TYPE_CHECKING:
    from tabkernel.demo.shop import Shop


@functools.cache
def _shop() -> "Shop":
    from tabkernel.demo.shop import Shop

    return Shop().__enter__()


@command(
    "serve_demo",
    needs="nothing",
    keywords="practice tutorial sample",
    example='smart.navigate(bridge.send("serve_demo")["url"])',
)
async def serve_demo(call: Call) -> dict[str, str]:
    """Serve a small shop on localhost, to try things on. Returns its `url`, and a `rival`'s.

    Sign in as demo@example.com, with the password lamp-light.
    """
    return {"url": _shop().url, "rival": f"{_shop().url}rival"}
