"""The lifecycle, standard QoS overrides, and starting and stopping."""

import signal
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo

pytestmark = pytest.mark.slow

NODE = ("-m", "uw_enhance_ros.ros.enhance_node", "--ros-args")
IN, OUT = "/managed/image_raw", "/managed/image_enhanced"


def test_a_managed_node_through_every_transition(spawn, attach, peer):
    process = spawn(
        *NODE,
        *("-r", "__ns:=/managed", "-r", f"enhanced/image:={OUT}"),
        *("-p", "autostart:=false", "-p", "model:=nonesuch", "-p", "strength:=1", "-p", "use_sim_time:=true"),
        *("-p", f"qos_overrides.{IN}.subscription.reliability:=best_effort"),
        *("-p", f"qos_overrides.{OUT}.publisher.reliability:=best_effort"),
    )
    node = attach(process, "/managed/enhance_node")
    camera, received = node.camera(IN), node.listen(OUT, reliability=ReliabilityPolicy.BEST_EFFORT)

    def change(transition, state):
        changed = node.call(ChangeState, "change_state", transition=Transition(id=transition)).success
        assert node.call(GetState, "get_state").current_state.label == state
        return changed

    def holds(publishers, subscriptions):
        node.wait(
            lambda: (peer.count_publishers(OUT), peer.count_subscribers(IN)) == (publishers, subscriptions)
        )

    def worker_threads():
        return len(list(Path(f"/proc/{process.popen.pid}/task").iterdir()))

    # No /clock is published, so this also shows that the timers do not run on ROS time.
    node.status("OK", "unconfigured")
    assert not change(Transition.TRANSITION_ACTIVATE, "unconfigured")
    assert not change(Transition.TRANSITION_CONFIGURE, "unconfigured")
    node.status("ERROR", "nonesuch")
    assert not node.set(model="dembff")

    for _ in range(2):
        assert change(Transition.TRANSITION_CONFIGURE, "inactive")
        holds(1, 0)
        assert change(Transition.TRANSITION_ACTIVATE, "active")
        node.exchange(camera, received)
        threads = worker_threads()
        assert change(Transition.TRANSITION_DEACTIVATE, "inactive")
        holds(1, 0)
        node.wait(lambda threads=threads: worker_threads() <= threads - 2)
        assert change(Transition.TRANSITION_CLEANUP, "unconfigured")
        holds(0, 0)

    assert change(Transition.TRANSITION_CONFIGURE, "inactive")
    assert change(Transition.TRANSITION_ACTIVATE, "active")
    node.exchange(camera, received)
    endpoints = peer.get_subscriptions_info_by_topic(IN) + peer.get_publishers_info_by_topic(OUT)
    assert {info.qos_profile.reliability for info in endpoints} == {ReliabilityPolicy.BEST_EFFORT}
    # The output lies beside the input, so a second camera_info there would feed itself for ever.
    node.listen("/managed/camera_info", CameraInfo)
    assert peer.count_publishers("/managed/camera_info") == 0

    assert change(Transition.TRANSITION_ACTIVE_SHUTDOWN, "finalized")
    holds(0, 0)
    assert process.stop(signal.SIGTERM) == 0
    assert "Traceback" not in process.log


@pytest.mark.parametrize(("setting", "word"), [("device:=cuda", "cuda"), ("use_sim_time:=1", "use_sim_time")])
def test_absent_cuda_or_a_wrong_type_is_one_clear_error(spawn, setting, word):
    process = spawn(*NODE, "-p", setting, CUDA_VISIBLE_DEVICES="")
    assert process.wait() == 1
    (line,) = process.log.splitlines()
    assert line.startswith("error: ")
    assert word in line.lower()


def test_a_healthy_start_warns_only_of_a_misspelt_parameter(spawn, attach, pytestconfig):
    process = spawn(
        *NODE,
        *("-r", "__ns:=/typo", "--params-file", pytestconfig.rootpath / "config/enhance.yaml"),
        *(
            "-p",
            "strenght:=0.5",
            "-p",
            "frame_rate:=30",
            "-p",
            "qos_overrides./typo/image_raw.subscription.depth:=3",
        ),
    )
    node = attach(process, "/typo/enhance_node")
    node.status("OK", "waiting for the camera")
    link = node.camera("/typo/image_raw"), node.listen("/typo/enhanced/image")
    node.status("OK", "enhancing", meanwhile=lambda: node.exchange(*link))
    assert node.get("qos_overrides./typo/image_raw.subscription.depth") == [3]
    (warning,) = [line for line in process.log.splitlines() if "[INFO]" not in line]
    assert "strenght is unknown and has no effect; did you mean strength?" in warning
    assert "not parameters of this node: frame_rate\n" in process.log
    assert process.stop() == 0


@pytest.mark.parametrize("library", ["numba", "torch"])
def test_a_missing_library_names_the_interpreter_and_the_fix(spawn, tmp_path, library):
    code = f"import sys; sys.modules['{library}']=None; import uw_enhance_ros.ros.stereo_node as n; n.main()"
    process = spawn("-c", code, UW_ENHANCE_CACHE=str(tmp_path))  # only a first start needs torch
    assert process.wait() == 1
    (line,) = process.log.splitlines()
    assert f"{sys.executable} cannot import {library}" in line
    assert "python -m colcon build" in line


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_start_up_exits_cleanly(spawn, wait_for, number):
    process = spawn(*NODE)
    wait_for(lambda: "rclpy" in Path(f"/proc/{process.popen.pid}/maps").read_text().replace("rclpy.libs", ""))
    assert process.stop(number) == 0
    assert "Traceback" not in process.log


def test_a_signal_does_not_wait_for_a_slow_model_to_load(spawn, wait_for, trouble):
    with trouble.flag("hold_loading"):
        process = spawn(Path(__file__).with_name("troubled_node.py"), TROUBLE_FOLDER=str(trouble.folder))
        wait_for(lambda: trouble.calls("loading"))
        assert process.stop() == 0
