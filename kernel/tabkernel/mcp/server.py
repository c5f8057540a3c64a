"""The MCP server. It only carries calls to sessions, which compose the replies."""

import asyncio
import itertools
import re
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tabkernel import protocol, settings
from tabkernel.connect.pool import SESSION_HEADER, Pool
from tabkernel.errors import SettingsError
from tabkernel.framing import Notice
from tabkernel.mcp.running import Running
from tabkernel.reference.mcp_tools import INSTRUCTIONS, TOOLS
from tabkernel.state.directory import NAME
from tabkernel_bridge.core.errors import CodedError
from tabkernel_bridge.policy.files import Files

_PROGRESS_SECONDS = 1
_STILL_WAITING = (
    "The cell is waiting for the user to allow or refuse a write, and nothing has been sent. It "
    'goes on when they answer. Call execute with code="" to go on waiting for its result.'
)
_NOT_RUN = "This is the result of the earlier call, which had waited. The new one was not run."
_MS_FOR_A_SKILL = 600_000


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _InSession(_Arguments):
    session: Annotated[str, Field(pattern=f"^({NAME})?$")] | None = None


class _Execute(_InSession):
    code: str
    timeout_ms: Annotated[float, Field(gt=0, le=86_400_000)] | None = None


class _ConnectTab(_InSession):
    url: str | None = None
    tab_id: str | None = None


class _Command(_InSession):
    model_config = ConfigDict(extra="allow")  # The session checks them, as it does for a cell.


class _Search(_Arguments):
    query: Annotated[str, Field(max_length=2000)]
    limit: Annotated[int, Field(ge=1)] | None = None


_ARGUMENTS: dict[str, type[_Arguments]] = {
    "execute": _Execute,
    "search": _Search,
    "connect_tab": _ConnectTab,
}


def _result(text: str, failed: bool, images: Sequence[protocol.Image] = ()) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)] if text else []
    for image in images:
        content.append(types.ImageContent(type="image", data=image.data, mime_type=image.type))
    return types.CallToolResult(content=content, is_error=failed)


