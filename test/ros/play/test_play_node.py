import json
from itertools import islice

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import Reader, Writer

from uw_enhance_ros.simulate.dive import Dive

pytestmark = pytest.mark.slow


@pytest.fixture
def play(spawn, attach):
    def start(namespace, **parameters):
        arguments = ["--ros-args", "-r", f"__ns:={namespace}", "-r", "/clock:=clock"]
        for name, value in {"subscribers": 1, **parameters}.items():
            arguments += ["-p", f"{name}:={json.dumps(value, default=str)}"]
        process = spawn("-m", "uw_enhance_ros.ros.play_node", *arguments)
        return process, attach(process, f"{namespace}/play_node")

    return start


@pytest.fixture
def play_all(play, wait_for):
    def run(namespace, count, **parameters):
        process, rig = play(namespace, **parameters)
        images = rig.listen(f"{namespace}/image_raw")
        assert process.wait() == 0, process.log
        wait_for(lambda: len(images) == count, lambda: f"{len(images)} frames\n{process.log}")
        return images, process.log

    return run


def test_without_a_source_it_plays_the_dive_labelled_as_simulated(play_all):
    images, _ = play_all("/dive", 3, width=160, height=90, duration=0.1)
    assert {(image.encoding, image.header.frame_id) for image in images} == {("rgb8", "simulated_camera")}
    assert bytes(images[2].data) == Dive(160, 90).frame(2 / 30).tobytes()


def test_a_folder_plays_in_order_and_names_what_is_unreadable(play_all, tmp_path):
    for number in (1, 2, 10):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((4, 4 + number, 3), (0, 0, number), np.uint8))
    (tmp_path / "3.png").write_text("not a picture")
    images, log = play_all("/folder", 3, source=tmp_path, fps=20)
    assert [(image.width, image.data[0]) for image in images] == [(5, 1), (6, 2), (14, 10)]
    assert "3.png" in log


def test_a_looping_bag_gives_its_stamps_and_clock_and_stops_on_ctrl_c(play, bag, nanoseconds):
    from rosgraph_msgs.msg import Clock

    process, rig = play("/looping", source=bag.path, loop=True)
    clock, images = rig.listen("/looping/clock", Clock), rig.listen("/looping/image_raw")
    rig.wait(lambda: len(images) >= 16 and {nanoseconds(tick.clock) for tick in clock[:]} >= {*bag.received})
    assert process.stop() == 0
    assert [nanoseconds(image.header.stamp) for image in images[:16]] == bag.stamps * 2
    assert images[0].header.frame_id == "lens"
    assert all(bag.received[0] <= nanoseconds(tick.clock) <= bag.received[-1] for tick in clock)


def shows(rig, images, colour):
    """Wait for a few frames of that colour."""
    start = len(images)
    rig.wait(
        lambda: sum(np.abs(rig.rgb(image).mean((0, 1)) - colour).max() < 4 for image in images[start:]) >= 5
    )


def test_a_udp_port_takes_each_kind_of_stream_and_outlives_its_sender(play, sender):
    port = sender.free_port()
    process, rig = play("/udp", source=f"udp://127.0.0.1:{port}", frame_id="bow")
    images = rig.listen("/udp/image_raw")
    rig.wait(lambda: "playing" in process.log)
    streams = [
        ("rtp", "libx264"),
        ("rtp", "libx265"),
        ("mpegts", "libx264"),
        ("rtp_mpegts", "libx264"),
        ("h264", "libx264"),
    ]
    for outages, (muxer, codec) in enumerate(streams):
        colour = (40 + 30 * outages, 150, 170)
        frames = sender.packets(muxer.removeprefix("rtp_"), codec, colour)
        with sender.UdpCamera(port, sender.in_rtp(frames) if muxer == "rtp_mpegts" else frames):
            shows(rig, images, colour)
            assert outages or "WARN" not in process.log
            warnings = process.log.count("Still trying")
        rig.wait(lambda warnings=warnings: process.log.count("Still trying") > warnings)
    assert (images[0].width, images[0].height, images[0].header.frame_id) == (320, 240, "bow")
    assert process.stop() == 0
    assert "Traceback" not in process.log


