"""A skill's folder. Cells can write there, so what is read from it is bounded and validated."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.policy.files import Files

FORMAT = 1
NAME = r"^[a-z0-9]+(-[a-z0-9]+)*$"
_LARGEST_FILE = 2 << 20
_MOST_LISTED = 500


class Parameter(BaseModel):
    model_config = ConfigDict(defer_build=True)
    required: bool
    default: Any = None
    secret: bool = False


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)
    format: int
    name: Annotated[str, Field(pattern=NAME, max_length=64)]
    description: Annotated[str, Field(max_length=1024)]
    parameters: dict[Annotated[str, Field(pattern=r"^\w{1,40}$")], Parameter]
    steps: list[str]
    tolerated_errors: list[str] = []


def check_name(name: str) -> None:
    if not re.fullmatch(NAME[1:-1], name) or len(name) > 64:
        better = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:64].strip("-") or "my-flow"
        raise BrowserError(
            "invalid_argument",
            f"{name[:80]!r} cannot name a skill. Try {better!r}.",
            "A name is up to 64 of a-z and 0-9, with single hyphens between them.",
        )


def has_other_script(files: Files, name: str, source: str) -> bool:
    script = files.to_save(f"skills/{name}/scripts/run.py")
    return script.is_file() and script.read_bytes() != source.encode()


def write(files: Files, manifest: Manifest, source: str, markdown: str) -> Path:
    """A script that is replaced may have been edited, so it is kept as run.py.previous."""
    folder = f"skills/{manifest.name}"
    script = files.to_save(f"{folder}/scripts/run.py")
    script.parent.mkdir(parents=True, exist_ok=True)
    if has_other_script(files, manifest.name, source):
        write_atomically(files.to_save(f"{folder}/scripts/run.py.previous"), script.read_bytes())
    described = json.dumps(manifest.model_dump(), indent=2) + "\n"
    for name, text in (
        ("scripts/run.py", source),
        ("scripts/skill.json", described),
        ("SKILL.md", markdown),
    ):
        write_atomically(files.to_save(f"{folder}/{name}"), text.encode())
    return files.to_save(folder)


def read(files: Files, skill: str) -> tuple[Manifest, str]:
    """`skill` is a name, or the path of a folder in the workspace."""
    folder = files.to_save(f"skills/{skill}" if re.fullmatch(NAME[1:-1], skill) else skill)
    folder = folder.parent if folder.name == "SKILL.md" else folder
    if not folder.is_dir():
        names = [manifest.name for manifest in saved(files)]
        nearest = closest(skill, names)
        known = (
            f"Did you mean {nearest}?"
            if nearest
            else f"There are: {', '.join(names[:20]) or 'none'}."
        )
        message = f"There is no skill {skill[:80]!r}. {known}"
        raise BrowserError("invalid_argument", message, "compile_recording makes one.")
    return _manifest(files, folder), _text(files, folder / "scripts/run.py")


def saved(files: Files) -> list[Manifest]:
    found = []
    for folder in sorted(files.workspace.glob("skills/*"))[:_MOST_LISTED]:
        try:
            found.append(_manifest(files, folder).model_copy(update={"name": folder.name}))
        except BrowserError:
            continue  # Running it says what is wrong.
    return [manifest for manifest in found if re.fullmatch(NAME[1:-1], manifest.name)]


def _damaged(path: Path, fault: str) -> BrowserError:
    return BrowserError(
        "invalid_argument",
        f"The skill is damaged: {path.parent.name}/{path.name} {fault}.",
        "Repair that file, or compile the skill again. Nothing was done to the page.",
    )


def _text(files: Files, path: Path) -> str:
    try:
        real = files.to_save(str(path))
        if real.stat().st_size > _LARGEST_FILE:
            raise _damaged(path, f"is larger than {_LARGEST_FILE >> 20} MB")
        return real.read_text(encoding="utf-8-sig")
    except OSError:
        raise _damaged(path, "is missing") from None
    except UnicodeError:
        raise _damaged(path, "is not UTF-8 text") from None


def _manifest(files: Files, folder: Path) -> Manifest:
    path = folder / "scripts/skill.json"
    try:
        data = json.loads(_text(files, path))
        if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
            message = f"The skill has format {str(data['format'])[:9]}, and {FORMAT} is supported."
            raise BrowserError("unsupported", message, "Upgrade tabkernel.")
        return Manifest.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(
            path, f"has a fault at {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"is not JSON: {error}") from None
