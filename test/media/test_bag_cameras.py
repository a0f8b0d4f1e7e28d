"""Which of a bag's topics are enhanced, how deep, by which clock, and with which partner."""

import struct

import cv2
import numpy as np
import pytest

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.media import open_cameras

EPOCH = 1_700_000_000 * 10**9


def added(bags, path):
    return {record[0] for record in bags.read(path) if "enhanced" in record[0]}


def grey(level):
    return np.full((8, 8), level, np.uint16)


def test_a_bag_of_the_realsense_sdk(bags_of, run, scene, tmp_path):
    bags, colour = bags_of("ros1"), "/device_0/sensor_1/Color_0"
    images = [
        record
        for index in range(5)
        for record in (
            bags.image(f"{colour}/image/data", index),
            bags.image("/device_0/sensor_0/Depth_0/image/data", index, grey(900), "mono16"),
        )
    ]
    units = struct.pack("<f", 0.001)  # the SDK's own last field
    records = [
        bags.info(f"{colour}/info/camera_info", 0),
        *((*each[:3], each[3] + units) for each in images),
    ]
    job = run(bags.write(tmp_path / "viewer", records, chunks="LZ4"), tmp_path / "out.bag")

    assert (job.done, job.findings.problems) == (5, [])
    assert "Depth_0/image/data is depth" in job.findings.notes[0]
    assert added(bags, tmp_path / "out.bag") == {
        f"{colour}/image/enhanced/{x}" for x in ("image", "camera_info")
    }
    results = [each[3] for each in bags.read(tmp_path / "out.bag") if each[0].endswith("enhanced/image")]
    assert results == [bags.image("", index, 255 - scene(index))[3] + units for index in range(5)]


def test_depth_is_left_alone_in_any_letter_case_and_form(jazzy, tmp_path):
    png = cv2.imencode(".png", grey(900))[1].ravel()
    records = [
        jazzy.image("/a/DEPTH/image_raw", 0, grey(900), "MONO16"),
        jazzy.image("/b/Disparity", 0, grey(900), "mono16"),
        jazzy.image("/c/image_raw", 0, grey(900), "16uc1"),
        jazzy.record("/d/Depth/compressed", "CompressedImage", 0, format="png", data=png),
        jazzy.image("/depth_camera/color/image_raw", 0),
    ]
    (camera,) = open_cameras(jazzy.write(tmp_path / "dive", records))
    assert camera.name == "/depth_camera/color/image_raw"
    assert [note.split()[0] for note in camera.findings.notes] == [record[0] for record in records[:4]]


def test_a_recording_of_every_transport_has_one_camera_and_no_loss(jazzy, run, tmp_path):
    packed = {"format": "zstd", "data": np.zeros(9, np.uint8)}
    records = [jazzy.image("/cam/image_raw", 0), jazzy.image("/tof/image_raw", 0, grey(900), "16UC1")]
    for topic, _, time, _ in records[:2]:
        records.append(jazzy.record(f"{topic}/zstd", "CompressedImage", 0, **packed))
        records.append((f"{topic}/theora", "theora_image_transport/msg/Packet", time, bytes(8)))
    job = run(jazzy.write(tmp_path / "dive", records), tmp_path / "out")
    assert (job.done, job.findings.problems) == (1, [])
    assert all(record[0] in " ".join(job.findings.notes) for record in records)


def test_every_camera_like_topic_that_is_passed_over_is_named(jazzy, run, tmp_path):
    types = {
        "/cam/image_raw/theora": "theora_image_transport/msg/Packet",
        "/rear/image_raw/theora": "theora_image_transport/msg/Packet",
        "/sonar/fan": "marine_acoustic_msgs/msg/ProjectedSonarImage",
        "/markers": "visualization_msgs/msg/ImageMarker",
    }
    records = [jazzy.image("/cam/image_raw", 0), jazzy.image("/down/image_raw", 0)]
    source = jazzy.write(
        tmp_path / "dive", records + [(*each, 2 * EPOCH, bytes(8)) for each in types.items()]
    )
    (source / "log.txt").touch()
    findings = run(source, tmp_path / "out").findings
    (problem,) = findings.problems  # a camera of which nothing was enhanced
    assert problem.startswith("/rear/image_raw/theora is passed over: theora_image_transport/msg/Packet")
    assert [name in " ".join(findings.notes) for name in (*types, "log.txt")] == [
        True,
        False,
        True,
        False,
        True,
    ]

    findings = run(source, tmp_path / "chosen", topics=["/cam/image_raw"]).findings
    assert findings.problems == []
    assert all(name in " ".join(findings.notes) for name in ("/down/image_raw", "/rear/image_raw/theora"))
    with pytest.raises(EnhanceError, match="Packet is not a type that is read"):
        open_cameras(source, ["/rear/image_raw/theora"])


