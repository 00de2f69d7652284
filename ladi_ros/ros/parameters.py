"""ROS parameters, declared from a settings dataclass."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from ladi_ros.config.settings import Rule, describe, from_parameters
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError


def declare(node: Node, kind: Any) -> Any:
    """Check the node's overrides against a settings dataclass, and declare the result as read-only parameters."""
    settings = from_parameters(kind, values(node))
    for name, value, rule in describe(settings):
        if node.has_parameter(name):
            node.undeclare_parameter(name)
        node.declare_parameter(name, _plain(value), _descriptor(value, rule), ignore_override=True)
    return settings


def values(node: Node) -> dict[str, Any]:
    return {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}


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
    descriptor = ParameterDescriptor(description=rule.description, additional_constraints=rule.limits, read_only=True)
    if rule.low is not None and rule.high is not None:
        if type(value) is int:
            descriptor.integer_range = [IntegerRange(from_value=int(rule.low), to_value=int(rule.high))]
        elif type(value) is float:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(rule.low), to_value=float(rule.high))
            ]
    return descriptor