def test_a_sender_that_restarts_at_once_is_heard_without_reconnecting(play, sender):
    port = sender.free_port()
    process, rig = play("/rtp", source=f"rtp://127.0.0.1:{port}")
    images = rig.listen("/rtp/image_raw")
    rig.wait(lambda: "playing" in process.log)
    for number, colour in ("20000", (40, 150, 170)), ("5", (170, 150, 40)):
        with sender.UdpCamera(port, sender.packets("rtp", "libx264", colour, seq=number)):
            shows(rig, images, colour)
    assert "Still trying" not in process.log
    assert process.stop() == 0


def test_an_rtsp_camera_may_start_late_and_restart(play, sender):
    port = sender.free_port()
    process, rig = play("/rtsp", source=f"rtsp://pilot:secret@127.0.0.1:{port}/video")
    images = rig.listen("/rtsp/image_raw")
    rig.wait(lambda: "refused" in process.log)
    for colour in (40, 150, 170), (170, 150, 40):
        with sender.RtspCamera(port, colour):
            shows(rig, images, colour)
    assert process.stop() == 0
    assert "secret" not in process.log


def test_a_bag_of_h264_plays_from_its_first_key_frame(play_all, sender, bag, tmp_path, nanoseconds):
    types, colour = bag.store.types, (40, 150, 170)
    kind = "sensor_msgs/msg/CompressedImage"
    with Writer(tmp_path / "video", version=9) as writer:
        connection = writer.add_connection("/cam/image_raw/compressed", kind, typestore=bag.store)
        for index, parts in islice(enumerate(sender.packets("h264", "libx264", colour)), 6, 15):
            header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](9, index), "lens")
            message = types[kind](header, "h264", np.frombuffer(b"".join(parts), np.uint8))
            writer.write(connection, index * 10**7, bag.store.serialize_cdr(message, kind))
    images, _ = play_all("/h264", 5, source=tmp_path / "video")
    assert [nanoseconds(image.header.stamp) for image in images] == [9 * 10**9 + n for n in range(10, 15)]
    assert np.reshape(images[-1].data, (-1, 3)).mean(0) == pytest.approx(colour[::-1], abs=4)


def test_a_missing_source_is_one_line(play):
    process, _ = play("/missing", source="gone.mp4")
    assert process.wait() == 1
    assert process.log.strip() == "error: gone.mp4 does not exist"


def test_a_converted_bag_equals_what_the_live_node_gives(play_all, spawn, attach, bag, tmp_path):
    conversion = spawn("-m", "uw_enhance_ros", "run", bag.path, "-o", tmp_path / "out", "--threads", 1)
    assert conversion.wait() == 0, conversion.log
    converted = {}
    with Reader(tmp_path / "out") as reader:
        for connection, _, data in reader.messages():
            message = bag.store.deserialize_cdr(data, connection.msgtype)
            converted.setdefault(connection.topic, []).append((message.encoding, bytes(message.data)))

    process = spawn("-m", "uw_enhance_ros.ros.enhance_node", "--ros-args", "-r", "__ns:=/live")
    node = attach(process, "/live/enhance_node")
    camera, answers = node.camera("/live/image_raw"), node.listen("/live/enhanced/image")
    node.exchange(camera, answers)
    for side in ("/front", "/rear"):
        played, _ = play_all(side, len(bag.stamps), source=bag.path, topic=f"{side}/image_raw")
        assert [(image.encoding, bytes(image.data)) for image in played] == converted[f"{side}/image_raw"]
        live = []
        for image in played:  # one at a time, since the node drops frames that it has no time for
            camera.publish(image)
            node.wait(lambda image=image: answers[-1].header == image.header)
            live.append((answers[-1].encoding, bytes(answers[-1].data)))
        assert live == converted[f"{side}/enhanced/image"]
        assert live != converted[f"{side}/image_raw"]
    assert process.stop() == 0
