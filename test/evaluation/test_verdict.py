import shlex
from dataclasses import replace

import cv2
import numpy as np
import pytest

from uw_enhance_ros.evaluation.methods import RAW, Method, load_models
from uw_enhance_ros.evaluation.sampling import Selection, open_excerpts
from uw_enhance_ros.evaluation.scoring import score_excerpt
from uw_enhance_ros.evaluation.section import sum_up
from uw_enhance_ros.metrics.markers import CAN_READ_MARKERS

TRANSMISSION, VEIL = 0.05, np.array([20, 110, 130])


def murky(rgb):
    return np.rint(rgb * TRANSMISSION + VEIL).astype(np.uint8)


def blinking():
    return lambda rgb, stamp: RESTORE.enhance(rgb) // 2 + 20 * (int(stamp) % 2)


RESTORE = Method("restore", lambda rgb: np.clip((rgb - VEIL) / TRANSMISSION, 0, 255).astype(np.uint8))
BLUR = Method("blur", lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 3))


def section(source, *methods, **choices):
    (excerpt,) = open_excerpts(source, Selection(**choices))
    return sum_up(score_excerpt(excerpt, [RAW, *methods]))


def verdicts(source, *methods, **choices):
    return section(source, *methods, **choices).verdicts


@pytest.fixture(scope="module")
def clear_clip(tmp_path_factory, save, pan):
    return save(tmp_path_factory.mktemp("clear"), pan(10))


@pytest.fixture(scope="module")
def murky_clip(tmp_path_factory, save, pan):
    return save(tmp_path_factory.mktemp("murky"), map(murky, pan(10)))


@pytest.mark.parametrize("with_references", [False, True])
def test_a_method_that_blurs_loses(clear_clip, with_references):
    found = verdicts(clear_clip, BLUR, reference=clear_clip if with_references else None)
    for verdict in found.values():
        assert (verdict.winner, verdict.headline) == ("raw", "Keep the raw image.")
        assert verdict.effects["blur"].losses
    assert "fewer matches between neighbouring frames" in found["tracking"].effects["blur"].losses


@pytest.mark.parametrize("with_references", [False, True])
def test_a_method_that_restores_a_degraded_clip_wins(murky_clip, clear_clip, with_references):
    reference = clear_clip if with_references else None
    found = verdicts(murky_clip, BLUR, RESTORE, reference=reference, sequence=True)
    for verdict in found.values():
        assert verdict.winner == "restore"
        assert "restore" in verdict.headline
        assert "too few frames" not in verdict.detail
    assert "fewer frames too poor to track" in found["tracking"].effects["restore"].gains


def test_flicker_outweighs_a_better_picture(murky_clip):
    viewing = verdicts(murky_clip, Method("blinking", RESTORE.enhance, blinking), sequence=True)["viewing"]
    assert viewing.effects["blinking"].gains
    assert (viewing.winner, viewing.effects["blinking"].losses) == ("raw", ["flickers"])


def test_a_change_too_small_to_matter_keeps_the_raw_image(clear_clip):
    for verdict in verdicts(clear_clip, Method("nudge", lambda rgb: rgb + 1)).values():
        assert verdict.winner == "raw"
        assert verdict.effects["nudge"].gains == verdict.effects["nudge"].losses == []


def test_a_gain_on_one_lucky_picture_is_not_clear(tmp_path, save, pan):
    clear = [pan(1, seed)[0] for seed in range(8)]
    save(tmp_path / "input", map(murky, clear))
    save(tmp_path / "target", clear)
    lucky = Method("lucky", lambda rgb: clear[0] if np.array_equal(rgb, murky(clear[0])) else rgb)
    assert verdicts(tmp_path, lucky)["viewing"].winner == "raw"


def test_a_clip_that_nothing_can_track_says_so(murky_clip):
    tracking = verdicts(murky_clip, BLUR, sequence=True)["tracking"]
    assert "100% of frames are too poor to track" in tracking.detail


def test_one_frame_gives_a_hedged_view_and_no_tracking_verdict(murky_clip):
    found = verdicts(murky_clip / "0.png", RESTORE)
    assert found["viewing"].winner == "restore"
    assert "too few frames" in found["viewing"].detail
    assert found["tracking"].winner is None
    assert "only one frame" in found["tracking"].detail


