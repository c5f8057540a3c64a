"""Where the command line looks for a skill, and how one gets into the workspace."""

import contextlib
import shutil
from pathlib import Path

from tabkernel import settings
from tabkernel.skills import folder
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.files import Files

PROJECT_FOLDERS = (".claude/skills", ".agents/skills")


def visible_files(skill: str = "") -> Files:
    """With `skill_paths`, the project around the current folder, and `skill` if that is a path."""
    chosen, here, given = settings.load(), Path.cwd(), _as_path(skill)
    project = [parent / each for parent in (here, *here.parents) for each in PROJECT_FOLDERS]
    return Files(chosen.workspace, [], [*([given] if given else []), *chosen.skill_paths, *project])


def _as_path(skill: str) -> Path | None:
    place = Path(skill).resolve()
    place = place.parent if place.name == "SKILL.md" else place
    return place if skill and (place / "scripts").is_dir() else None


def read(skill: str) -> tuple[Path, folder.Manifest, str]:
    files = visible_files(skill)
    place = folder.find(files, str(_as_path(skill) or skill))
    return place, *folder.read(files, place)


def is_elsewhere(skill: str) -> bool:
    """Whether it is found here, and not as a name in the workspace."""
    with contextlib.suppress(BrowserError):
        return bool(_as_path(skill)) or not read(skill)[0].is_relative_to(settings.load().workspace)
    return False


def copy(place: Path, target: Path) -> None:
    """Links are left out, since one in a cloned skill could lead anywhere."""

    def unwanted(parent: str, names: list[str]) -> list[str]:
        return [n for n in names if Path(parent, n).is_symlink() or n.endswith(".previous")]

    shutil.copytree(place, target, ignore=unwanted, dirs_exist_ok=True)


def in_workspace(place: Path) -> str:
    """Cells reach only the workspace, so a folder from elsewhere is replayed from a copy."""
    files = Files(settings.load().workspace, [])
    if not place.is_relative_to(files.workspace):
        target = files.to_save(f"imported-skills/{place.name}")
        for part in ("scripts", "assets"):
            if (place / part).is_dir() and not (place / part).is_symlink():
                copy(place / part, target / part)
        place = target
    return f"./{place.relative_to(files.workspace).as_posix()}"
