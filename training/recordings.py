"""Pictures to train on, taken from a video or a bag."""

from pathlib import Path

from lightning.pytorch.utilities import rank_zero_only
from PIL import Image

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.output import staged
from uw_enhance_ros.media.sources import kind_of, open_cameras

#: Of each camera. More would mostly repeat each other.
MOST_FRAMES = 200
#: Frames apart, where a recording does not state its length.
USUAL_STEP = 15


def pictures_in(data: Path, out: Path) -> Path:
    """A folder itself. For a recording, a folder under `out` with frames from all along it."""
    if kind_of(data) == "folder":
        return data
    status = data.stat()
    # Named after the recording, so that another one is noticed as other data.
    folder = out / "frames" / f"{data.name}-{status.st_size}"
    if not folder.exists():
        _write_frames(data, folder)
    return folder


@rank_zero_only
def _write_frames(recording: Path, folder: Path) -> None:
    with staged(folder, source=recording, force=False, folder=True) as draft:
        draft.mkdir(exist_ok=True)
        for number, camera in enumerate(open_cameras(recording)):
            step = -(-camera.count // MOST_FRAMES) if camera.count else USUAL_STEP
            for shot in camera.frames(range(0, step * MOST_FRAMES, step).__contains__):
                Image.fromarray(shot.rgb).save(draft / f"{number}-{shot.index:07}.png", compress_level=1)
        if not any(draft.iterdir()):
            raise EnhanceError(f"{recording} holds no readable frame")
