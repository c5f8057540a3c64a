"""One gateway's kernels, through jupyter_server's gateway client."""

import contextlib
import hashlib
import json
import logging
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from jupyter_server.gateway.gateway_client import GatewayClient as JupyterGateway
from jupyter_server.gateway.gateway_client import GatewayTokenRenewerBase
from jupyter_server.gateway.managers import GatewayKernelManager
from tornado.httpclient import HTTPClientError
from tornado.web import HTTPError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tabkernel.errors import SessionError
from tabkernel.state.files import private_folder, write_private

_FORMAT = 1
_QUIET = logging.Logger("gateway", logging.CRITICAL)
_token: ContextVar[str | None] = ContextVar("token", default=None)


class _TokenOfThisCall(GatewayTokenRenewerBase):
    """The gateway client is one for the whole process, and we may use several gateways."""

    def get_token(
        self, auth_header_key: str, auth_scheme: str | None, auth_token: str, **_: Any
    ) -> str:
        return auth_token if (ours := _token.get()) is None else ours


class Gateway:
    def __init__(self, url: str, token: str | None, home: Path) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.netloc:
            remedy = "Write it as http://host:8888."
            raise SessionError("invalid_argument", "The gateway is no http address.", remedy)
        path = parts.path.rstrip("/").removesuffix("/lab").removesuffix("/tree")
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        self.token = parse_qs(parts.query).get("token", [token or ""])[0]
        self._names = home / "gateways" / hashlib.sha256(self.url.encode()).hexdigest()[:16]
        self._manager: Any = GatewayKernelManager(log=_QUIET)  # type: ignore[no-untyped-call]
        self._manager.kernels_url = f"{self.url}/api/kernels"
        JupyterGateway.instance().gateway_token_renewer = _TokenOfThisCall()

    @contextlib.contextmanager
    def _asking(self) -> Iterator[None]:
        reset = _token.set(self.token)
        try:
            yield
        except (
            HTTPError,
            HTTPClientError,
            OSError,
            WebSocketException,
            ValueError,
            KeyError,
        ) as error:
            raise self._fault(error) from None
        finally:
            _token.reset(reset)

    def _fault(self, error: Exception) -> SessionError:
        if getattr(error, "status_code", None) in (401, 403):
            fault = "refused the token" if self.token else "asks for a token"
            remedy = "Give its token with --gateway-token, or as ?token= in its address."
            return SessionError("policy_denied", f"The gateway {self.url} {fault}.", remedy)
        cause = error.__cause__ or error
        answer = getattr(getattr(cause, "response", None), "body", b"").decode(errors="replace")
        return SessionError(
            "network_error",
            f"The gateway {self.url} failed: {f'{cause} {answer[:200]}'.strip()}.",
            "Check that it is running at that address, and has tabkernel installed.",
        )

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._names.glob("*.json"))

    def record(self, name: str) -> Path:
        return private_folder(self._names) / f"{name}.json"

    async def find(self, name: str) -> bool:
        """Whether the kernel that has this name is still there."""
        if not (file := self.record(name)).exists():
            return False
        if not (found := await self.attach(json.loads(file.read_bytes())["kernel_id"])):
            file.unlink()
        return found

    async def attach(self, kernel_id: str) -> bool:
        with self._asking():
            await self._manager.start_kernel(kernel_id=kernel_id)
        return bool(self._manager.has_kernel)

    @property
    def kernel_id(self) -> str:
        return str(self._manager.kernel_id)

    async def start(self, name: str | None) -> None:
        with self._asking():
            await self._manager.start_kernel(kernel_name="tabkernel")
        if name:
            kept = {"format": _FORMAT, "kernel_id": self.kernel_id}
            write_private(self.record(name), json.dumps(kept).encode())

    async def channels(self) -> ClientConnection:
        """Not the gateway client's own channels, which send no token and wait in a busy loop."""
        with self._asking():
            return await connect(
                f"ws{self._manager.kernel_url.removeprefix('http')}/channels",
                additional_headers={"Authorization": f"token {self.token}"},
                open_timeout=120,
                max_size=None,
                proxy=None,
                ping_timeout=60,
            )

    async def shut_down(self) -> None:
        with self._asking():
            await self._manager.shutdown_kernel()