class McpServer:
    def __init__(
        self, pool: Pool, full: bool, step: bool, max_tools: int | None = None, skills: bool = False
    ) -> None:
        self._offers_skills = skills
        self._max_tools = max_tools
        self._step = step
        self._full = full
        self._pool = pool
        self._waiting: dict[str, Running] = {}  # By session: the call that waits for a person.
        self._id = uuid.uuid4().hex
        self.server = Server(
            "tabkernel",
            version=version("tabkernel"),
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def serve_stdio(self) -> None:
        try:
            async with stdio_server() as (reader, writer):
                await self.server.run(reader, writer, self.server.create_initialization_options())
        finally:
            await self._pool.close()

    async def _list_tools(self, context: Any, params: Any) -> types.ListToolsResult:
        asked = context.request.query_params.get("max_tools", "") if context.request else ""
        most = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else self._max_tools
        tools, skills = [*self._tools().values()], [tool for tool, _ in self._skills().values()]
        tools[len(TOOLS) : len(TOOLS)] = skills
        listed = tools[: max(most, len(TOOLS)) if most else None]
        return types.ListToolsResult(tools=[*map(types.Tool.model_validate, listed)])

    def _tools(self) -> dict[str, dict[str, Any]]:
        if not self._full:
            return {tool["name"]: tool for tool in TOOLS}
        from tabkernel.reference.tools import full_tools  # Loading every command takes a while.

        return full_tools()

    def _skills(self) -> dict[str, tuple[dict[str, Any], Callable[[dict[str, Any]], str]]]:
        """By name: each tool, and what writes the cell for its arguments."""
        if not (self._offers_skills and (files := _files())):
            return {}
        from tabkernel.skills import folder, offering

        pairs = ((offering.tool_of(e), partial(offering.code_for, e)) for e in folder.saved(files))
        return {tool["name"]: (tool, code_for) for tool, code_for in pairs}

    async def _call_tool(
        self, context: Any, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in self._tools() and (skill := self._skills().get(params.name)):
            given = params.arguments or {}
            if missing := [n for n in skill[0]["inputSchema"]["required"] if given.get(n) is None]:
                return _result(f"invalid_argument: {params.name} needs {', '.join(missing)}.", True)
            cell = {"code": skill[1](given), "timeout_ms": _MS_FOR_A_SKILL}
            params = types.CallToolRequestParams(name="execute", arguments=cell)
        model = _ARGUMENTS.get(params.name, _Command)
        if params.name not in self._tools():
            return _result(
                f"There is no tool {params.name[:60]!r}. Use {', '.join(_ARGUMENTS)}.", True
            )
        try:
            arguments = model.model_validate(params.arguments or {})
        except ValidationError as error:
            faults = [f"{str(e['loc'][0])[:60]!r}: {e['msg']}" for e in error.errors()[:5]]
            takes = ", ".join(model.model_fields)
            return _result(
                f"invalid_argument: {'; '.join(faults)}. {params.name} takes {takes}.", True
            )
        if isinstance(arguments, _Search):
            return _result(_search(arguments), False)
        assert isinstance(arguments, _InSession)
        if request := context.request:  # Over HTTP, a client can name its session once.
            named = request.query_params.get("session") or request.headers.get(SESSION_HEADER)
            arguments.session = arguments.session or named
        wanted = self._request(params.name, arguments, self._reader(context))
        if (running := self._waiting.pop(key := arguments.session or "", None)) is None:
            running = Running(context)
            running.start(partial(self._pool.request, arguments.session, wanted, self._step))
        elif not params.input_responses and getattr(wanted, "code", "?").strip():
            running.notices.append(Notice("note", _NOT_RUN))
        running.take_answers(params.input_responses)
        reporting = asyncio.create_task(_report_progress(context, running.notices))
        try:
            reply = await running.outcome()
        except CodedError as error:
            return _result(f"{error.code}: {error.message} {error.suggestion}", True)
        except asyncio.CancelledError:
            running.reply.cancel()
            raise
        finally:
            reporting.cancel()
        if not isinstance(reply, protocol.CellReply):
            self._waiting[key] = running
            return reply or _result(_STILL_WAITING, False)
        notes = {
            f"Note: {each.text}"
            for each in running.notices
            if each.topic in ("similar_name", "note")
        }
        return _result("\n".join(filter(None, [reply.text, *notes])), not reply.ok, reply.images)

    def _reader(self, context: Any) -> str:
        """Names the client. Over HTTP with no MCP session, only its connection tells it apart."""
        if not (request := context.request):
            return self._id
        return f"{self._id} {request.headers.get('mcp-session-id') or request.client}"

    def _request(
        self, tool: str, arguments: _InSession, reader: str
    ) -> protocol.Request[protocol.CellReply]:
        if isinstance(arguments, _Execute):
            limit = arguments.timeout_ms or protocol.DEFAULT_TIMEOUT_MS
            return protocol.Cell(code=arguments.code, timeout_ms=limit, reader=reader)
        if isinstance(arguments, _ConnectTab):
            return protocol.ConnectTab(url=arguments.url, tab_id=arguments.tab_id, reader=reader)
        return protocol.Tool(
            command=protocol.Command(name=tool, kwargs=arguments.model_extra or {})
        )


def _files() -> Files | None:
    try:
        chosen = settings.load()
    except SettingsError:  # execute reports it.
        return None
    return Files(chosen.workspace, [], chosen.skill_paths)


def _search(arguments: _Search) -> str:
    from tabkernel.reference.lookup import search  # It loads every command, which takes a while.

    return search(arguments.query, arguments.limit or 5, _files())


async def _report_progress(context: Any, notices: list[Notice]) -> None:
    """Some clients extend their time limit for a call that shows signs of life."""
    for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        said = "".join(f". {each.text}" for each in notices if each.topic == "waiting")
        await context.session.report_progress(seconds, None, f"Running for {seconds} s{said}")
