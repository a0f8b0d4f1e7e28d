"""What ros/internals.py assumes of rclpy. A failure here means that rclpy has changed under it."""

import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode

from uw_enhance_ros.ros.internals import given_parameters, survive_impossible_transitions

pytestmark = pytest.mark.slow


@pytest.fixture
def node(peer):
    node = LifecycleNode("inspected", context=peer.context)
    yield node
    node.destroy_node()


def test_the_executor_hands_out_a_task_with_its_service(node, peer, wait_for):
    executor = SingleThreadedExecutor(context=peer.context)
    executor.add_node(node)
    client = peer.create_client(SetParameters, "/inspected/set_parameters")
    wait_for(client.service_is_ready)
    answer = client.call_async(SetParameters.Request())
    while True:
        task, entity, _ = executor.wait_for_ready_callbacks(timeout_sec=30)
        assert not task.done()
        task()
        assert task.done()
        if getattr(entity, "srv_type", None) is SetParameters:
            break
    wait_for(answer.done)
    executor.shutdown()
    peer.destroy_client(client)


def test_the_lifecycle_service_has_a_callback_that_can_be_wrapped(node):
    survive_impossible_transitions(node)
    (service,) = [service for service in node.services if service.srv_type is ChangeState]
    for transition, possible in (
        (Transition.TRANSITION_ACTIVATE, False),
        (Transition.TRANSITION_CONFIGURE, True),
    ):
        request = ChangeState.Request(transition=Transition(id=transition))
        assert service.callback(request, ChangeState.Response()).success is possible


def test_parameters_that_were_given_are_known_before_they_are_declared(peer):
    node = LifecycleNode("inspected", context=peer.context, cli_args=["--ros-args", "-p", "undeclared:=1"])
    assert given_parameters(node) == ["undeclared"]
    node.destroy_node()
