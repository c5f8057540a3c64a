"""Writes the run.py of a skill that was recorded step by step."""

import re
from dataclasses import dataclass, field
from typing import Any

from tabkernel.skills import checks
from tabkernel.skills.drafts import Draft, Expression, Use
from tabkernel.skills.folder import Parameter
from tabkernel.skills.logins import login_steps
from tabkernel.skills.markdown import field_words, in_words
from tabkernel.skills.parameters import identifier, kind_of, unused
from tabkernel.skills.values import Known, Values, call, is_withheld, literal
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command, commands
from tabkernel_bridge.recording.format import Located, Step
from tabkernel_bridge.recording.plan import last_part

HEADER = """\
# Replayed in the sandbox by smart.run_skill. It is ordinary cell code, so edit it freely.
#   step(n)       is true unless the replay resumes after step n. The plan in skill.json says
#                 how to know that step's element after a redesign, and what the step may send
#   one_of(...)   tries its selectors in turn; quoted(text) and in_url(text) make text safe
#   confirm(...)  fails unless the step went as in the recording
#   params        holds the parameters, and whatever is put into data is returned
#   tab(n)        is the nth tab of the replay; smart is the first
"""
# What a parameter is called if its field has no label, where the argument's name would not do.
_PARAMETER_NAMES = {"value": "text", "files": "file", "path": "file", "prompt_text": "answer"}
_READS = {"get_text": "text", "get_all_text": "items", "browser_evaluate": "result"}
_BY_NAME_ONLY = ("timeout", "checked", "button", "dx", "modifiers", "referrer")
# An empty value cannot be chosen, so it leaves such a field alone.
_CHOOSERS = (
    "browser_select_option",
    "search_select",
    "date_pick",
    "file_upload",
    "browser_file_upload",
)
_REPEATS = re.compile(r"confirm|repeat|again|re-?(type|enter)|verif", re.IGNORECASE)


