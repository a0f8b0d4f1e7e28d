import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml
from mcap.reader import make_reader

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras


def originals(records):
    return [record for record in records if "/enhanced" not in record[0]]


def metadata_of(bag):
    return yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]


def topics_of(metadata):
    return {entry["topic_metadata"].pop("name"): entry for entry in metadata["topics_with_message_count"]}


def test_every_original_stays_and_enhanced_frames_are_added(bags, run, scene, tmp_path):
    source, output = bags.write(tmp_path / "dive 1 é#?", bags.dive()), tmp_path / f"out{bags.suffix}"
    job = run(source, output)

    assert (job.done, job.total, job.findings.problems) == (8, 8, [])
    assert originals(bags.read(output)) == bags.dive()
    raw, enhanced = bags.messages(output, "/cam/image_raw"), bags.messages(output, "/cam/enhanced/image")
    assert [each.header for each in enhanced] == [each.header for each in raw]
    for index, image in enumerate(enhanced):
        assert np.array_equal(image.data.reshape(32, 48, 3), 255 - scene(index))
    with bags.reader(output) as reader:
        connections = {each.topic: each for each in reader.connections}
    assert {name for name in connections if "enhanced" in name} == {
        "/cam/enhanced/image",
        "/cam/enhanced/camera_info",
    }
    assert all(each.ext == connections["/sonar"].ext for each in connections.values())


@pytest.mark.parametrize("style", ["humble-sqlite3", "humble-mcap", "jazzy-sqlite3", "jazzy-mcap"])
@pytest.mark.parametrize("with_metadata", [True, False])
def test_metadata_keeps_the_form_that_its_distribution_parses(style, with_metadata, bags_of, run, tmp_path):
    bags = bags_of(style)
    source = bags.write(tmp_path / "dive", bags.dive(), parts=2)
    before = metadata_of(source)
    if not with_metadata:
        (source / "metadata.yaml").unlink()
    job = run(source, tmp_path / "out")

    after = metadata_of(tmp_path / "out")
    assert any("no usable metadata.yaml" in note for note in job.findings.notes) != with_metadata
    assert after.keys() == before.keys()
    for key in before.keys() - {"topics_with_message_count", "message_count", "relative_file_paths", "files"}:
        assert after[key] == before[key]
    assert [(file["path"], file["message_count"]) for file in after["files"]] == [
        (name, 24) for name in after["relative_file_paths"]
    ]
    expected = topics_of(before)
    expected["/cam/enhanced/image"] = expected["/cam/image_raw"]
    expected["/cam/enhanced/camera_info"] = expected["/cam/camera_info"]
    assert topics_of(after) == expected


@pytest.mark.parametrize("style", ["humble-sqlite3", "jazzy-sqlite3"])
def test_sqlite_keeps_its_tables(style, bags_of, run, tmp_path):
    def tables(path):
        with closing(sqlite3.connect(path)) as database:
            queries = ["SELECT sql FROM sqlite_master ORDER BY name", "SELECT * FROM schema"]
            queries += ["SELECT * FROM message_definitions"] * bags.jazzy
            return [database.execute(query).fetchall() for query in queries]

    bags = bags_of(style)
    source = bags.write(tmp_path / "dive", bags.dive())
    run(source, tmp_path / "out")
    assert tables(tmp_path / "out/out_0.db3") == tables(source / "dive_0.db3")


