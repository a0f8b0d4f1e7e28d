"""The papers' networks. Their only library is torch."""

from typing import Any

from uw_enhance_ros.networks.base import Network
from uw_enhance_ros.networks.dembff import DeMBFFConfig, DeMBFFNet
from uw_enhance_ros.networks.uirnet import UIRConfig, UIRNet

__all__ = ["DeMBFFConfig", "DeMBFFNet", "Network", "UIRConfig", "UIRNet", "build_network"]
#: The largest value of each whole-number setting. A damaged card or a typo must not build without end.
LIMITS = {
    "blocks": 64,
    "bottleneck": 64,
    "stages": 16,
    "fold": 8,
    "thumbnail_fold": 16,
    "floor_window": 255,
    "hidden": 8192,
    "working_pixels": 2**23,
}


def _check_sizes(config: dict[str, Any]) -> None:
    lists = config.get("widths", (1, 1)), config.get("motion_widths") or (1, 1)
    if not all(isinstance(widths, list | tuple) and 2 <= len(widths) <= 8 for widths in lists):
        raise ValueError("widths must list from 2 to 8 numbers")
    widths = [*lists[0], *lists[1]]
    sizes = [(name, config[name], most) for name, most in LIMITS.items() if config.get(name) is not None]
    for name, value, most in [*sizes, *(("widths", width, 4096) for width in widths)]:
        if not isinstance(value, int) or not 1 <= value <= most:
            raise ValueError(f"{name} must be a whole number from 1 to {most}, not {value!r}")


def build_network(architecture: str, config: dict[str, Any]) -> Network:
    """A new network. Settings that `config` leaves out take the paper's values."""
    _check_sizes(config)
    if architecture == "dembff":
        return DeMBFFNet(DeMBFFConfig(**config))
    if architecture == "uirnet":
        return UIRNet(UIRConfig(**config))
    raise ValueError(f"unknown architecture {architecture!r}; choose dembff or uirnet")
