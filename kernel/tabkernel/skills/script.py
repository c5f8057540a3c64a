"""Writes a skill's run.py. Whatever came from a page or a cell goes in as a literal."""

import keyword
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

from tabkernel.skills import checks
from tabkernel.skills.folder import Parameter
from tabkernel.skills.markdown import in_words
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command, commands
from tabkernel_bridge.core.secrets import WITHHELD
from tabkernel_bridge.recording.format import Located, Step

_HEADER = """\
# Replayed in the sandbox by smart.run_skill. It is ordinary cell code, so edit it freely.
#   step(n)      is true unless the replay resumes after step n
#   one_of(...)  tries its selectors in turn; quoted(text) makes text safe inside one
#   params       holds the parameters, and whatever is put into data is returned
#   tab(n)       is the nth tab of the replay; smart is the first
"""
_LINE_LENGTH = 100
# What a parameter is called if its field has no label, where the argument's name would not do.
_PARAMETER_NAMES = {"value": "text", "files": "file", "path": "file", "prompt_text": "answer"}
_READS = {"get_text": "text", "get_all_text": "items", "browser_evaluate": "result"}
_UNCHECKED = (
    "browser_fill",
    "browser_type",
    "browser_hover",
    "browser_scroll",
    "browser_check",
    "browser_select_option",
    # These check their own results.
    *(
        "date_pick",
        "search_select",
        "modal_dismiss",
        "scroll_to",
        "tab_switch",
        "next_page",
        "wait_toast",
    ),
)


def _is_withheld(value: object) -> bool:
    return any(mark in repr(value) for mark in (WITHHELD, quote(WITHHELD), "[secret "))


def _literal(value: Any) -> str:
    text = repr(value)
    plain = isinstance(value, str) and text[0] == "'" and '"' not in text and "\\'" not in text
    return f'"{text[1:-1]}"' if plain else text


def _call(function: str, args: list[str], indent: int) -> str:
    line = f"{function}({', '.join(args)})"
    if "\n" not in line and indent + len(line) <= _LINE_LENGTH:
        return line
    return "".join(
        [f"{function}(\n", *(f"{' ' * indent}    {each},\n" for each in args), " " * indent, ")"]
    )


