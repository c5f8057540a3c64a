"""The routes that are one step each, and answer with the step envelope."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tabkernel import protocol
from tabkernel.protocol import Command
from tabkernel.reference.tools import inlined_schema, parameters_schema
from tabkernel.server.endpoint import Asked, Body, Endpoint, Json, parsed
from tabkernel.server.refusals import Refusal
from tabkernel_bridge.commands.screenshots import Format, Markup
from tabkernel_bridge.core.registry import commands, distinct_commands

TAB = "/tabs/{id}"
_NUMBER = {"type": "number"}
_DRAG_ENDS = {"source": "start", "target": "end"}


class Look(Body):
    """How to take a picture."""

    format: Format = "jpeg"
    markup: list[Markup] | Markup | bool = False
    area: Literal["viewport", "full_page", "none"] = "viewport"
    cursor: bool = False

    def options(self) -> Json | None:
        options = self.model_dump(exclude={"area"}) | {"full_page": self.area == "full_page"}
        return None if self.area == "none" else options


class _Action(BaseModel):
    model_config = ConfigDict(extra="allow")
    type: str


class _Batch(Body):
    actions: Annotated[list[_Action], Field(min_length=1, max_length=100)]


def with_look(schema: Json) -> Json:
    return schema | {"properties": schema["properties"] | {"screenshot": inlined_schema(Look)}}


async def run_step(asked: Asked, steps: list[Command], pictures: bool = True) -> Json:
    """Without `pictures`, it has none unless the request asks for them."""
    wanted = asked.body.get("screenshot")
    look = parsed(Look, wanted or {}).options() if pictures or wanted is not None else None
    return (await asked.send(protocol.Step(commands=steps, screenshot=look))).model_dump()


async def run_one(asked: Asked, type: str, params: Json, pictures: bool = True) -> Json:
    given = {name: value for name, value in params.items() if name != "screenshot"}
    envelope = await run_step(asked, [Command(name=type, kwargs=given)], pictures)
    return envelope | {"result": envelope["result"][0]}


@dataclass(frozen=True)
class StepRoute:
    """A command under a tab. `result_as` names a result that is not an object."""

    type: str
    fixed: Json = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    result_as: str | None = None

    def params(self, body: Json, tab_id: str) -> Json:
        params = {self.renames.get(name, name): value for name, value in body.items()}
        for name, end in _DRAG_ENDS.items() if self.type == "browser_drag" else ():
            if f"{end}_x" in params:
                params[name] = [params.pop(f"{end}_x"), params.pop(f"{end}_y", None)]
        takes_tab = "tab_id" in commands("bridge")[self.type].model.model_fields
        return params | self.fixed | ({"tab_id": tab_id} if takes_tab else {})

    def schema(self) -> Json:
        schema = parameters_schema(commands("bridge")[self.type])
        ours = {theirs: name for name, theirs in self.renames.items()}
        properties = {
            ours.get(name, name): each
            for name, each in schema["properties"].items()
            if name not in (*self.fixed, "tab_id")
        }
        if "selector" in properties:
            properties |= {"ref": {"type": "string"}, "x": _NUMBER, "y": _NUMBER}
        for end in _DRAG_ENDS.values() if self.type == "browser_drag" else ():
            properties |= {f"{end}_x": _NUMBER, f"{end}_y": _NUMBER}
        optional = ("selector", *_DRAG_ENDS, *self.fixed)
        required = [ours.get(n, n) for n in schema.get("required", ()) if n not in optional]
        return {"type": "object", "properties": properties, "required": required}

    async def __call__(self, asked: Asked) -> Json:
        envelope = await run_one(asked, self.type, self.params(asked.body, asked.id))
        return envelope | (
            {"result": {self.result_as: envelope["result"]}} if self.result_as else {}
        )


_STEPS = {
    "navigate": StepRoute("browser_navigate"),
    "back": StepRoute("browser_back"),
    "forward": StepRoute("browser_forward"),
    "reload": StepRoute("browser_reload"),
    "stop": StepRoute("browser_stop"),
    "click": StepRoute("browser_click"),
    "move": StepRoute("browser_hover"),
    "scroll": StepRoute("browser_scroll"),
    "drag": StepRoute("browser_drag"),
    "slider": StepRoute("browser_slider"),
    "clear_text": StepRoute("browser_clear_text"),
    "type": StepRoute("browser_type"),
    "keyboard/press": StepRoute("browser_press_key", {"action": "press"}),
    "keyboard/down": StepRoute("browser_press_key", {"action": "down"}),
    "keyboard/up": StepRoute("browser_press_key", {"action": "up"}),
    "execute": StepRoute("browser_evaluate", renames={"script": "expression"}, result_as="value"),
    "text": StepRoute("get_text", result_as="text"),
    "wait": StepRoute("browser_wait"),
    "wait_for_network": StepRoute("wait_for_network_idle"),
    "dialog/accept": StepRoute("handle_dialog", {"accept": True}),
    "dialog/dismiss": StepRoute("handle_dialog", {"accept": False}),
}


async def _batch(asked: Asked) -> Json:
    steps = []
    for action in parsed(
        _Batch, {k: v for k, v in asked.body.items() if k != "screenshot"}
    ).actions:
        step = _STEPS.get(action.type) or StepRoute(action.type)
        if step.type not in commands("bridge"):
            suggestion = f"Use a bridge type, or one of: {', '.join(_STEPS)}. Nothing was done."
            raise Refusal("invalid_argument", f"There is no action {step.type[:60]!r}.", suggestion)
        steps.append(
            Command(name=step.type, kwargs=step.params(action.model_extra or {}, asked.id))
        )
    return await run_step(asked, steps)


async def _screenshot(asked: Asked) -> Json:
    """Its options may stand under `screenshot`, as for an action, or by themselves."""
    look = parsed(Look, asked.body.get("screenshot", asked.body))
    params = (look.options() or {}) | {"tab_id": asked.id}
    envelope = await run_one(
        Asked(asked.service, asked.request, {}), "take_screenshot", params, False
    )
    picture = envelope["result"]
    about = {name: value for name, value in picture.items() if name != "data"}
    return envelope | {"result": about, "screenshot_after": picture}


async def _command(asked: Asked) -> Json:
    type = asked.request.url.path.rpartition("/")[2]
    known = commands("bridge").get(type)
    return await run_one(asked, type, asked.body, pictures=bool(known and known.acts))


def summary_of(type: str) -> str:
    return commands("bridge")[type].summary


def _post(path: str, summary: str, handler: Any, body: Json) -> Endpoint:
    return Endpoint("POST", path, summary, handler, with_look(body), answers="Step")


ENDPOINTS = [
    *(
        _post(f"{TAB}/{name}", summary_of(step.type), step, step.schema())
        for name, step in _STEPS.items()
    ),
    _post(
        f"{TAB}/batch",
        "Do several actions as one step. Each has a `type`: the end of a route, or a bridge type.",
        _batch,
        inlined_schema(_Batch),
    ),
    _post(
        f"{TAB}/screenshot", "Take a picture.", _screenshot, {"type": "object", "properties": {}}
    ),
    *(
        _post(f"/commands/{each.type}", summary_of(each.type), _command, parameters_schema(each))
        for each in distinct_commands()
    ),
    _post("/commands/{type}", "Run any command.", _command, {"type": "object", "properties": {}}),
]
