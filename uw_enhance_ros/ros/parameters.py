"""A node's settings are a frozen dataclass, each of whose fields is a ROS parameter with a rule."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.internals import given_parameters

Value = bool | int | float | str
V = TypeVar("V", bound=Value)
S = TypeVar("S")

_LIKENESS = 0.75  # by difflib: two swapped letters of five pass, and frame_rate for quality_rate does not


@dataclass(frozen=True)
class Rule:
    name: str
    default: Value
    description: str
    limits: tuple[float, float] | None = None  # whole numbers allow only whole numbers
    choices: tuple[Value, ...] = ()
    read_only: bool = False

    @property
    def allowed(self) -> str:
        kinds = [repr(choice) for choice in self.choices]
        if self.limits:
            kind = "a whole number" if isinstance(self.limits[0], int) else "a number"
            kinds.append(f"{kind} from {self.limits[0]:g} to {self.limits[1]:g}")
        return " or ".join(kinds) or ("true or false" if isinstance(self.default, bool) else "text")

    def check(self, value: Any) -> Any:  # a parameter's value has any of ROS's types
        """The value in this parameter's own type, so that `strength:=1` works like 1.0."""
        if self.limits and type(value) in (int, float):
            low, high = self.limits
            if low <= value <= high and type(low)(value) == value:
                return type(low)(value)
        if self.limits or self.choices:
            if type(value) is not bool and value in self.choices:
                return value
        elif type(value) is type(self.default):
            return value
        raise EnhanceError(f"{self.name} must be {self.allowed}, not {value!r}")

    def descriptor(self) -> ParameterDescriptor:
        descriptor = ParameterDescriptor(
            description=self.description,
            additional_constraints=self.allowed,
            read_only=self.read_only,
            dynamic_typing=self.limits is not None,
        )
        if self.limits and not self.choices:
            low, high = self.limits
            if isinstance(low, int):
                descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
            else:
                descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        return descriptor


def parameter(
    default: V,
    description: str,
    *,
    limits: tuple[float, float] | None = None,
    choices: tuple[Value, ...] = (),
    read_only: bool = False,
) -> V:
    """A field of a settings class."""
    return field(default=default, metadata={"rule": (default, description, limits, choices, read_only)})


def rules(settings: type) -> dict[str, Rule]:
    return {item.name: Rule(item.name, *item.metadata["rule"]) for item in fields(settings)}


def misspelling(name: str, known: Collection[str]) -> str:
    """A warning if this unknown name looks like a known one, or else nothing."""
    meant = get_close_matches(name.lower(), known, 1, _LIKENESS)
    return f"{name} is unknown and has no effect; did you mean {meant[0]}?" if meant else ""


def declare(node: Node, settings: type[S], *, tolerated: Collection[str] = ()) -> S:
    """Declare the class's parameters, and give their checked starting values.

    Other parameters that the node was given are named in its log, unless they are `tolerated`.
    """
    values = {}
    for name, rule in rules(settings).items():
        try:
            values[name] = rule.check(node.declare_parameter(name, rule.default, rule.descriptor()).value)
        except ParameterException:
            raise EnhanceError(f"{name} must be {rule.allowed}") from None
    unused = []
    for name in given_parameters(node):
        if node.has_parameter(name) or name in tolerated or name.startswith("qos_overrides."):
            continue
        if warning := misspelling(name, [*values, "use_sim_time"]):
            node.get_logger().warning(f"parameter {warning}")
        else:
            unused.append(name)
    if unused:  # no warning, since a file keyed /** also holds other nodes' parameters
        node.get_logger().info(f"not parameters of this node: {', '.join(unused)}")
    return settings(**values)
