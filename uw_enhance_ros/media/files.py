"""Listing a folder as a person sees it."""

import os
import re
from pathlib import Path

from uw_enhance_ros.media.camera import Findings

NAMES_SHOWN = 10
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def natural_order(path: Path) -> list[tuple[list[str | int], str]]:
    """A sort key that puts frame2 before frame10."""
    return [
        ([int(run) if odd % 2 else run for odd, run in enumerate(re.split(r"(\d+)", part.lower()))], part)
        for part in path.parts
    ]


def name_some(paths: list[Path], folder: Path | str, limit: int = NAMES_SHOWN) -> str:
    names = ", ".join(path.relative_to(folder).as_posix() for path in paths[:limit])
    return names + (f" and {len(paths) - limit} more" if len(paths) > limit else "")


def visible_files(folder: Path, findings: Findings) -> list[Path]:
    """Every file in the tree, in natural order, without hidden files and those of the operating system."""

    def unlisted(error: OSError) -> None:
        findings.problem(f"{error.filename}: {error.strerror}")

    files: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=unlisted, followlinks=True):
        place = Path(parent).resolve()
        if place in visited:  # a link back into the tree
            folders.clear()
            continue
        visited.add(place)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in SYSTEM_FOLDERS)
        files += (Path(parent, name) for name in names if name[0] != ".")
    return sorted(files, key=natural_order)
