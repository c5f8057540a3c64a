"""Where each MCP client keeps its servers, and how it spells one."""

import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
NAME = "tabkernel"
# The limits are 100 or 128, and count the client's own tools and other servers' too.
MAX_TOOLS = 80


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]


@dataclass(frozen=True)
class Portal:
    url: str
    token: str


@dataclass(frozen=True)
class Client:
    """`stdio` and `http` are what an entry has besides the command or the address."""

    name: str
    label: str
    file: Path
    signs: tuple[Path, ...] = ()  # That it is installed. By default, the file's folder.
    program: str = ""
    section: str = "mcpServers"
    stdio: Entry = field(default_factory=dict)
    http: Entry | None = field(default_factory=dict)
    spelling: dict[str, str] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()  # The names of older releases that read another file.
    limits_tools: bool = True  # Itself, or through the API of a model that it offers.

    def is_installed(self) -> bool:
        signs = [self.file, *(self.signs or [self.file.parent])]
        return any(each.exists() for each in signs) or bool(shutil.which(self.program))

    def key(self, usual: str) -> str:
        return self.spelling.get(usual, usual)

    def entry(self, launch: Launch, portal: Portal | None, old: Entry) -> Entry:
        """What a person has added to the `old` one stays."""
        transport = {
            "type",
            "transport",
            *map(self.key, ("command", "args", "env", "url", "headers")),
        }
        kept = {name: value for name, value in old.items() if name not in transport}
        if portal and self.http is not None:
            headers = _table(old.get(self.key("headers"))) | {
                "Authorization": f"Bearer {portal.token}"
            }
            return self.http | {self.key("url"): portal.url, self.key("headers"): headers} | kept
        environment = _table(old.get(self.key("env")))
        if launch.environment.keys() & _BROWSER_CHOICES:
            environment = {k: v for k, v in environment.items() if k not in _BROWSER_CHOICES}
        environment |= launch.environment
        command: Entry = {self.key("command"): launch.command[0], "args": launch.command[1:]}
        if self.key("args") == "command":
            command = {"command": launch.command}
        return self.stdio | command | ({self.key("env"): environment} if environment else {}) | kept


_CLAUDE_DESKTOP = "Claude/claude_desktop_config.json"
_BROWSER_CHOICES = {"TABKERNEL_CDP_URL", "TABKERNEL_ATTACH", "TABKERNEL_EXTENSION"}


def _table(value: Any) -> Entry:
    return dict(value) if isinstance(value, dict) else {}


def _folder(variable: str, default: Path) -> Path:
    return Path(os.getenv(variable) or default)


def _existing_or_first(*files: Path) -> Path:
    return next((file for file in files if file.exists()), files[0])


def _packaged_claude(home: Path) -> Path | None:
    """An MSIX package has an AppData of its own."""
    packages = _folder("LOCALAPPDATA", home / "AppData/Local") / "Packages"
    found = sorted(packages.glob("Claude_*"))
    files = [each / "LocalCache/Roaming" / _CLAUDE_DESKTOP for each in found]
    return _existing_or_first(*files) if files else None


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def clients(system: str = sys.platform) -> list[Client]:
    home, config, is_windows = Path.home(), config_folder(), system == "win32"
    apps = {
        "darwin": home / "Library/Application Support",
        "win32": _folder("APPDATA", home / "AppData/Roaming"),
    }.get(system, config)
    typed: Entry = {"stdio": {"type": "stdio"}, "http": {"type": "http"}}
    cline_in_code = apps / "Code/User/globalStorage/saoudrizwan.claude-dev"
    cline, gemini = (
        _folder("CLINE_DIR", home / ".cline"),
        _folder("GEMINI_CLI_HOME", home) / ".gemini",
    )
    packaged = _packaged_claude(home) if is_windows else None
    goose = {"name": NAME, "description": "Drives a browser", "enabled": True, "timeout": 300}
    zed = {"win32": apps / "Zed", "darwin": home / ".config/zed"}.get(system, config / "zed")
    return [
        Client(
            "claude-code",
            "Claude Code",
            _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            (home / ".claude",),
            "claude",
            limits_tools=False,
            **typed,
        ),
        Client(
            "claude-desktop",
            "Claude Desktop",
            packaged or apps / _CLAUDE_DESKTOP,
            (packaged.parents[3],) if packaged else (),
            http=None,
            limits_tools=False,
        ),
        Client("vscode", "VS Code", apps / "Code/User/mcp.json", section="servers", **typed),
        Client("cursor", "Cursor", home / ".cursor/mcp.json"),
        Client(
            "devin",
            "Devin Desktop",
            (apps if is_windows else home / ".config") / "devin/mcp_config.json",
            aliases=("windsurf",),
        ),
        Client(
            "windsurf",
            "Windsurf",
            home / ".codeium/windsurf/mcp_config.json",
            spelling={"url": "serverUrl"},
        ),
        Client(
            "cline",
            "Cline 3",
            cline_in_code / "settings/cline_mcp_settings.json",
            (cline_in_code,),
            http={"type": "streamableHttp"},
        ),
        Client(
            "cline-cli",
            "Cline",  # The command line and, from release 4, the extension.
            cline / "data/settings/cline_mcp_settings.json",
            (cline, cline_in_code),
            "cline",
            http={"type": "streamableHttp"},
        ),
        Client(
            "copilot-cli",
            "Copilot CLI",
            _folder("COPILOT_HOME", home / ".copilot") / "mcp-config.json",
            stdio={"type": "local", "tools": ["*"]},
            http={"type": "http", "tools": ["*"]},
        ),
        Client(
            "gemini-cli",
            "Gemini CLI",
            gemini / "settings.json",
            (gemini / "installation_id",),  # The folder may be Antigravity's.
            "gemini",
            spelling={"url": "httpUrl"},
            limits_tools=False,
        ),
        Client(
            "codex",
            "Codex CLI",
            _folder("CODEX_HOME", home / ".codex") / "config.toml",
            program="codex",
            section="mcp_servers",
            spelling={"headers": "http_headers"},
        ),
        Client(
            "goose",
            "Goose",
            (apps / "Block/goose/config" if is_windows else config / "goose") / "config.yaml",
            section="extensions",
            stdio=goose | {"type": "stdio"},
            http=goose | {"type": "streamable_http"},
            spelling={"command": "cmd", "env": "envs", "url": "uri"},
        ),
        Client(
            "opencode",
            "OpenCode",
            _existing_or_first(
                config / "opencode/opencode.json", config / "opencode/opencode.jsonc"
            ),
            program="opencode",
            section="mcp",
            stdio={"type": "local"},
            http={"type": "remote"},
            spelling={"args": "command", "env": "environment"},
        ),
        Client("zed", "Zed", zed / "settings.json", section="context_servers"),
        Client(
            "antigravity",
            "Antigravity",
            _existing_or_first(
                home / ".gemini/config/mcp_config.json",
                home / ".gemini/antigravity/mcp_config.json",
            ),
            (home / ".gemini/antigravity", home / ".gemini/config"),
            "agy",
            spelling={"url": "serverUrl"},
        ),
    ]
