"""Baselines and models behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.pipeline.catalog import WEIGHTS, find_chain
from uw_enhance_ros.pipeline.enhancer import Enhancer


@dataclass(frozen=True)
class Method:
    name: str
    enhance: Callable[[Frame], Frame]
    new_stream: Callable[[], Callable[[Frame, float], Frame]] | None = None
    """None for a method that treats every frame by itself."""
    device: str = "cpu"
    node_arguments: dict[str, str] = field(default_factory=dict)
    """The launch arguments that make a node run it."""
    chain_length: int = 1
    for_viewing: bool = True
    """False if its picture is not meant for people."""

    def start(self, *, sequence: bool = True) -> Callable[[Frame, float], Frame]:
        """A fresh start: a stream for consecutive frames, or one without memory for unrelated stills."""
        if sequence and self.new_stream:
            return self.new_stream()
        return lambda rgb, stamp: self.enhance(rgb)


RAW = Method("raw", np.asarray)
#: Each baseline's model, and its name in a report.
BASELINES = {"clahe": "CLAHE", "stretch": "stretch"}
DEFAULT_MODELS = ("dembff", "uirnet", "student", "track")
#: Snow is removed first, since whatever raises contrast would raise the snow's too.
USEFUL_CHAINS = ("uirnet+dembff", "uirnet+track")


def load_baselines(*, mask: Path | None = None) -> list[Method]:
    return [RAW, *load_models(list(BASELINES), device="cpu", mask=mask)]


def load_models(
    models: Sequence[str],
    *,
    device: str = "auto",
    strength: float = 1.0,
    threads: int | None = None,
    mask: Path | None = None,
) -> list[Method]:
    """The models, warmed up. The options are those of `Enhancer`."""
    methods = []
    for model in dict.fromkeys(models):
        enhancer = Enhancer(model, device=device, strength=strength, threads=threads, mask=mask)
        enhancer.warm_up()
        chain = [Path(part).stem if Path(part).parent == WEIGHTS else part for part in find_chain(model)]
        arguments = {"model": "+".join(chain)} | ({} if strength == 1 else {"strength": str(strength)})
        name = BASELINES.get(arguments["model"], model)
        methods.append(
            Method(
                name, enhancer, enhancer.stream, enhancer.device, arguments, len(chain), "track" not in chain
            )
        )
    return methods
