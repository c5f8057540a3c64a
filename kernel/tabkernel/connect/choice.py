"""Chooses the client for a session: on a gateway, named or private."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from tabkernel import settings
from tabkernel.connect.client import OnOutput, SessionClient
from tabkernel.connect.local import NamedClient, PrivateClient
from tabkernel.errors import SessionError

if TYPE_CHECKING:
    from tabkernel.connect.gateway.client import GatewayClient


def session_client(name: str | None = None, on_output: OnOutput | None = None) -> SessionClient:
    if urls := settings.gateways():
        return gateway_client(urls[0], name, on_output)
    return NamedClient(name, on_output) if name else PrivateClient(on_output)


def gateway_client(
    url: str, name: str | None = None, on_output: OnOutput | None = None
) -> "GatewayClient":
    if not find_spec("jupyter_server"):
        remedy = "Install it: pip install 'tabkernel[gateway]'"
        raise SessionError("unsupported", "A gateway needs jupyter_server.", remedy)
    from tabkernel.connect.gateway.client import GatewayClient

    return GatewayClient(url, name, on_output)
