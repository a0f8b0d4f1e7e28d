"""The launch descriptions in which play_node feeds enhance_node."""

from dataclasses import replace

from launch.action import Action
from launch.actions import EmitEvent, Shutdown, TimerAction
from launch.events.process import ShutdownProcess
from launch.launch_description import LaunchDescription

from uw_enhance_ros.ros import launching
from uw_enhance_ros.ros.enhance.launching import ENHANCE_NODE
from uw_enhance_ros.ros.launching import Given
from uw_enhance_ros.ros.parameters import Rule, rules
from uw_enhance_ros.ros.play.settings import PlaySettings

_LAST_FRAME_SECONDS = 1.0  # any longer, and the enhancer would warn that its camera is gone


def describe_playback(source: Rule, *, bag: bool) -> LaunchDescription:
    """Until either node ends. `source` names the footage. A `bag` plays once, on its own time."""
    defaults: Given = {"topic": "", "fps": 0.0, "loop": not bag, "duration": 0.0, "subscribers": 1}
    playing = [replace(rules(PlaySettings)[name], default=value) for name, value in defaults.items()]
    fixed: Given = {"use_sim_time": bag, "image_transport": "raw", "respawn": False}

    def end_launch() -> list[Action]:
        return [TimerAction(period=_LAST_FRAME_SECONDS, actions=[Shutdown(reason="a node ended")])]

    def start(given: Given) -> list[Action]:
        parameters = {name: given.get(name, value) for name, value in defaults.items()}
        parameters |= {"source": given.get(source.name, ""), "keep_stamps": bag}
        player = launching.node(
            "play_node", given, parameters=[parameters], remappings=_remap(given), then=end_launch
        )
        return [ENHANCE_NODE.node({**given, **fixed}, then=end_launch), player]

    return launching.describe(
        [source, *playing, *_enhancing(fixed)], start, required=source.name if bag else ""
    )


def describe_stream(source: Rule) -> LaunchDescription:
    """Either node's end stops the other, but not a stack that includes them."""
    fixed: Given = {"image_transport": "raw"}

    def start(given: Given) -> list[Action]:
        def stop_both() -> list[Action]:
            return [EmitEvent(event=ShutdownProcess(process_matcher=lambda process: process in nodes))]

        parameters = {name: given[name] for name in ("source", "frame_id", "use_sim_time") if name in given}
        nodes: list[Action] = [
            ENHANCE_NODE.node({**given, **fixed}, then=stop_both),
            launching.node(
                "play_node", given, parameters=[parameters], remappings=_remap(given), then=stop_both
            ),
        ]
        return nodes

    arguments = [source, rules(PlaySettings)["frame_id"], *_enhancing(fixed)]
    return launching.describe(arguments, start, required=source.name)


def _enhancing(fixed: Given) -> list[Rule]:
    return [rule for rule in ENHANCE_NODE.arguments() if rule.name not in fixed]


def _remap(given: Given) -> list[tuple[str, str]]:
    return [("image_raw", str(given["image"]))] if "image" in given else []
