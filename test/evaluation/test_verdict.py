import cv2
import numpy as np
import pytest

from uw_enhance_ros.evaluation.methods import RAW, Method
from uw_enhance_ros.evaluation.sampling import Selection, open_excerpts
from uw_enhance_ros.evaluation.scoring import score_excerpt
from uw_enhance_ros.evaluation.section import sum_up

TRANSMISSION, VEIL = 0.05, np.array([20, 110, 130])


def murky(rgb):
    return np.rint(rgb * TRANSMISSION + VEIL).astype(np.uint8)


def blinking():
    return lambda rgb, stamp: RESTORE.enhance(rgb) // 2 + 20 * (int(stamp) % 2)


RESTORE = Method("restore", lambda rgb: np.clip((rgb - VEIL) / TRANSMISSION, 0, 255).astype(np.uint8))
BLUR = Method("blur", lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 3))


def verdicts(source, *methods, **choices):
    (clip,) = open_excerpts(source, Selection(**choices))
    return sum_up(score_excerpt(clip, [RAW, *methods])).verdicts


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
