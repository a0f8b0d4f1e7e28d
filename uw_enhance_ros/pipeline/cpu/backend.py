"""The tuned twin of the torch backend."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import DTypeLike

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats, Pixels
from uw_enhance_ros.libraries import require
from uw_enhance_ros.pipeline.backend import LoadedNetwork
from uw_enhance_ros.pipeline.cpu import kernels
from uw_enhance_ros.pipeline.cpu.bands import Bands, as_rows
from uw_enhance_ros.pipeline.cpu.recycler import Recycler
from uw_enhance_ros.pipeline.survey import Survey, take_survey


class CpuBackend:
    """Images are the frames themselves."""

    def __init__(self, threads: int) -> None:
        self._threads, self._bands = threads, Bands(threads)
        self._frames = {size: Recycler(dtype) for size, dtype in ((1, np.uint8), (2, np.uint16))}

    def load(self, weights: Path) -> LoadedNetwork[Pixels]:
        require("onnxruntime")
        from uw_enhance_ros.pipeline.cpu.network import CpuNetwork

        return CpuNetwork(weights, self._threads, self._bands)

    def upload(self, rgb: Pixels) -> Pixels:
        return rgb if rgb.flags.c_contiguous else rgb.copy()

    def download(self, image: Pixels, dtype: DTypeLike) -> Pixels:
        return image

    def survey(self, image: Pixels) -> Survey:
        return take_survey(image)

    def apply(self, correction: Correction[Floats], image: Pixels) -> Pixels:
        result = self._frames[image.itemsize].empty(*image.shape)
        sharpen, curves, matrix, maps = (np.ascontiguousarray(part, np.float32) for part in correction)
        steps, detail = kernels.PRECISION[image.itemsize]
        tables = kernels.tabulate(curves, steps)
        target, top = result.reshape(len(image), -1), np.iinfo(image.dtype).max
        self._bands.run(
            kernels.correct_rows, as_rows(image), target, top, detail, sharpen, tables, matrix, maps
        )
        return result

    def blend(self, before: Pixels, after: Pixels, share: float) -> Pixels:
        result = self._frames[before.itemsize].empty(*before.shape)
        cv2.addWeighted(after, share, before, 1 - share, 0, dst=result)
        return result