def test_mcap_keeps_send_times_attachments_and_chunk_compression(jazzy, run, tmp_path):
    source = jazzy.write(tmp_path / "dive", jazzy.dive(), chunks="LZ4")
    run(source / "dive_0.mcap", tmp_path / "single.mcap")
    with (tmp_path / "single.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        pings = [message for _, _, message in reader.iter_messages(["/sonar"])]
        assert [(each.log_time - each.publish_time, each.sequence) for each in pings] == [
            (77, number) for number in range(3, 32, 4)
        ]
        assert [each.data for each in reader.iter_attachments()] == [b"f=500"]
        assert {chunk.compression for chunk in reader.get_summary().chunk_indexes} == {"lz4"}
        (inner,) = (yaml.safe_load(each.metadata["serialized_metadata"]) for each in reader.iter_metadata())
    assert (inner["version"], inner["message_count"], inner["relative_file_paths"]) == (
        9,
        48,
        ["single.mcap"],
    )


@pytest.mark.parametrize(
    ("style", "options"),
    [
        ("humble-sqlite3", {"mode": "FILE", "parts": 12}),
        ("humble-sqlite3", {"mode": "MESSAGE"}),
        ("jazzy-mcap", {"mode": "FILE", "parts": 2}),
        ("jazzy-mcap", {"chunks": "ZSTD", "parts": 3}),
        ("ros1", {"chunks": "BZ2"}),
        ("ros1", {"chunks": "LZ4"}),
    ],
)
def test_compressed_and_split_bags_stay_so(style, options, bags_of, run, negative, tmp_path):
    bags = bags_of(style)
    source, output = bags.write(tmp_path / "dive", bags.dive(), **options), tmp_path / f"out{bags.suffix}"
    if not bags.ros1:
        (source / "metadata.yaml").unlink()  # so that order and compression must be found out
    run(source, output, negative)

    assert originals(bags.read(output)) == bags.dive()
    assert len(bags.messages(output, "/cam/enhanced/camera_info")) == 8
    (stamps,) = negative.stamps  # one stream over all the files
    assert np.diff(stamps) == pytest.approx([0.1] * 7, abs=1e-5)
    if bags.ros1:
        assert f"compression={options['chunks'].lower()}".encode() in output.read_bytes()
    else:
        assert metadata_of(output)["compression_mode"] == options.get("mode", "")
        assert len(metadata_of(output)["files"]) == options.get("parts", 1)


@pytest.mark.parametrize("codec", ["jpeg", "png"])
def test_a_compressed_source_gives_a_compressed_topic(codec, jazzy, run, scene, tmp_path):
    run(
        jazzy.write(tmp_path / "dive", [jazzy.compressed("/cam/image_raw/compressed", 0, codec)]),
        tmp_path / "out",
    )
    (image,) = jazzy.messages(tmp_path / "out", "/cam/enhanced/image/compressed")
    assert image.format == f"bgr8; {codec} compressed bgr8"
    assert np.abs(cv2.imdecode(image.data, cv2.IMREAD_COLOR)[..., ::-1] - (255.0 - scene())).mean() < 3


@pytest.mark.parametrize(
    ("order", "focal_lengths"),
    [
        ("F0 i0 F1 i1 F2 i2", [500, 501, 502]),
        ("i0 i1 i2 F0 F1 F2", [500, 501, 502]),
        ("F0 F1 i7 F2", [507] * 3),
    ],
    ids=["after", "well before", "latched"],
)
def test_each_frame_gets_its_camera_info(order, focal_lengths, jazzy, run, tmp_path):
    records = [
        jazzy.image("/cam/image_raw", int(index))
        if kind == "F"
        else jazzy.info("/cam/camera_info", int(index))
        for kind, index in order.split()
    ]
    run(jazzy.write(tmp_path / "dive", records), tmp_path / "out")
    infos = jazzy.messages(tmp_path / "out", "/cam/enhanced/camera_info")
    assert [info.k[0] for info in infos] == focal_lengths
    assert [info.header for info in infos] == [
        each.header for each in jazzy.messages(tmp_path / "out", "/cam/image_raw")
    ]


@pytest.fixture
def rig(jazzy, scene, tmp_path):
    return jazzy.write(
        tmp_path / "rig",
        [
            jazzy.compressed("/front/image_raw/compressed", 0),
            jazzy.image("/front/image_rect_color", 0),
            jazzy.image("/front/image_raw", 0),
            jazzy.image("/down/image_raw", 0, scene()[..., 0], "mono8"),
            jazzy.image("/down/image_color", 0),
            jazzy.image("/down/depth", 0, np.ones((4, 4), np.uint16), "mono16"),
            jazzy.image("/left", 0),
            jazzy.image("/right", 0),
        ],
    )


def test_one_topic_is_taken_for_each_camera_and_named(rig, jazzy, run, tmp_path):
    assert [camera.name for camera in open_cameras(rig)] == [
        "/down/image_color",
        "/front/image_raw",
        "/left",
        "/right",
    ]
    job = run(rig, tmp_path / "out")
    added = {record[0] for record in jazzy.read(tmp_path / "out") if "enhanced" in record[0]}
    assert added == {f"/{camera}/enhanced/image" for camera in ("down", "front", "left", "right")}
    assert any(
        note.startswith("took /front/image_raw, not /front/image_rect_color") for note in job.findings.notes
    )


def test_topics_can_be_chosen(rig):
    assert [camera.name for camera in open_cameras(rig, ["front/image_rect_color/"])] == [
        "/front/image_rect_color"
    ]
    with pytest.raises(EnhanceError, match=r"/rear is not a topic with pictures.*/front/image_raw"):
        open_cameras(rig, ["/rear"])
    with pytest.raises(EnhanceError, match="holds depth"):
        open_cameras(rig, ["/down/depth"])


def test_enhanced_topics_are_never_mixed_with_earlier_ones(jazzy, run, tmp_path):
    run(jazzy.write(tmp_path / "dive", jazzy.dive(2)), tmp_path / "once")
    with pytest.raises(EnhanceError, match=r"already has /cam/enhanced/.*--name"):
        run(tmp_path / "once", tmp_path / "twice")
    assert run(tmp_path / "once", tmp_path / "twice", name="second").done == 2
    assert len(jazzy.messages(tmp_path / "twice", "/cam/second/image")) == 2


def test_frames_carry_exact_stamps_and_can_be_skipped(bags, scene, tmp_path):
    records = [bags.image("/cam/image_raw", index, step=1 if index == 2 else 144) for index in range(5)]
    (camera,) = open_cameras(bags.write(tmp_path / "dive", records))
    assert (camera.count, camera.rate) == (5, 10)
    (shot,) = camera.frames(lambda index: index == 3)
    assert (shot.index, shot.stamp_ns, shot.frame_id) == (3, 1_700_000_000_423_456_789, "optical")
    assert np.array_equal(shot.rgb, scene(3))
    assert camera.findings.problems == []  # the faulty frame was not looked into
    assert [shot.index for shot in camera.frames()] == [0, 1, 3, 4]
    assert "step is 1" in camera.findings.problems[0]


def test_a_camera_becomes_a_video_with_its_own_timing(jazzy, run, scene, tmp_path):
    source = jazzy.write(tmp_path / "dive", [jazzy.image("/cam/image_raw", index) for index in (0, 1, 5, 6)])
    run(source, tmp_path / "out.mp4", side_by_side=True)
    shots = list(open_cameras(tmp_path / "out.mp4")[0].frames())
    assert [shot.stamp for shot in shots] == pytest.approx([0, 0.1, 0.5, 0.6], abs=1e-4)
    assert np.abs(shots[0].rgb - np.hstack([scene(), 255.0 - scene()])).mean() < 5


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.mp4", {}, "choose one with --topic"),
        ("out.db3", {}, r"a folder, a \.mcap file or a video"),
        ("out.png", {}, "not one picture"),
        ("out", {"side_by_side": True}, "needs a video"),
    ],
)
def test_outputs_that_cannot_be_made_are_refused(name, options, message, rig, run, tmp_path):
    with pytest.raises(EnhanceError, match=message):
        run(rig, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [rig]


@pytest.mark.parametrize("name", ["spot_raw.bag", "spot_compressed.bag"])
def test_real_ros1_bags(name, data, bags_of, run, tmp_path):
    bags = bags_of("ros1")
    assert run(data / "bags" / name, tmp_path / name).done == 3
    assert originals(bags.read(tmp_path / name)) == bags.read(data / "bags" / name)


def test_a_real_bag_of_depth_is_refused(data):
    with pytest.raises(EnhanceError, match="compressedDepth is depth"):
        open_cameras(data / "bags/spot_compressedDepth.bag")


@pytest.mark.parametrize("text", ["010", "10:30", "1.50", "no", "2024-13-45", "0x1F", "1_000", "=", "Récif"])
def test_custom_data_stays_the_text_that_rosbag2_reads(text, jazzy, run, tmp_path):
    source = jazzy.write(tmp_path / "dive", jazzy.dive(1))
    path = source / "metadata.yaml"
    path.write_text(
        path.read_text().replace("site: reef", f"{text}: {text}"), "utf-8"
    )  # unquoted, as rosbag2
    run(source, tmp_path / "out")
    written = yaml.load((tmp_path / "out/metadata.yaml").read_bytes(), yaml.BaseLoader)
    assert written["rosbag2_bagfile_information"]["custom_data"] == {text: text}
