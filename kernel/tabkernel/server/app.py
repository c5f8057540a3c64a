"""Joins the routes, MCP and the page into one ASGI application."""

import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from tabkernel.mcp.server import McpServer
from tabkernel.server import browser_routes, history_routes, live_routes, review_routes, step_routes
from tabkernel.server.endpoint import Endpoint, Service
from tabkernel.server.guard import LARGEST_BODY, Guard
from tabkernel.server.openapi import PREFIX, description
from tabkernel.server.refusals import Refusal, json_response

ENDPOINTS = [
    *browser_routes.ENDPOINTS,
    *step_routes.ENDPOINTS,
    *history_routes.ENDPOINTS,
    *review_routes.ENDPOINTS,
    *live_routes.ENDPOINTS,
]
# The SDK would end a session after 30 minutes, and few clients then begin another by themselves.
_MCP_IDLE_SECONDS = 30 * 86_400
_PAGE = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def _route(service: Service, path: str, by_method: dict[str, Endpoint]) -> Route:
    async def serve(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        return await by_method[method].serve(service, request)

    return Route(PREFIX + path, serve, methods=list(by_method))


def _constant(path: str, value: Any) -> Route:
    async def serve(request: Request) -> Response:
        return json_response(value)

    return Route(path, serve)


def _file(path: str, file: Path) -> Route:
    return Route(path, lambda _: FileResponse(file, media_type=_MEDIA_TYPES[file.suffix]))


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = Refusal(
        "method_not_allowed" if error.status_code == 405 else "not_found",
        f"There is no route {request.method} {request.scope['path'][:100]}.",
        f"{PREFIX}/openapi.json lists them.",
    ).response()
    response.headers.update(error.headers or {})
    return response


def application(service: Service, mcp: McpServer, token: str) -> Guard:
    manager = StreamableHTTPSessionManager(
        mcp.server, max_request_body_size=LARGEST_BODY, session_idle_timeout=_MCP_IDLE_SECONDS
    )

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(service.pool.close)
            await stack.enter_async_context(manager.run())
            yield

    by_path: dict[str, dict[str, Endpoint]] = {}
    for each in ENDPOINTS:
        by_path.setdefault(each.path, {})[each.method] = each
    described = description(ENDPOINTS)
    routes = [
        *(_route(service, path, by_method) for path, by_method in by_path.items()),
        Route("/mcp", StreamableHTTPASGIApp(manager)),
        _constant("/health", {"status": "ok", "version": version("tabkernel")}),
        *(_constant(f"{prefix}/openapi.json", described) for prefix in ("", PREFIX)),
        _file("/", _PAGE / "index.html"),
        *(_file(f"/page/{file.name}", file) for file in _PAGE.iterdir()),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: _no_route})
    app.router.redirect_slashes = False
    return Guard(app, token)
