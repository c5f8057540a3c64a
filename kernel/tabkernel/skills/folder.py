"""A skill's folder. Cells can write there, so what is read from it is bounded and validated."""

import contextlib
import json
import re
import shutil
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.recording.plan import Plan

FORMAT = 3
NAME = r"^[a-z0-9]+(-[a-z0-9]+)*$"
_LARGEST_FILE = 2 << 20
_MOST_LISTED = 500
LARGEST_ASSET = 20 << 20

Kind = Literal["text", "list", "boolean", "integer", "number", "date"]
Numeral = Literal["9", "9.9", "9,9"]
Name = Annotated[str, Field(pattern=r"^\w{1,40}$")]


class Parameter(BaseModel):
    model_config = ConfigDict(defer_build=True)
    required: bool
    default: Any = None
    secret: bool = False
    secret_name: str | None = None  # The secret that it takes unless another value is given.
    type: Kind = "text"
    numeral: Numeral | None = None  # How a function's text argument wrote a number.
    description: Annotated[str, Field(max_length=300)] = ""
    aliases: list[Name] = []  # Other names that it answers to. Only format 2 wrote any.

    def shown(self) -> dict[str, Any]:
        always = self.model_dump(include={"required", "default", "secret"})
        return always | self.model_dump(include={"secret_name", "type"}, exclude_defaults=True)


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)
    format: int
    name: Annotated[str, Field(pattern=NAME, max_length=64)]
    description: Annotated[str, Field(max_length=1024)]
    parameters: dict[Name, Parameter]
    steps: list[str]
    tolerated_errors: list[str] = []
    whole_choices: bool = False  # An option has to be named by its whole text.
    function: str | None = None  # Its name, if the skill was compiled from one.
    done: str | None = None  # The name of the function in done.py, which looks if a row is done.
    done_parameters: list[Name] = []
    files: dict[str, str] = {}  # For each path that it uploads, its copy's name in assets/.
    sites: Annotated[list[str], Field(max_length=20)] = []
    logs_in: bool = False  # That is all that it does.
    login: Annotated[str, Field(pattern=NAME, max_length=64)] | None = None  # The skill that does.
    plan: Plan = {}


def site_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].removeprefix("www.")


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


def write(
    files: Files,
    manifest: Manifest,
    scripts: dict[str, str],
    markdown: str,
    place: Path | None = None,
) -> Path:
    """A script that is replaced may have been edited, so it is kept as NAME.py.previous."""
    folder = place or f"skills/{manifest.name}"
    files.to_save(f"{folder}/scripts").mkdir(parents=True, exist_ok=True)
    for name, source in scripts.items():
        script = files.to_save(f"{folder}/scripts/{name}")
        if script.is_file() and (old := script.read_bytes()) != source.encode():
            write_atomically(files.to_save(f"{folder}/scripts/{name}.previous"), old)
    described = json.dumps(manifest.model_dump(exclude_defaults=True), indent=2) + "\n"
    for name, text in (
        *((f"scripts/{name}", source) for name, source in scripts.items()),
        ("scripts/skill.json", described),
        ("SKILL.md", markdown),
    ):
        write_atomically(files.to_save(f"{folder}/{name}"), text.encode())
    return files.to_save(str(folder))


def carry(files: Files, name: str, paths: list[str]) -> dict[str, str]:
    """Copy the files that a skill uploads into its folder, except for those that cannot be."""
    copies: dict[str, str] = {}
    for path in dict.fromkeys(paths):
        with contextlib.suppress(BrowserError):
            if (file := files.to_upload(path)).stat().st_size <= LARGEST_ASSET:
                copy = f"{len(copies) + 1}/{file.name}"  # The site sees its name.
                write_atomically(files.to_write(f"skills/{name}/assets/{copy}"), file.read_bytes())
                copies[path] = copy
    return copies


def carried(files: Files, place: Path, manifest: Manifest) -> dict[str, str]:
    """For each upload that the workspace lacks, the path of the skill's copy in the workspace."""
    found = {}
    for path, name in manifest.files.items():
        with contextlib.suppress(BrowserError):
            files.to_upload(path)
            continue
        copy = _readable(files, place / "assets" / name)
        if copy.is_file() and not copy.is_relative_to(files.workspace):
            inside = files.to_write(f"imported-skills/{manifest.name}/assets/{name}")
            copy = Path(shutil.copyfile(copy, inside))
        found[path] = str(copy)
    return found


def find(files: Files, skill: str) -> Path:
    """`skill` is a name, or the path of a folder in the workspace or in `skill_paths`."""
    if re.fullmatch(NAME[1:-1], skill):
        places = [each / skill for each in _folders(files)]
    else:
        places = [_readable(files, files.workspace / skill.replace("\0", ""))]
    for place in places:
        if (place := place.parent if place.name == "SKILL.md" else place).is_dir():
            return place
    names = [manifest.name for manifest in saved(files)]
    nearest = closest(skill, names)
    known = (
        f"Did you mean {nearest}?" if nearest else f"There are: {', '.join(names[:20]) or 'none'}."
    )
    message = f"There is no skill {skill[:80]!r}. {known}"
    raise BrowserError("invalid_argument", message, "compile_recording makes one.")


def read(files: Files, place: Path, script: str = "run.py") -> tuple[Manifest, str]:
    return _manifest(files, place), _text(files, place / "scripts" / script)


def saved(files: Files) -> list[Manifest]:
    found: dict[str, Manifest] = {}
    for parent in _folders(files):
        for place in sorted(parent.glob("*"))[:_MOST_LISTED]:
            if re.fullmatch(NAME[1:-1], place.name) and place.name not in found:
                with contextlib.suppress(BrowserError):  # Running it says what is wrong.
                    found[place.name] = _manifest(files, place).model_copy(
                        update={"name": place.name}
                    )
    return [*found.values()]


def _folders(files: Files) -> list[Path]:
    return [files.workspace / "skills", *files.skill_folders]


def _readable(files: Files, path: Path) -> Path:
    """A link in a cloned skill must not lead to the rest of the disk."""
    real = files.resolve(str(path))
    is_shared = any(real.is_relative_to(each.resolve()) for each in files.skill_folders)
    return real if is_shared else files.to_save(str(path))


def _damaged(path: Path, fault: str) -> BrowserError:
    return BrowserError(
        "invalid_argument",
        f"The skill is damaged: {path.parent.name}/{path.name} {fault}.",
        "Repair that file, or compile the skill again. Nothing was done to the page.",
    )


def _text(files: Files, path: Path) -> str:
    try:
        real = _readable(files, path)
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
        if isinstance(data, dict) and data.get("format", FORMAT) not in range(1, FORMAT + 1):
            message = (
                f"The skill has format {str(data['format'])[:9]}, and {FORMAT} is the newest here."
            )
            raise BrowserError("unsupported", message, "Upgrade tabkernel.")
        return Manifest.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(
            path, f"has a fault at {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"is not JSON: {error}") from None
