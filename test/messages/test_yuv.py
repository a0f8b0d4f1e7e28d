"""Planar YUV against FFmpeg's exact conversion, and against the standards' own levels."""

from fractions import Fraction

import av
import numpy as np
import pytest

from uw_enhance_ros.messages import rgb_of, yuv

EXACT = 0x42002  # swscale's BILINEAR, FULL_CHR_H_INT and ACCURATE_RND
LAYOUTS = ["yuv420p", "yuvj422p", "yuv444p", "yuv411p", "yuv440p", "yuv410p", "yuva420p", "yuv422p12le"]


def ramps(width, height):
    across, down = np.meshgrid(np.linspace(60, 120, width), np.linspace(140, 180, height))
    return np.dstack([across, down, (across + down) / 4]).astype(np.uint8)


@pytest.mark.parametrize("size", [(200, 100), (200, 99), (199, 99)])
@pytest.mark.parametrize(("layout", "matrix"), list(zip(LAYOUTS, [1, 5, 9, 6, 7, 2, 4, 1], strict=True)))
def test_every_layout_reads_as_ffmpeg_reads_it(layout, matrix, size):
    frame = av.VideoFrame.from_ndarray(ramps(*size), "rgb24").reformat(format=layout)
    frame.colorspace = matrix
    assert yuv.is_planar(frame)
    error = rgb_of(frame) - frame.to_ndarray(format="rgb24", interpolation=EXACT).astype(float)
    assert np.abs(error).max() <= 4
    assert abs(error.mean()) < 0.2


def test_rows_that_are_stored_bottom_up():
    frame = av.VideoFrame.from_ndarray(ramps(64, 48), "rgb24").reformat(format="yuv420p")
    graph = av.filter.Graph()
    source = graph.add_buffer(width=64, height=48, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("vflip"), graph.add("buffersink"))
    graph.push(frame)
    assert np.abs(rgb_of(graph.pull())[::-1] - ramps(64, 48).astype(float)).max() <= 4


@pytest.mark.parametrize("layout", ["yuv420p10le", "yuv444p10le"])
@pytest.mark.parametrize(
    ("rgb", "levels"),
    [((0, 0, 0), [64, 512, 512]), ((1, 1, 1), [940, 512, 512]), ((1, 0, 0), [250, 409, 960])],
)
def test_ten_bits_have_the_levels_of_bt709(rgb, levels, layout):
    frame, picture = av.VideoFrame(16, 8, layout), np.full((8, 16, 3), rgb, np.uint16) * 65535
    frame.colorspace = 1
    yuv.fill(frame, picture)
    assert [np.frombuffer(plane, np.uint16)[0] for plane in frame.planes] == levels
    assert np.abs(rgb_of(frame, deep=True) - picture.astype(float)).max() < 100  # about one level of ten bits
