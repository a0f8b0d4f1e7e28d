import cv2
import numpy as np
import pytest

from uw_enhance_ros.metrics.markers import CAN_READ_MARKERS, FamilyFinder, count_markers

pytestmark = pytest.mark.skipif(not CAN_READ_MARKERS, reason="this OpenCV has no marker detector")


@pytest.mark.parametrize(
    ("drawn", "family"),
    [("APRILTAG_36h11",) * 2, ("ARUCO_ORIGINAL",) * 2, ("4X4_50", "4X4_1000"), ("6X6_250", "6X6_1000")],
)
def test_a_faint_marker_gives_its_family_away(drawn, family):
    draw = getattr(cv2.aruco, "generateImageMarker", None) or cv2.aruco.drawMarker
    marker = draw(cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{drawn}")), 7, 56)
    wall, finder = cv2.GaussianBlur(np.pad(marker, 90, constant_values=255), (0, 0), 0.8), FamilyFinder()
    for _ in range(3):
        finder.add(wall // 16 + 100)
    assert finder.families() == [family]
    assert count_markers(wall, [family]) == 1
    assert count_markers(wall, [family], usable=np.zeros_like(wall)) == 0


@pytest.mark.slow
def test_a_pools_tiles_are_no_markers(data):
    finder = FamilyFinder()
    for path in sorted((data / "sequences/subvo").iterdir())[::5]:
        finder.add(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    assert finder.families() == []
