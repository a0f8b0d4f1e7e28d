"""H.264 and H.265 cameras, through a running node."""

import array
from fractions import Fraction

import av
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from uw_enhance_ros.ros.images import CAMERA_TYPES, message_class

pytestmark = pytest.mark.slow

IN, OUT = "/cam/image_raw", "/rov/enhanced/image"
KEY_EVERY = 12


def picture(index):
    """Each has a bar of its own, so that a packet left out spoils the frames after it."""
    rgb = np.full((48, 64, 3), (30, 120, 140), np.uint8)
    rgb[:, : 4 * (index % KEY_EVERY) + 4] = (200, 120, 40)
    return rgb


def encode(codec):
    name = codec.replace("h", "x")
    encoder = av.CodecContext.create(f"lib{name}", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 64, 48, "yuv420p", Fraction(1, 30)
    encoder.options = {"tune": "zerolatency", f"{name}-params": "keyint=99:scenecut=0:crf=8:log-level=none"}
    frames = [av.VideoFrame.from_ndarray(picture(index), "rgb24") for index in range(KEY_EVERY)]
    for index, frame in enumerate(frames):
        frame.pts = index
    return [bytes(packet) for frame in frames for packet in encoder.encode(frame)]


@pytest.mark.parametrize(
    ("form", "codec", "topic", "transport"),
    [
        ("compressed", "h264", f"{IN}/compressed", "compressed"),
        ("compressed", "h265", IN, "raw"),
        ("ffmpeg", "h265", f"{IN}/ffmpeg", "ffmpeg"),
        ("foxglove", "h264", IN, "raw"),
    ],
)
def test_every_packet_is_decoded_though_frames_are_dropped(
    node, trouble, spawn, form, codec, topic, transport
):
    kind = message_class(CAMERA_TYPES[form])
    if kind is None:
        pytest.skip(f"{CAMERA_TYPES[form]} is not installed")
    packets = encode(codec)
    assert not node.set(strength=0, image_transport=transport)
    camera, received = node.camera(topic, kind), node.listen(OUT)

    def publish(index):
        header, data = node.frame().header, array.array("B", packets[index])
        if form == "foxglove":
            camera.publish(kind(timestamp=header.stamp, frame_id=header.frame_id, format=codec, data=data))
        else:
            camera.publish(
                kind(header=header, data=data, **{"encoding" if form == "ffmpeg" else "format": codec})
            )
        return header

    node.status(meanwhile=lambda: publish(5), where=lambda values: float(values["input_rate"]) > 10)
    node.wait(lambda: publish(0) and received)
    with trouble.flag("hold_model"):
        before = int(node.status()["frames_in"])
        headers = [publish(index) for index in range(KEY_EVERY)]
        node.status(where=lambda values: int(values["frames_in"]) >= before + KEY_EVERY)
    node.wait(lambda: received[-1].header == headers[-1])
    assert sum(image.header in headers for image in received) <= 2
    assert received[-1].encoding == "bgr8"
    assert node.difference(node.rgb(received[-1]), picture(KEY_EVERY - 1)) < 4

    packets[0] = b"noise"
    node.status(saying="no Annex B start code", meanwhile=lambda: publish(0))


def test_a_video_without_key_frames_is_reported(node):
    kind = message_class(CAMERA_TYPES["compressed"])
    camera, packet = node.camera(IN, kind), kind(format="h265", data=array.array("B", encode("h265")[5]))
    node.status("WARN", "key frame", meanwhile=lambda: camera.publish(packet))
