"""A network in ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats, Frame, Pixels, to_bytes
from uw_enhance_ros.pipeline.cpu import kernels
from uw_enhance_ros.pipeline.cpu.bands import Bands, as_rows
from uw_enhance_ros.pipeline.cpu.graph_cache import load_graphs
from uw_enhance_ros.pipeline.cpu.recycler import Recycler
from uw_enhance_ros.pipeline.geometry import PEAK_ALLOWANCE, working_size
from uw_enhance_ros.pipeline.survey import Survey


def _session(graph: bytes, threads: int, *, one_size: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle workers would otherwise spin through the full-size pass that follows.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # A plan is kept for every input size ever seen, which would grow without end over a folder of photos.
    options.enable_mem_pattern = one_size
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class CpuNetwork:
    def __init__(self, weights: Path, threads: int, bands: Bands) -> None:
        self.traits, graphs = load_graphs(weights)
        self._bands, self._frames, self._folded = bands, Recycler(np.uint8), Recycler(np.float32)
        if self.traits.corrects:
            # Its layers are too small to share between threads.
            self._predictor = _session(graphs["predict"], threads=1, one_size=True)
        if "restore" in graphs:
            self._restorer = _session(graphs["restore"], threads)
        elif self.traits.restores:
            from uw_enhance_ros.pipeline.torch.backend import TorchBackend

            self._torch = TorchBackend("cpu")
            self._in_torch = self._torch.load(weights)

    def predict(self, survey: Survey) -> Correction[Floats]:
        seen = {"thumbnail": survey.thumbnail[None], "patches": survey.patches[None, None]}
        return Correction(*(part[0] for part in self._predictor.run(None, seen)))

    def restore(self, image: Pixels) -> Pixels:
        if not self.traits.working_pixels:
            return self._torch.download(self._in_torch.restore(self._torch.upload(image)), image.dtype)
        coarse = to_bytes(image)
        restored = self._restore_bytes(coarse)
        if coarse is image:
            return restored
        # Particles are found at 8 bits, and what is taken away leaves the finer bits alone.
        change = cv2.subtract(restored, coarse, dtype=cv2.CV_16S)
        return np.asarray(cv2.addWeighted(image, 1, change, 65535 / 255, 0, dtype=cv2.CV_16U), np.uint16)

    def _restore_bytes(self, rgb: Frame) -> Frame:
        height, width = rgb.shape[:2]
        working = working_size(height, width, self.traits.working_pixels)
        if working == (height, width):
            return self._restore_whole(rgb)
        small = np.asarray(cv2.resize(rgb, working[::-1], interpolation=cv2.INTER_AREA), np.uint8)
        clean, result = self._restore_whole(small), self._frames.empty(*rgb.shape)
        target = result.reshape(height, -1)
        self._bands.run(
            kernels.remove_rows, as_rows(rgb), target, as_rows(small), as_rows(clean), PEAK_ALLOWANCE
        )
        return result

    def _restore_whole(self, rgb: Frame) -> Frame:
        height, width = rgb.shape[:2]
        fold, multiple = self.traits.fold, self.traits.multiple
        padding = (0, -height % multiple, 0, -width % multiple)
        grown = np.asarray(cv2.copyMakeBorder(rgb, *padding, cv2.BORDER_REPLICATE), np.uint8)
        rows, columns = grown.shape[0] // fold, grown.shape[1] // fold
        folded = self._folded.empty(3, fold, fold, rows, columns)
        self._bands.run(kernels.fold_rows, as_rows(grown), folded)
        (result,) = self._restorer.run(None, {"folded": folded.reshape(1, -1, rows, columns)})
        self._bands.run(kernels.unfold_rows, grown.reshape(len(grown), -1), result.reshape(folded.shape))
        restored = np.ascontiguousarray(grown[:height, :width])
        if side := self.traits.floor_window:
            np.maximum(restored, cv2.erode(rgb, np.ones((side, side), np.uint8)), out=restored)
        return restored
