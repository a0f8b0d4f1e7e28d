"""play_node: a recording, or the simulated dive, published as a camera."""

from typing import TYPE_CHECKING

from uw_enhance_ros.ros.process import run_node

if TYPE_CHECKING:
    from rclpy.node import Node


def main() -> None:
    def make_node() -> "Node":
        from uw_enhance_ros.ros.play.node import PlayNode  # only once run_node has checked the libraries

        return PlayNode()

    run_node(make_node, needs=("numpy", "cv2", "av", "rosbags", "mcap"))


if __name__ == "__main__":
    main()
