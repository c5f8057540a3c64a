"""One definition per command. Its names, validation, help and search entry all come from it."""

import builtins
import functools
import importlib
import inspect
import textwrap
import warnings
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    ValidationError,
    WithJsonSchema,
    create_model,
)

from tabkernel_bridge.core.errors import BrowserError, closest, letters
from tabkernel_bridge.core.secrets import Secret

Surface = Literal["smart", "bridge"]
Target = str | tuple[float, float]
_SECRET_SCHEMA = {
    "type": "object",
    "properties": {"$secret": {"type": "string"}},
    "required": ["$secret"],
    "description": "A stored password, by name",
}
Text = Annotated[InstanceOf[Secret], WithJsonSchema(_SECRET_SCHEMA)] | str
Milliseconds = Annotated[float, Field(ge=0, le=86_400_000)]
Count = Annotated[int, Field(ge=1)]
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])

_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Command:
    """A handler takes a `Call` and then the parameters as `smart` spells them.

    `renames` maps the bridge's spellings to those. Either surface accepts both. One that `acts`
    returns an outcome, and what one `reads` is a skill's data. `variables` are the arguments that
    a skill makes parameters of. `requires` names a capability of the browser. In step mode, the
    page is thawed for one that `runs_page`. In a cell a result prints as plain lines, with only the
    size of its `bulky` keys, unless it is `verbatim` because its shape is the page's.
    """

    handler: Callable[..., Awaitable[Any]]
    type: str
    smart: str | None = None
    aliases: tuple[str, ...] = ()
    renames: dict[str, str] = field(default_factory=dict)
    example: str = ""
    keywords: str = ""
    timeout: int = 5000
    needs: Literal["page", "tab", "browser", "nothing"] = "page"
    acts: bool = False
    reads: bool = False
    awaits_data: bool = False  # It first waits for what the page is still fetching.
    types: bool = False  # A password that is entered while it runs is the agent's, not a person's.
    recorded: bool = False
    shapes_run: bool = False  # It is not recorded, but a replay without it would differ.
    is_logged: bool = True  # In the history. Otherwise only if it fails.
    variables: tuple[str, ...] = ()
    effect: Literal["none", "changes", "destroys"] = "changes"
    requires: str | None = None
    runs_page: bool = True
    returns: Literal["data", "image", "sections", "tab"] = "data"
    verbatim: bool = False
    bulky: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [self.type, *self.aliases, *([self.smart] if self.smart else [])]

    @property
    def topic(self) -> str:
        return self.handler.__module__

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.handler) or ""

    @functools.cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.handler).parameters.items())[1:])

    @functools.cached_property
    def positional(self) -> dict[str, inspect.Parameter]:
        return {k: v for k, v in self.parameters.items() if v.kind is not v.KEYWORD_ONLY}

    @functools.cached_property
    def model(self) -> builtins.type[BaseModel]:
        fields: dict[str, Any] = {"timeout": (Milliseconds, self.timeout)}
        if self.needs in ("page", "tab"):
            fields["tab_id"] = (str | None, None)
        if self.acts:
            fields |= {"settle": (bool, True), "until": (str | None, None)}
        for name, parameter in self.parameters.items():
            default = ... if parameter.default is parameter.empty else parameter.default
            rest = parameter.kind is parameter.VAR_POSITIONAL
            fields[name] = (list[Any], []) if rest else (parameter.annotation, default)
        with warnings.catch_warnings(action="ignore"):  # A parameter may be called "schema".
            return create_model(self.type, __config__=_CONFIG, **fields)

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        return {k: v.default for k, v in self.model.model_fields.items() if not v.is_required()}

    def spelling(self, surface: Surface) -> dict[str, str]:
        """The parameters that have another name there."""
        return {ours: theirs for theirs, ours in self.renames.items() if surface == "bridge"}

    @property
    def summary(self) -> str:
        return " ".join(self.doc.partition("\n\n")[0].split())

    def signature(self, surface: Surface) -> str:
        spelling = self.spelling(surface)
        shown = []
        for name, parameter in self.parameters.items():
            text = spelling.get(name, name)
            if parameter.kind is parameter.VAR_POSITIONAL:
                text = f"*{text}" if surface == "smart" else f"{text}=[]"
            elif parameter.default is not parameter.empty:
                text += f"={parameter.default!r}"
            shown.append(text)
        if surface == "smart":
            return f"smart.{self.smart}({', '.join(shown)})"
        return f"bridge.send({', '.join([repr(self.type), *shown])})".replace("'", '"')

    def bind(self, surface: Surface, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Validated arguments by name, the common ones (such as timeout) included."""
        try:
            return self._bind(surface, args, kwargs)
        except BrowserError as error:
            error.suggestion += f"Call it as {self.signature(surface)}."
            error.details["usage"] = self.signature(surface)
            raise

    def _bind(self, surface: Surface, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        values = self._by_position(args)
        for name, value in self._respelt(kwargs):
            if name in values:
                raise BrowserError("invalid_argument", f"{name} was given twice.", "")
            if name not in self.model.model_fields:
                nearest = closest(name, [*self.model.model_fields, *self.renames])
                hint = f"Did you mean {nearest}? " if nearest else ""
                raise BrowserError(
                    "invalid_argument", f"There is no parameter {name[:60]!r}.", hint
                )
            values[name] = value
        if values.get("timeout", 0) is None:
            del values["timeout"]
        try:
            return dict(self.model.model_validate(values))
        except ValidationError as error:
            raise BrowserError("invalid_argument", self._faults(surface, error), "") from None

    def invoke(self, call: object, values: dict[str, Any]) -> Awaitable[Any]:
        args: list[Any] = []
        for name, parameter in self.positional.items():
            args += values[name] if parameter.kind is parameter.VAR_POSITIONAL else [values[name]]
        named = {name: values[name] for name in self.parameters if name not in self.positional}
        return self.handler(call, *args, **named)

    def _by_position(self, args: list[Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for position, (name, parameter) in enumerate(list(self.positional.items())[: len(args)]):
            if parameter.kind is parameter.VAR_POSITIONAL:
                return values | {name: args[position:]}
            values[name] = args[position]
        if len(args) > len(values):
            raise BrowserError("invalid_argument", f"{len(args)} arguments are too many.", "")
        return values

    def _respelt(self, kwargs: dict[str, Any]) -> list[tuple[str, Any]]:
        given = dict(kwargs)
        pairs: list[tuple[str, Any]] = []
        if self.renames.get("selector") == "target":
            if "ref" in given:
                pairs.append(("target", f"ref={str(given.pop('ref')).removeprefix('ref=')}"))
            if "x" in given and "y" in given:
                pairs.append(("target", (given.pop("x"), given.pop("y"))))
        return pairs + [(self.renames.get(name, name), value) for name, value in given.items()]

    def _faults(self, surface: Surface, error: ValidationError) -> str:
        spelling = self.spelling(surface)
        faults: dict[str, str] = {}
        for fault in error.errors(include_input=False):
            name = str(fault["loc"][0])
            if fault["type"] != "is_instance_of":
                missing = fault["type"] == "missing" and len(fault["loc"]) == 1
                text = "is required" if missing else fault["msg"].removeprefix("Input ")
                faults.setdefault(spelling.get(name, name), text)
        return " ".join(f"{name} {text}." for name, text in faults.items())


_BY_NAME: dict[Surface, dict[str, Command]] = {"smart": {}, "bridge": {}}


def command(type: str, **traits: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        renames = traits.pop("renames", {})
        if "target" in inspect.signature(handler).parameters and type != "browser_drag":
            renames["selector"] = "target"
        acts, reads = traits.get("acts", False), traits.get("reads", False)
        traits.setdefault("recorded", acts or reads)
        traits.setdefault("awaits_data", reads)
        # Nothing tells a button that deletes from one that does not.
        traits.setdefault("effect", "destroys" if acts else "none" if reads else "changes")
        traits.setdefault("runs_page", acts or traits["effect"] != "none")
        example = textwrap.dedent(traits.pop("example")).strip()
        defined = Command(handler, type, renames=renames, example=example, **traits)
        _BY_NAME["bridge"] |= dict.fromkeys([type, *defined.aliases], defined)
        if defined.smart:
            _BY_NAME["smart"][defined.smart] = defined
        return handler

    return register


def commands(surface: Surface) -> dict[str, Command]:
    """By name. The bridge's own are loaded on first use, since they are slow to import."""
    importlib.import_module("tabkernel_bridge.commands")
    return _BY_NAME[surface]


def distinct_commands() -> list[Command]:
    return list({each.type: each for each in commands("bridge").values()}.values())


def one_of(kind: str, given: str, choices: Iterable[str]) -> str:
    """The choice that was given, whatever its case, spaces and hyphens."""
    by_letters = {letters(choice): choice for choice in choices}
    if found := by_letters.get(letters(given)):
        return found
    listed = ", ".join(by_letters.values()) or "none"
    message = f"There is no {kind} {given[:60]!r}. The choices are: {listed}."
    raise BrowserError("invalid_argument", message, "Pass one of the choices.")
