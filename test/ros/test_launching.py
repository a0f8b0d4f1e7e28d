"""The launch files, under the real `ros2 launch` and launch_testing."""

import os
import re
import signal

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
        "hold:=true",
        "use_sim_time:=true",
    )
    process = spawn(*LAUNCH, *arguments, f"params_file:={file}", program="ros2")
    node = attach(process, "/front/enhance_node")
    node.exchange(node.camera("/front/image_raw"), node.listen("/front/enhanced/image"))
    assert node.get("strength", "smoothing", "bit_depth", "use_sim_time", "hold") == [1, 3, 12, True, True]
    assert process.stop() == 0
    assert "process has finished cleanly" in process.log
    assert "Traceback" not in process.log


def test_every_argument_has_a_default(spawn, attach):
    process = spawn(*LAUNCH, program="ros2")
    node = attach(process, "/enhance_node")
    link = node.camera("/image_raw"), node.listen("/enhanced/image")
    node.status("OK", "enhancing", meanwhile=lambda: node.exchange(*link))
    assert "WARN" not in process.log
    assert process.stop() == 0


def test_the_arguments_are_listed(spawn):
    process = spawn(*LAUNCH, "--show-args", program="ros2")
    assert process.wait() == 0
    assert all(f"'{name}':" in process.log for name in ("image", "name", "respawn", "strength"))


def test_the_two_camera_example_keeps_its_cameras_apart_and_respawns(spawn, attach):
    process = spawn("launch", "uw_enhance_ros", "two_cameras.launch.py", program="ros2")
    down, front = attach(process, "/down/survey"), attach(process, "/front/enhance_node")
    down.exchange(down.camera("/down/color/image_raw"), down.listen("/down/enhanced/image"))
    link = front.camera("/front/image_raw"), front.listen("/front/enhanced/image")
    front.exchange(*link)
    assert (down.get("strength"), front.get("strength")) == ([0.5], [1])
    os.kill(
        int(re.search(r"enhance_node-2\]: process started with pid \[(\d+)", process.log)[1]), signal.SIGTERM
    )
    front.wait(lambda: process.log.count("enhancing /front/image_raw") == 2)
    front.exchange(*link)
    assert process.stop() == 0


def test_a_parent_and_its_includes_keep_their_own_arguments(spawn, attach, tmp_path):
    parent = tmp_path / "vehicle.launch.xml"
    ours = '<include file="$(find-pkg-share uw_enhance_ros)/launch/enhance.launch.py">'
    parent.write_text(f"""<launch>
      <arg name="model" default="rov.urdf"/> <arg name="name" default="rov"/>
      <arg name="space" default="/one"/> <arg name="use_sim_time" default="true"/>
      {ours}
        <arg name="namespace" value="$(var space)"/> <arg name="image" value="/elsewhere/image_raw"/>
        <arg name="model" value="student"/> <arg name="strength" value="0.5"/>
        <arg name="smoothing" value="2"/>
        <arg name="use_sim_time" value="false"/> <arg name="jpeg_qualty" value="50"/>
      </include>
      {ours} <arg name="namespace" value="/two"/> </include>
      {ours} <arg name="namespace" value="/broken"/> <arg name="model" value="nonesuch"/> </include>
      <arg name="params_file" default="nav.yaml"/> <arg name="namespace" default="mine"/>
      <log message="after: $(var model) $(var use_sim_time) $(var params_file) $(var namespace)"/>
    </launch>""")
    process = spawn("launch", parent, "smoothing:=4", program="ros2")
    one, two = attach(process, "/one/enhance_node"), attach(process, "/two/enhance_node")
    one.wait(lambda: "enhance_node failed" in process.log)
    one.exchange(one.camera("/elsewhere/image_raw"), one.listen("/one/enhanced/image"))
    two.exchange(two.camera("/two/image_raw"), two.listen("/two/enhanced/image"))
    names = ("model", "strength", "smoothing", "use_sim_time")
    assert (one.get(*names), two.get(*names)) == (["student", 0.5, 2, False], ["dembff", 1, 4, True])
    assert "after: rov.urdf true nav.yaml mine" in process.log
    assert "jpeg_qualty is unknown and has no effect; did you mean jpeg_quality?" in process.log
    assert process.stop() == 1, "a node failed, though it did not stop the others"


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("params_file:=gone.yaml", "gone.yaml does not exist"),
        ("strength:=3", "a number from 0 to 2, not 3"),
        ("model:=nonesuch", "enhance_node failed"),
    ],
)
def test_a_bad_argument_is_named(spawn, argument, words):
    process = spawn(*LAUNCH, argument, program="ros2")
    assert process.wait() != 0
    assert words in process.log


def test_stereo_under_launch_testing(spawn, pytestconfig):
    process = spawn(pytestconfig.rootpath / "test/launch/stereo_launch.py", program="launch_test")
    assert process.wait() == 0, process.log
