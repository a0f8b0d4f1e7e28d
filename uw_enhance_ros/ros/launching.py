"""What all the launch files share: typed arguments, and nodes whose failure shows."""

from collections.abc import Callable, Mapping, Sequence

import yaml
from launch.action import Action
from launch.actions import DeclareLaunchArgument
from launch.events.process import ProcessExited
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from uw_enhance_ros.ros.launch_scope import ScopedArguments
from uw_enhance_ros.ros.parameters import Rule, Value

Given = Mapping[str, Value]

RESPAWN = Rule("respawn", False, "Start a node again whenever it ends")
_RESPAWN_SECONDS = 1.0


def describe(
    arguments: Sequence[Rule], start: Callable[[Given], list[Action]], *, required: str = ""
) -> LaunchDescription:
    """`start` gets the checked values of those arguments that were given. An empty one was not."""
    by_name = {rule.name: rule for rule in arguments}
    declarations = [
        DeclareLaunchArgument(
            name, default_value=None if name == required else str(rule.default), description=rule.description
        )
        for name, rule in by_name.items()
    ]

    def check_and_start(texts: dict[str, str]) -> list[Action]:
        return start({name: _parse(by_name[name], text) for name, text in texts.items()})

    return LaunchDescription([ScopedArguments(declarations, check_and_start)])


def node(
    executable: str,
    given: Given,
    *,
    parameters: list[object],
    remappings: list[tuple[str, str]],
    name: str | None = None,
    then: Callable[[], list[Action]] = list,
) -> Node:
    """One of our nodes. `then` gives what to do when it has ended for good."""
    respawn = bool(given.get("respawn"))

    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown or respawn:
            return []
        if event.returncode:
            # This makes the launch exit with 1. Raising would too, but would stop a whole vehicle's nodes.
            context.asyncio_loop.call_exception_handler(
                {"message": f"{executable} failed; see its error above"}
            )
        return then()

    return Node(
        package="uw_enhance_ros",
        executable=executable,
        name=name,
        namespace=given.get("namespace"),
        parameters=parameters,
        remappings=remappings,
        output="screen",
        respawn=respawn,
        respawn_delay=_RESPAWN_SECONDS,
        on_exit=on_exit,
    )


def _parse(rule: Rule, text: str) -> Value:
    if isinstance(rule.default, str) and not rule.limits:
        return rule.check(text)
    try:
        return rule.check(yaml.safe_load(text))
    except yaml.YAMLError:
        return rule.check(text)
