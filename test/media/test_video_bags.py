"""Bags whose cameras are H.264 or H.265."""

import sqlite3
import tracemalloc
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras

FORMS = ["CompressedVideo", "FFMPEGPacket", "CompressedImage"]
RESULT = "/cam/enhanced/image/compressed"
# From sensor_msgs' type description in Jazzy.
HASH = "RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a"


@pytest.fixture
def shown(video_camera):
    def shown(bags, path, topic=RESULT):
        """For each enhanced frame, the place that its stamp tells and the place that its picture does."""
        return [
            (
                (image.header.stamp.sec % 100 * 10**9 + image.header.stamp.nanosec) // 10**8 - 1,
                video_camera.place_of(255 - cv2.imdecode(image.data, cv2.IMREAD_COLOR)),
            )
            for image in bags.messages(path, topic)
        ]

    return shown


def true(places):
    return [(place, place) for place in places]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_enhanced_in_every_storage(form, bags, run, shown, video_camera, tmp_path):
    records = bags.video("/cam/video", video_camera.packets("h264"), form)
    info = bags.info("/cam/camera_info", 0)
    records.insert(0, (*info[:2], info[2] - 1, info[3]))
    output = tmp_path / f"out{bags.suffix}"
    job = run(bags.write(tmp_path / "dive", records), output)

    assert (job.done, job.total, job.findings.problems) == (20, 20, [])
    assert [record for record in bags.read(output) if "enhanced" not in record[0]] == records
    assert shown(bags, output) == true(range(20))
    images, infos = (bags.messages(output, topic) for topic in (RESULT, "/cam/enhanced/camera_info"))
    assert [info.header for info in infos] == [image.header for image in images]
    assert (images[0].header.frame_id, images[0].format) == ("optical", "bgr8; jpeg compressed bgr8")


