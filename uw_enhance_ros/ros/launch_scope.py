"""LAUNCH'S INTERNALS: a scope for our launch files' arguments. test/ros/test_launching.py guards it.

An include opens no scope. Its arguments, a parent's own and those of earlier includes share one dictionary,
and launch has no call that tells them apart. Its recursive visit of the entities does.
"""

import inspect
from collections.abc import Callable, Sequence

from launch.action import Action
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch.utilities import (
    normalize_to_list_of_substitutions,
    perform_substitutions,
    visit_all_entities_and_collect_futures,
)

from uw_enhance_ros.ros.parameters import misspelling

#: By convention one value for a whole stack, so it need not be passed.
_INHERITED = {"use_sim_time"}


class ScopedArguments(Action):
    """Calls `start` with the arguments that were passed to this file, and leaves no trace of them."""

    def __init__(
        self, arguments: Sequence[DeclareLaunchArgument], start: Callable[[dict[str, str]], list[Action]]
    ) -> None:
        super().__init__()
        self._arguments, self._start = list(arguments), start
        self._before: dict[str, str] | None = None

    def describe_sub_entities(self) -> list[DeclareLaunchArgument]:
        """An include asks this just before it sets its arguments. Only described, these set no defaults."""
        self._before = next((dict(context.launch_configurations) for _, context in _visits()), None)
        return self._arguments

    def execute(self, context: LaunchContext) -> list[Action]:
        values, ours = context.launch_configurations, [argument.name for argument in self._arguments]
        passed = _passed_names(context)
        given = {name: values[name] for name in ours if name in passed | _INHERITED and values.get(name)}
        logger = get_logger("uw_enhance_ros")
        for name in sorted(passed.difference(ours)):
            if warning := misspelling(name, ours):
                logger.warning(f"launch argument {warning}")
        if kept := [name for name in ours if values.get(name) and name not in given]:
            logger.info(
                f"not using the including file's own {', '.join(kept)}; to use one, pass it in the include"
            )
        if self._before is not None:
            for name in ours:
                values.pop(name, None)
            values.update({name: self._before[name] for name in ours if name in self._before})
        return self._start(given)


def _visits() -> list[tuple[object, LaunchContext]]:
    """The entities that launch is in the middle of visiting, the outermost first."""
    return [
        (record.frame.f_locals["entity"], record.frame.f_locals["context"])
        for record in reversed(inspect.stack(context=0))
        if record.frame.f_code is visit_all_entities_and_collect_futures.__code__
    ]


def _passed_names(context: LaunchContext) -> set[str]:
    """An argument of an include, or of the command line, goes down as far as a file that declares it."""
    names: set[str] = set()
    for entity, _ in _visits():
        if isinstance(entity, IncludeLaunchDescription):
            for name, _ in entity.launch_arguments:
                names.add(perform_substitutions(context, normalize_to_list_of_substitutions(name)))
        elif isinstance(entity, LaunchDescription):
            names -= {each.name for each in entity.entities if isinstance(each, DeclareLaunchArgument)}
    return names
