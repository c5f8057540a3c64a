"""The routes for cells, tabs, downloads and prompts."""

import base64
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import FileResponse, Response

from tabkernel.protocol import DEFAULT_TIMEOUT_MS, Cell, Command
from tabkernel.reference.tools import inlined_schema
from tabkernel.server.endpoint import Asked, Body, Endpoint, Handler, Json, parsed
from tabkernel.server.refusals import Refusal
from tabkernel.server.step_routes import (
    TAB,
    Look,
    StepRoute,
    run_one,
    run_step,
    summary_of,
    with_look,
)
from tabkernel_bridge.commands.screenshots import Format


class _Cell(Body):
    code: str
    timeout_ms: Annotated[float, Field(gt=0, le=86_400_000)] = DEFAULT_TIMEOUT_MS


class _NewTab(Body):
    url: str | None = None
    active: bool = True


class _Execution(Body):
    paused: bool


class _Grant(Body):
    latitude: float | None = None
    longitude: float | None = None
    accuracy: float = 10
    screenshot: Look | None = None


class _Picture(BaseModel):
    format: Format = "png"
    markup: Annotated[str, Field(description="Kinds, with commas between them")] = ""
    area: Literal["viewport", "full_page"] = "viewport"
    cursor: bool = False


class _Downloads(BaseModel):
    state: Literal["in_progress", "completed", "canceled", "failed"] | None = None


async def _cell(asked: Asked) -> Json:
    cell = parsed(_Cell, asked.body)
    reply = await asked.send(Cell(code=cell.code, timeout_ms=cell.timeout_ms, flush_history=True))
    failure = {} if reply.ok else {"error": reply.error_name, "message": reply.error_message}
    return {"ok": reply.ok, **failure, **reply.model_dump(include={"text", "images"})}


async def _done(asked: Asked, type: str, **params: Any) -> Any:
    return (await run_one(asked, type, params, pictures=False))["result"]


def _looking(type: str, key: str | None = None) -> Handler:
    """`key` is the parameter that takes the path's id."""
    return lambda asked: asked.look(type, **({key: asked.id} if key else {}))


def _doing(type: str, key: str | None = None) -> Handler:
    return lambda asked: _done(asked, type, **({key: asked.id} if key else {}))


async def _status(asked: Asked) -> Json:
    return {"ready": True, **await asked.look("get_connection_status")}


async def _new_tab(asked: Asked) -> Any:
    return await _done(asked, "create_tab", **parsed(_NewTab, asked.body).model_dump())


async def _picture(asked: Asked) -> Response:
    query = asked.query(_Picture)
    look = parsed(Look, query.model_dump() | {"markup": query.markup.replace(",", " ").split()})
    picture = await asked.look("take_screenshot", tab_id=asked.id, **look.options() or {})
    return Response(base64.b64decode(picture["data"]), media_type=f"image/{picture['format']}")


async def _dialog(asked: Asked) -> Json:
    dialog = await asked.look("get_dialog", tab_id=asked.id)
    return {"present": bool(dialog), **(dialog or {})}


async def _execution(asked: Asked) -> Any:
    await asked.look("get_tab", tab_id=asked.id)
    if asked.request.method == "POST":
        return await _done(asked, "set_execution", paused=parsed(_Execution, asked.body).paused)
    return await asked.look("get_execution")


async def _downloads(asked: Asked) -> Any:
    return await asked.look("list_downloads", state=asked.query(_Downloads).state)


async def _download_content(asked: Asked) -> Response:
    download = await asked.look("get_download", download_id=asked.id)
    if not (download["path"] and Path(download["path"]).is_file()):
        message = f"The download is {download['state']}, and has no file."
        raise Refusal("not_found", message, "Wait until it is completed, or download it again.")
    name = Path(download["path"]).name
    return FileResponse(download["path"], media_type="application/octet-stream", filename=name)


async def _prompts(asked: Asked, kind: str = "permission") -> list[Json]:
    return [each for each in await asked.look("list_prompts") if each["type"] == kind]


