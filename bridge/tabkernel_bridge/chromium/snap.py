"""A browser that is a snap, as Ubuntu's Chromium is.

It has a /tmp of its own and cannot read the dot folders of the home folder, so whatever we share
with it goes under ~/snap/NAME/common.
"""

import os
import shutil
import tempfile
from pathlib import Path


def shared_folder(executable: str) -> Path | None:
    """A folder that both we and this browser can use, or None if it is not a snap."""
    link = Path(executable)
    if link.resolve().name != "snap":
        return None
    while (target := link.parent / link.readlink() if link.is_symlink() else None) and (
        target.name != "snap"
    ):
        link = target
    return Path.home() / "snap" / link.name.partition(".")[0] / "common/tabkernel"


def reachable_profile(profile: Path, shared: Path) -> Path:
    """Move a lasting profile to the shared folder, and leave a link in its place."""
    if not (profile.is_symlink() and profile.resolve().is_relative_to(shared.resolve())):
        moved = Path(tempfile.mkdtemp(prefix="profile-", dir=shared))
        if profile.exists():
            shutil.copytree(profile, moved, symlinks=True, dirs_exist_ok=True)
        remove_profile(profile)
        profile.symlink_to(moved)
    return profile.resolve()


def remove_profile(profile: Path) -> None:
    """Also where it has been moved to. A link that a person made keeps its target."""
    if not profile.is_symlink():
        shutil.rmtree(profile, ignore_errors=True)
        return
    if (moved := profile.resolve()).match("common/tabkernel/profile-*"):
        shutil.rmtree(moved, ignore_errors=True)
    profile.unlink()


def reachable_copy(file: Path, folder: Path) -> Path:
    """The page reads an upload when it likes, so the copy lasts as long as the browser."""
    copy = Path(tempfile.mkdtemp(prefix="upload-", dir=folder), file.name)
    try:
        os.link(file, copy)
    except OSError:  # It is on another disk.
        shutil.copy2(file, copy)
    return copy
