"""The launch files, under the real `ros2 launch` and launch_testing."""

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes only with a ROS 2 installation")

from ament_index_python.packages import get_packages_with_prefixes

pytestmark = pytest.mark.slow

if "uw_enhance_ros" not in get_packages_with_prefixes():
    pytest.skip("build the package with colcon and source it first", allow_module_level=True)

LAUNCH = ("launch", "uw_enhance_ros", "enhance.launch.py")


def test_arguments_override_the_file_only_when_given(spawn, attach, tmp_path):
    file = tmp_path / "my vehicle.yaml"
    file.write_text("/**:\n  ros__parameters:\n    strength: 0.25\n    smoothing: 3.0\n")
    arguments = (
        "image:=/front/image_raw",
        "namespace:=/front",
        "strength:=1",
        "bit_depth:=12",
        "use_sim_time:=true",
    )
    process = spawn(*LAUNCH, *arguments, f"params_file:={file}", program="ros2")
    node = attach(process, "/front/enhance_node")
    node.exchange(node.camera("/front/image_raw"), node.listen("/front/enhanced/image"))
    assert node.get("strength", "smoothing", "bit_depth", "use_sim_time") == [1, 3, 12, True]
    assert process.stop() == 0
    assert "process has finished cleanly" in process.log
    assert "Traceback" not in process.log


def test_every_argument_has_a_default(spawn, attach):
    process = spawn(*LAUNCH, program="ros2")
    node = attach(process, "/enhance_node")
    node.exchange(node.camera("/image_raw"), node.listen("/enhanced/image"))
    assert process.stop() == 0


@pytest.mark.parametrize(
    ("argument", "words"),
    [("params_file:=gone.yaml", "gone.yaml does not exist"), ("strength:=2", "a number from 0 to 1, not 2")],
)
def test_a_bad_argument_is_named(spawn, argument, words):
    process = spawn(*LAUNCH, argument, program="ros2")
    assert process.wait() != 0
    assert words in process.log


def test_stereo_under_launch_testing(spawn, pytestconfig):
    process = spawn(pytestconfig.rootpath / "test/launch/stereo_launch.py", program="launch_test")
    assert process.wait() == 0, process.log
