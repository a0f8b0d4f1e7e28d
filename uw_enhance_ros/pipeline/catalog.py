"""Every model, by name. A new kind is a file in stages/ with `open_stages`, and a line here."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from uw_enhance_ros.errors import EnhanceError

if TYPE_CHECKING:
    from uw_enhance_ros.pipeline.backend import Backend, Image
    from uw_enhance_ros.pipeline.stages import Stage

WEIGHTS = Path(__file__).parents[1] / "weights"
MAX_CHAIN = 8
#: Models that need no file, each with its description. Each name is also its module's, in stages/.
FORMULAS = {
    "clahe": "CLAHE on lightness, as visual odometry stacks use it",
    "stretch": "Stretches each channel over the full range",
    "track": "Evens out brightness and contrast in grey, for odometry and tag detectors",
}
#: The module in stages/ for each architecture that a file's card may name.
ARCHITECTURES = {"dembff": "network", "uirnet": "network", "calibration": "calibration"}


def shipped_weights() -> list[str]:
    return sorted(path.stem for path in WEIGHTS.glob("*.safetensors"))


def shipped_models() -> list[str]:
    return sorted([*shipped_weights(), *FORMULAS])


def _lookup(name: str) -> str | None:
    """A formula's name, or a file's path."""
    name = name.strip()
    if name.lower() in FORMULAS:
        return name.lower()
    if name.lower() in shipped_weights():
        return str(WEIGHTS / f"{name.lower()}.safetensors")
    # os.path answers for any text, where pathlib raises on a long name or an unknown ~user.
    path = os.path.expanduser(name)  # noqa: PTH111
    return os.path.abspath(path) if os.path.isfile(path) else None  # noqa: PTH100, PTH113


def _find(model: str | Path) -> str:
    if found := _lookup(str(model)):
        return found
    raise EnhanceError(
        f"unknown model {str(model)!r}: it is not a file, nor one of {', '.join(shipped_models())}"
    )


def find_weights(model: str | Path) -> Path:
    """The file of one shipped model, or the given file. Raises EnhanceError if there is none."""
    found = _find(model)
    if found in FORMULAS:
        raise EnhanceError(f"{found} is a formula, and has no weights")
    return Path(found)


def find_chain(model: str | Path) -> list[str]:
    """Each model of a chain such as `uirnet+dembff`: a formula's name, or a file's absolute path.

    A file's own name may hold a plus sign.
    """
    parts = str(model).split("+")
    if len(parts) > MAX_CHAIN:
        raise EnhanceError(f"a chain holds at most {MAX_CHAIN} models")
    found = []
    while parts:
        taken = next((count for count in range(len(parts), 1, -1) if _lookup("+".join(parts[:count]))), 1)
        found.append(_find("+".join(parts[:taken])))
        parts = parts[taken:]
    return found


def open_model(model: str, backend: "Backend[Image]") -> "list[Stage[Image]]":
    """The stages of one entry of `find_chain`."""
    from uw_enhance_ros.pipeline.weights import read_card

    kind = model if model in FORMULAS else ARCHITECTURES.get(architecture := read_card(model).architecture)
    if kind is None:
        raise EnhanceError(f"{model} has the unknown architecture {architecture!r}: upgrade")
    return import_module(f"uw_enhance_ros.pipeline.stages.{kind}").open_stages(model, backend)