@pytest.mark.parametrize("style", ["jazzy-mcap", "jazzy-sqlite3"])
def test_the_new_type_is_declared_with_its_definition_and_hash(style, bags_of, run, video_camera, tmp_path):
    bags = bags_of(style)
    run(
        bags.write(tmp_path / "dive", bags.video("/cam/video", video_camera.packets("h264"))),
        tmp_path / "out",
    )
    listed = yaml.safe_load((tmp_path / "out/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    topic = listed["topics_with_message_count"][-1]["topic_metadata"]
    if bags.storage == "mcap":
        with (tmp_path / "out/out_0.mcap").open("rb") as file:
            schema, channel, _ = next(make_reader(file).iter_messages([RESULT]))
        kind, text, digest = schema.name, schema.data.decode(), channel.metadata["topic_type_hash"]
    else:
        with closing(sqlite3.connect(tmp_path / "out/out_0.db3")) as database:
            kind, text, digest = database.execute(
                "SELECT type, encoded_message_definition, type_description_hash FROM topics "
                "JOIN message_definitions USING (type_description_hash) WHERE name = ?",
                (RESULT,),
            ).fetchone()
    assert (kind, digest) == (topic["type"], topic["type_description_hash"])
    assert (kind, digest) == ("sensor_msgs/msg/CompressedImage", HASH)
    assert get_types_from_msg(text, kind)[kind] == bags.store.fielddefs[kind]


@pytest.mark.parametrize("b_frames", [False, True])
@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_split_recording_that_starts_between_key_frames(
    codec, b_frames, jazzy, run, shown, video_camera, tmp_path
):
    packets = video_camera.packets(codec, b_frames=b_frames)[2:]
    source = jazzy.write(
        tmp_path / "dive", jazzy.video("/cam/image_raw/ffmpeg", packets, FORMS[1], codec), parts=3
    )
    job = run(source, tmp_path / "out")
    assert (job.done, job.total, job.findings.problems) == (14, 14, [])
    assert "4 packet(s) before its first key frame" in job.findings.notes[-1]
    assert shown(jazzy, tmp_path / "out") == true(range(6, 20))

    (camera,) = open_cameras(source)
    shots = list(camera.frames(lambda index: index in (0, 7, 13)))
    assert (camera.count, [shot.index for shot in shots]) == (14, [0, 7, 13])
    assert [video_camera.place_of(shot.rgb) for shot in shots] == [6, 13, 19]
    assert np.diff([shot.stamp for shot in shots]) == pytest.approx([0.7, 0.6], abs=1e-5)


@pytest.mark.parametrize("kind", ["foxglove.CompressedVideo", "foxglove_msgs.CompressedVideo"])
def test_a_recorder_outside_ros_and_a_sonar_beside_the_camera(
    kind, jazzy, run, shown, video_camera, tmp_path
):
    records = [
        ("video/front/stream", kind, *each[2:]) for each in jazzy.video("", video_camera.packets("h264"))
    ]
    records.append(jazzy.image("/sonar/image", 20, np.zeros((9, 9), np.uint8), "mono8"))
    job = run(jazzy.write(tmp_path / "dive", records) / "dive_0.mcap", tmp_path / "out.mcap")
    assert job.done == 21
    assert shown(jazzy, tmp_path / "out.mcap", "video/front/enhanced/image/compressed") == true(range(20))


def test_the_layout_that_ros_1_gives_its_packets(bags_of, run, shown, video_camera, tmp_path):
    bags, store = bags_of("ros1"), get_typestore(Stores.ROS1_NOETIC)
    kind = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
    fields = (
        "Header header,uint8[] data,int32 img_width,int32 img_height,string encoding,uint64 pts,uint8 flags"
    )
    store.register(get_types_from_msg(fields.replace(",", "\n"), kind))
    with Writer(tmp_path / "dive.bag") as writer:
        connection = writer.add_connection("/cam/image_raw/ffmpeg", kind, typestore=store)
        for _, _, time, data in bags.video("", video_camera.packets("h265"), "FFMPEGPacket"):
            new = bags.store.deserialize_ros1(data, kind)
            old = store.types[kind](new.header, new.data, 64, 48, "hevc_nvenc", new.pts, 0)
            writer.write(connection, time, store.serialize_ros1(old, kind))
    run(tmp_path / "dive.bag", tmp_path / "out.bag")
    assert shown(bags, tmp_path / "out.bag") == true(range(20))


@pytest.mark.parametrize("form", FORMS[:2])
def test_motion_jpeg_in_a_video_message(form, jazzy, run, shown, video_camera, tmp_path):
    packets = [(place, cv2.imencode(".jpg", video_camera.frame(place))[1]) for place in range(3)]
    run(jazzy.write(tmp_path / "dive", jazzy.video("/cam/video", packets, form, "mjpeg")), tmp_path / "out")
    assert shown(jazzy, tmp_path / "out") == true(range(3))


def test_a_damaged_packet_is_a_loss_and_later_frames_are_true(jazzy, run, shown, video_camera, tmp_path):
    packets = list(video_camera.packets("h264"))
    packets[9] = (9, b"junk")
    job = run(jazzy.write(tmp_path / "dive", jazzy.video("/cam/video", packets)), tmp_path / "out")
    assert "/cam/video, the frame recorded at" in job.findings.problems[0]
    assert shown(jazzy, tmp_path / "out")[-8:] == true(range(12, 20))


@pytest.mark.parametrize(
    ("cut", "codec", "words"),
    [(slice(1, 6), "h264", "none of its 5 packets"), (slice(5), "av1", "unsupported video codec 'av1'")],
)
def test_a_camera_that_cannot_be_decoded_is_named(cut, codec, words, jazzy, run, video_camera, tmp_path):
    records = jazzy.video("/cam/video", video_camera.packets("h264")[cut], codec=codec)
    with pytest.raises(EnhanceError, match=f"/cam/video.*{words}"):
        run(jazzy.write(tmp_path / "alone", records), tmp_path / "out")
    job = run(jazzy.write(tmp_path / "dive", [*records, jazzy.image("/sonar/image", 9)]), tmp_path / "out")
    assert words in job.findings.problems[0]


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_messages_that_are_not_one_frame_each_are_a_loss(codec, jazzy, run, video_camera, tmp_path):
    whole = [
        data
        for _, data in video_camera.packets(
            codec, width=256, extra="slices=2" + ":ctu=16" * (codec == "h265")
        )
    ]
    slices = [b"\0\0\1" + unit for data in whole for unit in data.split(b"\0\0\1")[1:]]
    doubled = [b"".join(whole[place : place + 2]) for place in range(0, 20, 2)]
    for name, packets in ("whole", whole), ("slices", slices), ("doubled", doubled):
        source = jazzy.write(tmp_path / name, jazzy.video("/cam/video", enumerate(packets), codec=codec))
        problems = run(source, tmp_path / f"{name}_out").findings.problems
        assert any("each frame as one message" in each for each in problems) == (name != "whole")


@pytest.mark.slow
def test_memory_does_not_grow_with_the_length(jazzy, run, video_camera, tmp_path):
    class Forgetful:
        eyes_agree = True

        def stream(self, *, smoothing):
            return self

        def pair(self, left, right, stamp):
            return left, right

    def peak(repeats):
        packets = list(enumerate([data for _, data in video_camera.packets("h264", width=256)] * repeats))
        eyes = jazzy.video("/left/video", packets), jazzy.video("/right/video", packets[: len(packets) // 2])
        records = sorted([*eyes[0], *eyes[1]], key=lambda record: record[2])
        source = jazzy.write(tmp_path / f"dive{repeats}", records)
        tracemalloc.start()
        try:
            assert run(source, tmp_path / f"out{repeats}", Forgetful()).done == len(records)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports and type definitions
    assert peak(20) < peak(2) + 2 * 2**20  # the writer's chunk, and its copy
