"""Pairing a folder of inputs with a folder of targets."""

import logging
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.files import name_some
from uw_enhance_ros.media.images import list_images

Key = tuple[str, str]


class Pairing(NamedTuple):
    pairs: list[tuple[Path, Path]]
    inputs_alone: list[Path]
    targets_alone: list[Path]


def match_pairs(
    input_dir: Path | str,
    target_dir: Path | str,
    *,
    input_key: str | None = None,
    target_key: str | None = None,
) -> list[tuple[Path, Path]]:
    """The pairs that `pair_up` finds. Pictures without a partner are named in a logged warning."""
    pairing = pair_up(input_dir, target_dir, input_key=input_key, target_key=target_key)
    for alone, folder in (pairing.inputs_alone, input_dir), (pairing.targets_alone, target_dir):
        if alone:
            logging.getLogger(__name__).warning(
                "left out of %s, having no partner: %s", folder, name_some(alone, folder)
            )
    return pairing.pairs


def pair_up(
    input_dir: Path | str,
    target_dir: Path | str,
    *,
    input_key: str | None = None,
    target_key: str | None = None,
) -> Pairing:
    """Pair the pictures that share a subfolder and a name, whatever their extension and letter case.

    A key is a regular expression. It is searched for in each name, without the extension, and its first
    group stands in for the name. So many inputs can share a target: `^(\\d+)_` pairs 7_a and 7_b with 7.
    """
    inputs, targets = _keyed(Path(input_dir), input_key), _keyed(Path(target_dir), target_key)
    candidates: dict[Key | None, list[Path]] = defaultdict(list)
    for path, key in targets.items():
        if key:
            candidates[key].append(path)
    partners = {path: _choose(path, candidates[key]) for path, key in inputs.items() if key in candidates}
    if not partners:
        raise EnhanceError(
            f"no picture in {input_dir} ({name_some(list(inputs), input_dir, 3)}) pairs by name "
            f"with one in {target_dir} ({name_some(list(targets), target_dir, 3)})"
        )
    used = set(partners.values())
    return Pairing(
        list(partners.items()),
        [path for path in inputs if path not in partners],
        [path for path in targets if path not in used],
    )


def _keyed(folder: Path, rule: str | None) -> dict[Path, Key | None]:
    """Each picture with its key, or with None where the rule does not fit its name."""
    pattern = _compile(rule or "(?s)(.*)")
    if not folder.is_dir():
        raise EnhanceError(f"{folder} is not a folder")
    keys: dict[Path, Key | None] = {}
    for path in list_images(folder):
        # macOS stores an accent as a separate character, and Linux usually does not.
        name = Path(unicodedata.normalize("NFC", str(path.relative_to(folder))))
        found = pattern.search(name.stem)
        keys[path] = (str(name.parent).casefold(), found[1].casefold()) if found and found[1] else None
    if not keys:
        raise EnhanceError(f"{folder} holds no pictures")
    return keys


def _compile(rule: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(rule, re.IGNORECASE)
    except re.error as error:
        raise EnhanceError(f"the naming rule '{rule}' is not a regular expression: {error}") from error
    if not pattern.groups:
        raise EnhanceError(f"the naming rule '{rule}' needs a (group) around the part that pairs share")
    return pattern


def _choose(source: Path, targets: list[Path]) -> Path:
    namesakes = [target for target in targets if target.name == source.name]
    if len(namesakes or targets) > 1:
        raise EnhanceError(f"{source} has several possible targets, such as {targets[0]} and {targets[1]}")
    return (namesakes or targets)[0]