@pytest.mark.parametrize("name", ["enhanced", "clear", "left"])
def test_earlier_results_are_not_taken_for_cameras(name, jazzy, run, video_camera, tmp_path):
    cameras = ["/a", "/b", "/cam/image_raw/compressed", "/rov/video"]
    records = [jazzy.image("/a", 0), jazzy.image("/b", 0), jazzy.compressed(cameras[2], 0)]
    records += jazzy.video(cameras[3], video_camera.packets("h265", b_frames=True)[2:], codec="h265")
    run(jazzy.write(tmp_path / "dive", records), tmp_path / "once", name=name)
    job = run(tmp_path / "once", tmp_path / "twice", name="again")
    assert sum("is an earlier result" in note for note in job.findings.notes) == 4
    assert [camera.name for camera in open_cameras(tmp_path / "twice")] == cameras


def test_a_bag_of_nothing_but_results_needs_a_topic(jazzy, tmp_path):
    source = jazzy.write(tmp_path / "dive", [jazzy.image("/cam/enhanced/image", 0)])
    with pytest.raises(EnhanceError, match=r"earlier result.*--topic"):
        open_cameras(source)
    assert len(open_cameras(source, ["/cam/enhanced/image"])) == 1


def test_a_camera_that_is_only_named_like_a_result_is_taken(jazzy, tmp_path):
    topic, kind, time, data = jazzy.image("/rov/down/image", 0)
    source = jazzy.write(
        tmp_path / "dive", [jazzy.image("/rov/image_raw", 0), (topic, kind, time + 900, data)]
    )
    assert len(open_cameras(source)) == 2


def test_a_camera_has_one_bit_depth_from_its_dark_first_frame(jazzy, run, tmp_path):
    frames = [grey(800) for _ in range(14)]
    frames[3][4, 4] = 65535
    frames[12][:3, :3] = 4000
    source = jazzy.write(
        tmp_path / "dive", [jazzy.image("/cam/image_raw", *each, "mono16") for each in enumerate(frames)]
    )
    level = round(800 * 255 / 4095)
    job = run(source, tmp_path / "out")
    assert {255 - each.data[-1] for each in jazzy.messages(tmp_path / "out", "/cam/enhanced/image")} == {
        level
    }
    assert [note.partition(" ")[2] for note in job.findings.notes] == [
        "-> /cam/enhanced/image, in 8 bits",
        "is read as 12-bit; --bit-depth overrides that",
    ]
    assert next(open_cameras(source)[0].frames(lambda index: index == 0)).rgb.max() == level
    assert next(open_cameras(source, bit_depth=16)[0].frames()).rgb.max() == 3


