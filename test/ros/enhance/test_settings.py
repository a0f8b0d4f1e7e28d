import pytest
import yaml

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from uw_enhance_ros.ros.enhance.settings import StereoSettings
from uw_enhance_ros.ros.parameters import rules


def test_the_shipped_file_holds_every_default(pytestconfig):
    shipped = yaml.safe_load((pytestconfig.rootpath / "config/enhance.yaml").read_text())
    assert shipped == {"/**": {"ros__parameters": vars(StereoSettings())}}


def test_every_parameter_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/node.md").read_text()
    assert [name for name in rules(StereoSettings) if f"| `{name}` |" not in page] == []
