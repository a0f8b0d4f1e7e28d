"""Independent cameras, each with a node of its own."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from uw_enhance_ros import Enhancer

pytestmark = pytest.mark.slow


def test_two_nodes_keep_their_frames_parameters_and_health_apart(spawn, attach, scene):
    pictures = {"/front": scene(64, 48), "/down": scene(40, 56)[..., [0, 2, 1]]}
    processes = {
        space: spawn("-m", "uw_enhance_ros.ros.enhance_node", "--ros-args", "-r", f"__ns:={space}")
        for space in pictures
    }
    nodes = {space: attach(process, f"{space}/enhance_node") for space, process in processes.items()}
    links = {
        space: (node.camera(f"{space}/image_raw"), node.listen(f"{space}/enhanced/image"))
        for space, node in nodes.items()
    }

    def answer(space):
        node = nodes[space]
        return node.rgb(node.exchange(*links[space], lambda: node.frame(pictures[space]))[1])

    enhancer = Enhancer("dembff")
    for space in [*pictures] * 2:
        assert nodes[space].difference(answer(space), enhancer(pictures[space])) < 1

    assert not nodes["/down"].set(strength=0)
    assert np.array_equal(answer("/down"), pictures["/down"])
    assert nodes["/front"].difference(answer("/front"), pictures["/front"]) > 1

    nodes["/down"].status("WARN", "/down/image_raw", meanwhile=lambda: answer("/front"))
    assert processes["/down"].stop() == 0
    nodes["/front"].status("OK", meanwhile=lambda: answer("/front"))
    assert processes["/front"].stop() == 0
    for space, (_, received) in links.items():
        assert {(image.height, image.width) for image in received} == {pictures[space].shape[:2]}
