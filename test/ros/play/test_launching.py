"""demo.launch.py, replay.launch.py and stream.launch.py, under the real `ros2 launch`."""

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def launch(spawn):
    pytest.importorskip("launch_ros", reason="launch_ros comes only with a ROS 2 installation")
    from ament_index_python.packages import get_packages_with_prefixes

    if "uw_enhance_ros" not in get_packages_with_prefixes():
        pytest.skip("build the package with colcon and source it first")
    return lambda *arguments: spawn("launch", "uw_enhance_ros", *arguments, program="ros2")


def test_the_demo_runs_until_ctrl_c(launch, attach):
    process = launch("demo.launch.py")
    node = attach(process, "/enhance_node")
    images = node.listen("/enhanced/image")
    node.wait(lambda: images)
    assert process.stop() == 0
    assert images[0].header.frame_id == "simulated_camera"
    assert process.log.count("process has finished cleanly") == 2
    assert "Traceback" not in process.log


def test_replay_runs_on_the_bags_time_until_ctrl_c(launch, attach, bag, nanoseconds):
    arguments = (f"bag:={bag.path}", "topic:=/rear/image_raw", "namespace:=/rear", "loop:=true")
    process = launch("replay.launch.py", *arguments)
    node = attach(process, "/rear/enhance_node")
    images = node.listen("/rear/enhanced/image")
    assert node.get("use_sim_time") == [True]
    node.wait(lambda: images)
    assert process.stop() == 0
    assert process.log.count("process has finished cleanly") == 2
    assert {image.encoding for image in images} == {"mono8"}
    assert {nanoseconds(image.header.stamp) for image in images} <= {*bag.stamps}


def test_replay_fails_when_the_bag_is_missing(launch):
    process = launch("replay.launch.py", "bag:=gone")
    assert process.wait() == 1
    assert "gone does not exist" in process.log


def test_replay_ends_cleanly_after_the_last_frame(launch, bag):
    process = launch("replay.launch.py", f"bag:={bag.path}", "topic:=/front/image_raw", "namespace:=/once")
    assert process.wait() == 0, process.log
    assert "played 8 frames" in process.log


def test_one_command_goes_from_an_rtp_stream_to_an_enhanced_topic(launch, attach, sender):
    port, colour = sender.free_port(), (40, 150, 170)
    with sender.UdpCamera(port, sender.packets("rtp", "libx264", colour)):
        process = launch(
            "stream.launch.py", f"source:=udp://127.0.0.1:{port}", "namespace:=/rov", "frame_id:=bow"
        )
        node = attach(process, "/rov/enhance_node")
        images = node.listen("/rov/enhanced/image")
        node.wait(lambda: len(images) > 5)
        assert "WARN" not in process.log
        assert process.stop() == 0
    assert images[0].header.frame_id == "bow"
    assert node.difference(node.rgb(images[-1]).mean((0, 1)), colour) > 5
    assert process.log.count("process has finished cleanly") == 2


def test_a_bad_address_fails_the_launch(launch):
    process = launch("stream.launch.py", "source:=udp://127.0.0.1")
    assert process.wait() == 1
    assert "is not an address like" in process.log
