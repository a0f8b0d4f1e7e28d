"""Making sure that no output is an input, however links and mounts join the two."""

import os
from collections.abc import Iterable
from pathlib import Path

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.files import visible_files


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Inputs:
    """The files and folders that a command reads, known by inode rather than by name."""

    def __init__(self, sources: Iterable[Path]) -> None:
        self._files: list[Path] = []
        folders = set()
        for source in sources:
            files = visible_files(source, Findings()) if source.is_dir() else [source]
            self._files += files
            if source.is_dir():
                folders |= {source} | {
                    source / up for file in files for up in file.relative_to(source).parents
                }
        self._known = {_identity(path): path for path in (*self._files, *folders)}
        self._known.pop(None, None)

    def refuse_writing(self, places: Iterable[Path]) -> None:
        """Raise EnhanceError if one of these paths is an input, or leads into a folder of inputs."""
        cleared: set[Path] = set()
        for place in places:
            real = Path(os.path.realpath(place))
            for step in {
                real,
                *real.parents,
                *Path(os.path.realpath(place.parent), place.name).parents,
            } - cleared:
                if found := self._known.get(_identity(step)):
                    raise EnhanceError(
                        f"{place} is the input {found} or lies inside it; the input is never changed"
                    )
                cleared.add(step)

    def refuse_links_into(self, source: Path, folder: Path) -> None:
        """Replacing a bag also deletes files, so no file of `source` may really lie in the output."""
        target = Path(os.path.realpath(folder))
        for path in self._files:
            if path.is_relative_to(source) and Path(os.path.realpath(path)).is_relative_to(target):
                raise EnhanceError(f"{path} is a link into {folder}; the input is never changed")
