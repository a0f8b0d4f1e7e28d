from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest


class VideoCamera:
    """Twenty small frames, each of its own brightness, and their H.264 or H.265 packets."""

    KEY_EVERY = 6

    @staticmethod
    def frame(place, width=64):
        ramp = np.linspace(0, 30, width)[None, :, None]
        return np.broadcast_to(ramp + np.array([10, 30, 20]) + 9 * place, (48, width, 3)).astype(np.uint8)

    @classmethod
    def place_of(cls, rgb):
        return round((rgb.mean() - cls.frame(0).mean()) / 9)

    @classmethod
    @cache
    def packets(cls, codec, *, b_frames=False, width=64, layout="yuv420p", extra="ref=1"):
        """The place of each packet's frame and its bytes, in the order of sending."""
        name = codec.replace("h", "x")
        encoder = av.CodecContext.create(f"lib{name}", "w")
        encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = width, 48, layout, Fraction(1, 30)
        settings = f"keyint={cls.KEY_EVERY}:scenecut=0:b-adapt=0:bframes={2 * b_frames}:crf=8:{extra}"
        encoder.options = {f"{name}-params": settings + ":log-level=none" * (codec == "h265")}
        packets = []
        for place in range(20):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(cls.frame(place, width)), "rgb24")
            frame.pts = place
            packets += encoder.encode(frame)
        return [(packet.pts, bytes(packet)) for packet in packets + encoder.encode(None)]


@pytest.fixture(scope="session")
def video_camera():
    return VideoCamera
