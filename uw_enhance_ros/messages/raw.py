"""The pixel layouts of sensor_msgs/Image."""

from typing import NamedTuple

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import check_size
from uw_enhance_ros.messages.types import Image, Samples


class Layout(NamedTuple):
    channels: int
    sample_bytes: int
    to_rgb: int | None  # the cv2.cvtColor code; None for RGB itself


_PLAIN = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # ROS names a mosaic from its first pixel, OpenCV from the second pixel of its second row.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
LAYOUTS = {
    f"{name}{bits}": Layout(channels, bits // 8, to_rgb)
    for name, (channels, to_rgb) in _PLAIN.items()
    for bits in (8, 16)
}
LAYOUTS |= {"8UC1": LAYOUTS["mono8"], "8UC3": LAYOUTS["bgr8"], "8UC4": LAYOUTS["bgra8"]}
LAYOUTS |= {"16UC3": LAYOUTS["bgr16"], "16UC4": LAYOUTS["bgra16"]}
LAYOUTS |= dict.fromkeys(("yuv422", "uyvy"), Layout(2, 1, cv2.COLOR_YUV2RGB_UYVY))
LAYOUTS |= dict.fromkeys(("yuv422_yuy2", "yuyv"), Layout(2, 1, cv2.COLOR_YUV2RGB_YUY2))
_SEMI_PLANAR = {"nv12": Layout(1, 1, cv2.COLOR_YUV2RGB_NV12), "nv21": Layout(1, 1, cv2.COLOR_YUV2RGB_NV21)}
LAYOUTS |= _SEMI_PLANAR | {"nv24": Layout(1, 1, None)}
_BY_LOWER_CASE = {name.lower(): layout for name, layout in LAYOUTS.items()}  # RealSense writes "YUYV"

# BT.601 in studio range, as OpenCV reads the other YUV layouts. It has no such conversion for 4:4:4.
_YUV_GAINS = np.array([[1.164, 0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0]])
_YUV_TO_RGB = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ (16, 128, 128)])


def read_raw(message: Image) -> tuple[Samples, Layout]:
    """The samples of an Image, ready for its layout's conversion: a view of the message where possible.

    YUV shares colour between neighbours, so an odd size comes back rounded up to an even one.
    """
    encoding = message.encoding.lower()
    layout = _BY_LOWER_CASE.get(encoding)
    if layout is None:
        raise EnhanceError(f"unsupported encoding {message.encoding[:40]!r}; use one of {', '.join(LAYOUTS)}")
    width, height = int(message.width), int(message.height)
    check_size(width, height)
    even_width = width + width % 2

    if encoding == "nv24":
        return _read_nv24(message, layout), layout
    if encoding in _SEMI_PLANAR:
        planes = _view(message, layout, height + (height + 1) // 2, even_width)
        if height % 2:
            planes = np.insert(planes, height, planes[height - 1], axis=0)
        return planes, layout
    if layout.channels == 2 and width % 2:
        if message.step >= 2 * even_width:
            return _view(message, layout, height, even_width), layout
        # The last pixel's second colour sample was cut off; borrow its neighbour's.
        packed = _view(message, layout, height, width)
        return np.concatenate((packed, packed[:, [max(width - 2, 0)]]), axis=1), layout
    return _view(message, layout, height, width), layout


def _read_nv24(message: Image, layout: Layout) -> Samples:
    """A plane of Y, then one of U and V in turn, whose rows are twice as long."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    if step >= 3 * width and len(message.data) == height * step:  # this driver counts both planes into `step`
        step //= 3
    planes = _view(message, layout, 3 * height, max(width, step), step=step)
    colour = planes[height:].reshape(height, step, 2)
    return cv2.transform(np.dstack((planes[:height, :width], colour[:, :width])), _YUV_TO_RGB)


def _view(message: Image, layout: Layout, rows: int, columns: int, *, step: int = 0) -> Samples:
    step, data = step or int(message.step), np.frombuffer(message.data, np.uint8)
    pixel_bytes = layout.channels * layout.sample_bytes
    frame = f"a {message.width}x{message.height} {message.encoding} frame"
    if step < columns * pixel_bytes:
        raise EnhanceError(
            f"{frame} needs a step of at least {columns * pixel_bytes} bytes, but step is {step}"
        )
    if data.size < rows * step:
        raise EnhanceError(f"{frame} with step {step} needs {rows * step} bytes, but data has {data.size}")
    samples: Samples = np.ndarray(
        (rows, columns, layout.channels),
        f"{'>' if message.is_bigendian else '<'}u{layout.sample_bytes}",
        data.data,
        strides=(step, pixel_bytes, layout.sample_bytes),
    )
    # OpenCV reads only aligned samples in this machine's byte order.
    return samples if layout.sample_bytes == 1 else np.require(samples, np.uint16, ["ALIGNED"])
