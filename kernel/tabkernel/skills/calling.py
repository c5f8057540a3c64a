"""The cells that check and replay a skill for `tabkernel replay`."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

_REPLAY = """\
try:
    _result = smart.run_skill({skill!r}, _params, progress={progress}, unattended={mode!r})
    _ended = {{"files": _result.pop("files"), "result": _result}}
except BrowserError as _error:
    _ended = {{"code": _error.code, "message": _error.message, "suggestion": _error.suggestion}}
    _ended |= _error.details
    if _ended.get("step") and _error.code != "browser_closed":
        try:
            _ended["screenshot"] = smart.screenshot(path={screenshot!r}, timeout=5000)["path"]
        except BrowserError:
            pass
"""
_START_FILM = '_filmed = bridge.send("get_active_tab")["id"]\nbridge.send("start_video")\n'
_KEEP_FILM = """\
try:
    _film = bridge.send("stop_video", path={path!r}, discard="result" in _ended, tab_id=_filmed)
    _ended["video"] = _film["path"]
except BrowserError:
    pass
"""


@dataclass(frozen=True)
class Invocation:
    skill: str
    params: dict[str, Any] = field(default_factory=dict)  # Plain data, whose repr is a literal.
    secrets: dict[str, str] = field(default_factory=dict)
    is_filmed: bool = False

    def _with_params(self, code: str) -> str:
        """In a variable, so that a traceback does not quote the line with a password in it."""
        items = [f"{name!r}: {value!r}" for name, value in self.params.items()]
        items += [f"{name!r}: secret({value!r})" for name, value in self.secrets.items()]
        return f"_params = {{{', '.join(items)}}}\n{code}"

    @property
    def summary(self) -> str:
        """The call, as its user would write it."""
        return self._with_params(f"smart.run_skill({self.skill!r}, params)").removeprefix("_")

    def replay_code(self, what: str = "", progress: bool = False, mode: str = "run") -> str:
        """It leaves an `Ended` in `_ended`, as a dict. `what` helps name a failure's picture."""
        parts = [Path(self.skill).name, time.strftime("%Y%m%d-%H%M%S"), what, os.urandom(3).hex()]
        name = f"failures/{'-'.join(filter(None, parts))}"
        code = _REPLAY.format(
            skill=self.skill, screenshot=f"{name}.png", progress=progress, mode=mode
        )
        if self.is_filmed:
            code = _START_FILM + code + _KEEP_FILM.format(path=f"{name}.mp4")
        return self._with_params(code)

    def check_code(self) -> str:
        """It fails if the skill or a secret is missing, and does nothing to the page."""
        return self._with_params(
            f"bridge.send('load_skill', skill={self.skill!r}, params=_params, partial=True)\n"
        )


class Ended(BaseModel):
    """How a replay ended: with a `result`, or with the `code` and details of its error."""

    result: dict[str, Any] | None = None
    files: list[str] = []  # Those that it wrote under names of its own.
    code: str = ""
    message: str = ""
    suggestion: str = ""
    step: int = 0  # 0 if nothing was done.
    reason: str = ""
    page_message: str = ""
    submitted: bool = False
    may_have_run: bool = False  # The site may have all or a part of the data.
    may_come_late: bool = False
    may_be_twice: bool = False
    is_outage: bool = False
    is_turned_down: bool = False
    status: int | None = None  # Of the request that failed.
    at_login: bool = False
    asks_for_login: bool = False
    has_pressed: bool = False  # Something, once it had used a parameter.
    has_typed_secret: bool = False
    write: dict[str, Any] = {}  # The one that the setting `writes` stopped.
    url: str = ""
    data: dict[str, Any] = {}
    screenshot: str | None = None
    video: str | None = None

    @property
    def cause(self) -> str:
        """One line, without the snapshot."""
        return self.message.partition("\n")[0]