@pytest.mark.parametrize(
    ("stamp", "period"),
    [
        (lambda ns: ns * 1000, 0.1),
        (lambda ns: (EPOCH + ns) // 1000, 0.1),
        (lambda ns: (EPOCH + ns) // 10**6, 0.1),
        (lambda ns: EPOCH + ns // 10**9 * 10**9 + ns % 10**9 // 1000, 0.1),
        (lambda ns: ns // 100, 0.1),
        (lambda ns: 0, 0.1),
        (lambda ns: ns // 5, 0.02),
    ],
    ids=["ms as s", "us as ns", "ms as ns", "us in nanosec", "ticks", "zero", "a slow simulation is right"],
)
def test_stamps_in_a_wrong_unit_give_way_to_recording_times(stamp, period, jazzy, run, negative, tmp_path):
    places = np.array([0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 14])
    records = [jazzy.image("/cam/image_raw", place, stamp=stamp(place * 10**8)) for place in places.tolist()]
    source = jazzy.write(tmp_path / "dive", records)
    job = run(source, tmp_path / "out", negative)
    assert np.diff(negative.stamps[0]) == pytest.approx(np.diff(places) * period, abs=1e-5)
    assert any("recording times are used" in note for note in job.findings.notes) == (period == 0.1)
    raw, enhanced = (jazzy.messages(tmp_path / "out", f"/cam/{x}") for x in ("image_raw", "enhanced/image"))
    assert [each.header for each in enhanced] == [each.header for each in raw]

    run(source, tmp_path / "out.mp4")
    times = [shot.stamp for shot in open_cameras(tmp_path / "out.mp4")[0].frames()]
    assert times == pytest.approx(places * period, abs=1e-4)


def test_stamps_are_trusted_in_a_bag_that_a_script_wrote_at_full_speed(jazzy, tmp_path):
    records = [jazzy.image("/cam/image_raw", 10 * index) for index in range(4)]
    records = [(*record[:2], EPOCH + index * 10**6, record[3]) for index, record in enumerate(records)]
    (camera,) = open_cameras(jazzy.write(tmp_path / "dive", records))
    assert np.diff([shot.stamp for shot in camera.frames()]) == pytest.approx([1, 1, 1], abs=1e-5)


@pytest.mark.parametrize(
    ("left", "right", "baseline", "paired"),
    [
        ("/stereo/left", "/stereo/right", 0, True),
        ("/zed/CamLeft", "/zed/CamRight", 0, True),
        ("/cam0", "/cam1", -50, True),
        ("/cam0", "/cam1", 0, False),
        ("/port", "/starboard", -50, True),
        ("/front/left", "/rear/right", 0, False),
    ],
)
def test_stereo_eyes_are_known_by_name_or_calibration(
    left, right, baseline, paired, jazzy, run, negative, scene, tmp_path
):
    records = [jazzy.info(f"{left}/camera_info", 0), jazzy.info(f"{right}/camera_info", 0, baseline)]
    for index in range(3):
        records += [
            jazzy.image(f"{right}/image_raw", index, scene(9)),
            jazzy.image(f"{left}/image_raw", index),
        ]
    assert run(jazzy.write(tmp_path / "dive", records), tmp_path / "out", negative).done == 6
    assert np.array_equal(negative.pairs, [(scene(index), scene(9)) for index in range(3 * paired)])
    (image, *_) = jazzy.messages(tmp_path / "out", f"{right}/enhanced/image")
    assert np.array_equal(image.data, 255 - scene(9).ravel())


@pytest.mark.parametrize("offset", [0, 3 * 10**7, 500 * 10**9], ids=["in step", "free-running", "two clocks"])
def test_no_frame_of_a_stereo_bag_is_dropped(offset, jazzy, run, negative, scene, tmp_path):
    eyes = {"left": [0, 1, 2, 4, 5, 6, 7, 8], "right": [1, 2, 3, 4, 5, 6]}
    records = [
        jazzy.image(f"/{eye}/image_raw", index, stamp=EPOCH + index * 10**8 + offset * (eye == "right"))
        for index in range(9)
        for eye in eyes
        if index in eyes[eye]
    ]
    job = run(jazzy.write(tmp_path / "dive", records, parts=7), tmp_path / "out", negative)
    for eye, places in eyes.items():
        results = [each.data for each in jazzy.messages(tmp_path / "out", f"/{eye}/enhanced/image")]
        assert np.array_equal(results, [255 - scene(place).ravel() for place in places])
    assert np.array_equal(negative.pairs, [(scene(index), scene(index)) for index in range(9)])
    assert job.findings.notes[-1].endswith("4 frame(s) had no partner")


def test_stereo_frames_come_in_pairs_with_one_correction(jazzy, run, negative, scene, tmp_path):
    records = [jazzy.image(f"/{eye}/image", index) for index in range(6) for eye in ("left", "right")]
    del records[1]  # the right eye starts a frame late
    job = run(jazzy.write(tmp_path / "dive", records), tmp_path / "out", negative, every=2, side_by_side=True)
    assert np.array_equal(negative.pairs, [(scene(index), scene(index)) for index in (0, 2, 4)])
    left, right = (sorted((job.output / f"{eye}_image").iterdir()) for eye in ("left", "right"))
    assert [path.name[7:] for path in left[1:]] == [path.name[7:] for path in right]
    assert np.array_equal(cv2.imread(str(right[0]))[..., ::-1], np.hstack([scene(2), ~scene(2)]))


def test_both_eyes_have_one_bit_depth(jazzy, run, tmp_path):
    records = [jazzy.image("/left", 0, grey(800), "mono16"), jazzy.image("/right", 0, grey(4000), "mono16")]
    run(jazzy.write(tmp_path / "dive", records), tmp_path / "out")
    assert 255 - jazzy.messages(tmp_path / "out", "/left/enhanced/image")[0].data[0] == round(
        800 * 255 / 4095
    )


@pytest.mark.slow
def test_a_dark_deep_stereo_bag_equals_the_library_on_all_its_bits(jazzy, run, murky, tmp_path):
    eyes = [
        [murky()[:, start + step :][:, :120].astype(np.uint16) * 3 for start in (0, 8)] for step in range(3)
    ]
    records = [
        jazzy.image(f"/{side}/image_raw", index, rgb, "rgb16")
        for index, pair in enumerate(eyes)
        for side, rgb in zip(("left", "right"), pair, strict=True)
    ]
    enhancer = Enhancer("dembff", device="cpu")
    run(jazzy.write(tmp_path / "dive", records), tmp_path / "out", enhancer, bit_depth=12)

    stream = enhancer.stream()
    written = [jazzy.messages(tmp_path / "out", f"/{side}/enhanced/image") for side in ("left", "right")]
    for index, pair in enumerate(eyes):
        expected = stream.pair(*(np.rint(rgb * (65535 / 4095)).astype(np.uint16) for rgb in pair), index / 10)
        for images, rgb in zip(written, expected, strict=True):
            assert np.abs(images[index].data - rgb[..., ::-1].ravel() / 257).max() < 0.55


@pytest.mark.slow
def test_eyes_of_two_kinds_and_a_covered_eye(jazzy, run, murky, tmp_path):
    records = [
        jazzy.image("/left", 0, murky()),
        jazzy.image("/right", 0, np.zeros((60, 90), np.uint16), "mono16"),
    ]
    job = run(jazzy.write(tmp_path / "dive", records), tmp_path / "out", Enhancer("dembff", device="cpu"))
    assert job.done == 2
    assert "1 pair(s) differed too much" in job.findings.notes[-1]
