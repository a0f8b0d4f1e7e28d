"""A bag as a whole: its files in order, however they are compressed and whichever are missing."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import metadata
from uw_enhance_ros.media.bags.mcap_file import McapFile
from uw_enhance_ros.media.bags.ros1_file import Ros1File
from uw_enhance_ros.media.bags.sqlite_file import SqliteFile
from uw_enhance_ros.media.bags.storage import Message, Storage, Topic
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.files import natural_order

STORAGES: dict[str, Callable[[Path, Callable[[str], None]], Storage]] = {
    ".mcap": McapFile,
    ".db3": SqliteFile,
    ".bag": Ros1File,
}
ZSTD = ".zstd"


def storage_suffix(path: Path) -> str:
    """What tells the format: ".db3" for dive.DB3.zstd, ".bag" for an unclosed dive.bag.active."""
    return Path(path.name.lower().removesuffix(ZSTD).removesuffix(".active")).suffix


def is_zstd_file(path: Path) -> bool:
    return path.suffix.lower() == ZSTD


def ros2_files(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if path.name[0] != "." and path.is_file())
    return sorted((path for path in files if storage_suffix(path) in (".mcap", ".db3")), key=natural_order)


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return storage_suffix(path) in STORAGES or path.name == metadata.FILE_NAME
    # A folder of photos may have a metadata.yaml of its own.
    return bool(ros2_files(path) or metadata.read(path))


class Bag:
    def __init__(self, path: Path, findings: Findings) -> None:
        self.path = path.parent if path.name == metadata.FILE_NAME else path
        self.findings = findings
        self.metadata = metadata.read(self.path)
        self.files = self._list_files() if self.path.is_dir() else [self.path]
        self.suffix = storage_suffix(self.files[0])

    def _list_files(self) -> list[Path]:
        found = ros2_files(self.path)
        if not found:
            raise EnhanceError(f"{self.path} holds no .mcap or .db3 file")
        # Playing can leave a file both packed and plain. The listed one counts, else the plain.
        listed = [Path(name).name for name in self.metadata.get("relative_file_paths", ())]
        ranked = sorted(found, key=lambda path: (path.name in listed, not is_zstd_file(path)))
        files = {path.name.removesuffix(ZSTD): path for path in ranked}
        names = dict.fromkeys(name.removesuffix(ZSTD) for name in listed)
        for name in names.keys() - files.keys():
            self.findings.problem(f"{self.path / name}: listed in {metadata.FILE_NAME}, but missing")
        if names.keys() & files.keys():
            for name in files.keys() - names.keys():
                self.findings.problem(f"{files[name]} is left out, as {metadata.FILE_NAME} does not list it")
            return [files[name] for name in names if name in files]

        self.findings.note(
            f"{self.path} has no usable {metadata.FILE_NAME}; reading its {len(files)} file(s) in name order"
        )
        if len({storage_suffix(path) for path in found}) > 1:
            raise EnhanceError(f"{self.path} holds both .mcap and .db3 files; give one by its own path")
        return sorted(files.values(), key=natural_order)

    def strays(self) -> list[str]:
        """What else lies in the bag's folder."""
        own = (
            (metadata.FILE_NAME, *(path.name for path in ros2_files(self.path))) if self.path.is_dir() else ()
        )
        # By their start, to cover SQLite's logs too.
        return sorted(path.name for path in self.path.glob("[!.]*") if not path.name.startswith(own))

    def storages(self) -> Iterator[tuple[Path, Storage]]:
        """Each readable file, open until the next is asked for."""
        failures = []
        for path in self.files:

            def damage(text: str, path: Path = path) -> None:
                self.findings.problem(f"{path}: {text}")

            with ExitStack() as stack:
                try:
                    plain = _unpack(path, stack, damage) if is_zstd_file(path) else path
                    storage = stack.enter_context(closing(STORAGES[self.suffix](plain, damage)))
                except (EnhanceError, PermissionError) as error:
                    failures.append(f"{path}: {getattr(error, 'strerror', error)}")
                    self.findings.problem(failures[-1])
                    continue
                yield path, storage
        if len(failures) == len(self.files):
            raise EnhanceError(failures[0])

    def messages(self, wanted: Callable[[Topic], bool]) -> Iterator[Message]:
        for _, storage in self.storages():
            topics = [topic for topic in storage.topics if topic.count and wanted(topic)]
            if topics:
                yield from storage.messages(topics)


def _unpack(path: Path, stack: ExitStack, damage: Callable[[str], None]) -> Path:
    plain = Path(stack.enter_context(TemporaryDirectory(prefix="uw-enhance-")), path.stem)
    with path.open("rb") as packed, plain.open("wb") as file:
        try:
            zstandard.ZstdDecompressor().copy_stream(packed, file)
        except zstandard.ZstdError as error:
            damage(f"unreadable after {file.tell():,} unpacked bytes ({error})")
    return plain
