"""Tiny recordings of each kind, written by other people's libraries, to try a set-up on."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from uw_enhance_ros import Enhancer
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame

WIDTH, HEIGHT, COUNT, RATE = 160, 120, 4, 10
TOPIC = "/cam/image_raw/compressed"
#: The mean error, in 8-bit levels, that JPEG or H.264 may add to these smooth pictures.
CODEC_LEVELS = 6


def murky_frames() -> list[tuple[Frame, float]]:
    """A slow pan over green shapes, each frame with its stamp in seconds."""
    shapes = np.random.default_rng(0).random((6, 8, 1)) * (45, 90, 80) + (15, 90, 75)
    scene = cv2.resize(shapes, (WIDTH + COUNT, HEIGHT), interpolation=cv2.INTER_CUBIC).astype(np.uint8)
    return [(scene[:, index : index + WIDTH].copy(), index / RATE) for index in range(COUNT)]


def write_picture(path: Path) -> None:
    path.write_bytes(_jpeg(murky_frames()[0][0]))


def write_video(path: Path) -> None:
    import av

    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE)
        stream.width, stream.height = WIDTH, HEIGHT
        for rgb, _ in murky_frames():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())


def write_bag(path: Path) -> None:
    from mcap.writer import Writer
    from rosbags.typesys import Stores, get_typestore

    store, kind = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/CompressedImage"
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start("ros2")
        definition = store.generate_msgdef(kind, ros_version=2)[0]
        channel = writer.register_channel(
            TOPIC, "cdr", writer.register_schema(kind, "ros2msg", definition.encode())
        )
        for rgb, stamp in murky_frames():
            nanoseconds = round(stamp * 1e9)
            time = store.types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
            header = store.types["std_msgs/msg/Header"](time, "cam")
            message = store.types[kind](header, "jpeg", np.frombuffer(_jpeg(rgb), np.uint8))
            writer.add_message(channel, nanoseconds, bytes(store.serialize_cdr(message, kind)), nanoseconds)
        writer.finish()


#: By kind: a file's name, and what writes it.
SAMPLES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "picture": ("sample.jpg", write_picture),
    "video": ("sample.mp4", write_video),
    "bag": ("sample.mcap", write_bag),
}


def check_enhanced(sample: Path, output: Path, enhancer: Enhancer) -> None:
    """Raise EnhanceError unless `output` shows what `enhancer` makes of each frame of `sample`."""
    from uw_enhance_ros.media import open_cameras

    topics = ["/cam/enhanced/image/compressed"] if sample.suffix == ".mcap" else []
    (before,), (after,) = open_cameras(sample), open_cameras(output, topics)
    stream = enhancer.stream()
    expected = [stream(shot.rgb, shot.stamp) for shot in before.frames()]
    written = [shot.rgb for shot in after.frames()]
    if not written or len(written) != len(expected):
        raise EnhanceError(f"{len(written)} of {len(expected)} frames were written")
    levels = np.abs(np.subtract(written, expected, dtype=float)).mean()
    if levels > CODEC_LEVELS:
        raise EnhanceError(f"the written frames are wrong by {levels:.0f} levels")


def _jpeg(rgb: Frame) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()