async def _prompt(asked: Asked, kind: str) -> Json:
    for prompt in await _prompts(asked, kind):
        if prompt["id"] == asked.id:
            return prompt
    message = f"No {kind} event with the id {asked.id[:40]!r} is waiting for an answer."
    raise Refusal("not_found", message, "Use `data.id` of the latest such event.")


def _answering(path: str, kind: str, step: StepRoute) -> Endpoint:
    async def answer(asked: Asked) -> Json:
        prompt = await _prompt(asked, kind)
        return await run_one(asked, step.type, step.params(asked.body, prompt["tab_id"]))

    return Endpoint(
        "POST", path, summary_of(step.type), answer, with_look(step.schema()), answers="Step"
    )


async def _permit(asked: Asked) -> Json:
    grant, allow = parsed(_Grant, asked.body), asked.request.url.path.endswith("/grant")
    prompt = await _prompt(asked, "permission")
    tab = {"tab_id": prompt["tab_id"]}
    answer = tab | {"permission": prompt["permission"], "allow": allow}
    steps = [Command(name="respond_to_permission", kwargs=answer)]
    if allow and (grant.latitude, grant.longitude) != (None, None):
        place = tab | grant.model_dump(exclude={"screenshot"})
        steps.insert(0, Command(name="set_geolocation", kwargs=place))
    envelope = await run_step(asked, steps)
    return envelope | {"result": envelope["result"][-1]}


ENDPOINTS = [
    Endpoint("POST", "/execute", "Run a cell.", _cell, inlined_schema(_Cell), answers="Reply"),
    Endpoint("GET", "/browser/status", "Say whether the browser is running.", _status),
    Endpoint(
        "POST",
        "/browser/shutdown",
        "Close the browser. The next call starts another.",
        _doing("disconnect_tab"),
    ),
    Endpoint("GET", "/tabs", "List the tabs.", _looking("list_tabs"), answers="Tabs"),
    Endpoint("POST", "/tabs", "Open a tab.", _new_tab, inlined_schema(_NewTab), answers="Tab"),
    Endpoint("GET", TAB, "Describe a tab.", _looking("get_tab", "tab_id"), answers="Tab"),
    Endpoint("DELETE", TAB, "Close a tab.", _doing("close_tab", "tab_id")),
    Endpoint(
        "POST", f"{TAB}/activate", "Switch to a tab.", _doing("switch_tab", "tab_id"), answers="Tab"
    ),
    Endpoint(
        "GET", f"{TAB}/screenshot", "Get a picture.", _picture, query=_Picture, answers="image/*"
    ),
    Endpoint("GET", f"{TAB}/dialog", "Say whether a dialog is `present`, and which.", _dialog),
    Endpoint("GET", f"{TAB}/execution", summary_of("get_execution"), _execution),
    Endpoint(
        "POST",
        f"{TAB}/execution",
        summary_of("set_execution"),
        _execution,
        inlined_schema(_Execution),
    ),
    Endpoint(
        "GET", "/downloads", "List the downloads.", _downloads, query=_Downloads, answers="List"
    ),
    Endpoint("GET", "/downloads/{id}", "Describe one.", _looking("get_download", "download_id")),
    Endpoint(
        "GET",
        "/downloads/{id}/content",
        "Get its file.",
        _download_content,
        answers="application/octet-stream",
    ),
    Endpoint(
        "POST", "/downloads/{id}/cancel", "Stop it.", _doing("cancel_download", "download_id")
    ),
    _answering("/file-chooser/{id}", "file_chooser", StepRoute("handle_file_chooser")),
    _answering("/select/{id}", "select_open", StepRoute("handle_select")),
    Endpoint("GET", "/permissions", "List the unanswered requests.", _prompts, answers="List"),
    *(
        Endpoint(
            "POST",
            f"/permissions/{{id}}/{verb}",
            f"{verb.title()} a request.",
            _permit,
            inlined_schema(_Grant),
            answers="Step",
        )
        for verb in ("grant", "deny")
    ),
]