def _identifier(label: str, fallback: str) -> str:
    """Three short words at most, which is too little for a page to give an order in."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))
    plain = plain.encode("ascii", "ignore").decode().lower()
    plain = plain.replace("e-mail", "email").replace(WITHHELD, "")
    name = "_".join(re.findall(r"[a-z][a-z0-9]*", plain)[:3])[:24].strip("_")
    return name if name and not keyword.iskeyword(name) else fallback


@dataclass
class Script:
    parameters: dict[str, Parameter] = field(default_factory=dict)
    steps_in_words: list[str] = field(default_factory=list)
    tolerated_errors: list[str] = field(default_factory=list)
    _blocks: list[str] = field(default_factory=list)
    _tabs: list[str] = field(default_factory=list)
    _data_names: dict[object, str] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return "\n".join([_HEADER, *self._blocks])

    def add(self, step: Step) -> None:
        command = commands("bridge").get(step.command)
        known = {*command.parameters, "timeout", "settle"} if command else set()
        if not command or not command.recorded or step.args.keys() - known:
            message = f"Step {step.number} of the recording is not one that can be replayed."
            raise BrowserError("invalid_argument", message, "Record it again.")
        self._reach_tab(step)
        args = {name: self._argument(step, name, value) for name, value in step.args.items()}
        args |= {
            name: self._target(step, each) for name, each in step.targets.items() if name in known
        }
        if step.command in ("browser_file_upload", "handle_file_chooser") and not args.keys() & {
            "files",
            "cancel",
        }:
            args["files"] = self._parameter("file", None)
        used = [name for name in self.parameters if f"params[{_literal(name)}]" in args.values()]
        self._add_block(in_words(step, command, used), self._lines(step, command, args))
        for event in step.events:
            if event.type == "tab_created":
                self._tabs.append(str(event.data.get("tab_id")))
            elif event.type == "http_error":
                self.tolerated_errors.append(urlsplit(str(event.data.get("url"))).path)

    def _add_block(self, words: str, lines: list[str]) -> None:
        self.steps_in_words.append(words)
        body = "".join(f"    {line}\n" for line in lines)
        self._blocks.append(f"if step({len(self.steps_in_words)}):  # {words}\n{body}")

    def _reach_tab(self, step: Step) -> None:
        """A recording may begin on a page, or move to a tab, that none of its steps opened."""
        if step.tab_id in self._tabs:
            return
        self._tabs.append(step.tab_id)
        on_page = step.page.startswith("http") and step.command != "browser_navigate"
        url = [self._argument(step, "url", step.page)] if on_page else []
        if len(self._tabs) > 1:
            self._add_block("Open a new tab", [_call("smart.new_tab", url, 4)])
        elif url:
            self._add_block("Open the first page", [_call("smart.navigate", url, 4)])

    def _lines(self, step: Step, command: Command, args: dict[str, str]) -> list[str]:
        number = self._tabs.index(step.tab_id) + 1
        page = "smart" if number == 1 else f"tab({number})"
        if command.smart:
            call = _call(f"{page}.{command.smart}", _spelt(command, args), 4)
        else:
            args = {"selector" if name == "target" else name: value for name, value in args.items()}
            args |= {"tab_id": f"{page}.tab_id"} if number > 1 else {}
            call = _call(
                "bridge.send", [_literal(command.type), *(f"{k}={v}" for k, v in args.items())], 4
            )
        if command.reads:
            return self._keeping(step, page, call, args)
        kinds = {event.type for event in step.events}
        if not command.acts or kinds & {"dialog", "tab_closed"} or step.args.get("settle") is False:
            return [call]
        values = [
            each.default for each in self.parameters.values() if isinstance(each.default, str)
        ]
        quiet = step.command in _UNCHECKED and not step.args.get("submit")
        expected = {
            "url": checks.expected_url(step, values),
            "text": None if quiet else checks.expected_text(step, values),
        }
        stated = [f"{key}={_literal(value)}" for key, value in expected.items() if value]
        lines = [call, *([_call(f"{page}.expect", stated, 4)] if stated else [])]
        return lines + ["expect_download()"] * ("download" in kinds)

    def _keeping(self, step: Step, page: str, call: str, args: dict[str, str]) -> list[str]:
        """Reads of the same list add up, as they do over pages."""
        label = step.targets["target"].label if "target" in step.targets else ""
        lists = step.command == "get_all_text"
        key = (step.tab_id, str(step.args.get("target"))) if lists else object()
        if key not in self._data_names:
            name = _identifier(label, _READS.get(step.command, step.command.removeprefix("get_")))
            self._data_names[key] = _unused(name, self._data_names.values())
        place = _literal(self._data_names[key])
        if not lists:
            return [
                f"data[{place}] = {call}" + '["items"]' * (step.command in ("paginate", "extract"))
            ]
        lines = [f"found = {call}", f"data.setdefault({place}, []).extend(found)"]
        return [
            lines[0],
            *(['assert found, "The list that was recorded is not there."'] * step.found_any),
            lines[1],
        ]

    def _argument(self, step: Step, name: str, value: Any) -> str:
        variables = commands("bridge")[step.command].variables
        fallback = _PARAMETER_NAMES.get(name, name)
        target = step.targets.get("target")
        if name in variables and value != "":
            label = target.label if target and fallback != "file" and len(variables) == 1 else ""
            default = value[0] if isinstance(value, list) and len(value) == 1 else value
            return self._parameter(
                _identifier(label, fallback),
                None if _is_withheld(value) else default,
                _is_withheld(value),
            )
        if _is_withheld(value) and name not in step.targets:
            return self._parameter(name, None)
        if name == "args" and isinstance(value, list):
            return ", ".join(map(_literal, value))
        return _literal(
            tuple(value) if name in ("target", "source") and isinstance(value, list) else value
        )

    def _parameter(self, name: str, default: Any, secret: bool = False) -> str:
        parameter = Parameter(required=default is None, default=default, secret=secret)
        # A field that is filled again with the same value, as after a failed login, is the same.
        name = name if self.parameters.get(name) == parameter else _unused(name, self.parameters)
        self.parameters[name] = parameter
        return f"params[{_literal(name)}]"

    def _target(self, step: Step, target: Located) -> str:
        usable = [each for each in target.locators if not _is_withheld(each)]
        if not usable:
            raise BrowserError(
                "invalid_argument",
                f"No way was found to locate the element of step {step.number} again.",
                "Do that step with a selector of your own, or leave it out with first= and last=.",
            )
        # If one locator follows a parameter, the others would heal to the recorded value's element.
        locators = [*filter(None, map(self._following_parameter, usable))] or [
            *map(_literal, usable)
        ]
        return locators[0] if len(locators) == 1 else _call("one_of", locators, 8)

    def _following_parameter(self, locator: str) -> str | None:
        for name, parameter in self.parameters.items():
            before, found, after = locator.partition(f'"{parameter.default}"')
            if (
                found
                and isinstance(parameter.default, str)
                and before.endswith(("name=", "text=", "has-text("))
            ):
                parts = [
                    _literal(before),
                    f"quoted(params[{_literal(name)}])",
                    *([_literal(after)] * bool(after)),
                ]
                return " + ".join(parts)
        return None


def _spelt(command: Command, args: dict[str, str]) -> list[str]:
    """By position for as long as that reads well, and by name after."""
    positional = []
    for name in list(command.parameters)[:2]:
        if name not in args or name in (
            "timeout",
            "checked",
            "button",
            "dx",
            "modifiers",
            "referrer",
        ):
            break
        positional.append(name)
    return [
        *(args[name] for name in positional),
        *(f"{k}={v}" for k, v in args.items() if k not in positional),
    ]


def _unused(name: str, taken: Any) -> str:
    used = set(taken)
    return next(
        n for n in (name, *(f"{name}_{i}" for i in range(2, len(used) + 3))) if n not in used
    )
