"""`uw-enhance calibrate`: from a raw recording to a file that holds one fixed correction."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from uw_enhance_ros.convert.lighting import CELLS, LEVEL, fit_lighting, scene_left
from uw_enhance_ros.correction import SURVEY
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Floats, Frame, to_bytes
from uw_enhance_ros.media import Camera, Findings, Shot, open_cameras
from uw_enhance_ros.media.output import staged
from uw_enhance_ros.media.sampling import count_frames, spread
from uw_enhance_ros.messages import BitDepth
from uw_enhance_ros.metrics.fixed import FixedFinder
from uw_enhance_ros.pipeline.enhancer import Enhancer
from uw_enhance_ros.pipeline.mask import Mask
from uw_enhance_ros.pipeline.scene import find_scene
from uw_enhance_ros.pipeline.stages.calibration import ARCHITECTURE, save_calibration
from uw_enhance_ros.pipeline.survey import take_survey
from uw_enhance_ros.pipeline.weights import Card

FEWEST_FRAMES = 20
#: Reaching a frame of a video means decoding those before it, so a timed recording gives fewer.
MOST_PICTURES, MOST_TIMED_FRAMES = 120, 60
#: About what views of ten unrelated places leave in their mean.
MOST_SCENE_LEFT = 0.32
#: A frame whose levels spread less than this shows nothing: the lamps are off, or it is burnt out.
BLANK = 2 * LEVEL
SHEET_SIDE, SHEET_FRAMES = 400, 4


@dataclass
class _Views:
    """What is kept of the frames that were read: the same amount for any size of frame."""

    size: tuple[int, int] = (0, 0)
    squares: list[Floats] = field(default_factory=list)
    small: list[Frame] = field(default_factory=list)
    finder: FixedFinder = field(default_factory=FixedFinder)


def sheet_for(output: Path) -> Path:
    return output.with_suffix(".jpg")


def calibrate(
    source: Path,
    output: Path,
    *,
    topic: str | None = None,
    mask: Path | None = None,
    bit_depth: int = 0,
    force: bool = False,
) -> tuple[int, Findings]:
    """Write the calibration and its before-and-after sheet. Returns how many frames it rests on.

    Raises EnhanceError, and writes nothing, if the frames are too few or show too few places.
    """
    BitDepth(bit_depth)  # refuses a depth that no sensor has
    if output.suffix != ".safetensors":
        raise EnhanceError(f"{output} must end in .safetensors")
    also, hiding = ([mask], Mask(mask)) if mask else ([], None)
    with (
        staged(output, source=source, force=force, also=also) as draft,
        staged(sheet_for(output), source=source, force=force, also=also) as sheet,
    ):
        camera, *others = open_cameras(
            source, [topic] if topic else [], bit_depth=bit_depth, deep=True, stored_rows=True
        )
        if others:
            names = ", ".join(each.name for each in (camera, *others))
            raise EnhanceError(f"a calibration is for one camera: choose among {names} with --topic")
        views = _gather(_chosen_frames(camera), hiding)
        if len(views.squares) < FEWEST_FRAMES:
            raise EnhanceError(
                f"{camera.name} has {len(views.squares)} readable frames that are not blank, and a "
                f"calibration needs {FEWEST_FRAMES} or more, of different places"
            )
        seen = _seen_cells(views, hiding)
        if seen is None or scene_left(views.squares, seen) > MOST_SCENE_LEFT:
            raise EnhanceError(
                f"the camera hardly moves in {camera.name}, so its scene would be baked in; "
                "use a recording in which the vehicle travels over several views' worth of ground"
            )
        count, (height, width) = len(views.squares), views.size
        description = f"One fixed correction, fitted to {count} frames of {camera.name}"
        card = Card(
            output.stem,
            ARCHITECTURE,
            {"width": width, "height": height, "frames": count},
            description,
            data=[source.resolve().name],
        )
        save_calibration(fit_lighting(views.squares, seen), card, draft)
        _draw_sheet(views.small, Enhancer(draft, device="cpu", mask=mask)).save(sheet, quality=90)
    return count, camera.findings


def _chosen_frames(camera: Camera) -> Iterable[Shot]:
    chosen = spread(count_frames(camera), MOST_TIMED_FRAMES if camera.rate else MOST_PICTURES)
    return camera.frames(set(chosen).__contains__)


def _gather(shots: Iterable[Shot], mask: Mask | None) -> _Views:
    views = _Views()
    for shot in shots:
        height, width = size = shot.rgb.shape[0], shot.rgb.shape[1]
        if views.squares and size != views.size:
            raise EnhanceError(
                f"{shot.name} is {width}x{height} and earlier frames are {views.size[1]}x{views.size[0]}, "
                "but a calibration is for one camera"
            )
        square = take_survey(shot.rgb).shrunk
        shown = square[cv2.resize(mask.hidden(*size), (SURVEY, SURVEY)) == 0] if mask else square
        if shown.reshape(-1, 3).std(axis=0).max() >= BLANK:
            rgb, small_size = (
                to_bytes(shot.rgb),
                [max(SHEET_SIDE * side // max(size), 1) for side in size[::-1]],
            )
            views.size = size
            views.squares.append(square)
            views.small.append(
                np.asarray(cv2.resize(rgb, small_size, interpolation=cv2.INTER_AREA), np.uint8)
            )
            views.finder.add(rgb)
    return views


def _mean(frames: list[Frame]) -> Frame:
    return np.asarray(np.mean(frames, axis=0, dtype=np.float32).round(), np.uint8)


def _seen_cells(views: _Views, mask: Mask | None) -> NDArray[np.bool_] | None:
    """The cells that hold nothing but passing scene. None if there are none."""
    if (fixed := views.finder.fixed()) is None:
        return None
    # `framed` puts back bars, rims and what is masked, so whatever it does not leave white is no scene.
    mean = np.minimum(_mean(views.small), 254)
    scene = find_scene(mean, mask)
    hidden = scene.framed(np.full_like(mean[scene.box], 255), mean)[..., 0] != 255
    parts = (
        cv2.resize(part.astype(np.float32), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        for part in (fixed, hidden)
    )
    seen = np.all([part == 0 for part in parts], axis=0)
    return np.asarray(seen) if seen.any() else None


def _draw_sheet(frames: list[Frame], enhancer: Enhancer) -> Image.Image:
    """Raw above and calibrated below: a few frames, and then the mean of all."""
    shown = [*(frames[at] for at in spread(len(frames), SHEET_FRAMES)), _mean(frames)]
    return Image.fromarray(np.hstack([np.vstack([raw, enhancer(raw)]) for raw in shown]))
