"""Putting an output in place only once it is whole."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.output_guard import Inputs

_PREFIX, _SUFFIX = ".uw-enhance-", ".partial"


def check_output(
    output: Path, *, source: Path, force: bool, folder: bool = False, also: Sequence[Path] = ()
) -> None:
    """Refuse an output that would change `source` or the inputs in `also`, or that exists without `force`."""
    inputs = Inputs([source, *also])
    inputs.refuse_writing([output])
    target, origin = Path(os.path.realpath(output)), source.resolve()
    if target.is_symlink():
        raise EnhanceError(f"{output} is a link that leads back to itself; name another output")
    if not target.exists():
        return
    if target.is_dir() != folder or not (folder or target.is_file()):
        raise EnhanceError(
            f"{output} exists and is not a {'folder' if folder else 'file'}; name another output"
        )
    if origin.is_relative_to(target):
        raise EnhanceError(f"{output} holds the input; name another output")
    inputs.refuse_links_into(source, output)
    # What a killed run left in a folder is no output, and must not stand in the way of the next run.
    if not force and (not folder or set(target.iterdir()) - set(target.glob(f"{_PREFIX}*{_SUFFIX}"))):
        raise EnhanceError(f"{output} exists; pass --force to replace it")


@contextmanager
def staged(
    output: Path, *, source: Path, force: bool, folder: bool = False, also: Sequence[Path] = ()
) -> Iterator[Path]:
    """A hidden path to write to, which becomes `output` if the block ends without an error.

    In a folder that exists, files of the same name are replaced and the others stay.
    """
    check_output(output, source=source, force=force, folder=folder, also=also)
    target = Path(os.path.realpath(output))
    # Inside a folder that exists, since it may be a mounted drive, and files cannot be renamed across drives.
    home = target if target.is_dir() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_PREFIX, suffix=_SUFFIX, dir=home) as scratch:
        draft = Path(scratch, target.name)
        if folder:
            draft.mkdir()
        yield draft
        files = [path for path in draft.rglob("*") if path.is_file()] if folder else [draft]
        for path in files:
            with path.open("r+b") as file:
                os.fsync(file.fileno())  # or a power cut could leave the name without the content
        if home != target:
            # It may have appeared meanwhile.
            check_output(output, source=source, force=force, folder=folder, also=also)
            draft.replace(target)
            return
        Inputs([source, *also]).refuse_writing(output / path.relative_to(draft) for path in files)
        # A bag's metadata last, so that it never lists a file which is not there yet.
        for path in sorted(files, key=lambda path: path.suffix == ".yaml"):
            place = target / path.relative_to(draft)
            place.parent.mkdir(parents=True, exist_ok=True)
            path.replace(place)
