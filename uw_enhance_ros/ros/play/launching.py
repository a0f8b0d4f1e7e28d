"""The launch description that demo.launch.py and replay.launch.py share."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
    TimerAction,
)
from launch.event_handlers import OnProcessExit
from launch.events.process import ProcessExited
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from uw_enhance_ros.ros.parameters import Value, rules
from uw_enhance_ros.ros.play.settings import PlaySettings

_LAST_FRAME_SECONDS = 2.0


def describe(
    source: DeclareLaunchArgument, defaults: dict[str, Value], *, bag_time: bool
) -> LaunchDescription:
    """play_node feeding enhance.launch.py, until either node ends.

    `source` declares the argument that names the footage. `defaults` has play_node's other arguments.
    """
    table = [setting for setting in rules(PlaySettings).values() if setting.name in defaults]
    arguments = [
        DeclareLaunchArgument(s.name, default_value=str(defaults[s.name]), description=s.description)
        for s in table
    ]
    parameters = {
        "source": ParameterValue(LaunchConfiguration(source.name), value_type=str),
        "keep_stamps": bag_time,
        **{s.name: ParameterValue(LaunchConfiguration(s.name), value_type=type(s.default)) for s in table},
    }
    enhance = Path(get_package_share_directory("uw_enhance_ros"), "launch", "enhance.launch.py")
    enhancer = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(enhance)),
        launch_arguments=[("use_sim_time", str(bag_time)), ("image_transport", "raw")],
    )

    def make_player(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        return [
            Node(
                package="uw_enhance_ros",
                executable="play_node",
                namespace=given["namespace"] or None,
                parameters=[parameters],
                remappings=[("image_raw", given["image"] or "image_raw")],
                output="screen",
            )
        ]

    def finish(event: ProcessExited, context: LaunchContext) -> list[TimerAction]:
        ending = TimerAction(
            period=_LAST_FRAME_SECONDS, actions=[Shutdown(reason=f"{event.process_name} ended")]
        )
        return [] if context.is_shutdown else [ending]

    on_exit = RegisterEventHandler(OnProcessExit(on_exit=finish))
    return LaunchDescription([source, *arguments, on_exit, enhancer, OpaqueFunction(function=make_player)])
