"""From a recording or a function to a skill's folder."""

import re
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from tabkernel.skills import checks, folder, planning, review
from tabkernel.skills.failed_runs import refuse_if_failed
from tabkernel.skills.function import Bundle, FunctionScript
from tabkernel.skills.logins import is_only_a_login
from tabkernel.skills.markdown import inert, skill_markdown
from tabkernel.skills.script import Script
from tabkernel.skills.tidying import tidied
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import Secrets
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.recording.format import Recording, Step

Model = TypeVar("Model", bound=BaseModel)
_UPLOADS = {"file_upload": "path", "browser_file_upload": "files", "handle_file_chooser": "files"}


class Extras(NamedTuple):
    done: FunctionScript | None = None
    login: str | None = None  # The name of the skill that logs in.


_NO_EXTRAS = Extras()


def _parsed(model: type[Model], value: Any) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        message = f"This is not a recording: {place} {error.errors()[0]['msg']}."
        remedy = "Pass a function, what stop_recording returned, or None."
        raise BrowserError("invalid_argument", message, remedy) from None


def _successful(steps: list[Step]) -> list[Step]:
    if not steps:
        message = "There is no successful step to compile."
        raise BrowserError("invalid_argument", message, "smart.steps() lists what was recorded.")
    return steps


def compile_steps(
    files: Files,
    recording: Any,
    name: str,
    description: str | None,
    first: int | None = None,
    last: int | None = None,
    parameters: dict[str, Any] | None = None,
    extras: Extras = _NO_EXTRAS,
) -> dict[str, Any]:
    folder.check_name(name)
    recorded = _parsed(Recording, recording).steps
    end = recorded[-1].number if recorded else 0
    low, high = (n + end + 1 if n < 0 else n for n in (first or 0, last or end))
    recorded = [step for step in recorded if low <= step.number <= high]
    steps, script = _successful(tidied(recorded)), Script()
    refuse_if_failed(steps)
    for key, value in (parameters or {}).items():
        if not re.fullmatch(r"\w{1,40}", key):
            message = f"{key[:60]!r} cannot name a parameter."
            raise BrowserError("invalid_argument", message, "Use letters, digits and underscores.")
        if twin := next((k for k in script.parameters if (parameters or {})[k] == value), None):
            message = f"{twin} and {key} have one value, so their steps cannot be told apart."
            raise BrowserError("invalid_argument", message, "Record it with different values.")
        script.name(key, value)
    script.add_all(steps)
    for key, value in (parameters or {}).items():
        if not any(key in each.parameters for each in script.drafts):
            raise BrowserError(
                "invalid_argument",
                f"No step entered, chose, clicked or opened {value!r}, the value of {key}.",
                "Give the value as the page showed it. smart.steps() lists what was recorded.",
            )
    warnings = review.lost_logic(recorded, script) + review.coincidences(script, parameters or {})
    skill = _write(files, name, description, steps, script, script.values.texts(), warnings, extras)
    return skill | {"fixed": review.fixed_values(script)}


def compile_function(
    files: Files,
    bundled: Any,
    recording: Any,
    secrets: Secrets,
    name: str,
    description: str | None,
    extras: Extras = _NO_EXTRAS,
) -> dict[str, Any]:
    folder.check_name(name)
    bundle = _parsed(Bundle, bundled)
    recorded = bundle.steps_among(_parsed(Recording, recording).steps)
    steps = _successful([step for step in recorded if not step.error])
    refuse_if_failed(steps)
    script = FunctionScript(bundle, steps, secrets)
    warnings = script.warnings
    if recorded[-1].error:
        warnings.append("The function's last step failed, so what follows it has no checks.")
    if steps[0].command != "browser_navigate" and steps[0].page.startswith("http"):
        warnings.append("The function opens no page first, so it works only where the tab is now.")
    described = description or secrets.redact_stored(script.description)
    return _write(files, name, described, steps, script, script.varying, warnings, extras)


def done_script(bundled: Any, recording: Any, secrets: Secrets) -> FunctionScript:
    """It gets no checks, since its page differs by whether the row is there."""
    if "function" not in bundled:
        message = "done has to be a function."
        raise BrowserError("invalid_argument", message, "Pass it by its name, without calling it.")
    bundle = _parsed(Bundle, bundled)
    recorded = bundle.steps_among(_parsed(Recording, recording).steps)
    steps = [step for step in recorded if not step.error]
    return FunctionScript(bundle, steps, secrets, is_checked=False)


def _check_takes_the_same(done: FunctionScript, parameters: dict[str, folder.Parameter]) -> None:
    for name, parameter in done.parameters.items():
        if parameter.required and name not in parameters:
            raise BrowserError(
                "invalid_argument",
                f"{done.name} needs {name}, which is no parameter of the skill.",
                f"It may take any of: {', '.join(parameters) or 'none'}. "
                'Write a password in it as secret("NAME").',
            )


def _write(
    files: Files,
    name: str,
    description: str | None,
    steps: list[Step],
    script: Script | FunctionScript,
    varying: list[str],
    warnings: list[str],
    extras: Extras,
) -> dict[str, Any]:
    done = extras.done
    source, scripts = script.source, {"run.py": script.source}
    if done:
        _check_takes_the_same(done, script.parameters)
        scripts["done.py"] = done.source_taking(script.parameters)
        warnings += done.warnings
    urls = (url for step in steps for url in (step.url, step.page) if url.startswith("http"))
    site = next((urlsplit(url).hostname for url in urls), None) or "a page"
    usual = f"Repeats the browser task {name} on {site}. Use it when asked for that task."
    failures = (e for step in steps for e in step.events if e.type == "http_error")
    uploads = _uploads(steps)
    manifest = folder.Manifest(
        format=folder.FORMAT,
        name=name,
        description=inert(description or "") or inert(usual),
        parameters=script.parameters,
        steps=script.steps_in_words,
        tolerated_errors=sorted(
            {checks.path_pattern(str(e.data.get("url")), varying) for e in failures}
        ),
        whole_choices=not any(step.chose_part for step in steps),
        function=script.name if isinstance(script, FunctionScript) else None,
        done=done.name if done else None,
        done_parameters=[each for each in script.parameters if done and each in done.parameters],
        files=folder.carry(files, name, uploads),
        plan=planning.plan_of(script.drafts, varying),
        sites=sorted({folder.site_of(each.url) for each in steps if each.url.startswith("http")})[
            :20
        ],
        logs_in=is_only_a_login(steps),
        login=extras.login,
    )
    markdown = skill_markdown(manifest)
    if folder.has_other_script(files, name, source):
        warnings.append(f"It replaced the skill {name}, whose script is kept as run.py.previous.")
    warnings += planning.warnings_about(script.drafts, manifest.plan)
    if not manifest.whole_choices:
        warnings.append(
            "An option was chosen by a part of its text, so a replay will accept parts too, and "
            "may choose a similar option. Give each option's whole text, and compile again."
        )
    if set(uploads) - manifest.files.keys():
        limit = folder.LARGEST_ASSET >> 20
        warnings.append(
            f"A file that it uploads is gone or over {limit} MB, so the skill has no copy."
        )
    return {
        "name": name,
        "path": str(folder.write(files, manifest, scripts, markdown)),
        "skill_markdown": markdown,
        "parameters": {key: each.shown() for key, each in manifest.parameters.items()},
        "warnings": warnings,
    }


def _uploads(steps: list[Step]) -> list[str]:
    given = (step.args.get(_UPLOADS[step.command]) for step in steps if step.command in _UPLOADS)
    return [
        str(path) for each in given if each for path in (each if isinstance(each, list) else [each])
    ]
