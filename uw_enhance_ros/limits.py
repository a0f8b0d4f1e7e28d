"""The ranges of the settings that the API, the commands and the nodes share."""

from numbers import Real

from uw_enhance_ros.errors import EnhanceError

STRENGTH = (0.0, 2.0)
#: In seconds.
SMOOTHING = (0.0, 10.0)
THREADS = (1, 256)


def within(name: str, value: float, limits: tuple[float, float]) -> float:
    """The value as a float. Raises EnhanceError if it is not a number within the limits."""
    if not isinstance(value, Real) or not limits[0] <= float(value) <= limits[1]:
        raise EnhanceError(f"{name} must be a number from {limits[0]:g} to {limits[1]:g}, not {value!r}")
    return float(value)
