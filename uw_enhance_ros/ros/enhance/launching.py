"""How the launch files start enhance_node and stereo_node."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ament_index_python.packages import get_package_share_directory
from launch.action import Action
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros import launching
from uw_enhance_ros.ros.enhance.settings import Settings, StereoSettings
from uw_enhance_ros.ros.parameters import Rule, rules

_SIM_TIME = Rule("use_sim_time", False, "Take the time from /clock, as when a bag plays with --clock")


class Executable(NamedTuple):
    name: str
    settings: type[Settings]
    topics: dict[str, str]  # each launch argument, and the topic that it remaps

    def arguments(self) -> list[Rule]:
        return [
            *(
                Rule(argument, topic, f"The topic to use for {topic}")
                for argument, topic in self.topics.items()
            ),
            Rule("namespace", "", "The node's namespace, where its outputs appear"),
            Rule("name", self.name, "The node's name"),
            Rule("params_file", "", "A parameter file to use in place of config/enhance.yaml"),
            launching.RESPAWN,
            *rules(self.settings).values(),
            _SIM_TIME,
        ]

    def node(self, given: launching.Given, *, then: Callable[[], list[Action]] = list) -> Node:
        """An argument that is not given never overrides the parameter file."""
        shipped = Path(get_package_share_directory("uw_enhance_ros"), "config", "enhance.yaml")
        params_file = Path(str(given.get("params_file", shipped))).expanduser()
        if not params_file.is_file():  # launch_ros would carry on without it
            raise EnhanceError(f"params_file {params_file} does not exist")
        overrides = {name: given[name] for name in (*rules(self.settings), _SIM_TIME.name) if name in given}
        return launching.node(
            self.name,
            given,
            name=str(given["name"]) if "name" in given else None,
            parameters=[params_file, overrides] if overrides else [params_file],
            remappings=[(topic, str(given[name])) for name, topic in self.topics.items() if name in given],
            then=then,
        )

    def describe(self) -> LaunchDescription:
        return launching.describe(self.arguments(), lambda given: [self.node(given)])


ENHANCE_NODE = Executable("enhance_node", Settings, {"image": "image_raw", "output": "enhanced/image"})
STEREO_NODE = Executable(
    "stereo_node",
    StereoSettings,
    {
        "left": "left/image_raw",
        "right": "right/image_raw",
        "left_output": "left/enhanced/image",
        "right_output": "right/enhanced/image",
    },
)
