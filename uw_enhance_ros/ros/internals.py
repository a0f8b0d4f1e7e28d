"""RCLPY'S INTERNALS: all that leans on more than its documented API. test/ros/test_internals.py guards it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node
from rclpy.task import Task

_STOP_CHECK_SECONDS = 0.2


def spin(node: Node, stop: threading.Event) -> None:
    """Run the node's callbacks on this thread until `stop` is set.

    Only parameter changes run on a second thread, and meanwhile hold up the node's default callback group
    alone. MultiThreadedExecutor would make every frame pay for that hand-over.
    """
    executor: Any = SingleThreadedExecutor()
    executor.add_node(node)
    handed_over: list[Task] = []
    with ThreadPoolExecutor(1, "parameters") as background:
        while not stop.is_set():
            try:
                task, entity, _ = executor.wait_for_ready_callbacks(timeout_sec=_STOP_CHECK_SECONDS)
            except TimeoutException:
                continue
            if getattr(entity, "srv_type", None) not in (SetParameters, SetParametersAtomically):
                task()
                task.result()  # raises what the callback raised
            elif task not in handed_over:  # rclpy offers a task again until it has started
                handed_over = [*(other for other in handed_over if not other.done()), task]
                background.submit(task)
    executor.shutdown()


def survive_impossible_transitions(node: Node) -> None:
    """rclpy lets a request such as 'activate' on an active node end the process; answer no instead."""
    service = next(service for service in node.services if service.srv_type is ChangeState)
    change_state = service.callback

    def answer(request: ChangeState.Request, response: ChangeState.Response) -> ChangeState.Response:
        try:
            return change_state(request, response)
        except RuntimeError:
            response.success = False
            return response

    service.callback = answer


def given_parameters(node: Node) -> list[str]:
    """The names that the command line and parameter files set for this node, declared or not."""
    return list(node._parameter_overrides)
