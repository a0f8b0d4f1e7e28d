from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rosbags import rosbag2
from rosbags.typesys import Stores, get_typestore

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.evaluation import sampling
from uw_enhance_ros.evaluation.methods import Method
from uw_enhance_ros.evaluation.sampling import Excerpt, Selection, choose_frames, open_excerpts
from uw_enhance_ros.media import Camera, Findings, Shot, open_cameras
from uw_enhance_ros.messages import image_fields
from uw_enhance_ros.metrics import psnr


class Spy:
    def __init__(self):
        self.stills, self.streams = 0, []
        self.method = Method("spy", self.still, self.stream)

    def still(self, rgb):
        self.stills += 1
        return rgb

    def stream(self):
        self.streams.append(stamps := [])
        return lambda rgb, stamp: stamps.append(stamp) or rgb


@given(st.integers(1, 2000), st.integers(1, 300), st.booleans())
def test_chosen_frames_are_distinct_and_within_the_budget(total, budget, sequence):
    chosen = list(choose_frames(total, budget, sequence))
    assert chosen == sorted(set(chosen))
    assert chosen[0] == 0 <= chosen[-1] < total
    assert min(total, budget) - 12 < len(chosen) <= budget


def test_a_long_recording_is_sampled_in_runs_with_a_fresh_stream_each(tmp_path, pan, film, evaluate):
    spy = Spy()
    (section,), _ = evaluate(film(tmp_path / "dive.mp4", pan(60, width=48, height=32)), spy.method, frames=24)
    span, *runs = spy.streams
    assert span == pytest.approx(np.arange(60) / 10)
    assert np.array(runs) == pytest.approx(np.array([range(12), range(48, 60)]) / 10)
    assert section.coverage == "24 of 60 frames of a sequence, in 2 runs of consecutive frames."
    assert np.flatnonzero(np.isnan(section.scored.column("spy", "matches_1"))).tolist() == [0, 12]
    assert section.figures["spy"]["uiqm"].low is None  # two runs are too few for an interval


def test_a_long_recording_has_spans_of_seconds_from_start_to_end():
    camera = Camera("dive", 18_000, 30.0, None, Findings())
    excerpt = Excerpt(camera, None, True, 18_000, range(240), {})
    assert (excerpt.spans[0], excerpt.spans[-1]) == (range(0, 120, 3), range(17_880, 18_000, 3))
    assert (len(excerpt.spans), excerpt.drift_lag) == (6, 10)
    assert replace(excerpt, chosen=range(18_000)).spans == [range(0, 18_000, 3)]


@pytest.mark.parametrize(("size", "chosen"), [((480, 640), 240), ((1080, 1920), 84)])
def test_large_frames_are_sampled_more_thinly(tmp_path, monkeypatch, size, chosen):
    shot = Shot(np.zeros((*size, 3), np.uint8), 0, "first")
    camera = Camera("dive", 18_000, 30.0, lambda wanted: iter([shot]), Findings())
    monkeypatch.setattr(sampling, "open_cameras", lambda *_, **__: [camera])
    assert len(open_excerpts(tmp_path, Selection(sequence=True))[0].chosen) == chosen


def test_a_recording_that_states_no_length_is_counted(tmp_path, pan, film, monkeypatch):
    path = film(tmp_path / "dive.mp4", pan(30, width=48, height=32))
    monkeypatch.setattr(sampling, "open_cameras", lambda *_, **__: [replace(*open_cameras(path), count=None)])
    assert open_excerpts(path, Selection())[0].total == 30


def test_a_folder_of_frames_is_streamed_and_stills_are_not(tmp_path, save, pan, evaluate):
    frames, stills, told = Spy(), Spy(), Spy()
    evaluate(save(tmp_path / "frames", pan(3)), frames.method)
    evaluate(tmp_path / "frames", told.method, sequence=False)
    (section,), _ = evaluate(save(tmp_path / "stills", [pan(1, seed)[0] for seed in range(3)]), stills.method)
    assert (frames.stills, frames.streams) == (0, [[0, 1, 2]])
    assert (stills.stills, stills.streams) == (told.stills, told.streams) == (3, [])
    assert section.unavailable["flicker"] == section.unavailable["poor"] == "these are unrelated stills"


def test_every_pair_is_chosen_however_many(tmp_path, save):
    frames = [np.zeros((2, 2, 3), np.uint8)] * (sampling.DEFAULT_FRAMES + 5)
    save(tmp_path / "input", frames)
    save(tmp_path / "target", frames)
    assert len(open_excerpts(tmp_path, Selection())[0].chosen) == len(frames)
    assert len(open_excerpts(tmp_path / "input", Selection())[0].chosen) == sampling.DEFAULT_FRAMES


