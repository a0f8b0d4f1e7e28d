"""A network in ONNX Runtime."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np
import onnxruntime

from uw_enhance_ros.correction import EVIDENCE, MOTION_FOLD, Correction
from uw_enhance_ros.frames import Floats, Frame, Pixels, to_bytes
from uw_enhance_ros.pipeline.backend import Recall
from uw_enhance_ros.pipeline.cpu import kernels, motion_kernels
from uw_enhance_ros.pipeline.cpu.bands import Bands, as_rows
from uw_enhance_ros.pipeline.cpu.graph_cache import load_graphs
from uw_enhance_ros.pipeline.cpu.recycler import Recycler
from uw_enhance_ros.pipeline.geometry import CEILING_WINDOW, PEAK_ALLOWANCE, WIDEST_PARTICLE, working_size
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
            self._restorers = {name: _session(graphs[name], threads) for name in graphs.keys() - {"predict"}}
        elif self.traits.restores:
            from uw_enhance_ros.pipeline.torch.backend import TorchBackend

            self._torch = TorchBackend("cpu")
            self._in_torch = self._torch.load(weights)

    def predict(self, survey: Survey) -> Correction[Floats]:
        seen = {"thumbnail": survey.thumbnail[None], "patches": survey.patches[None, None]}
        return Correction(*(part[0] for part in self._predictor.run(None, seen)))

    def restore(self, image: Pixels, recall: Recall | None = None) -> Pixels:
        if not self.traits.working_pixels:
            return self._torch.download(self._in_torch.restore(self._torch.upload(image)), image.dtype)
        coarse = to_bytes(image)
        restored = self._restore_bytes(coarse, recall)
        if coarse is image:
            return restored
        # Particles are found at 8 bits, and what is taken away leaves the finer bits alone.
        change = cv2.subtract(restored, coarse, dtype=cv2.CV_16S)
        return np.asarray(cv2.addWeighted(image, 1, change, 65535 / 255, 0, dtype=cv2.CV_16U), np.uint16)

    def _restore_bytes(self, rgb: Frame, recall: Recall | None) -> Frame:
        size = rgb.shape[:2]
        working = working_size(size[0], size[1], self.traits.working_pixels)
        small = (
            rgb
            if working == size
            else cast(Frame, cv2.resize(rgb, working[::-1], interpolation=cv2.INTER_AREA))
        )
        past = recall(small) if recall else []
        if past is None:
            return rgb.copy()
        clean = self._restore_whole(small, past)
        if small is rgb:
            return clean
        result = self._frames.empty(*rgb.shape)
        shrunk = as_rows(small), as_rows(clean)
        self._bands.run(
            kernels.remove_rows, as_rows(rgb), result.reshape(len(rgb), -1), *shrunk, PEAK_ALLOWANCE
        )
        return result

    def _restore_whole(self, rgb: Frame, past: list[Frame]) -> Frame:
        height, width = rgb.shape[:2]
        padding = (0, -height % self.traits.multiple, 0, -width % self.traits.multiple)
        grown = [rgb, *past]
        if any(padding):
            grown = [
                cast(Frame, cv2.copyMakeBorder(frame, *padding, cv2.BORDER_REPLICATE)) for frame in grown
            ]
        result = np.empty_like(grown[0])
        rows, target = [as_rows(frame) for frame in grown], result.reshape(len(result), -1)
        if past:
            seen = self._empty_planes(EVIDENCE, MOTION_FOLD, result)
            self._bands.run(motion_kernels.evidence_rows, *rows, seen)
            self._bands.run(motion_kernels.take_away_rows, *rows[:3], self._run("gates", seen), target)
        else:
            seen = self._empty_planes(3, self.traits.fold, result)
            self._bands.run(kernels.fold_rows, rows[0], seen)
            self._bands.run(kernels.unfold_rows, target, self._run("restore", seen))
        restored = np.ascontiguousarray(result[:height, :width])
        if past:
            wide = cv2.morphologyEx(rgb, cv2.MORPH_OPEN, np.ones((WIDEST_PARTICLE,) * 2, np.uint8))
            np.maximum(restored, wide, out=restored)
        elif side := self.traits.floor_window:
            np.maximum(restored, cv2.erode(rgb, np.ones((side, side), np.uint8)), out=restored)
        if self.traits.sees_past and not past:
            np.minimum(restored, cv2.dilate(rgb, np.ones((CEILING_WINDOW,) * 2, np.uint8)), out=restored)
        return restored

    def _empty_planes(self, count: int, fold: int, frame: Frame) -> Floats:
        return self._folded.empty(count, fold, fold, frame.shape[0] // fold, frame.shape[1] // fold)

    def _run(self, graph: str, planes: Floats) -> Floats:
        (result,) = self._restorers[graph].run(None, {"folded": planes.reshape(1, -1, *planes.shape[3:])})
        return result.reshape(-1, *planes.shape[1:])
