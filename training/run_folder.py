"""What a run's folder holds, and whether a command may carry on from it."""

import hashlib
import zipfile
from dataclasses import asdict
from pathlib import Path

import yaml
from lightning.pytorch.utilities import rank_zero_only
from pydantic import BaseModel, JsonValue, ValidationError

from training.loop import CHECKPOINT, LATEST, MODEL
from training.recipe import Recipe, load_recipe
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.images import list_images
from uw_enhance_ros.networks import Network, build_network
from uw_enhance_ros.pipeline.weights import load_network

RECIPE, ORIGIN = "recipe.yaml", "origin.json"
#: These describe a run, and change nothing that it learns.
_LABELS = ("name", "description", "credits")


class Origin(BaseModel):
    """What a run began with, beyond its recipe."""

    architecture: str
    config: dict[str, JsonValue]
    #: A digest of each folder's pictures, so that the data may move but not change.
    data: dict[str, str] = {}


#: Release 0.1 wrote no Origin. These are the networks that its models' names stood for.
_FIRST_RELEASE = Path(__file__).with_name("first_release.yaml")


def recipe_to_resume(out: Path, recipe: Recipe) -> Recipe:
    """For fine-tuning that release 0.1 began, its own recipe: the shipped ones have changed since.

    Settings that the command itself changes must still agree.
    """
    unfinished = (out / CHECKPOINT).exists() and (out / RECIPE).exists() and not (out / MODEL).exists()
    if recipe.name not in ("finetune", "finetune-snow") or not unfinished or (out / ORIGIN).exists():
        return recipe
    earlier = load_recipe(str(out / RECIPE), [f"name={recipe.name}"])
    commanded = _differences(load_recipe(recipe.name), recipe)
    if earlier.sources.keys() != recipe.sources.keys() or {*commanded} & {*_differences(earlier, recipe)}:
        return recipe
    return earlier


def _differences(one: Recipe, other: Recipe) -> list[str]:
    return [key for key, value in one if key not in _LABELS and value != getattr(other, key)]


def check_folder(out: Path, recipe: Recipe, data: Path) -> None:
    """Refuse a folder that holds the work of another run, or whose work is damaged."""
    if not ((out / CHECKPOINT).exists() or (out / MODEL).exists()):
        return
    if not (out / RECIPE).exists():
        raise EnhanceError(f"{out} holds another run, which has no {RECIPE}: choose another --out")
    earlier = load_recipe(str(out / RECIPE))
    if other := _differences(earlier, recipe):
        raise EnhanceError(
            f"{out} holds a run with other settings ({', '.join(other)}): choose another --out, "
            f"or give {out / RECIPE} as the recipe to resume it"
        )
    if origin := _read_origin(out):
        now = _digests(recipe, data)
        if other := [str(data / folder) for folder in now if now[folder] != origin.data.get(folder)]:
            raise EnhanceError(
                f"{out} holds a run on other pictures than those in {', '.join(other)}: "
                "choose another --out, or give the --data that it began with"
            )
    if (out / MODEL).exists():
        _check_model(out)
    else:
        _check_checkpoint(out)


def data_caveat(out: Path) -> str:
    return "" if (out / ORIGIN).exists() else " (it has no record of its data, so --data is not checked)"


@rank_zero_only
def record_start(out: Path, recipe: Recipe, data: Path, network: Network) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / RECIPE).write_text(yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False))
    config = yaml.safe_load(yaml.safe_dump(asdict(network.config)))  # Tuples become lists.
    origin = Origin(architecture=network.architecture, config=config, data=_digests(recipe, data))
    (out / ORIGIN).write_text(origin.model_dump_json(indent=2))


def network_to_resume(out: Path, recipe: Recipe, network: Network) -> Network:
    """A network that the checkpoint fits: the model that `start` names may have been replaced since."""
    origin = _read_origin(out)
    if origin is None:
        shipped = yaml.safe_load(_FIRST_RELEASE.read_text()).get(str(recipe.start).strip().lower())
        origin = shipped and Origin(**shipped)
    begun = build_network(origin.architecture, origin.config) if origin else network
    return network if begun.config == network.config else begun


def _read_origin(out: Path) -> Origin | None:
    try:
        return Origin.model_validate_json((out / ORIGIN).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise EnhanceError(f"{out / ORIGIN} is damaged: remove it to go on without checking --data") from None


def _digests(recipe: Recipe, data: Path) -> dict[str, str]:
    sources = [*(source for source in recipe.sources.values() if source.share), *recipe.validation.values()]
    digests = {}
    for folder in sorted(
        {folder for source in sources for folder in (source.input, source.target) if folder}
    ):
        digest = hashlib.sha256()
        for path in list_images(data / folder):
            digest.update(bytes(path.relative_to(data / folder)) + b"\0" + path.read_bytes())
        digests[folder] = digest.hexdigest()
    return digests


def _check_model(out: Path) -> None:
    try:
        load_network(out / MODEL)
    except EnhanceError as error:
        raise EnhanceError(f"{error}. Remove it, and the run writes it again from its checkpoint") from error


def _check_checkpoint(out: Path) -> None:
    """torch writes a zip file, but does not read its checksums."""
    try:
        with zipfile.ZipFile(out / CHECKPOINT) as archive:
            if archive.testzip() is None:
                return
    except (zipfile.BadZipFile, EOFError, ValueError):
        pass
    rescue = f", or train into another --out with --from {out / LATEST}" if (out / LATEST).exists() else ""
    raise EnhanceError(f"{out / CHECKPOINT} is cut short or damaged: remove it to start again{rescue}")
