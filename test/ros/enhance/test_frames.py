"""What comes out of a running node."""

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo

from uw_enhance_ros import Enhancer
from uw_enhance_ros.frames import to_bytes
from uw_enhance_ros.metrics import blink_flicker, uciqe, uiqm
from uw_enhance_ros.ros.enhance.settings import Settings
from uw_enhance_ros.ros.parameters import rules

pytestmark = pytest.mark.slow

IN, OUT = "/cam/image_raw", "/rov/enhanced/image"
RELIABLE, BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT


def test_frames_of_any_size_come_out_as_the_enhancer_gives_them(node, link, scene):
    enhancer = Enhancer("dembff", device="cpu")
    for size in [(641, 479), (1920, 1080), (33, 21)]:
        raw = scene(*size)
        _, answer = node.exchange(*link, lambda raw=raw: node.frame(raw))
        assert (answer.width, answer.height, answer.encoding) == (*size, "rgb8")
        assert node.difference(node.rgb(answer), enhancer(raw)) < 1 < node.difference(node.rgb(answer), raw)


def test_a_blinking_light_is_smoothed_as_in_the_library(node, link):
    camera, received = link

    def through_the_node(rgb, stamp):
        camera.publish(sent := node.frame(rgb, stamp_ns=round(stamp * 1e9)))
        node.wait(lambda: received[-1].header == sent.header)
        return node.rgb(received[-1])

    expected = blink_flicker(Enhancer("dembff", device="cpu").stream())
    assert blink_flicker(through_the_node) == pytest.approx(expected, abs=0.01)


def test_encodings_come_out_with_their_colours(node, link, scene):
    assert not node.set(strength=0)
    rgb = scene(65, 47)
    padded = np.pad(rgb[..., ::-1].reshape(47, -1), ((0, 0), (0, 5)))
    twelve_bit = (rgb.astype(np.uint16) * 4095.0 / 255).round().astype(">u2")
    for make, encoding, expected in [
        (lambda: node.frame(padded, "bgr8", width=65), "bgr8", rgb),
        (lambda: node.frame(rgb[..., 1], "mono8"), "mono8", rgb[..., [1, 1, 1]]),
        (lambda: node.frame(twelve_bit, "rgb16", is_bigendian=1), "bgr8", rgb),
        (
            lambda: node.frame(np.tile(np.uint8([[9, 80], [80, 200]]), (4, 4)), "bayer_rggb8"),
            "bgr8",
            (9, 80, 200),
        ),
    ]:
        _, answer = node.exchange(*link, make)
        assert answer.encoding == encoding
        assert node.difference(node.rgb(answer), expected) == 0
    assert not node.set(bit_depth=16)
    assert (
        node.rgb(node.exchange(*link, lambda: node.frame(twelve_bit, "rgb16", is_bigendian=1))[1]).max() < 16
    )


def test_a_dark_deep_frame_is_corrected_with_all_its_bits(node, link, murky):
    assert not node.set(bit_depth=16)
    deep = cv2.resize(murky(40, 30).astype(np.uint16) * 40, (160, 120))
    _, answer = node.exchange(*link, lambda: node.frame(deep, "rgb16"))
    enhancer = Enhancer("dembff", device="cpu")
    assert answer.encoding == "bgr8"
    assert node.difference(node.rgb(answer), to_bytes(enhancer(deep))) < 0.05
    assert node.difference(node.rgb(answer), enhancer(to_bytes(deep))) > 0.1
    node.status(where=lambda values: values.get("bit_depth") == "16")


def test_strength_goes_up_to_2(node, link, murky):
    raw = murky(150, 110)
    assert not node.set(strength=2)
    pushed = node.rgb(node.exchange(*link, lambda: node.frame(raw))[1])
    assert node.difference(pushed, Enhancer("dembff", device="cpu", strength=2)(raw)) < 1
    assert node.difference(pushed, Enhancer("dembff", device="cpu")(raw)) > 1


def test_hold_freezes_the_correction_until_it_is_released(node, link, murky):
    green, blue = murky(), murky(seed=1)[..., [0, 2, 1]] // 2
    enhancer = Enhancer("dembff", device="cpu")
    stream = enhancer.stream()
    stream(green, 0)
    stream.hold = True

    def answer(rgb):
        return node.rgb(node.exchange(*link, lambda: node.frame(rgb))[1])

    assert not node.set(smoothing=0)
    answer(green)
    assert not node.set(hold=True)
    assert (
        node.difference(answer(blue), stream(blue, 0.1)) < 1 < node.difference(answer(blue), enhancer(blue))
    )
    node.status(saying="held correction", meanwhile=lambda: answer(blue))
    assert not node.set(hold=False)
    assert node.difference(answer(blue), enhancer(blue)) < 1


