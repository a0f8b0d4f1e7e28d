"""AprilTags and ArUco markers, as OpenCV's detector reads them."""

from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np

from uw_enhance_ros.metrics.matching import Grey

#: Before 4.7, OpenCV has the detector only with its contributed modules, as Ubuntu builds it.
CAN_READ_MARKERS = hasattr(cv2, "aruco")

#: Each family, with the number of views in which one of its markers must be read before it is believed.
#: Texture is now and then mistaken for a short code.
_FAMILIES = {
    "APRILTAG_36h11": 1,
    "APRILTAG_25h9": 2,
    "APRILTAG_16h5": 3,
    "ARUCO_ORIGINAL": 3,
    "4X4_1000": 3,
    "5X5_1000": 2,
    "6X6_1000": 1,
    "7X7_1000": 1,
}
#: The search for families takes only faultless markers, since a pool's tiles pass for flawed ones. It
#: thresholds once instead of three times, and passes over the smallest squares, to be quick.
_SEARCH = {
    "errorCorrectionRate": 0,
    "maxErroneousBitsInBorderRate": 0.04,
    "adaptiveThreshWinSizeMin": 23,
    "minMarkerPerimeterRate": 0.06,
}
_SEARCH_CLIP_LIMIT = 4.0  # of CLAHE, since the raw image may hide every marker
#: These codes are plain bars, like a grating.
_BARS = {("ARUCO_ORIGINAL", number) for number in (0, 341, 682, 1023)}

Marker = tuple[str, int]


def count_markers(grey: Grey, families: Iterable[str], *, usable: Grey | None = None) -> int:
    """How many different markers the default detector reads. Their centres must not be 0 in `usable`."""
    found = (each for family in families for each in _read(grey, family, {}))
    return len({marker for marker, (across, down) in found if usable is None or usable[down, across]})


class FamilyFinder:
    """Finds out which families of markers some views hold."""

    def __init__(self) -> None:
        self._sightings = Counter[Marker]()

    def add(self, grey: Grey) -> None:
        if CAN_READ_MARKERS:
            vivid = np.asarray(cv2.createCLAHE(_SEARCH_CLIP_LIMIT).apply(grey), np.uint8)
            self._sightings.update(
                {marker for name in _FAMILIES for marker, _ in _read(vivid, name, _SEARCH)}
            )

    def families(self) -> list[str]:
        believed = {marker for marker, views in self._sightings.items() if views >= _FAMILIES[marker[0]]}
        return sorted({family for family, _ in believed - _BARS})


def _read(grey: Grey, family: str, settings: dict[str, float]) -> list[tuple[Marker, np.ndarray]]:
    """Each marker with its centre."""
    aruco = cv2.aruco
    codes = aruco.getPredefinedDictionary(getattr(aruco, f"DICT_{family}"))
    parameters = (getattr(aruco, "DetectorParameters_create", None) or aruco.DetectorParameters)()
    for name, value in settings.items():
        setattr(parameters, name, value)
    if hasattr(aruco, "ArucoDetector"):
        outlines, numbers, _ = aruco.ArucoDetector(codes, parameters).detectMarkers(grey)
    else:
        outlines, numbers, _ = aruco.detectMarkers(grey, codes, parameters=parameters)  # type: ignore[attr-defined]
    centres = (outline.reshape(-1, 2).mean(axis=0).astype(int) for outline in outlines)
    return [((family, int(np.ravel(numbers)[at])), centre) for at, centre in enumerate(centres)]
