"""enhance_node: one camera in, its enhanced picture out."""

from typing import TYPE_CHECKING

from uw_enhance_ros.libraries import MODEL_MODULES
from uw_enhance_ros.ros.process import run_node

if TYPE_CHECKING:
    from rclpy.node import Node


def main(name: str = "enhance_node", prefixes: tuple[str, ...] = ("",)) -> None:
    def make_node() -> "Node":
        from uw_enhance_ros.ros.enhance.node import start  # only once run_node has checked the libraries

        return start(name, prefixes)

    run_node(make_node, needs=MODEL_MODULES)


if __name__ == "__main__":
    main()
