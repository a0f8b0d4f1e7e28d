"""rosbag2's metadata. The output keeps the input's version, which decides who can open it."""

from collections import Counter
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from uw_enhance_ros.media.bags.storage import Message, Topic

FILE_NAME = "metadata.yaml"
ROOT = "rosbag2_bagfile_information"
HUMBLE = 5  # QoS is one string, with numbers for the policies
JAZZY = 9  # QoS is a list, with names for the policies

Metadata = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """rosbag2 reads all of custom_data as text, where YAML 1.1 would make 8 of 010 and 630 of 10:30."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        for key, value in node.value:
            if key.value == "custom_data" and isinstance(value, yaml.MappingNode):
                for item in chain.from_iterable(value.value):
                    if isinstance(item, yaml.ScalarNode) and not item.tag.endswith(":null"):
                        item.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def _load(text: str | bytes) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError):
        return None


def parse(text: str | bytes) -> Metadata:
    """The content of metadata.yaml, or of the copy inside a file. Empty if it is damaged or cut off."""
    content = _load(text)
    try:
        metadata = content.get(ROOT, content)
        valid = (
            isinstance(metadata["version"], int)
            and isinstance(metadata["relative_file_paths"], list)
            and all(isinstance(path, str) for path in metadata["relative_file_paths"])
            and all(_key(entry["topic_metadata"]) for entry in metadata["topics_with_message_count"])
        )
    except (AttributeError, KeyError, TypeError):
        return {}
    return metadata if valid else {}


def read(folder: Path) -> Metadata:
    path = folder / FILE_NAME
    return parse(path.read_bytes()) if path.is_file() else {}


def _key(entry: Metadata) -> tuple[str, str]:
    return str(entry["name"]), str(entry["type"])


def dump(content: Metadata) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


@dataclass
class Tally:
    """What was written to one file."""

    name: str
    storage: str
    originals: dict[Topic, Topic] = field(default_factory=dict)  # each topic, and the one it is modelled on
    counts: Counter[Topic] = field(default_factory=Counter)
    packed_messages: bool = False
    start: int = 2**63 - 1
    end: int = 0

    def count(self, message: Message) -> None:
        self.counts[message.topic] += 1
        self.start, self.end = min(self.start, message.time), max(self.end, message.time)


def describe(files: list[Tally], original: Metadata) -> Metadata:
    """Metadata for the written files, with everything else that the `original` states."""
    topics = [topic for file in files for topic in file.originals]
    # Before version 4, paths began with the bag's own folder.
    version = max(4, original.get("version") or _version_for(topics))
    stated = {
        _key(entry["topic_metadata"]): entry["topic_metadata"]
        for entry in original.get("topics_with_message_count", ())
    }
    entries: dict[tuple[str, str], Metadata] = {}
    for file in files:
        for topic, like in file.originals.items():
            known = deepcopy(stated.get((like.name, like.type), {}))  # shared lists would become YAML aliases
            fields = _fields(like, version) | known | {"name": topic.name}
            if topic.definition:
                fields["type"] = topic.type
                if fields.get("type_description_hash"):
                    fields["type_description_hash"] = topic.type_hash
            entry = entries.setdefault(_key(fields), {"topic_metadata": fields, "message_count": 0})
            entry["message_count"] += file.counts[topic]
    compression_mode = "MESSAGE" if any(file.packed_messages for file in files) else ""
    if files[0].name.endswith(".zstd"):
        compression_mode = "FILE"
    metadata = original | {
        "version": version,
        "storage_identifier": files[0].storage,
        **_extent(files),
        "topics_with_message_count": list(entries.values()),
        "compression_format": "zstd" if compression_mode else "",
        "compression_mode": compression_mode,
        "relative_file_paths": [file.name for file in files],
        "files": [{"path": file.name, **_extent([file])} for file in files],
    }
    if version >= 6:
        metadata.setdefault("custom_data", None)
    if version >= 8:
        metadata.setdefault("ros_distro", "")
    return metadata


def _version_for(topics: list[Topic]) -> int:
    profiles = [_load(topic.qos) for topic in topics]
    first = [each[0] for each in profiles if each and isinstance(each, list) and isinstance(each[0], dict)]
    return JAZZY if any(isinstance(profile.get("reliability"), str) for profile in first) else HUMBLE


def _fields(topic: Topic, version: int) -> Metadata:
    fields = {
        "name": topic.name,
        "type": topic.type,
        "serialization_format": topic.serialization,
        "offered_qos_profiles": (_load(topic.qos) or []) if version >= JAZZY else topic.qos,
    }
    return fields | {"type_description_hash": topic.type_hash} if version >= 7 else fields


def _extent(files: list[Tally]) -> Metadata:
    start, end = min(file.start for file in files), max(file.end for file in files)
    return {
        "duration": {"nanoseconds": max(0, end - start)},
        "starting_time": {"nanoseconds_since_epoch": start},
        "message_count": sum(sum(file.counts.values()) for file in files),
    }
