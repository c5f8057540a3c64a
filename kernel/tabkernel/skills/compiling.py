"""From a recording to a skill's folder."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from tabkernel.skills import folder
from tabkernel.skills.markdown import inert, skill_markdown
from tabkernel.skills.script import Script
from tabkernel.skills.tidying import tidied
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.recording.format import Recording


def compile_steps(
    files: Files,
    recording: Any,
    name: str,
    description: str | None,
    first: int | None = None,
    last: int | None = None,
) -> dict[str, Any]:
    folder.check_name(name)
    try:
        steps = Recording.model_validate(recording).steps
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        message = f"This is not a recording: {place} {error.errors()[0]['msg']}."
        raise BrowserError(
            "invalid_argument", message, "Pass what stop_recording returned, or None."
        ) from None
    end = steps[-1].number if steps else 0
    low, high = (n + end + 1 if n < 0 else n for n in (first or 0, last or end))
    steps = tidied([step for step in steps if low <= step.number <= high])
    if not steps:
        message = "There is no successful step to compile."
        raise BrowserError("invalid_argument", message, "smart.steps() lists what was recorded.")
    script = Script()
    for step in steps:
        script.add(step)
    hosts = (
        urlsplit(url).hostname
        for step in steps
        for url in (step.url, step.page)
        if url.startswith("http")
    )
    site = next(hosts, None) or "a page"
    usual = f"Repeats the browser task {name} on {site}. Use it when asked for that task."
    manifest = folder.Manifest(
        format=folder.FORMAT,
        name=name,
        description=inert(description or "") or inert(usual),
        parameters=script.parameters,
        steps=script.steps_in_words,
        tolerated_errors=sorted(set(script.tolerated_errors)),
    )
    markdown = skill_markdown(manifest)
    warnings = []
    if folder.has_other_script(files, name, script.source):
        warnings.append(f"It replaced the skill {name}, whose script is kept as run.py.previous.")
    last_changes = next((step.changes for step in reversed(steps) if step.changes), "")
    if "\nerror: " in last_changes:
        warnings.append("The recording ends on an error message, so a replay will expect it.")
    path = folder.write(files, manifest, script.source, markdown)
    parameters = manifest.model_dump()["parameters"]
    return {
        "name": name,
        "path": str(path),
        "skill_markdown": markdown,
        "parameters": parameters,
        "warnings": warnings,
    }
