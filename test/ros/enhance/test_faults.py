"""What goes wrong around a running node, and what it does and says about it."""

import array
import signal
import time

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage

from uw_enhance_ros import Enhancer
from uw_enhance_ros.ros.images import compressed_message

pytestmark = pytest.mark.slow

IN, OUT = "/cam/image_raw", "/rov/enhanced/image"


def test_each_reason_for_silence_is_told(node):
    node.camera("/other/image_raw")
    assert "/other/image_raw" in node.status("WARN", f"no camera publishes {IN}")["message"]
    appeared = time.monotonic()
    node.camera(IN, reliability=ReliabilityPolicy.BEST_EFFORT)
    node.status("WARN", "lost in transport")
    assert time.monotonic() - appeared > 1.5, "a healthy camera gets time for its first frame"
    assert not node.set(reliability="reliable")
    node.status("WARN", "set reliability:=auto")


def test_a_compressed_only_camera_works_after_the_remedy(node, scene):
    camera = node.camera(f"{IN}/compressed", CompressedImage)
    received = node.listen(f"{OUT}/compressed", CompressedImage)
    node.status("WARN", "set image_transport:=compressed")
    assert not node.set(image_transport="compressed", strength=0)
    _, answer = node.exchange(
        camera, received, lambda: compressed_message(node.frame().header, scene(), "rgb8")
    )
    assert answer.format == "rgb8; jpeg compressed bgr8"
    assert node.difference(cv2.imdecode(np.array(answer.data), cv2.IMREAD_COLOR)[..., ::-1], scene()) < 3


def test_the_newest_frame_wins_behind_a_slow_model(node, link, trouble):
    camera, received = link
    before = node.status()
    with trouble.flag("hold_model"):
        started = trouble.calls("model")
        camera.publish(held := node.frame())
        node.wait(lambda: trouble.calls("model") > started)
        for _ in range(4):
            camera.publish(newest := node.frame())
        after = node.status(where=lambda values: int(values["frames_in"]) == int(before["frames_in"]) + 5)
    node.wait(lambda: received[-1].header == newest.header)
    assert received[-2].header == held.header
    assert int(after["dropped"]) == int(before["dropped"]) + 3


def test_a_stalled_consumer_does_not_slow_the_node(node, link, spawn, scene):
    consumer = spawn(
        "-c",
        "import rclpy, sensor_msgs.msg as m; rclpy.init(); n = rclpy.create_node('stalled');"
        f"n.create_subscription(m.Image, '{OUT}', lambda _: print('frame', flush=True), 1); rclpy.spin(n)",
    )
    node.wait(lambda: node.exchange(*link) and "frame" in consumer.log)
    raw = scene(1280, 720)

    def round_trip():
        started = time.monotonic()
        link[0].publish(sent := node.frame(raw))
        node.wait(lambda: link[1][-1].header == sent.header)
        return time.monotonic() - started

    usual = min(round_trip() for _ in range(5))
    consumer.popen.send_signal(signal.SIGSTOP)
    try:
        trips = [round_trip() for _ in range(40)]
        # By the last ten, the publisher's history and the shared-memory segment are full. A publisher that
        # waits then loses DDS's 100 ms on every frame, which a busy computer does not do to the quickest.
        assert min(trips[-10:]) < usual + 0.075
    finally:
        consumer.popen.send_signal(signal.SIGCONT)
        consumer.stop()


def test_bad_frames_are_counted_and_the_next_works(node, link):
    camera, _ = link
    short = node.frame()
    short.data = array.array("B", bytes(100))
    for frame, words in [
        (short, "needs 9216 bytes, but data has 100"),
        (node.frame(step=10), "at least 192 bytes, but step is 10"),
        (node.frame(np.zeros((4, 4), np.uint16), "16UC1"), "'16UC1' is a depth image"),
    ]:
        values = node.status(saying=words, meanwhile=lambda frame=frame: camera.publish(frame))
    assert int(values["bad"]) >= 3
    node.status("WARN", "bad frames", meanwhile=lambda: node.exchange(*link))


def test_failed_inference_passes_frames_through_until_it_recovers(node, link, trouble, scene):
    with trouble.flag("break_model"):
        assert node.difference(node.rgb(node.exchange(*link)[1]), scene()) == 0
        node.status("ERROR", "CUDA out of memory")
    assert node.difference(node.rgb(node.exchange(*link)[1]), scene()) > 1
    values = node.status("OK", meanwhile=lambda: node.exchange(*link))
    assert (values["state"], values["model"]) == ("active", "dembff")
    assert values["device"] in ("cpu", "cuda:0")
    for key in ("input_rate", "output_rate", "latency_p50_ms", "latency_p99_ms", "frame_age_ms"):
        assert float(values[key]) > 0


def test_old_frames_are_stale_but_other_clocks_are_not(node, link, scene):
    camera, received = link
    node.status(
        "WARN", "stale", meanwhile=lambda: camera.publish(node.frame(stamp_ns=time.time_ns() - 5 * 10**9))
    )

    stamps = iter([0, 0, time.time_ns(), *(10**18 + step % 9 * 10**8 for step in range(10**4))])
    node.status("OK", meanwhile=lambda: camera.publish(node.frame(stamp_ns=next(stamps))))

    assert not node.set(smoothing=0.2)
    darker = scene() // 4 * 3
    settled = Enhancer("dembff", device="cpu")(darker)
    node.wait(
        lambda: (
            camera.publish(node.frame(darker, stamp_ns=0))
            or node.difference(node.rgb(received[-1]), settled) < 1
        )
    )


def test_a_bad_value_is_refused_with_its_reason_and_the_old_one_stays(node, link, tmp_path):
    damaged = tmp_path / "damaged.safetensors"
    damaged.write_bytes(b"not weights")
    for name, value, words in [
        ("model", "nonesuch", "nonesuch"),
        ("model", str(damaged), "damaged.safetensors"),
        ("device", "cuda:99", "cuda"),
        ("strength", 2.5, "range"),
        ("strength", 3, "a number from 0 to 2"),
        ("mask", "gone.png", "gone.png"),
        ("hold", "yes", "bool"),
        ("strength", float("nan"), "nan"),
        ("smoothing", "long", "a number from 0 to 10"),
        ("image_transport", "theora", "'raw' or 'compressed'"),
        ("bit_depth", 7, "from 8 to 16"),
        ("autostart", False, "read-only"),
    ]:
        old = node.get(name)
        assert words in node.set(**{name: value}).lower()
        assert node.get(name) == old
    node.exchange(*link)


def test_frames_lost_in_transport_are_reported(node, link, scene):
    """While the node is stopped, a camera that keeps one frame overwrites those it cannot deliver."""
    node.unplug()
    camera, received = node.camera(IN, depth=1), node.listen(OUT)
    node.exchange(camera, received)
    raw = scene(1920, 1080)
    node.process.popen.send_signal(signal.SIGSTOP)
    try:
        for _ in range(20):
            camera.publish(node.frame(raw))
    finally:
        node.process.popen.send_signal(signal.SIGCONT)
    values = node.status("WARN", "were lost in transport", meanwhile=lambda: camera.publish(node.frame()))
    assert int(values["lost"]) > 0
    assert "DDS profile" in values["message"]
