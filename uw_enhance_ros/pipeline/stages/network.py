"""The stages of a trained network: it restores pixels, predicts a correction, or does both in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from uw_enhance_ros.pipeline.backend import Backend, Image, LoadedNetwork
from uw_enhance_ros.pipeline.catalog import find_weights
from uw_enhance_ros.pipeline.past import Past
from uw_enhance_ros.pipeline.stages import Eye, Moment, Stage, Step
from uw_enhance_ros.pipeline.stages.correcting import Correcting


@dataclass(frozen=True)
class Restoring(Generic[Image]):
    network: LoadedNetwork[Image]

    def start(self) -> Step[Image]:
        network, pasts = self.network, (Past(), Past())

        def step(eyes: Sequence[Eye[Image]], moment: Moment) -> list[Image]:
            if moment.still or not network.traits.sees_past:
                return [network.restore(eye.image) for eye in eyes]
            recalls = (partial(past.recall, elapsed=moment.elapsed) for past in pasts)
            return [network.restore(eye.image, recall) for eye, recall in zip(eyes, recalls, strict=False)]

        return step


def open_stages(model: str, backend: Backend[Image]) -> list[Stage[Image]]:
    network = backend.load(find_weights(model))
    stages: list[Stage[Image]] = [Restoring(network)] if network.traits.restores else []
    if network.traits.corrects:
        stages.append(Correcting(backend, network.predict))
    return stages
