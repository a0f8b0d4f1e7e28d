"""Baselines and models behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from uw_enhance_ros.evaluation.baselines import clahe, stretch
from uw_enhance_ros.frames import Frame, Stream


@dataclass(frozen=True)
class Method:
    name: str
    enhance: Callable[[Frame], Frame]
    new_stream: Callable[[], Stream] | None = None
    """None for a method that treats every frame by itself."""
    device: str = "cpu"
    node_arguments: dict[str, str] = field(default_factory=dict)
    """The launch arguments that make a node run it."""
    chain_length: int = 1
    for_viewing: bool = True
    """False if its picture is not meant for people."""

    def start(self, *, sequence: bool = True) -> Stream:
        """A fresh start: a stream for consecutive frames, or one without memory for unrelated stills."""
        if sequence and self.new_stream:
            return self.new_stream()
        return lambda rgb, stamp: self.enhance(rgb)


RAW = Method("raw", np.asarray)
CLAHE = Method("CLAHE", clahe, node_arguments={"model": "clahe"})
STRETCH = Method("stretch", stretch, node_arguments={"model": "stretch"})


def load_models(
    models: Sequence[str], *, device: str = "auto", strength: float = 1.0, threads: int | None = None
) -> list[Method]:
    """The given models, or every shipped one, warmed up."""
    from uw_enhance_ros.pipeline.catalog import WEIGHTS, find_chain, shipped_models
    from uw_enhance_ros.pipeline.enhancer import Enhancer

    methods = []
    for model in dict.fromkeys(models or shipped_models()):
        enhancer = Enhancer(model, device=device, strength=strength, threads=threads)
        enhancer.warm_up()
        chain = [part.stem if part.parent == WEIGHTS else str(part.resolve()) for part in find_chain(model)]
        arguments = {"model": "+".join(chain)} | ({} if strength == 1 else {"strength": str(strength)})
        methods.append(
            Method(enhancer.name, enhancer, enhancer.stream, enhancer.device, arguments, len(chain))
        )
    return methods