def test_versions_of_one_picture_are_stills(tmp_path, save, pan, evaluate):
    (clear,) = pan(1)
    inputs = save(tmp_path / "rain", [clear // 2, clear], ["7_a.png", "7_b.PNG"])
    targets = save(tmp_path / "clean", [clear], ["7.bmp"])
    (section,), _ = evaluate(inputs, reference=targets, input_key=r"(\d+)_")
    assert not section.scored.excerpt.sequence
    assert section.figures["raw"]["psnr"].value == pytest.approx((psnr(clear // 2, clear) + 60) / 2)


def test_bad_pairs_are_named_and_the_rest_stay_aligned(tmp_path, save, pan, evaluate):
    frames = [pan(1, seed, 32, 24)[0] for seed in range(6)]
    inputs, targets = save(tmp_path / "input", frames), save(tmp_path / "target", frames[:5])
    (inputs / "0.png").write_text("damaged")
    (targets / "1.png").write_text("damaged")
    Image.new("RGB", (9, 9)).save(targets / "3.png")
    (section,), findings = evaluate(tmp_path)
    assert [frame.name for frame in section.scored.frames] == ["2.png", "4.png"]
    assert section.figures["raw"]["rmse"].value == 0
    told = "\n".join(findings.problems)
    for text in "input/0.png", "target/1.png", "32x24 but its reference is 9x9", "no reference: 5.png":
        assert text in told


def test_a_reference_video_pairs_frame_by_frame(tmp_path, pan, film, evaluate):
    frames = pan(4, width=48, height=32)
    video = film(tmp_path / "dive.mp4", frames)
    (section,), _ = evaluate(video, reference=video)
    assert section.figures["raw"]["psnr"].value == 60
    with pytest.raises(EnhanceError, match="has 4 frames but its reference has 3"):
        evaluate(video, reference=film(tmp_path / "short.mp4", frames[:3]))
    with pytest.raises(EnhanceError, match="naming rule needs a folder"):
        evaluate(video, reference=video, input_key="(.)")


def test_nothing_readable_is_an_error(tmp_path, evaluate):
    (tmp_path / "a.png").write_text("damaged")
    with pytest.raises(EnhanceError, match=r"nothing could be scored: .*a\.png"):
        evaluate(tmp_path)


@pytest.mark.parametrize(
    ("store", "version", "storage"), [("ROS2_HUMBLE", 8, "SQLITE3"), ("ROS2_JAZZY", 9, "MCAP")]
)
def test_a_ros_2_bag_is_streamed_with_its_stamps(tmp_path, pan, evaluate, store, version, storage):
    typestore, kind = get_typestore(Stores[store]), "sensor_msgs/msg/Image"
    types, bag, spy = typestore.types, tmp_path / "bag", Spy()
    with rosbag2.Writer(bag, version=version, storage_plugin=rosbag2.StoragePlugin[storage]) as writer:
        for topic in "/down/image_raw", "/front/image_raw":
            connection = writer.add_connection(topic, kind, typestore=typestore)
            for second, frame in enumerate(pan(3), 100):
                header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](second, 0), "")
                message = types[kind](header, **image_fields(frame, "bgr8"))
                writer.write(connection, second * 10**9, typestore.serialize_cdr(message, kind))
    sections, _ = evaluate(bag, spy.method)
    assert [section.name for section in sections] == ["/down/image_raw", "/front/image_raw"]
    assert spy.streams == [[100, 101, 102]] * 4  # a span and a run for each camera
    assert sections[1].scored.excerpt.node_arguments == {"image": "/front/image_raw"}
    assert sections[1].figures["raw"]["matches_median"].value > 30
    assert [clip.camera.name for clip in open_excerpts(bag, Selection(topics=["/front/image_raw"]))] == [
        "/front/image_raw"
    ]


def test_real_folders_are_told_apart(data):
    assert open_excerpts(data / "sequences/subvo", Selection())[0].sequence
    assert not open_excerpts(data / "lsui/test", Selection())[0].sequence


def test_each_camera_of_a_real_bag_gets_a_section(data, evaluate):
    bag = data / "bags/spot_raw.bag"
    sections, findings = evaluate(bag, reference=bag)
    assert [section.name for section in sections] == [camera.name for camera in open_cameras(bag)]
    assert len(sections) > 1
    assert not findings.problems
    for section in sections:
        assert section.figures["raw"]["rmse"].value == 0
        assert section.unavailable["matches_median"] == "there is only one frame"
