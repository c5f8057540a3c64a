"""Sessions on a Jupyter Server, Kernel Gateway or Enterprise Gateway."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tabkernel.errors import SessionError

if TYPE_CHECKING:
    from tabkernel.connect.gateway.client import GatewaySession


def gateway_client(
    url: str, name: str | None = None, on_output: Callable[[str, Any], None] | None = None
) -> "GatewaySession":
    if not find_spec("jupyter_server"):
        remedy = "Install it: pip install 'tabkernel[gateway]'"
        raise SessionError("unsupported", "A gateway needs jupyter_server.", remedy)
    from tabkernel.connect.gateway.client import GatewaySession

    return GatewaySession(url, name, on_output)
