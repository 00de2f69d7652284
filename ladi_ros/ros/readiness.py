"""Whether nodes can serve a goal, from what they say on /diagnostics each second."""

import time
from collections.abc import Callable, Sequence

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from ladi_ros.ros import qos
from ladi_ros.ros.replaced import replacement

SILENCE_S = 5.0
DEVICES = ("camera_driver", "lighting_control")  # without a cutter, hides can still be inspected, and wait for it


class Readiness:
    """For nodes named within the namespace. `on_restart` gets the name and instance of one that is a new process."""

    def __init__(
        self, node: Node, names: Sequence[str], on_restart: Callable[[str, str], None] = lambda *_: None
    ) -> None:
        self._node, self._on_restart = node, on_restart
        self._names = {f"{node.get_namespace().rstrip('/')}/{name}": name for name in names}
        self._heard: dict[str, tuple[float, dict[str, str]]] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, qos.EVENTS)

    def obstacle(self) -> str:
        """The first thing that would make a goal fail. Empty if there is none."""
        for full_name, name in self._names.items():
            when, values = self._heard.get(full_name, (-SILENCE_S, {}))
            if time.monotonic() - when > SILENCE_S and not replacement(self._node, full_name):
                return f"{name} is not running"
            if name.endswith(DEVICES) and values.get("fault"):
                return values["fault"]
        return ""

    def _hear(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name in self._names:
                values = {pair.key: pair.value for pair in status.values}
                _, before = self._heard.get(status.name, (0, values))
                self._heard[status.name] = time.monotonic(), values
                if before.get("instance") != values.get("instance"):
                    self._on_restart(self._names[status.name], values.get("instance", ""))