@pytest.mark.slow
def test_a_slow_swing_of_colour_is_pumping_though_it_is_no_flicker(tmp_path, pan, film):
    def swinging():
        return lambda rgb, stamp: steady.enhance(rgb) + np.uint8([13 + 13 * np.sin(2 * stamp), 0, 0])

    steady = Method("steady", lambda rgb: RESTORE.enhance(rgb) // 2)
    clip = film(tmp_path / "dive.mp4", [murky(pan(1)[0])] * 50)
    found = section(clip, steady, Method("swinging", steady.enhance, swinging), frames=12)
    assert found.figures["steady"]["drift"].value < 2 < 18 < found.figures["swinging"]["drift"].value
    assert found.verdicts["viewing"].effects["swinging"].losses == ["pumps over seconds"]
    assert found.verdicts["viewing"].winner == "steady"


@pytest.mark.slow
def test_burnt_in_text_is_left_out_and_shown(tmp_path, save):
    frames = np.random.default_rng(0).normal(100, 1.5, (10, 240, 320, 3)).astype(np.uint8)
    for second, frame in enumerate(frames):
        cv2.putText(frame, f"DEPTH 41.7 m 12:30:0{second}", (36, 60), 0, 0.55, (255, 255, 255))
    found = section(save(tmp_path, frames), BLUR)
    assert found.scored.excerpt.sequence  # by the text's matches alone
    for key, value in ("matches_median", 0), ("matches_usual", 0), ("followed", 0), ("poor", 100):
        assert found.figures["raw"][key].value == value
    assert "fixed to the camera" in found.tracking_notes[0]
    assert found.scored.gallery.fixed_picture


def test_a_still_camera_keeps_its_scene(tmp_path, save, pan):
    found = section(save(tmp_path, pan(1) * 9), BLUR)
    assert found.figures["raw"]["poor"].value == 0
    assert "too little movement" in found.tracking_notes[0]


def test_contrast_that_only_the_usual_threshold_needs_is_a_gain(tmp_path, save, pan):
    dim = save(tmp_path, [frame // 8 for frame in pan(10)])
    tracking = verdicts(dim, Method("bright", lambda rgb: rgb * 8), sequence=True)["tracking"]
    assert "more matches at ORB's usual threshold" in tracking.effects["bright"].gains


@pytest.mark.skipif(not CAN_READ_MARKERS, reason="this OpenCV has no marker detector")
def test_markers_are_counted_for_each_method(tmp_path, save):
    codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    draw = getattr(cv2.aruco, "generateImageMarker", None) or cv2.aruco.drawMarker
    wall = np.pad(draw(codes, 5, 48), 120, constant_values=255)
    frames = [murky(np.dstack([np.roll(wall, 20 * step - 60, axis=1)] * 3)) for step in range(6)]
    found = section(save(tmp_path, frames), RESTORE, BLUR, sequence=True)
    assert found.scored.overview.marker_families == ["APRILTAG_36h11"]
    assert [found.figures[name]["markers"].value for name in ("restore", "blur")] == [1, 0]


@pytest.mark.slow
def test_the_verdict_ends_with_a_command_and_prefers_one_model_to_a_chain(murky_clip):
    alone = replace(RESTORE, node_arguments={"model": "/my models/it's.safetensors"})
    chain = replace(RESTORE, name="chain", chain_length=2)
    for verdict in verdicts(murky_clip, chain, alone, sequence=True, bit_depth=12).values():
        assert shlex.split(verdict.command) == [
            *["ros2", "launch", "uw_enhance_ros", "enhance.launch.py"],
            *["bit_depth:=12", "model:=/my models/it's.safetensors"],
        ]


def test_a_picture_for_trackers_is_not_offered_to_people(murky_clip):
    found = verdicts(murky_clip, replace(RESTORE, for_viewing=False), sequence=True)
    assert (found["viewing"].winner, found["viewing"].command) == ("raw", None)
    assert found["tracking"].winner == "restore"


@pytest.mark.slow
def test_track_wins_on_noisy_murk_though_it_smooths_the_noise(tmp_path, save, pan):
    rng = np.random.default_rng(0)
    frames = [rng.normal(0.12 * rgb + VEIL, 6).clip(0, 255).astype(np.uint8) for rgb in pan(10, 0, 320, 240)]
    found = section(save(tmp_path, frames), *load_models(["track"]), sequence=True)
    assert found.figures["track"]["sharpness"].value < 0.85 * found.figures["raw"]["sharpness"].value
    assert found.verdicts["tracking"].command.endswith("enhance.launch.py model:=track")


@pytest.mark.slow
def test_the_pumping_of_the_lsui_weights_shows_on_real_footage(data):
    found = section(data / "vehicle/clips/green_buoys.mp4", *load_models(["dembff-lsui"]), frames=12)
    assert "pumps over seconds" in found.verdicts["viewing"].effects["dembff-lsui"].losses
