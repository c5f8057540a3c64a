"""The table of `tabkernel run` actions: every command, and a few with their own options."""

from dataclasses import dataclass, field
from typing import Any

from tabkernel.reference.tools import parameters_schema
from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.core.misspellings import meant
from tabkernel_bridge.core.registry import Command, commands

Schema = dict[str, Any]

_SWITCH: Schema = {"type": "boolean"}
_TEXT: Schema = {"type": "string"}
MACROS = """select-option tab-switch modal-dismiss form-fill search-select date-pick file-upload
    hover-reveal scroll-to wait-toast iframe-action login next-page paginate extract"""


@dataclass(frozen=True)
class Action:
    name: str
    command: Command
    result_key: str = "result"
    options: dict[str, tuple[Schema, str]] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, Schema]:
        own = {name: schema for name, (schema, _) in self.options.items()}
        return dict(parameters_schema(self.command)["properties"]) | own

    @property
    def doc(self) -> str:
        if self.name == "click-wait":
            return "Click, then also wait until the DOM has stopped changing."
        return self.command.doc

    @property
    def positional(self) -> list[str]:
        return list(self.parameters)[: len(self.command.parameters)]


_STABLE = {"wait_stable": (_SWITCH, "then wait until the DOM has stopped changing")}
_SUCCESS = {
    "success_url": (_TEXT, "the login has worked when the address holds this"),
    "success_selector": (_TEXT, "or when this is visible"),
    "success_cookie": (_TEXT, "or when this cookie is set"),
}
_GOTO = {
    "ensure_auth": (
        _SWITCH,
        "on a login page, wait for you to log in, then load the URL again",
    ),
    "auth_wall_detect": (
        _SWITCH,
        "--no-auth-wall-detect: neither report a login page nor open a window for you to log in",
    ),
    "content_block_detect": (
        _SWITCH,
        "--no-content-block-detect: likewise for bot checks and blocked content",
    ),
    "auto_recover": (
        _SWITCH,
        "--no-auto-recover: report login and block pages, but open no visible browser",
    ),
    **_SUCCESS,
}
# The type, the key of a result that is no dict, and more options.
_OWN_NAMES: dict[str, tuple[str, str, dict[str, tuple[Schema, str]]]] = {
    "goto": ("browser_navigate", "result", _GOTO),
    "snapshot": ("browser_snapshot", "snapshot", {}),
    "click": ("browser_click", "result", _STABLE),
    "click-wait": ("browser_click", "result", {}),
    "type": ("browser_type", "result", {}),
    "fill": ("browser_fill", "result", {}),
    "read": ("get_text", "content", {}),
    "wait": ("wait_for_selector", "result", {}),
    "evaluate": ("browser_evaluate", "result", {}),
    "screenshot": ("take_screenshot", "result", {}),
    "network": ("get_network_requests", "result", {}),
    "checkpoint": ("checkpoint", "result", _SUCCESS),
    "auth": ("checkpoint", "result", _SUCCESS),
    "verify": ("checkpoint", "result", _SUCCESS),
}
COMMON = [name for name in _OWN_NAMES if name not in ("auth", "verify")]


def action_named(name: str) -> Action:
    if name in _OWN_NAMES:
        type, key, options = _OWN_NAMES[name]
        return Action(name, commands("bridge")[type], key, options)
    known = commands("bridge") | commands("smart")
    if command := known.get(name.replace("-", "_")):
        return Action(name, command)
    like = meant("smart", name[:100])
    nearest = closest(name, [*COMMON, *MACROS.split()]) or (like and (like.smart or like.type))
    raise BrowserError(
        "unknown_command",
        f"There is no action {name[:100]!r}.",
        f"Did you mean {nearest}?" if nearest else "`tabkernel run --help` lists them.",
    )
