"""Runs a skill's script in the sandbox, and watches each step."""

import contextlib
import functools
import os
import re
import sys
import time
import types
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlsplit

from tabkernel_sandbox import tracebacks
from tabkernel_sandbox.channel import SecretHandle
from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.language import compiler
from tabkernel_sandbox.language.builtins import cell_builtins
from tabkernel_sandbox.playwright.assertions import FailedExpectation
from tabkernel_sandbox.playwright.entry import OBJECTS
from tabkernel_sandbox.playwright.page import Page
from tabkernel_sandbox.preloaded import Line
from tabkernel_sandbox.skills import helpers
from tabkernel_sandbox.skills.evidence import (
    Evidence,
    fits_path,
    fits_text,
    is_written_in,
    texts_in,
)
from tabkernel_sandbox.surfaces import Call, Smart
from tabkernel_sandbox.tracing import SKILL_SUFFIX

_MS_FOR_A_LOGIN_FORM = 1500
_MS_TO_EXPLAIN = 2000
_CONSENT = re.compile("cookie|consent", re.IGNORECASE)
_DIAGNOSED = re.compile(r"^(?:error|invalid|request): (.*)", re.MULTILINE)


def _failed_check(message: str) -> BrowserError:
    return BrowserError(message, "check_failed")


class Replay:
    def __init__(self, line: Line, tab_id: str | None, users: dict[str, Any]) -> None:
        self.is_finished = False
        self.files: list[str] = []  # Those that it wrote under names of its own.
        self._line = line
        self._users = users
        self._tabs = [tab_id]
        self._data: dict[str, Any] = {}
        self._found: dict[str, list[Any]] = {"healed": [], "downloads": [], "warnings": []}
        self._healed_selectors: list[str] = []
        self._failures: list[dict[str, Any]] = []
        self._loads: list[str] = []
        self._began_at = time.time()
        self._usual_errors: list[str] = []
        self._url = ""
        self._follows_params = False
        self._submitted = False

    def play(
        self,
        skill: dict[str, Any],
        given: dict[str, Any],
        start_at: int,
        progress: bool,
        leaves: bool,
    ) -> dict[str, Any]:
        self._skill, self._start_at, self._progress = skill, start_at, progress
        self._loads.append(skill["id"])
        for failure in self._failures:
            failure.setdefault("until", time.time())
        # A step that is run again has not been done by hand.
        self._failures = [each for each in self._failures if each["step"] < start_at]
        caller = self._line.tracer.replay_step
        self._run, self._leaves = (caller["run"] if caller else "") + os.urandom(6).hex(), leaves
        self._step_is_login = self._has_typed_secret = self._is_navigating = False
        self._is_strict = skill["format"] > 1
        stored = {key: SecretHandle(name) for key, name in skill["secrets"].items()}
        self._params = skill["params"] | stored | given
        secret = [name for name, each in skill["parameters"].items() if each["secret"]]
        self._passwords = [self._params[name] for name in secret]
        self._number, self._planned, self._doing = 0, 0, ""
        self._dialog: dict[str, Any] | None = None
        self._selectors: list[str] = []
        self._is_logged_in: bool | None = None
        self._in_login = self._has_opened_dialog = False
        self._begin_step()
        line = self._line
        filename = f"<cell {skill['name']}{SKILL_SUFFIX}"
        tracebacks.remember(filename, skill["source"])
        outer = line.supervisor, line.observer, line.tracer.whole_choices, line.tracer.replay_step
        line.tracer.whole_choices = skill["whole_choices"]
        line.supervisor, line.observer = self._supervise, self._observe
        self._file_calls()
        try:
            with line.own_page(self._tabs[0]) as page:
                value = compiler.run(skill["source"], filename, self._variables(page))
            self._check_values()
            if self._dialog:
                raise BrowserError(f"A dialog is open: {self._dialog['message']!r}", "dialog_open")
            if skill["looks"] and not isinstance(value, bool):
                raise _failed_check(f"It has to return True or False, not {type(value).__name__}.")
            verdict = self._judged("looked" if skill["looks"] else "passed")
            if fault := verdict["doubt"] or verdict["refusal"]:
                code = "check_failed" if verdict.get("was_stopped") else "network_error"
                raise BrowserError(fault, code, details={"verdict": verdict})
        except Exception as error:
            line.supervisor = line.observer = line.tracer.replay_step = None
            raise self._failure(error).with_traceback(error.__traceback__) from None
        finally:
            line.supervisor, line.observer, line.tracer.whole_choices = outer[:3]
            line.tracer.replay_step = outer[3]
        if not (self._number or skill["function"]):
            message = f"The script of {skill['name']} has no step {start_at} or later."
            raise BrowserError(message, "invalid_argument", "Nothing was done to the page.")
        self.is_finished, self.files = True, verdict.get("files", [])
        result = {"result": value} if skill["function"] else {}
        about = {"name": skill["name"], "steps": self._number, "url": self._url}
        return {**about, **result, "data": self._data, **self._found}

    def _judged(self, ending: str, by_command: bool = False) -> dict[str, Any]:
        """The session's verdict on the writes, once their answers have come."""
        verdict: dict[str, Any] = self._line.ask(
            "judge",
            run=self._run,
            step=self._step_id,
            ending=ending,
            by_command=by_command,
            recorded_paths=re.findall(r"""sends=["']\w+ (\S+)""", self._skill["source"])[:1000],
            leaves=self._leaves,
            tolerated_errors=self._skill["tolerated_errors"],
        )
        return verdict

    def damage(self) -> dict[str, Any]:
        """What `repair_skill` needs to know."""
        params = {k: v for k, v in self._params.items() if not isinstance(v, SecretHandle)}
        return {
            "params": params,
            "loads": self._loads,
            "began_at": self._began_at,
            "healed": self._healed_selectors,
            "failures": self._failures,
        }

    def forget_damage(self) -> None:
        self._failures, self._loads, self._healed_selectors = [], [], []

    def _variables(self, page: Page) -> dict[str, Any]:
        ours = {
            "params": self._params,
            "data": self._data,
            "step": self._step,
            "tab": self._tab,
            "new_context": self._new_context,
            "confirm": self._confirm,
            "logged_in": self._logged_in,
            "is_given": self._is_given,
            "expect_download": self._expect_download,
            "arguments": lambda *names: {n: v for n in names if (v := self._params[n]) is not None},
        }
        for each in (
            helpers.one_of,
            helpers.exactly,
            helpers.whole_rows,
            helpers.quoted,
            helpers.in_url,
            helpers.between,
        ):
            ours[each.__name__] = each
        variables: dict[str, Any] = {"__name__": "__main__", "smart": self._tab(1)}
        variables["__builtins__"] = cell_builtins(variables) | self._line.preloaded | {"page": page}
        objects = {name: functools.partial(make, page) for name, make in OBJECTS.items()}
        # A function has names of its own, which ours must not hide.
        variables |= (
            {"replay": types.SimpleNamespace(**ours, **objects)}
            if self._skill["function"]
            else ours
        )
        return variables

    def _words(self) -> str:
        steps = self._skill["steps"]
        if self._skill["function"]:
            return self._doing or "its own code"
        return str(steps[self._number - 1]) if 0 < self._number <= len(steps) else "added by hand"

    def _begin_step(self) -> None:
        self._evidence, self._downloaded = Evidence(), False
        self._step_id = int.from_bytes(os.urandom(6))

    def _step(self, number: int) -> bool:
        if number < self._start_at:
            return False
        self._check_values()
        self._number, self._planned, self._in_login = number, number, False
        self._has_opened_dialog = any(each == "dialog" for each in self._evidence.roles)
        self._begin_step()
        if self._progress:
            total = "" if self._skill["function"] else f" of {len(self._skill['steps'])}"
            print(f"Step {number}{total}: {self._words()}", file=sys.stderr, flush=True)
        return True

    def _supervise(self, call: Call) -> Any:
        self._check_values()
        if self._skill["function"]:
            in_login, self._doing = self._in_login, call.name.removeprefix("browser_")
            self._step(self._number + 1)
            self._in_login, self._planned = in_login, call.kwargs.pop("plan", 0)
        self._selectors = [
            each for each in [*call.args, *call.kwargs.values()] if isinstance(each, str)
        ]
        if "upload" in call.name or "file_chooser" in call.name:
            named = {key: self._carried(value) for key, value in call.kwargs.items()}
            call = call._replace(args=self._carried(call.args), kwargs=named)
        self._announce(call)
        try:
            return self._checked(call, self._past_banner(call))
        except BrowserError as error:
            if call.name == "expect" and error.code == "timeout":
                raise _failed_check(error.message) from None
            raise
        finally:
            self._file_calls()
            self._in_login &= not self._skill["function"]

    def _past_banner(self, call: Call) -> Any:
        """Close what the site has put over the target, unless an action of ours brought it up."""
        try:
            return self._line.call_all([call])[0]
        except BrowserError as error:
            obstacle = str(error.details.get("obstacle"))
            may_be_ours = self._has_opened_dialog and not _CONSENT.search(obstacle)
            if (
                not obstacle.startswith(("covered", "inert"))
                or may_be_ours
                or self._evidence.writes
            ):
                raise
            evidence, self._evidence = self._evidence, Evidence()
            self._file_calls(follows_params=False)
            try:
                closed = self._ask("modal_dismiss")
            except BrowserError:
                raise error from None
            finally:
                self._evidence = evidence
            if not closed["dismissed"]:
                raise
        self._found["healed"].append({"step": self._number, "dismissed": closed["button"]})
        self._announce(call)
        return self._line.call_all([call])[0]

    def _announce(self, call: Call) -> None:
        """The session files each write under the step that caused it."""
        self._step_is_login = self._in_login or call.name == "login"
        self._is_navigating = call.name.endswith("navigate")
        given = [*texts_in([call.args, call.kwargs])]
        self._has_typed_secret |= call.name == "login" or any(
            isinstance(each, SecretHandle) or each in self._passwords for each in given
        )
        if not (self._step_is_login or self._follows_params):
            source, values = (
                self._skill["source"],
                [*filter(None, map(str, texts_in(self._params)))],
            )
            self._follows_params = not self._params or any(
                not is_written_in(source, str(each)) or any(value in str(each) for value in values)
                for each in given
            )
        self._file_calls(self._step_is_login, self._follows_params, is_planned=True)

    def _file_calls(
        self, is_login: bool = False, follows_params: bool = True, is_planned: bool = False
    ) -> None:
        """The defaults are for calls that are not supervised, as those of `send_all`."""
        self._line.tracer.replay_step = {
            "run": self._run,
            "step": self._step_id,
            "is_login": is_login,
            "follows_params": follows_params,
            "load": self._skill["id"],
            "planned": self._planned if is_planned else 0,
        }

    def _checked(self, call: Call, result: Any) -> Any:
        """An error page has no records on it either."""
        if self._skill["looks"] and call.name == "replay_request":
            self._check_status(result["status"], "its request")
        return result

    def _check_status(self, status: int | str, request: str) -> None:
        is_absence = self._skill["looks"] and status in (404, 410)
        if not is_absence and (isinstance(status, str) or status >= 400):
            message = f"The site answered {status} to {request}."
            raise BrowserError(message, "network_error", details={"status": status})

    def _carried(self, value: Any) -> Any:
        """The skill's own copy stands in for a file that this workspace lacks."""
        if isinstance(value, list):
            return [*map(self._carried, value)]
        return self._skill["carried"].get(value, value) if isinstance(value, str) else value

    def _ask(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """A command of our own, which is no step."""
        tab_id = self._line.last_tab_id or self._tabs[0]
        return self._line.call_all([Call("smart", name, [*args], kwargs, tab_id)])[0]

    def _tab(self, number: int) -> Smart:
        if number > len(self._tabs):
            raise BrowserError("The tab that this step works in did not open.", "action_error")
        return Smart(self._line, self._tabs[number - 1])

    def _new_context(self, url: str | None = None) -> None:
        """Open the next tab, with cookies of its own."""

        def send(name: str, **params: Any) -> Any:
            return self._line.call_all([Call("bridge", name, [], params)])[0]

        active = send("get_active_tab")["id"]
        self._tabs.append(send("create_browser_context")["id"])
        send("switch_tab", tab_id=active)
        if url:
            send("browser_navigate", url=url, tab_id=self._tabs[-1])

    def _logged_in(self, first_target: str, *user: Any) -> bool:
        """Whether the login's steps can be skipped, since the page does not offer them."""
        self._in_login = True
        if self._is_logged_in is None:
            self._is_logged_in = False
            site = urlsplit(self._url).netloc
            try:
                offered = helpers.one_of(first_target, "input[type=password]")
                self._ask("wait_for", offered, timeout=_MS_FOR_A_LOGIN_FORM)
                self._users[site] = repr(user)
            except BrowserError as error:
                if error.code not in ("timeout", "element_not_found"):
                    raise
                if self._users.get(site, repr(user)) != repr(user):
                    raise _failed_check("Another user is logged in. Log out first.") from None
                self._is_logged_in = True
                self._found["warnings"].append("It was logged in already, so it did not log in.")
        self._in_login = not self._is_logged_in
        return self._is_logged_in

    def _is_given(self, choice: Any) -> bool:
        if choice == "":
            warning = f"Step {self._number}: Its value is empty, so the field was left as it was."
            self._found["warnings"].append(warning)
        return bool(choice != "")

    def _check_values(self) -> None:
        """Before anything else is done, so that a wrong value is not sent."""
        if self._is_strict and self._evidence.differences:
            raise _failed_check(self._evidence.differences.pop())

    def _confirm(
        self,
        outcome: Any = None,
        *,
        text: str | None = None,
        url: str | None = None,
        sends: str | None = None,
        shows: Any = None,
        download: bool = False,
        errors: Iterable[str] = (),
        allow: str = "",
    ) -> Any:
        """Check that the step went as recorded.

        `errors` are those that the page showed then too. `allow` is "error", "difference" or both.
        """
        evidence = self._evidence
        self._usual_errors += errors
        evidence.errors = self._unusual(evidence.errors)
        if "difference" in allow:
            evidence.differences.clear()
        self._check_values()
        is_told = bool(text and evidence.has_shown(text))
        is_praised = is_told and any(evidence.messages)
        if (evidence.errors or evidence.complaints) and not ("error" in allow or is_praised):
            raise _failed_check("The page reports an error, which it did not in the recording.")
        if sends and (fault := evidence.fault_in_sending(sends)):
            raise _failed_check(fault)
        if download:
            self._expect_download()
        shows = "" if shows is None or isinstance(shows, SecretHandle) else str(shows)
        if text and not is_told and sends and evidence.is_accepted and self._skill["format"] > 2:
            self._found["healed"].append({"step": self._number, "text": text})
            is_told = True
        wanted = {"url": url, "text": None if is_told else text}
        wanted["shows"] = None if evidence.has_shown(shows.replace("*", "")) else shows
        if any(wanted.values()):
            try:
                self._ask("expect", **wanted)
            except BrowserError as error:
                raise _failed_check(error.message) if error.code == "timeout" else error from None
        return outcome

    def _unusual(self, errors: list[str]) -> list[str]:
        return [each for each in errors if not any(fits_text(each, p) for p in self._usual_errors)]

    def _expect_download(self) -> None:
        if not self._downloaded:
            raise _failed_check("No file was downloaded.")

    def _observe(self, answer: dict[str, Any]) -> None:
        value = answer["value"]
        for locator in answer.get("healed") or ():
            self._found["healed"].append({"step": self._number, "locator": locator})
            self._healed_selectors += [each for each in self._selectors if locator in each]
        if answer["kind"] == "tab" and value["id"] not in self._tabs:
            self._tabs.append(value["id"])
        if answer["kind"] != "outcome":
            return
        self._dialog, self._url = None, value["url"]
        self._evidence.add(answer)
        if self._skill["login"] and (value.get("wall") or {}).get("kind") == "login":
            raise BrowserError("The site asks for a login.", "check_failed")
        self._found["warnings"] += [f"Step {self._number}: {each}" for each in value["warnings"]]
        for event in value["events"]:
            data = event["data"]
            if event["type"] == "tab_created":
                self._tabs.append(data["tab_id"])
            elif event["type"] == "dialog" and not value["settled"]:
                self._dialog = data
            elif event["type"] == "download" and data["path"]:
                self._found["downloads"].append(data["path"])
                self._downloaded = True
            elif event["type"] == "http_error" and self._is_fatal(data["url"], value["url"]):
                self._check_status(
                    data["status"] or data["error"], f"{data['method']} {data['url']}"
                )

    def _is_fatal(self, url: str, page: str) -> bool:
        """An error that the recording had too, or one from another site, is the page's habit."""
        path, tolerated = urlsplit(url).path, self._skill["tolerated_errors"]
        is_known = path in tolerated or any(fits_path(unquote(path), each) for each in tolerated)
        return not is_known and self._line.ask("same_site", url=url, other=page)

    def _page_message(self) -> str:
        evidence = self._evidence
        said = self._unusual(evidence.errors) + evidence.complaints
        if self._dialog:
            return str(self._dialog["message"])
        with contextlib.suppress(BrowserError):
            diagnosis = "" if said else self._ask("diagnose", timeout=_MS_TO_EXPLAIN)
            said = said or [
                re.sub(r" \[ref=\w+\]", "", each) for each in _DIAGNOSED.findall(diagnosis)
            ]
        return " ".join(dict.fromkeys(self._unusual(said) or evidence.messages))[:1000]

    def _failure(self, error: Exception) -> BrowserError:
        name, number, is_function = self._skill["name"], self._number, self._skill["function"]
        known = error if isinstance(error, BrowserError) else None
        if isinstance(error, FailedExpectation):
            known = _failed_check(str(error))
        reason = known.message if known else f"{type(error).__name__}: {error}"
        if not number and (isinstance(error, SyntaxError) or not is_function):
            message = f"The skill is damaged: scripts/run.py failed before any step. {reason}"
            remedy = "Repair it, or compile the skill again."
            return BrowserError(message, "invalid_argument", remedy)
        self._failures.append({"step": number, "planned": self._planned, "time": time.time()})
        details, code = known.details if known else {}, known.code if known else "action_error"
        status = details.get("status")
        is_outage = (
            code == "network_error" and not (isinstance(status, int) and status < 500)
        ) or (code == "timeout" and self._is_navigating)
        objects = bool(self._unusual(self._evidence.errors) or self._evidence.complaints)
        is_turned_down = objects and code != "network_error"
        verdict = details.get("verdict") or self._judged(
            "turned_down" if is_turned_down else "failed", bool(known)
        )
        is_outage = verdict["is_outage"] or (is_outage and "verdict" not in details)
        self._submitted |= verdict["submitted"]
        if (doubt := verdict["doubt"]) and doubt not in reason:
            is_the_same = status and str(status) in doubt
            reason = doubt if is_the_same else f"{reason} {doubt}"
        snapshot, page_message = "", self._page_message() if number else ""
        with contextlib.suppress(BrowserError):
            view = {"compact": True, "collapse": True, "text_only": True, "max_lines": 20}
            snapshot = self._ask("snapshot", **view, timeout=_MS_TO_EXPLAIN) if number else ""
        said = f'The page says: "{page_message}" ' * bool(page_message)
        said *= not verdict.get("was_stopped")  # The page then only reports our own doing.
        message = f"Step {number} of {name} ({self._words()}) failed. {said}{reason}"
        remedy = (
            f'Do that step yourself, and smart.repair_skill("{name}") saves it. Or put the '
            "function right, run it, and compile it again."
            if is_function
            else f"Put it right, then call run_skill with start_at={number}, or {number + 1} if "
            f'you did the step yourself. smart.repair_skill("{name}") saves what you did.'
        )
        return BrowserError(
            f"{message}\n{snapshot[:2000]}".strip(),
            code,
            f"The browser is still there. {remedy}",
            {
                "step": number,
                "reason": reason,
                "page_message": page_message,
                "submitted": self._submitted,
                "may_have_run": bool(doubt or details.get("may_have_run")),
                "may_come_late": verdict["may_come_late"],
                "may_be_twice": verdict["may_be_twice"],
                "is_outage": is_outage,
                "is_turned_down": is_turned_down or bool(verdict.get("is_turned_down")),
                "status": status if isinstance(status, int) else verdict.get("status"),
                "at_login": self._step_is_login,
                "login": self._skill["login"],
                "write": details.get("write", {}),
                "asks_for_login": bool(verdict.get("asks_for_login")),
                "has_pressed": bool(verdict.get("has_pressed")),
                "has_typed_secret": self._has_typed_secret,
                "url": self._url,
                "snapshot": snapshot,
                "data": self._data,
            },
        )
