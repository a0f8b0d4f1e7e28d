"""A recipe is a whole experiment in one YAML file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from ruamel.yaml import YAML, YAMLError

from uw_enhance_ros.errors import EnhanceError

RECIPES = Path(__file__).parent / "recipes"
MAX_EXTENDS = 16


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Source(Section):
    """Pairs from two folders, or clear pictures that are their own input, and what is then done to them."""

    target: str
    input: str | None = None
    input_key: str | None = None
    target_key: str | None = None
    #: How training.targets makes the target from each pair, once, before it is degraded.
    prepare: Literal["finish", "label"] | None = None
    #: Each pair is prepared this many times. All but the first go through the steps of `vary` beforehand.
    copies: PositiveInt = 1
    vary: dict[str, NonNegativeFloat] = {}
    #: Steps from training.degrade, in order, each with its probability.
    degrade: dict[str, NonNegativeFloat] = {}
    #: More steps, which lay particles over the finished input.
    overlay: dict[str, NonNegativeFloat] = {}
    #: The inputs already have their targets' colours and differ only by particles, such as rain.
    overlaid: bool = False
    #: Steps from training.motion, which make a short video of the picture for a network that sees the past.
    motion: dict[str, NonNegativeFloat] = {}
    share: NonNegativeFloat = 1
    #: The teacher that knows this kind of picture.
    task: str | None = None


class Particles(Section):
    """A video of real snow from a nearly still camera."""

    video: str
    #: Its open water: left, top, right and bottom.
    box: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt]


class Sampling(Section):
    #: Larger pictures are shrunk to this side as they are read.
    longest: PositiveInt | None = None
    #: Each side is cut to a random share, no less than this.
    keep: float = Field(default=1, gt=0, le=1)
    resize: PositiveInt | None = None
    #: A square of this side is cut from the picture at a random zoom, before it is degraded.
    crop: PositiveInt | None = None
    zoom: tuple[PositiveFloat, PositiveFloat] = (1, 1)
    #: The loss is taken on a lattice of windows spread over the picture.
    window: int = Field(default=256, ge=8)
    lattice: PositiveInt = 1
    #: For a network that predicts both: its pixels get a loss of their own, on one window of this side.
    pixel_window: PositiveInt | None = None


class Losses(Section):
    mse: NonNegativeFloat = 0
    l1: NonNegativeFloat = 0
    log_mse: NonNegativeFloat = 0
    #: log_mse stops rewarding a picture beyond about this PSNR.
    ceiling_db: PositiveFloat = 50
    ssim: NonNegativeFloat = 0
    #: Teaches a colour model's gate directly which pictures differ from their targets.
    gate: NonNegativeFloat = 0
    #: Makes a colour model correct a place alike in a second view: reframed, and with an object in it.
    agreement: NonNegativeFloat = 0
    edge: NonNegativeFloat = 0
    perceptual: NonNegativeFloat = 0
    vgg: Literal["vgg16", "vgg19"] = "vgg19"


class Optimiser(Section):
    name: Literal["adam", "muon"] = "adam"
    rate: PositiveFloat = 1e-4
    weight_decay: NonNegativeFloat = 0
    warmup: float = Field(default=0, ge=0, lt=1)
    schedule: Literal["linear", "cosine", "stairs"] = "linear"
    #: The schedule runs this many times over.
    cycles: PositiveInt = 1


class Distillation(Section):
    #: Each task's teacher, as changes to this recipe. The first guides the finest blocks.
    teachers: dict[str, dict[str, Any]]
    hints: dict[str, Any]
    #: For some tasks, a trained model whose output the student's is also drawn to, and by what share.
    guides: dict[str, str] = {}
    guide_share: float = Field(default=0.5, gt=0, le=1)
    #: Each teacher's share of `--minutes`, and the hint stage's. The student has the rest.
    teacher_share: float = Field(default=0.09, gt=0, lt=0.2)
    hint_share: float = Field(default=0.05, gt=0, lt=0.2)


class Recipe(Section):
    name: str
    description: str = ""
    credits: list[str] = []
    architecture: Literal["dembff", "uirnet"] = "dembff"
    network: dict[str, Any] = {}
    #: A model to start from. It replaces `architecture` and `network`.
    start: str | None = None
    sources: dict[str, Source] = Field(min_length=1)
    particles: Particles | None = None
    validation: dict[str, Source] = {}
    #: Sets this tenth of every source aside, and validates on it.
    fold: int | None = Field(default=None, ge=0, le=9)
    validation_limit: PositiveInt = 150
    sampling: Sampling = Sampling()
    loss: Losses
    optimiser: Optimiser = Optimiser()
    batch: PositiveInt = 8
    steps: PositiveInt
    #: If given, the schedule is fitted to this time instead of to `steps`.
    minutes: PositiveFloat | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    half_weights: bool = False
    #: A first stage, as changes to this recipe or another's name. This one then starts from its result.
    pretraining: dict[str, Any] | str | None = None
    distillation: Distillation | None = None

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        return _checked(merged(self.model_dump(mode="json"), changes), self.name)


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key. A null removes its key, which restores the default."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            result[key] = merged(base[key] if isinstance(base.get(key), dict) else {}, value)
        else:
            result[key] = value
    return result


def recipe_names() -> list[str]:
    return sorted(path.relative_to(RECIPES).with_suffix("").as_posix() for path in RECIPES.rglob("*.yaml"))


def load_recipe(name: str, settings: Sequence[str] = ()) -> Recipe:
    """A named recipe or a file, with `section.key=value` settings on top."""
    path = _find(name, Path())
    content = merged(_read(path, MAX_EXTENDS), {"name": path.stem})
    for setting in settings:
        keys, equals, text = setting.partition("=")
        if not equals:
            raise EnhanceError(f"the setting {setting!r} should look like optimiser.rate=0.001")
        change = _parse(text, f"the setting {setting!r}")
        for key in reversed(keys.strip().split(".")):
            change = {key: change}
        content = merged(content, change)
    return _checked(content, str(path))


def _find(name: str, folder: Path) -> Path:
    if name in recipe_names():
        return RECIPES / f"{name}.yaml"
    if not (folder / name).is_file():
        raise EnhanceError(
            f"unknown recipe {name!r}: it is neither a file nor one of {', '.join(recipe_names())}"
        )
    return folder / name


def _parse(text: str | bytes, origin: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError) as error:
        raise EnhanceError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from error


def _read(path: Path, depth: int) -> dict[str, Any]:
    content = _parse(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        raise EnhanceError(f"{path} should hold `key: value` lines")
    parent = content.pop("extends", None)
    if parent is None:
        return content
    if depth == 0:
        raise EnhanceError(f"{path} extends itself")
    return merged(_read(_find(str(parent), path.parent), depth - 1), content)


def _checked(content: dict[str, Any], origin: str) -> Recipe:
    try:
        return Recipe.model_validate(content)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise EnhanceError(" ".join(f"{origin}: {'; '.join(faults)}".split())) from error
