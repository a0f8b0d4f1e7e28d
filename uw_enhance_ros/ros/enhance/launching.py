"""The launch description that enhance.launch.py and stereo.launch.py share."""

from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.parameters import Rule, Value, rules

_SIM_TIME = Rule("use_sim_time", False, "Take the time from /clock, as when a bag plays with --clock")


def describe(executable: str, topics: dict[str, str], settings: type) -> LaunchDescription:
    """`topics` maps a launch argument to the topic that it remaps.

    Every argument defaults to empty, which means not given: it then never overrides the parameter file.
    """
    table = (*rules(settings).values(), _SIM_TIME)
    descriptions = {
        **{argument: f"The topic to use for {topic}" for argument, topic in topics.items()},
        "namespace": "The node's namespace, where its outputs appear",
        "params_file": "A parameter file to use in place of config/enhance.yaml",
        **{setting.name: f"{setting.description} (default: {setting.default})" for setting in table},
    }

    def make_node(context: LaunchContext) -> list[Node]:
        given = {name: text for name in descriptions if (text := context.launch_configurations[name])}
        shipped = Path(get_package_share_directory("uw_enhance_ros"), "config", "enhance.yaml")
        params_file = Path(given.get("params_file", shipped)).expanduser()
        if not params_file.is_file():  # launch_ros would carry on without it
            raise EnhanceError(f"params_file {params_file} does not exist")
        overrides = {
            setting.name: _parse(setting, given[setting.name]) for setting in table if setting.name in given
        }
        return [
            Node(
                package="uw_enhance_ros",
                executable=executable,
                namespace=given.get("namespace"),
                parameters=[params_file, overrides] if overrides else [params_file],
                remappings=[
                    (topic, given[argument]) for argument, topic in topics.items() if argument in given
                ],
                output="screen",
            )
        ]

    arguments = [
        DeclareLaunchArgument(name, default_value="", description=text) for name, text in descriptions.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=make_node)])


def _parse(setting: Rule, text: str) -> Value:
    is_text = isinstance(setting.default, str) and not setting.limits
    return setting.check(text if is_text else yaml.safe_load(text))
