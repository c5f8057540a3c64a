"""One definition for each route, from which its handler and its OpenAPI entry both come."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from tabkernel import protocol
from tabkernel.connect.pool import SESSION_HEADER, Pool
from tabkernel.server.guard import LARGEST_BODY, too_large
from tabkernel.server.refusals import Refusal, json_response
from tabkernel.settings import Settings
from tabkernel_bridge.core.errors import CodedError, unexpected

Json = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)
Handler = Callable[["Asked"], Awaitable[Any]]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Service:
    settings: Settings
    pool: Pool
    pause: bool


def parsed(model: type[Model], values: Any) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))[:80]}: {e['msg']}." for e in error.errors()[:5]]
        takes = f"It takes {', '.join(model.model_fields)}."
        raise Refusal("invalid_argument", " ".join(faults).removeprefix(": "), takes) from None


@dataclass(frozen=True)
class Asked:
    service: Service
    request: Request
    body: Json

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def query(self, model: type[Model]) -> Model:
        return parsed(model, dict(self.request.query_params))

    async def send(self, request: protocol.Request[protocol.Reply]) -> protocol.Reply:
        """Merely reading from a named session does not put it into step mode."""
        name = self.request.query_params.get("session") or self.request.headers.get(SESSION_HEADER)
        only_reads = self.request.method in ("GET", "HEAD")
        step = self.service.pause and not (name and only_reads)
        return await self.service.pool.request(name, request, step)

    async def look(self, type: str, **params: Any) -> Any:
        return (await self.send(protocol.Query(name=type, kwargs=params))).value


@dataclass(frozen=True)
class Endpoint:
    """`answers` names a schema of openapi.py, or a media type."""

    method: str
    path: str
    summary: str
    handler: Handler
    body: Json | None = None
    query: type[BaseModel] | None = None
    answers: str = "Object"
    in_session: bool = True

    async def serve(self, service: Service, request: Request) -> Response:
        try:
            asked = Asked(service, request, await _json_body(request))
            answer = await _while_connected(request, self.handler(asked))
        except Refusal as refusal:
            return refusal.response()
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            coded = error if isinstance(error, CodedError) else unexpected(error, "The request")
            return Refusal(coded.code, coded.message, coded.suggestion, coded.details).response()
        return answer if isinstance(answer, Response) else json_response(answer)


async def _json_body(request: Request) -> Json:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > LARGEST_BODY:
            raise too_large()
    remedy = 'Send one JSON object in UTF-8, such as {"selector": "#go"}.'
    try:
        body = from_json(content.strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal("invalid_argument", f"The body is not JSON: {error}.", remedy) from None
    if not isinstance(body, dict):
        raise Refusal("invalid_argument", "The body is not an object.", remedy)
    return body


async def _while_connected(request: Request, work: Awaitable[Any]) -> Any:
    """A client that hangs up has its command or cell stopped."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when="FIRST_COMPLETED")
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
