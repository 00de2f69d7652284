"""ROS parameters, declared from settings dataclasses."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ladi_ros.config.settings import Rule, describe, from_parameters
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError
from ladi_ros.msg import CellState
from ladi_ros.ros import qos

S = TypeVar("S")


def declare(node: Node, kind: type[S], group: str = "") -> S:
    """Check the node's overrides against a settings dataclass, and declare the result as parameters."""
    settings = from_parameters(kind, values(node, group))
    for name, value, rule in describe(settings, group):
        if node.has_parameter(name):
            node.undeclare_parameter(name)
        node.declare_parameter(name, _plain(value), _descriptor(value, rule), ignore_override=True)
    return settings


def values(node: Node, group: str = "") -> dict[str, Any]:
    found: dict[str, Any] = node.get_parameters_by_prefix(group)
    return {name: parameter.value for name, parameter in found.items()}


class Changes(Generic[S]):
    """Serves `ros2 param set`. A change waits while the cell has a hide in hand, so no hide is inspected half by it."""

    def __init__(
        self, node: Node, settings: S, check: Callable[[S], object], apply: Callable[[S], object], state_topic: str
    ) -> None:
        self._node, self._given, self._check, self._apply = node, settings, check, apply
        self._waiting, self._in_hand = False, ""
        self._states = node.create_subscription(CellState, state_topic, self._hear, qos.LATCHED)
        node.add_on_set_parameters_callback(self._validate)
        node.add_post_set_parameters_callback(self._accept)

    def _with(self, changes: list[Parameter]) -> S:
        given = {name: value for name, value, _ in describe(self._given)}
        return from_parameters(type(self._given), given | {change.name: change.value for change in changes})

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            if any(change.value is None for change in changes):
                raise LadiError('a parameter cannot be deleted; set it to "" instead')
            self._check(self._with(changes))
        except (LadiError, OSError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _accept(self, changes: list[Parameter]) -> None:
        self._given, self._waiting = self._with(changes), True
        if not self._in_hand or not self._states.get_publisher_count():
            self._release()

    def _hear(self, state: CellState) -> None:
        in_hand = state.capture.id if state.state in (CellState.BUSY, CellState.TABLE_FREE) else ""
        if in_hand != self._in_hand:
            self._in_hand = in_hand
            self._release()

    def _release(self) -> None:
        if self._waiting:
            self._waiting = False
            self._apply(self._given)


def with_plain_files(arguments: Sequence[str], folder: Path) -> list[str]:
    """The arguments, with each parameter file rewritten in the narrow YAML that ROS reads.

    ROS itself refuses [1, 0.5], takes `off` for false, and lets a repeated key pass in silence.
    """
    words = list(arguments)
    for index in range(1, len(words)):
        if words[index - 1] == "--params-file":
            source, plain = Path(words[index]), folder / f"{index}-{Path(words[index]).name}"
            nodes = read_yaml(source) or {}
            if not isinstance(nodes, dict):
                raise LadiError(f"{source}: a parameter file starts with a node's name, then ros__parameters")
            plain.write_text(json.dumps(_plain(nodes), indent=1, ensure_ascii=False), encoding="utf-8")
            words[index] = str(plain)
    return words


def _plain(value: Any) -> Any:
    """A value that a ROS parameter can hold: no paths, no empty or nested lists, and lists of one type."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [json.dumps(item, default=str) if isinstance(item, tuple) else _plain(item) for item in value]
        return [float(item) for item in items] if set(map(type, items)) == {int, float} else items or ""
    if value is None:
        return ""
    return value if isinstance(value, bool | int | float) else str(value)


def _descriptor(value: Any, rule: Rule) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=rule.description, additional_constraints=rule.limits)
    descriptor.read_only, descriptor.dynamic_typing = not rule.live, rule.live  # so that 3 serves for 3.0
    if rule.low is not None and rule.high is not None:
        if type(value) is int:
            descriptor.integer_range = [IntegerRange(from_value=int(rule.low), to_value=int(rule.high))]
        elif type(value) is float:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(rule.low), to_value=float(rule.high))
            ]
    return descriptor