@dataclass
class Script:
    parameters: dict[str, Parameter] = field(default_factory=dict)
    values: Values = field(default_factory=Values)
    steps_in_words: list[str] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)  # In a repair, the code for each value.
    tabs: list[str] = field(default_factory=list)
    known_passwords: list[str] = field(default_factory=list)  # Those of a step that is repaired.
    _last: Step | None = None
    _blocks: list[str] = field(default_factory=list)
    _contexts: list[str] = field(default_factory=list)
    _data_names: dict[object, str] = field(default_factory=dict)
    _by_secret: dict[str, list[str]] = field(default_factory=dict)
    _named: dict[str, Any] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return "\n".join([HEADER, *self._blocks])

    @property
    def uses(self) -> list[Use]:
        return [use for draft in self.drafts for use in draft.uses]

    def name(self, name: str, value: Any) -> None:
        """Make a parameter of a recorded value, wherever that stands."""
        kind = "text" if isinstance(value, int | float) else kind_of(value)
        default = value if isinstance(value, list) else str(value)
        self.parameters[name] = Parameter(required=False, default=default, type=kind)
        self._named[name] = default
        self.values.add(default, f"params[{literal(name)}]", is_named=True)

    def add_all(self, steps: list[Step]) -> None:
        login, guard = login_steps(steps), ""
        self._last = checks.last_action(steps)
        for step in steps:
            self._reach_tab(step)
            use, lines = self.lines_of(step)
            if any(step is each for each in login):
                guard = guard or self._any_way_to(step, step.targets["target"], 4)
                self._add_block(use, lines, " and not logged_in(*login)")
            else:  # The way to a login leads elsewhere for a user who is logged in.
                self._add_block(use, lines[:1] if login and step is steps[0] else lines)
            opened = (each for each in step.events if each.type == "tab_created")
            for event in opened:
                self.tabs.append(str(event.data.get("tab_id")))
                self._contexts.append(step.context)
        if guard:
            entered = (use for use in self.uses if any(use.step is each for each in login))
            names = dict.fromkeys(name for use in entered for name in use.parameters)
            user = [f"params[{literal(n)}]" for n in names if not self.parameters[n].secret]
            said = "# Where its login begins, and as whom.\n"
            self._blocks.insert(0, f"{said}login = [{', '.join([guard, *user])}]\n")

    def lines_of(self, step: Step) -> tuple[Use, list[str]]:
        """How the script repeats it, and the Python for that."""
        command = commands("bridge").get(step.command)
        known = {*command.parameters, "timeout", "settle", "until"} if command else set()
        if not command or not command.recorded or step.args.keys() - known:
            message = f"Step {step.number} of the recording is not one that can be replayed."
            raise BrowserError("invalid_argument", message, "Record it again.")
        targets = {
            name: self._target(step, each) for name, each in step.targets.items() if name in known
        }
        args = {
            name: "" if name in targets else self._argument(step, command, name, value)
            for name, value in step.args.items()
        } | {name: written for name, (written, _) in targets.items()}
        if step.command == "browser_check" and (choice := self._ticked(step, args["target"])):
            args["checked"] = choice
        takes_files = step.command in ("browser_file_upload", "handle_file_chooser")
        if takes_files and not args.keys() & {"files", "cancel"}:
            args["files"] = self._parameter("file", Parameter(required=True))
        expressions = {name: Expression(each) for name, each in args.items()}
        use = Use(step, expressions, {name: asked for name, (_, asked) in targets.items()})
        return use, self._lines(step, command, args)

    def _ticked(self, step: Step, selector: str) -> str | None:
        """A checkbox of a form is a parameter. One that selects a row is not."""
        target = step.targets.get("target")
        if not (target and target.role in ("checkbox", "switch") and target.fingerprint):
            return None
        if target.fingerprint.in_row or Expression(selector).varies or not target.fingerprint.name:
            return None
        is_checked, about = step.args.get("checked", True), field_words(step)
        parameter = Parameter(required=False, default=is_checked, type="boolean", description=about)
        return self._parameter(identifier(target.fingerprint.name, "checked"), parameter)

    def _add_block(self, use: Use, lines: list[str], guard: str = "") -> None:
        is_varied = "target" in use.arguments and use.arguments["target"].varies
        self._add_lines(in_words(use.step, use.parameters, is_varied), lines, guard)
        self.drafts.append(Draft(len(self.steps_in_words), [use]))

    def _add_lines(self, words: str, lines: list[str], guard: str = "") -> None:
        self.steps_in_words.append(words)
        body = "".join(f"    {line}\n" for line in lines)
        self._blocks.append(f"if step({len(self.steps_in_words)}){guard}:  # {words}\n{body}")

    def _reach_tab(self, step: Step) -> None:
        """A recording may begin on a page, or move to a tab, that none of its steps opened."""
        if step.tab_id in self.tabs:
            return
        on_page = step.page.startswith("http") and step.command != "browser_navigate"
        url = [self._address(step.page)] if on_page else []
        if self.tabs and step.context not in self._contexts:
            self._add_lines("Open a tab with cookies of its own", [call("new_context", url, 4)])
        elif self.tabs:
            beside = _tab_name(self._contexts.index(step.context) + 1)
            self._add_lines("Open a new tab", [call(f"{beside}.new_tab", url, 4)])
        elif url:
            self._add_lines("Open the first page", [call("smart.navigate", url, 4)])
        self.tabs.append(step.tab_id)
        self._contexts.append(step.context)

    def _lines(self, step: Step, command: Command, args: dict[str, str]) -> list[str]:
        number = self.tabs.index(step.tab_id) + 1
        if command.smart:
            line = call(f"{_tab_name(number)}.{command.smart}", _spelt(command, args), 4)
        else:
            named = {
                "selector" if name == "target" else name: value for name, value in args.items()
            }
            named |= {"tab_id": f"{_tab_name(number)}.tab_id"} if number > 1 else {}
            given = [literal(command.type), *(f"{k}={v}" for k, v in named.items())]
            line = call("bridge.send", given, 4)
        if command.reads:
            return self._keeping(step, line)
        if not command.acts:
            return [line]
        stated = checks.checks_for(step, self.values, self.values.texts(), step is self._last)
        is_checked = stated or not checks.is_quiet(step)
        lines = [
            line,
            *[call("confirm", [f"{k}={v}" for k, v in stated.items()], 4)] * bool(is_checked),
        ]
        choice = args.get(command.variables[0], "") if step.command in _CHOOSERS else ""
        if Expression(choice).parameter:
            return [
                f"if is_given({choice}):",
                *("    " + each.replace("\n", "\n    ") for each in lines),
            ]
        return lines

    def _keeping(self, step: Step, line: str) -> list[str]:
        """Reads of the same list add up, as they do over pages."""
        label = step.targets["target"].label if "target" in step.targets else ""
        lists = step.command == "get_all_text"
        key = (step.tab_id, str(step.args.get("target"))) if lists else object()
        is_first = key not in self._data_names
        if is_first:
            fallback = _READS.get(step.command, step.command.removeprefix("get_"))
            name = identifier(re.sub(r"[()]", " ", label), fallback)  # Brackets hold its unit.
            self._data_names[key] = unused(name, self._data_names.values())
        place = literal(self._data_names[key])
        only_items = step.command in ("paginate", "extract")
        for path, text in step.values if is_first else ():
            if not only_items or path[:1] == ["items"]:
                keys = "".join(f"[{literal(each)}]" for each in path[only_items:])
                self.values.add(text, f"str(data[{place}]{keys})", is_read=True)
        if not lists:
            return [f"data[{place}] = {line}" + '["items"]' * only_items]
        check = ['assert found, "The list that was recorded is not there."'] * step.found_any
        return [f"found = {line}", *check, f"data.setdefault({place}, []).extend(found)"]

    def _address(self, url: str) -> str:
        if is_withheld(url):
            return self._parameter("url", Parameter(required=True, description="The address"))
        return self.values.in_url(url) or literal(url)

    def _argument(self, step: Step, command: Command, name: str, value: Any) -> str:
        if name in command.variables and value != "":
            return self._entered(step, command, name, value)
        if name == "url" and isinstance(value, str):
            return self._address(value)
        if is_withheld(value):
            return self._parameter(name, Parameter(required=True))
        if name == "args" and isinstance(value, list):
            return ", ".join(self._fixed(each) for each in value)
        if name in ("target", "source") and isinstance(value, list):
            return literal(tuple(value))
        if name in ("target", "source", "selector", "click", "wait_for", "until") and isinstance(
            value, str
        ):
            return self.values.in_locator(value) or literal(value)
        return self._fixed(value) if name == "name" else literal(value)

    def _fixed(self, value: Any) -> str:
        linked = isinstance(value, str) and self.values.only(named=True, read=True).in_text(value)
        return linked or literal(value)

    def _entered(self, step: Step, command: Command, name: str, value: Any) -> str:
        target = step.targets.get("target")
        fallback = _PARAMETER_NAMES.get(name, name)
        label = (
            target.label if target and fallback != "file" and len(command.variables) == 1 else ""
        )
        hidden = is_withheld(value)
        if isinstance(value, list) and len(value) == 1 and fallback == "file":
            value = value[0]
        about = field_words(step) if label else ""
        wanted = identifier(label, "body" if target and target.multiline else fallback)
        wanted = "body" if wanted == "text" and target and target.multiline else wanted
        if hidden:
            return self._password(wanted, label, step.secrets.get(name, ""), about)
        if linked := self.given.get(str(value)) or self._linked(value):
            if (whole := Expression(linked).parameter) and whole in self.parameters:
                self.parameters[whole].description = self.parameters[whole].description or about
            return linked
        parameter = Parameter(required=False, default=value, type=kind_of(value), description=about)
        if parameter.type not in ("list", "date"):
            parameter.type = "text"
        expression = self._parameter(wanted, parameter)
        self.values.add(value, expression)
        return expression

    def _linked(self, value: Any) -> str | None:
        """Python for a value that is made of named parameters, or of what was read."""
        if isinstance(value, list):
            items = [self.values.only(named=True).in_text(str(each)) for each in value]
            if whole := next((n for n, each in self._named.items() if each == value), None):
                return f"params[{literal(whole)}]"
            written = (new or literal(old) for new, old in zip(items, value, strict=True))
            return f"[{', '.join(written)}]" if any(items) else None
        text = str(value)
        if whole := next((n for n, each in self._named.items() if each == [text]), None):
            return f"params[{literal(whole)}]"
        if whole := next((n for n, each in self._named.items() if each == text), None):
            return f"params[{literal(whole)}]"
        # A page that repeats an entered value does not make the next entry a copy of the page.
        if text in [each.text for each in self.values.known if not each.is_read]:
            return None
        # A list or a table holds so many values that only a distinctive one counts.
        read = [
            k
            for k in self.values.only(read=True).known
            if len(text) > 3 or k.expression.count("[") == 1
        ]
        # Before parameters are looked for in it: order 17 may happen to cost 17.50.
        copied = Values(known=[each for each in read if each.text == text]).in_text(text)
        scalars = Values(known=[each for each in read if each.expression.count("[") == 1])
        known = Values(known=self.values.only(named=True).known + read)
        return copied or scalars.part_of_read(text) or known.in_text(text)

    def _password(self, name: str, label: str, identity: str, about: str) -> str:
        """Two values are never one parameter. One value is, if it is only repeated."""
        if self.known_passwords:
            return f"params[{literal(self.known_passwords.pop(0))}]"
        earlier = self._by_secret.setdefault(identity, []) if identity else []
        same = [each for each in earlier if each == name or _REPEATS.search(label)]
        if same:
            return f"params[{literal(same[-1])}]"
        stored = identity if identity and not identity.startswith("#") else None
        if name in self.parameters and stored:
            name = "_".join(
                dict.fromkeys([*identifier(stored, name).split("_"), *name.split("_")])
            )[:36]
        name = unused(name, self.parameters)
        earlier.append(name)
        parameter = Parameter(
            required=not stored, secret=True, secret_name=stored, description=about
        )
        return self._parameter(name, parameter)

    def _parameter(self, name: str, parameter: Parameter) -> str:
        # A field that is filled again with the same value, as after a failed login, is the same.
        earlier = self.parameters.get(name)
        if not (earlier and earlier.default == parameter.default and parameter.default is not None):
            self.parameters[name := unused(name, self.parameters)] = parameter
        return f"params[{literal(name)}]"

    def _target(self, step: Step, target: Located) -> tuple[str, str]:
        """Its Python, and its last part if that is fixed. Then the plan can find it again."""
        values = self._naming(step, target)
        usable = [each for each in target.locators if not is_withheld(each)]
        best = next((each for each in usable if values.in_locator(each)), next(iter(usable), None))
        if not (best and target.fingerprint) or values.in_locator(last_part(best)):
            return self._any_way_to(step, target), ""
        return values.in_locator(best) or literal(best), last_part(best)

    def _naming(self, step: Step, target: Located) -> Values:
        """The values that may be what names the element."""
        # A field's label is not a value, even if it reads like one that was typed.
        is_field = bool(commands("bridge")[step.command].variables)
        in_row = any(re.search(r":has-(whole-)?text\(", each) for each in target.locators)
        known = [
            each
            for each in self.values.known
            if each.is_named or ((in_row or not is_field) and _can_name_element(each, step))
        ]
        return Values(known=known)

    def _any_way_to(self, step: Step, target: Located, indent: int = 8) -> str:
        if written := self._naming(step, target).target(target.locators, indent):
            return written
        raise BrowserError(
            "invalid_argument",
            f"No way was found to locate the element of step {step.number} again.",
            "Do that step with a selector of your own, or leave it out with first= and last=.",
        )


def _can_name_element(known: Known, step: Step) -> bool:
    """A button's caption that was also read from the page is no link to that read."""
    target = step.targets.get("target")
    is_button = bool(target and target.role == "button")
    return not known.is_read or (len(known.text) > 3 and not is_button)


def _tab_name(number: int) -> str:
    return "smart" if number == 1 else f"tab({number})"


def _spelt(command: Command, args: dict[str, str]) -> list[str]:
    """By position for as long as that reads well, and by name after."""
    positional = []
    for name in list(command.parameters)[:2]:
        if name not in args or name in _BY_NAME_ONLY:
            break
        positional.append(name)
    named = (f"{k}={v}" for k, v in args.items() if k not in positional)
    return [*(args[name] for name in positional), *named]
