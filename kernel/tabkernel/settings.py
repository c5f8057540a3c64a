"""Settings. Each is a flag, a TABKERNEL_* variable and a key of config.toml, in that order."""

import contextlib
import importlib.util
import json
import os
import re
import shlex
import sys
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tabkernel.environment import absolute, environment, home_folder, may_set, variable
from tabkernel.errors import SettingsError

if TYPE_CHECKING:
    from tabkernel_bridge.policy.rules import Policy
    from tabkernel_bridge.policy.upstream import Upstream

FORMAT_VERSION = 1
_WAYS_TO_ATTACH = ("cdp_url", "attach", "extension")


def _setting(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Settings:
    home: Path = _setting(None, "the folder for config.toml, logins and all other state")
    workspace: Path = _setting(
        None, "the only folder that cells can read and write (default: workspace in --home)"
    )
    skill_paths: tuple[Path, ...] = _setting((), "more folders of skills, separated as in PATH")
    browser: str | None = _setting(None, "the browser's executable (default: the one installed)")
    browser_args: tuple[str, ...] = _setting((), "extra browser flags, quoted as in a shell")
    headless: bool | None = _setting(
        None, "show no browser window (default: if there is no display)"
    )
    cdp_url: str | None = _setting(
        None, "connect to the browser at this remote debugging URL (http or ws)"
    )
    cdp_headers: dict[str, str] | None = _setting(
        None, "headers for --cdp-url, as JSON; ${NAME} in a value is that secret"
    )
    attach: bool = _setting(False, "use your running browser, through its remote debugging")
    user_data_dir: Path | None = _setting(
        None, "with --attach, the browser's user data folder, if it is not the default"
    )
    extension: bool = _setting(False, "use your running browser, through the tabkernel extension")
    extension_port: int = _setting(3002, "the localhost port for the extension (default: 3002)")
    gateway: str | None = _setting(
        None, "run sessions on the Jupyter gateway at this URL; replay accepts several"
    )
    gateway_token: str | None = _setting(None, "the gateway's token, unless its URL has ?token=")
    policy: Path | None = _setting(None, "a policy file that limits commands and domains")
    writes: Literal["allow", "ask", "deny"] = _setting(
        "allow", "allow what may change a site's data, ask a person first, or deny it"
    )
    require_confinement: bool = _setting(
        False, "refuse to run cells unless the OS sandbox is fully enforced"
    )
    packages: tuple[str, ...] = _setting(
        (), "installed packages that cells may import, such as pandas,numpy (Linux only)"
    )
    proxy: str | None = _setting(None, "an http:// or socks5:// proxy for the browser")
    proxy_bypass: tuple[str, ...] = _setting((), "the domains and networks that skip the proxy")
    storage_state: Path | None = _setting(
        None, "a Playwright storage state file (cookies, local storage) to start from"
    )
    video: bool = _setting(False, "save a video of each replay that fails")
    memory_mb: int = _setting(1024, "the memory limit for cells (default: 1024)")
    file_size_mb: int = _setting(256, "the largest file that a cell may write (default: 256)")
    idle_seconds: float = _setting(
        1800, "close a named session's browser after this idle time (default: 1800)"
    )
    expire_seconds: float = _setting(
        86_400, "end a named session after this idle time (default: 86400)"
    )
    output_mb: int = _setting(16, "the output limit for one cell (default: 16)")
    overview: bool = _setting(
        True, "add a page overview to an MCP reply when the page is new (default: on)"
    )
    history: bool = _setting(True, "keep a history of cells and actions (default: on)")
    session_dir: Path = _setting(None, "the folder for the history (default: history in --home)")
    history_days: float = _setting(30, "how long the history is kept (default: 30)")
    history_mb: float = _setting(1024, "the history's size limit (default: 1024)")
    token: str | None = _setting(
        None, "the server's bearer token (default: generated, in the file token in --home)"
    )

    @property
    def attaches(self) -> bool:
        return any(getattr(self, name) for name in _WAYS_TO_ATTACH)


def unvalidated() -> dict[str, Any]:
    """Flags reach the session as variables, so only those and the file are read here."""
    names = [each.name for each in fields(Settings)]
    variables = environment()
    given: dict[str, Any] = {n: variables[variable(n)] for n in names if variables.get(variable(n))}
    home = home_folder()
    file = home / "config.toml"
    # A way to a browser that is given now takes the place of the file's.
    overruled = (*_WAYS_TO_ATTACH, "cdp_headers") if given.keys() & _WAYS_TO_ATTACH else ()
    values = (
        {"workspace": "workspace", "session_dir": "history"}
        | {name: value for name, value in _read(file, names).items() if name not in overruled}
        | given
        | {"home": home}
    )
    places = {"workspace", "policy", "session_dir", "user_data_dir", "storage_state"}
    for name in places & values.keys():
        values[name] = absolute(str(values[name]), Path.cwd() if name in given else home)
    if paths := values.get("skill_paths"):
        base = Path.cwd() if "skill_paths" in given else home
        listed = paths if isinstance(paths, list) else str(paths).split(os.pathsep)
        values["skill_paths"] = [absolute(str(each), base) for each in listed if each]
    return values


def load() -> Settings:
    from pydantic import TypeAdapter, ValidationError

    try:
        values = unvalidated()
        if isinstance(values.get("browser_args"), str):
            values["browser_args"] = split_flags(values["browser_args"])
        if isinstance(values.get("cdp_headers"), str):
            with contextlib.suppress(ValueError):  # It is then refused below.
                values["cdp_headers"] = json.loads(values["cdp_headers"])
        for name in ("packages", "proxy_bypass"):
            if isinstance(values.get(name), str):
                values[name] = re.findall(r"[^\s,;']+", values[name])
        settings = TypeAdapter(Settings).validate_python(values)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        is_variable, file = environment().get(variable(name)), values["home"] / "config.toml"
        source = variable(name) if is_variable else f"{name} in {file}"
        if name == "cdp_headers":  # Its value is not for showing.
            raise SettingsError(
                f'{source} has to be such as {{"X-Api-Key": "${{KEY}}"}}.'
            ) from None
        raise SettingsError(f"{source} is {values[name]!r}. {error.errors()[0]['msg']}.") from None
    except ValueError as error:
        raise SettingsError(f"{variable('browser_args')} cannot be split: {error}.") from None
    _check(settings)
    return settings


def split_flags(text: str, system: str = sys.platform) -> list[str]:
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if system == "win32" else "\\"  # There, a backslash is part of a path.
    return list(words)


def writes_mode() -> str:
    return load().writes if may_set("writes") else "allow"


def gateways() -> list[str]:
    return (load().gateway or "").split() if may_set("gateway") else []


def load_policy(settings: Settings) -> "Policy":
    from tabkernel_bridge.policy.rules import Policy

    try:
        return Policy.load(settings.policy) if settings.policy else Policy()
    except ValueError as error:
        raise SettingsError(str(error)) from None


def load_proxy(settings: Settings) -> "Upstream | None":
    from tabkernel_bridge.policy.upstream import Upstream

    stored = environment().get(variable("secret_proxy"))
    try:
        return (
            Upstream.at(settings.proxy, settings.proxy_bypass, stored) if settings.proxy else None
        )
    except ValueError:
        forms = "http://HOST:PORT or socks5://USER:PASSWORD@HOST:PORT"
        raise SettingsError(f"{variable('proxy')} has to be such as {forms}.") from None


def _read(file: Path, names: list[str]) -> dict[str, Any]:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"{file} cannot be read: {error}. It must be TOML in UTF-8.") from None
    values = {key.lower().replace("-", "_"): value for key, value in table.items()}
    version = str(values.pop("version", FORMAT_VERSION)).removesuffix(".0")
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise SettingsError(f"{file} is from a newer tabkernel. Upgrade to read it.")
    if version != str(FORMAT_VERSION):
        raise SettingsError(f"{file} has the version {version!r}. Write version = 1.")
    keys = [name for name in names if name != "home"]
    if unknown := values.keys() - keys:
        raise SettingsError(f"{file} has no key {min(unknown)}. Its keys: {', '.join(keys)}.")
    return values


