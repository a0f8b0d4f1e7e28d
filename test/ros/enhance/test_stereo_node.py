import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from uw_enhance_ros import Enhancer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def node(spawn, attach):
    process = spawn("-m", "uw_enhance_ros.ros.stereo_node", "--ros-args", "-r", "__ns:=/stereo")
    rig = attach(process, "/stereo/stereo_node")
    rig.cameras = [rig.camera(f"/stereo/{eye}/image_raw") for eye in ("left", "right")]
    rig.received = [rig.listen(f"/stereo/{eye}/enhanced/image") for eye in ("left", "right")]
    exchange(rig)
    yield rig
    assert process.stop() == 0
    assert "Traceback" not in process.log


def publish(node, left=None, right=None, offset_ns=0, encoding="rgb8", **right_fields):
    now = time.time_ns()
    pair = node.frame(left, encoding, now), node.frame(right, encoding, now + offset_ns, **right_fields)
    for camera, frame in zip(node.cameras, pair, strict=True):
        camera.publish(frame)
    return pair


def exchange(node, *frames, **options):
    """Publish pairs until one comes back whole, each eye under its own header."""
    sent = []

    def answered():
        for pair in sent:
            answers = [
                next((answer for answer in received if answer.header == frame.header), None)
                for frame, received in zip(pair, node.received, strict=True)
            ]
            if None not in answers:
                return [node.rgb(answer).astype(float) for answer in answers]
        sent.append(publish(node, *frames, **options))
        return None

    return node.wait(answered)


def test_both_eyes_get_one_correction(node, scene):
    left = scene(96, 64)
    right = left.copy()
    right[:, 48:] = (200, 60, 30)
    answers = exchange(node, left, right)
    expected = Enhancer("dembff", device="cpu").stream().pair(left, right, 0.0)
    assert np.abs(np.array(answers) - expected).mean() < 1
    assert np.abs(answers[0] - left).mean() > 1


def test_a_black_eye_leaves_the_other_alone_and_is_reported(node, scene):
    left, black = scene(80, 60), np.zeros((60, 80, 3), np.uint8)
    assert np.abs(exchange(node, left, black)[0] - Enhancer("dembff", device="cpu")(left)).mean() < 1
    values = node.status("WARN", "each eye is corrected alone", meanwhile=lambda: publish(node, left, black))
    assert values["eyes_agree"] == "False"
    assert node.status("OK", meanwhile=lambda: publish(node, left, left))["eyes_agree"] == "True"


def test_a_highlight_in_one_eye_sets_the_bit_depth_of_both(node):
    left = np.full((48, 64), 800, np.uint16)
    right = left.copy()
    right[:3, :3] = 4095
    assert not node.set(strength=0)
    answers = exchange(node, left, right, encoding="mono16")
    assert not node.set(strength=1)
    assert answers[0][9, 9, 0] == answers[1][9, 9, 0] == round(800 * 255 / 4095)


def test_stamps_pair_approximately_or_exactly(node):
    exchange(node, offset_ns=3 * 10**6)
    assert not node.set(sync_tolerance=0)
    values = node.status("WARN", "raise sync_tolerance", meanwhile=lambda: publish(node, offset_ns=3 * 10**6))
    assert int(values["unpaired"]) > 0
    exchange(node)


def test_an_eye_that_arrives_a_second_late_still_pairs(node):
    exchange(node)
    now = time.time_ns()
    frames = [node.frame(stamp_ns=now + index * 10**9 // 30) for index in range(31)]
    for camera, eye in zip(node.cameras, ("left", "right"), strict=True):
        before = node.status()
        for frame in frames:
            camera.publish(frame)
            time.sleep(1 / 30)
        count = int(before[f"{eye}/frames_in"]) + len(frames)
        after = node.status(
            where=lambda values, eye=eye, count=count: int(values[f"{eye}/frames_in"]) == count
        )
    assert sum(int(after[key]) - int(before[key]) for key in ("frames_out", "dropped")) == len(frames)


def test_an_eye_is_never_published_alone(node):
    exchange(node)
    alone = node.frame()
    node.cameras[0].publish(alone)
    spoiled = []
    node.status(saying="bad frames", meanwhile=lambda: spoiled.append(publish(node, step=1)[0].header))
    exchange(node)
    assert not [answer for answer in node.received[0] if answer.header in (alone.header, *spoiled)]


def test_a_silent_eye_is_named(node):
    node.status("WARN", "/stereo/right/image_raw", meanwhile=lambda: node.cameras[0].publish(node.frame()))
