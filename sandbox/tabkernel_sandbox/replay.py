"""Runs a skill's script in the sandbox, and watches each step."""

import re
import sys
from typing import Any
from urllib.parse import urlsplit

from tabkernel_sandbox import tracebacks
from tabkernel_sandbox.language import compiler
from tabkernel_sandbox.language.builtins import cell_builtins
from tabkernel_sandbox.preloaded import BrowserError, Line
from tabkernel_sandbox.surfaces import Call, Smart

# Unfinished runs by skill, so that resuming one has its tabs and what it has read.
_unfinished: dict[str, "_Run"] = {}


def one_of(*selectors: str) -> str:
    return " || ".join(selectors)


def quoted(text: object) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def run_skill(
    line: Line,
    tab_id: str | None,
    skill: Any,
    params: dict[str, Any] | None = None,
    *,
    start_at: int | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    skill = skill["path"] if isinstance(skill, dict) and "path" in skill else skill
    (loaded,) = line.call_all([Call("smart", "run_skill", [skill, params, start_at], {})])
    name = loaded["name"]
    run = (start_at and _unfinished.get(name)) or _Run(line, tab_id)
    _unfinished[name] = run
    given = {key: value for key, value in (params or {}).items() if value is not None}
    defaults = {key: each["default"] for key, each in loaded["parameters"].items()}
    result = run.play(loaded, defaults | given, start_at or 1, progress)
    del _unfinished[name]
    return result


class _Run:
    def __init__(self, line: Line, tab_id: str | None) -> None:
        self._line = line
        self._tabs = [tab_id]
        self._data: dict[str, Any] = {}
        self._found: dict[str, list[Any]] = {"healed": [], "downloads": [], "warnings": []}
        self._number = 0
        self._downloaded = False
        self._complaints: list[str] = []
        self._dialog: dict[str, Any] | None = None

    def play(
        self, skill: dict[str, Any], params: dict[str, Any], start_at: int, progress: bool
    ) -> dict[str, Any]:
        self._skill, self._start_at, self._progress = skill, start_at, progress
        self._number, self._dialog = 0, None
        variables: dict[str, Any] = {"__name__": "__main__", "params": params, "data": self._data}
        variables["__builtins__"] = cell_builtins(variables) | self._line.preloaded
        variables |= {"step": self._step, "tab": self._tab, "smart": self._tab(1)}
        variables |= {"one_of": one_of, "quoted": quoted, "expect_download": self._expect_download}
        filename = f"<cell {skill['name']}/scripts/run.py>"
        tracebacks.remember(filename, skill["source"])
        outer, self._line.observer = self._line.observer, self._observe
        try:
            compiler.run(skill["source"], filename, variables)
            if self._dialog:
                raise BrowserError(f"A dialog is open: {self._dialog['message']!r}", "dialog_open")
        except Exception as error:
            self._line.observer = outer
            raise self._failure(error).with_traceback(error.__traceback__) from None
        finally:
            self._line.observer = outer
        if not self._number:
            message = f"The script of {skill['name']} has no step {start_at} or later."
            raise BrowserError(message, "invalid_argument", "Nothing was done to the page.")
        return {"name": skill["name"], "steps": self._number, "data": self._data, **self._found}

    def _words(self) -> str:
        steps = self._skill["steps"]
        return str(steps[self._number - 1]) if 0 < self._number <= len(steps) else "added by hand"

    def _step(self, number: int) -> bool:
        if number < self._start_at:
            return False
        self._number, self._downloaded, self._complaints = number, False, []
        if self._progress:
            print(f"Step {number} of {len(self._skill['steps'])}: {self._words()}", file=sys.stderr)
        return True

    def _tab(self, number: int) -> Smart:
        if number > len(self._tabs):
            raise BrowserError("The tab that this step works in did not open.", "action_error")
        return Smart(self._line, self._tabs[number - 1])

    def _expect_download(self) -> None:
        if not self._downloaded:
            raise BrowserError("No file was downloaded.", "action_error")

    def _observe(self, answer: dict[str, Any]) -> None:
        value = answer["value"]
        if answer.get("healed"):
            self._found["healed"].append({"step": self._number, "locator": answer["healed"]})
        if answer["kind"] == "tab" and value["id"] not in self._tabs:
            self._tabs.append(value["id"])
        if answer["kind"] != "outcome":
            return
        self._dialog = None
        self._complaints += re.findall(r'^error: (".*")', value["changes"], re.MULTILINE)
        self._complaints += answer["complaints"]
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
                status = data["status"] or data["error"]
                raise BrowserError(
                    f"The site answered {status} to {data['method']} {data['url']}.",
                    "network_error",
                )

    def _is_fatal(self, url: str, page: str) -> bool:
        """An error that the recording had too, or one from another site, is the page's habit."""
        is_known = urlsplit(url).path in self._skill["tolerated_errors"]
        return not is_known and self._line.ask("same_site", url=url, other=page)

    def _failure(self, error: Exception) -> BrowserError:
        name, number = self._skill["name"], self._number
        known = isinstance(error, BrowserError)
        reason = (
            error.message if isinstance(error, BrowserError) else f"{type(error).__name__}: {error}"
        )
        if not number:
            message = f"The skill is damaged: scripts/run.py failed before any step. {reason}"
            return BrowserError(
                message, "invalid_argument", "Repair it, or compile the skill again."
            )
        try:
            page: Any = Smart(self._line, self._line.last_tab_id)
            snapshot = page.snapshot(
                compact=True, collapse=True, text_only=True, max_lines=20, timeout=2000
            )
        except BrowserError:
            snapshot = ""
        said = f"The page says: {' '.join(self._complaints)} " * bool(self._complaints)
        message = f"Step {number} of {name} ({self._words()}) failed. {said}{reason}"
        failure = BrowserError(
            f"{message}\n{snapshot[:2000]}".strip(),
            getattr(error, "code", "") if known else "action_error",
            f"The browser is still there. Put it right, then call run_skill with "
            f"start_at={number}, or {number + 1} if you did the step yourself.",
            {"step": number, "reason": reason, "snapshot": snapshot, "data": self._data},
        )
        failure._step_error = error._number if isinstance(error, BrowserError) else None
        return failure
