"""The policy file."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from tabkernel_bridge.core.errors import denied
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.policy.write_rules import checked_rule


def _domain(pattern: str) -> str:
    """People paste addresses, capitals and names in other scripts. Browsers send none of them."""
    host = pattern.strip().split("://")[-1].rstrip("/").removeprefix("*.").strip(".")
    if not host or "/" in host or host.count(":") == 1 or ("*" in host and host != "*"):
        raise ValueError(f"{pattern!r} is not a host. Write example.com, without a port or path")
    return host.strip("[]").encode("idna").decode().lower()


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


def _command(pattern: str) -> str:
    """A misspelt name in a deny list would quietly deny nothing."""
    name = pattern.strip().lower().removeprefix("smart.")
    if not any(fnmatchcase(known, name) for known in [*commands("bridge"), *commands("smart")]):
        raise ValueError(f"{pattern!r} names no command. help(bridge) lists them")
    return name


class Commands(_Table):
    allow: list[Annotated[str, AfterValidator(_command)]] | None = None
    deny: list[Annotated[str, AfterValidator(_command)]] = []


class Domains(_Table):
    allow: list[Annotated[str, AfterValidator(_domain)]] | None = None
    deny: list[Annotated[str, AfterValidator(_domain)]] = []


class Writes(_Table):
    allow: list[Annotated[str, AfterValidator(checked_rule)]] = []


class Policy(_Table):
    version: Literal[1] = 1
    private_networks: bool = True
    clipboard: bool = False  # Whether it may be read in a person's own browser.
    upload_folders: list[Path] = []
    commands: Commands = Commands()
    domains: Domains = Domains()
    writes: Writes = Writes()
    secrets: dict[str, list[str]] = {}

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
            raise ValueError(f"The policy file {path} is not valid. {'; '.join(faults)}.") from None
        except (OSError, ValueError) as error:
            raise ValueError(f"The policy file {path} cannot be read: {error}.") from None

    @property
    def limits_addresses(self) -> bool:
        return self.domains != Domains() or not self.private_networks

    def check_command(self, names: list[str]) -> None:
        """`names` are all the spellings of one command, so a rule may use any of them."""

        def listed(patterns: list[str]) -> bool:
            return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

        allow = self.commands.allow
        if listed(self.commands.deny) or (allow is not None and not listed(allow)):
            raise denied(f"The policy does not allow the command {names[0]}.")

    def allows_domain(self, host: str) -> bool:
        def listed(domains: list[str]) -> bool:
            return any(each in (host, "*") or host.endswith(f".{each}") for each in domains)

        allow = self.domains.allow
        return not listed(self.domains.deny) and (allow is None or listed(allow))