def _check(settings: Settings) -> None:
    if len(ways := [name for name in _WAYS_TO_ATTACH if getattr(settings, name)]) > 1:
        raise SettingsError(f"{' and '.join(ways)} each choose a browser. Set only one of them.")
    if ways and (own := [name for name in ("proxy", "storage_state") if getattr(settings, name)]):
        raise SettingsError(f"{own[0]} is for a browser that tabkernel starts, not for {ways[0]}.")
    if settings.writes != "allow" and ways:
        raise SettingsError(
            f'writes = "{settings.writes}" cannot be enforced with {ways[0]}: there, workers, '
            "sockets and pop-ups send before tabkernel can hold them. Let it start its own browser."
        )
    if settings.writes != "allow" and any(
        e.startswith("--proxy") or e == "--no-proxy-server" for e in settings.browser_args
    ):
        raise SettingsError(
            f'writes = "{settings.writes}" needs the browser\'s proxy flags for itself. Give your '
            f"proxy in {variable('proxy')}, and not in {variable('browser_args')}."
        )
    for name in settings.packages:
        if not (name.isidentifier() and importlib.util.find_spec(name)):
            raise SettingsError(
                f"{variable('packages')} names {name}, which {sys.executable} cannot import. "
                "Install it there, and give the name that `import` takes."
            )
    if not 0 < settings.extension_port < 65536:
        raise SettingsError(f"{variable('extension_port')} has to be a port, from 1 to 65535.")
    for name, least in (("memory_mb", 128), ("file_size_mb", 1), ("output_mb", 1)):
        if getattr(settings, name) < least:
            raise SettingsError(f"{variable(name)} has to be {least} or more.")
    for name in ("idle_seconds", "expire_seconds", "history_days", "history_mb"):
        if not getattr(settings, name) > 0:
            raise SettingsError(f"{variable(name)} has to be more than 0.")
    if any(
        settings.workspace.is_relative_to(settings.home / each)
        for each in ("sessions", "running", "servers", "history", "remote", "gateways")
    ):
        raise SettingsError(f"The workspace {settings.workspace} lies in tabkernel's own state.")
    # Cells write the workspace, so nothing that a trusted process runs or obeys may be in it.
    code = [Path(__file__), Path(sys.prefix), *(Path(entry) for entry in sys.path if entry)]
    for trusted in [
        settings.home / "config.toml",
        settings.policy,
        settings.session_dir,
        Path.home(),
        *code,
    ]:
        if trusted and trusted.resolve().is_relative_to(settings.workspace):
            raise SettingsError(
                f"The workspace {settings.workspace} holds {trusted}, which cells must not be "
                f"able to change. Set {variable('workspace')} to a folder of its own."
            )
