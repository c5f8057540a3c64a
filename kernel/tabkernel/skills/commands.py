"""The commands that make and load skills."""

import os
from typing import Any

from tabkernel.skills import folder, renewing, repair
from tabkernel.skills.compiling import Extras, compile_function, compile_steps, done_script
from tabkernel.skills.markdown import skill_markdown
from tabkernel.skills.parameters import converted, names_for, refusal
from tabkernel.skills.values import is_withheld
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.core.secrets import Secret
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.recording.format import Recording
from tabkernel_bridge.recording.plan import Replaying

_MOST_REPLAYS = 200


def _login_skill(files: Files, login: str, name: str) -> str:
    manifest = folder.read(files, place := folder.find(files, login))[0]
    if login in (name, manifest.login) or manifest.login:
        raise refusal(f"{login} cannot be the login, since it needs a login itself.")
    return place.name


@command(
    "compile_recording",
    bulky=("skill_markdown",),
    smart="compile_recording",
    needs="nothing",
    keywords="skill save flow repeat reuse automate macro",
    example='''
        def enter_email(email):
            """Enters an email address."""
            smart.navigate("https://example.com")
            smart.fill("label=Email", email)

        enter_email("ann@example.com")
        compile_recording(enter_email, "enter-email")["parameters"]
    ''',
)
async def compile_recording(
    call: Call,
    recording: dict[str, Any] | None,
    name: str,
    description: str | None = None,
    first: int | None = None,
    last: int | None = None,
    *,
    parameters: dict[str, str | list[str]] | None = None,
    done: dict[str, Any] | None = None,
    login: str | None = None,
) -> dict[str, Any]:
    """Write skills/NAME in the workspace, for `smart.run_skill` to replay without a model.

    Best, pass a function that has been run: its arguments become the parameters, and its loops,
    branches and files stay. Otherwise pass what `stop_recording` returned, or None for the recent
    steps: `smart.steps()` lists them, `first` and `last` choose a range, and -1 is the latest.
    What was entered then becomes parameters, and `parameters={"label": "bug"}` names others by
    their recorded values. `fixed` lists the values that will not vary. `done` is a function of
    the same parameters that only reads, and returns whether the site has that row already.
    `login` names the skill that logs in, which a replay runs when the site asks for that.
    """
    shared = call.shared
    recent = {"steps": shared.recorder.between(None, None)}
    description = shared.secrets.redact_stored(description)
    look = None if done is None else done_script(done, recent, shared.secrets)
    extras = Extras(look, login and _login_skill(shared.files, login, name))
    if recording and "function" in recording:
        if parameters or first or last:
            message = "A function's own arguments are its parameters, and all of it is compiled."
            raise BrowserError("invalid_argument", message, "Leave out parameters, first and last.")
        skill = compile_function(
            shared.files, recording, recent, shared.secrets, name, description, extras
        )
    else:
        given = recent if recording is None else recording.get("session", recording)
        given = shared.secrets.redact(given)
        if is_withheld(shared.secrets.redact_stored(parameters)):
            message = "A password is a parameter already, and its value is not kept."
            raise BrowserError("invalid_argument", message, "Leave it out of parameters.")
        skill = compile_steps(
            shared.files, given, name, description, first, last, parameters, extras
        )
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
    call: Call,
    skill: str,
    params: dict[str, Any] | None = None,
    start_at: int | None = None,
    *,
    partial: bool = False,
    look: bool = False,
) -> dict[str, Any]:
    """Replay a skill, and return its final `url`, its `data` or `result`, and its `downloads`.

    If a step fails, the browser stays there. Put things right, then go on with `start_at`.
    (The bridge type only checks and returns the skill, which then runs in the sandbox. With
    `partial`, it lets required parameters be missing. With `look`, it returns `done`.)
    """
    files, secrets = call.shared.files, call.shared.secrets
    place = folder.find(files, skill)
    manifest, source = folder.read(files, place, "done.py" if look else "run.py")
    given = {key: value for key, value in (params or {}).items() if value is not None}
    keys = names_for(manifest, params or {})
    keys = {name: key for name, key in keys.items() if key in given}
    missing = [k for k, each in manifest.parameters.items() if each.required and k not in keys]
    if missing and not partial:
        remedy = 'Pass it in params; a password can be secret("NAME").'
        raise refusal(f"The skill needs the parameter {', '.join(missing)}.", remedy)
    if start_at is not None and start_at < 1:
        raise refusal("Steps are counted from 1.", "Pass the failed step's number.")
    if manifest.function and (start_at or 1) > 1:
        raise refusal("A function cannot be resumed in the middle.", "Run it from its start.")
    values = {name: each.default for name, each in manifest.parameters.items()}
    stored = {
        n: p.secret_name for n, p in manifest.parameters.items() if p.secret_name and n not in keys
    }
    for name in stored.values():
        await secrets.check_exists(Secret(name))
    for name, key in [*keys.items()]:
        parameter, value = manifest.parameters[name], given[key]
        await secrets.check_exists(value)
        if parameter.secret and isinstance(value, str):
            secrets.withhold(value)
        if (new := converted(name, parameter, value)) is not value:
            values[name] = new
            del keys[name]
    replays, load = call.shared.replays, os.urandom(6).hex()
    replays[load] = Replaying({} if look else manifest.plan)
    for oldest in [*replays][:-_MOST_REPLAYS]:
        del replays[oldest]
    return manifest.model_dump(exclude={"plan"}) | {
        "id": load,
        "source": source,
        "looks": look,
        "function": manifest.done if look else manifest.function,
        "params": values,
        "as_given": keys,
        "secrets": stored,
        "carried": folder.carried(files, place, manifest),
    }


@command(
    "repair_skill",
    smart="repair_skill",
    needs="nothing",
    keywords="fix update save healed changed failed step broken",
    example="""
        smart.fill("label=Email", "ann@example.com")
        compile_recording(None, "enter-email", first=-1)
        smart.run_skill("enter-email")
        smart.repair_skill("enter-email")
    """,
)
async def repair_skill(
    call: Call, skill: str, damage: repair.Damage | None = None
) -> dict[str, Any]:
    """Save into a skill what its last replay in this session has shown.

    The actions that you did after each step that failed take that step's place, and elements that
    healed are renewed. (A cell supplies `damage` by itself.)
    """
    files = call.shared.files
    manifest, source = folder.read(files, place := folder.find(files, skill))
    if not damage or not place.is_relative_to(files.workspace):
        message = (
            "Only a skill in the workspace that was replayed by smart.run_skill can be repaired."
        )
        raise BrowserError(
            "invalid_argument", message, "`tabkernel skill install PATH` copies one there."
        )
    steps = Recording(steps=call.shared.recorder.between(None, None)).steps  # type: ignore[arg-type]
    replays = filter(None, map(call.shared.replays.get, damage.loads))
    found = call.shared.secrets.redact_stored({k: v for e in replays for k, v in e.healed.items()})
    before = manifest.model_copy(deep=True)
    repaired, healed = renewing.save_healed(source, manifest, damage.healed, found, steps)
    for failure in damage.failures:
        repaired = repair.save_step(repaired, manifest, damage, failure, steps)
    if (repaired, manifest) != (source, before):
        folder.write(files, manifest, {"run.py": repaired}, skill_markdown(manifest), place)
    for name in manifest.parameters.keys() - before.parameters.keys():
        call.remarks.note(
            f"The skill has a new parameter, {name}, whose default is what you entered."
        )
    mended = [each.step for each in damage.failures]
    return {
        "path": str(place),
        "step": mended[-1] if mended else None,
        "steps": mended,
        "healed": healed,
    }