def test_a_mask_is_scaled_survives_a_new_model_and_must_have_the_frames_shape(node, link, murky, tmp_path):
    raw, mask = murky(), np.full((60, 80), 255, np.uint8)
    mask[40:, :30] = 0
    cv2.imwrite(str(tmp_path / "frame.png"), mask)

    def changes(rgb):
        return np.abs(node.rgb(node.exchange(*link, lambda: node.frame(rgb))[1]).astype(int) - rgb)

    for change in {"mask": str(tmp_path / "frame.png")}, {"model": "dembff"}:
        assert not node.set(**change)
        assert changes(raw)[82:, :58].max() == 0
        assert changes(raw)[:78].mean() > 1
    assert changes(raw[:60]).max() == 0
    node.status("ERROR", "is 80x60, and the frame is 160x60")
    assert not node.set(mask="")
    assert changes(raw)[82:, :58].mean() > 1


def test_qos_follows_a_driver_that_restarts(node):
    for camera_qos, consumer_qos in [
        (BEST_EFFORT, RELIABLE),
        (RELIABLE, BEST_EFFORT),
        (BEST_EFFORT, BEST_EFFORT),
    ]:
        node.exchange(node.camera(IN, reliability=camera_qos), node.listen(OUT, reliability=consumer_qos))
        node.status(where=lambda values, qos=camera_qos: values["reliability"] == qos.name.lower())
        node.unplug()


def test_camera_info_has_its_images_stamp(node, link):
    camera, _ = link
    driver, infos = (
        node.camera("/cam/camera_info", CameraInfo),
        node.listen("/rov/enhanced/camera_info", CameraInfo),
    )

    def frame_with_info():
        image = node.frame()
        driver.publish(CameraInfo(header=image.header, width=image.header.stamp.nanosec))
        return image

    node.exchange(camera, infos, frame_with_info)
    node.exchange(camera, infos, frame_with_info)
    assert any(info.width == info.header.stamp.nanosec for info in infos)

    node.peer.destroy_publisher(driver)
    latched = node.camera("/cam/camera_info", CameraInfo, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    info = CameraInfo(width=7)
    info.header.frame_id = "lens"
    latched.publish(info)
    node.wait(lambda: node.exchange(camera, infos)[1].width == 7)


def test_quality_describes_its_frame_and_never_holds_one_up(node, link, trouble, scene):
    camera, received = link
    reports = node.listen("/rov/enhanced/quality", DiagnosticArray)
    sent, report = node.exchange(camera, reports)
    scores = {pair.key: float(pair.value) for pair in report.status[0].values}
    enhanced = node.rgb(node.wait(lambda: next((m for m in received if m.header == sent.header), None)))
    assert list(scores) == [
        "uiqm",
        "uicm",
        "uism",
        "uiconm",
        "uciqe",
        "raw_uiqm",
        "raw_uciqe",
        "effect",
        "processing_ms",
    ]
    expected = [uiqm(enhanced), uciqe(enhanced), uiqm(scene()), uciqe(scene())]
    assert [scores[key] for key in ("uiqm", "uciqe", "raw_uiqm", "raw_uciqe")] == pytest.approx(
        expected, abs=1e-3
    )

    assert scores["effect"] == pytest.approx(node.difference(enhanced, scene()), rel=0.01)

    with trouble.flag("hold_metrics"):
        before = trouble.calls("metrics")
        node.wait(lambda: node.exchange(*link) and trouble.calls("metrics") > before)
        for _ in range(3):
            node.exchange(*link)


def test_no_subscriber_means_no_inference(node, trouble):
    camera = node.camera(IN)

    def publish():
        camera.publish(node.frame())

    node.status(meanwhile=publish, where=lambda values: values["message"].startswith("idle"))
    before, frames = trouble.calls("model"), int(node.status()["frames_in"])
    node.status(meanwhile=publish, where=lambda values: int(values["frames_in"]) > frames + 5)
    assert trouble.calls("model") == before


def test_frames_keep_flowing_while_a_model_loads(node, link, trouble):
    hold, before = trouble.folder / "hold_loading", trouble.calls("loading")
    hold.touch()

    def exchange_then_release():
        if hold.exists() and trouble.calls("loading") > before:
            for _ in range(3):
                node.exchange(*link)
            hold.unlink()

    assert not node.set(exchange_then_release, model="dembff+dembff")
    node.exchange(*link)
    node.status(where=lambda values: values["model"] == "dembff+dembff")
    assert not node.set(model="dembff")


def test_parameters_are_described(node):
    names = list(rules(Settings))
    described = {
        d.name: d for d in node.call(DescribeParameters, "describe_parameters", names=names).descriptors
    }
    assert all(described[name].description for name in names)
    assert described["strength"].floating_point_range[0].to_value == 2
