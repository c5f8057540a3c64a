"""The commands that make and load skills."""

from typing import Any

from tabkernel.skills import folder
from tabkernel.skills.compiling import compile_steps
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command


@command(
    "compile_recording",
    bulky=("skill_markdown",),
    smart="compile_recording",
    needs="nothing",
    keywords="skill save flow repeat reuse automate macro",
    example="""
        smart.fill("label=Email", "ann@example.com")
        compile_recording(None, "enter-email", "Enters an email address", first=-1)["parameters"]
    """,
)
async def compile_recording(
    call: Call,
    recording: dict[str, Any] | None,
    name: str,
    description: str | None = None,
    first: int | None = None,
    last: int | None = None,
) -> dict[str, Any]:
    """Write skills/NAME in the workspace, for `smart.run_skill` to replay without a model.

    `recording` comes from `stop_recording`. With None, the session's recent steps are used:
    `smart.steps()` lists them, `first` and `last` choose a range, and -1 is the latest.
    """
    shared = call.shared
    if recording is None:
        recording = {"steps": shared.recorder.between(None, None)}
    recording = shared.secrets.redact(recording.get("session", recording))
    description = shared.secrets.redact_stored(description)
    skill = compile_steps(shared.files, recording, name, description, first, last)
    for warning in skill["warnings"]:
        call.remarks.note(warning)
    return skill


@command(
    "load_skill",
    verbatim=True,
    smart="run_skill",
    needs="nothing",
    keywords="replay repeat saved flow macro again resume",
    example="""
        smart.fill("label=Email", "ann@example.com")
        compile_recording(None, "enter-email", first=-1)
        smart.run_skill("enter-email", {"email": "bo@example.com"})
    """,
)
async def load_skill(
    call: Call, skill: str, params: dict[str, Any] | None = None, start_at: int | None = None
) -> dict[str, Any]:
    """Replay a skill, and return its `data`, its `downloads` and the steps that were `healed`.

    If a step fails, the browser stays there. Put things right, then go on with `start_at`.
    (The bridge type only checks and returns the skill, which then runs in the sandbox.)
    """
    manifest, source = folder.read(call.shared.files, skill)
    given = params or {}
    takes = f"It takes: {', '.join(manifest.parameters) or 'none'}."
    if unknown := given.keys() - manifest.parameters.keys():
        message = f"The skill has no parameter {min(unknown)[:60]!r}. {takes}"
        raise BrowserError("invalid_argument", message, "Nothing was done to the page.")
    if missing := [
        k for k, each in manifest.parameters.items() if each.required and given.get(k) is None
    ]:
        message = f"The skill needs the parameter {', '.join(missing)}."
        suggestion = (
            'Pass it in params; a password can be secret("NAME"). Nothing was done to the page.'
        )
        raise BrowserError("invalid_argument", message, suggestion)
    if start_at is not None and start_at < 1:
        raise BrowserError(
            "invalid_argument", "Steps are counted from 1.", "Pass the failed step's number."
        )
    for name, value in given.items():
        await call.shared.secrets.check_exists(value)
        if manifest.parameters[name].secret and isinstance(value, str):
            call.shared.secrets.withhold(value)
    return manifest.model_dump() | {"source": source}
