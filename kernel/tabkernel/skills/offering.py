"""Tells an agent of the skills that exist: on reaching their site, and as MCP tools."""

from typing import Any

from tabkernel.skills import folder
from tabkernel.skills.folder import Manifest, Parameter
from tabkernel_bridge.policy.files import Files

TOOL_PREFIX = "skill_"
_MOST_NAMED = 4
_MOST_PARAMETERS_NAMED = 8
_JSON_TYPES: dict[str, dict[str, Any]] = {
    "text": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "list": {"type": "array", "items": {"type": "string"}},
}


def call_of(skill: Manifest, most: int = _MOST_PARAMETERS_NAMED) -> str:
    asked = [name for name, each in skill.parameters.items() if not each.secret_name]
    params = ", ".join(f'"{name}": ...' for name in asked[:most]) + ", ..." * (len(asked) > most)
    return f'smart.run_skill("{skill.name}"' + f", {{{params}}}" * bool(params) + ")"


def skills_of_site(files: Files, url: str, logins: bool) -> str:
    """A line that names the site's login skills, or its others. Only names go in, and no prose."""
    site = folder.site_of(url)
    found = [each for each in folder.saved(files) if site in each.sites and each.logs_in == logins]
    calls, more = "; ".join(map(call_of, found[:_MOST_NAMED])), len(found) - _MOST_NAMED
    start = "A saved skill logs in here" if logins else "Saved skills for this site"
    return (
        f"{start}: {calls}" + f'; search "list skills" for {more} more' * (more > 0)
        if calls
        else ""
    )


def _schema(parameter: Parameter) -> dict[str, Any]:
    if parameter.secret:
        return {"type": "string", "description": "The name of a stored secret, not its value"}
    about = {"description": parameter.description} if parameter.description else {}
    return _JSON_TYPES.get(parameter.type, {"type": parameter.type}) | about


def tool_of(skill: Manifest) -> dict[str, Any]:
    """A recorded value is only an example, so a tool asks for each that has one."""
    asked = {name: each for name, each in skill.parameters.items() if not each.secret_name}
    required = [
        name
        for name, each in asked.items()
        if each.required or not (skill.function or each.type == "boolean")
    ]
    return {
        "name": f"{TOOL_PREFIX}{skill.name}"[:64],
        "description": skill.description,
        "inputSchema": {
            "type": "object",
            "properties": {name: _schema(each) for name, each in asked.items()},
            "required": required,
        },
    }


def code_for(skill: Manifest, arguments: dict[str, Any]) -> str:
    """The cell that a call of its tool runs. JSON's values are literals."""
    is_secret = {name for name, each in skill.parameters.items() if each.secret}
    items = (
        f"{name!r}: secret({value!r})" if name in is_secret else f"{name!r}: {value!r}"
        for name, value in arguments.items()
    )
    return f"smart.run_skill({skill.name!r}, {{{', '.join(items)}}})"
