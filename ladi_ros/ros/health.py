"""Which of a cell's nodes are alive and what ails them, from what they say on /diagnostics each second."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ladi_ros.config.nodes import CELL, NODES, Role, with_cameras
from ladi_ros.ros import qos
from ladi_ros.ros.replaced import replacement

SILENCE_S = 5.0
DEVICES = ("camera_driver", "lighting_control")  # without a cutter, hides can still be inspected, and wait for it


@dataclass(frozen=True)
class Report:
    heard: float
    fault: str
    lasting_fault: str  # unlike a call that failed, which only the next call could clear
    instance: str  # differs between two processes of one name


class Health:
    """Nodes are named within the namespace. `on_restart` gets the name and instance of one that is a new process."""

    def __init__(self, node: Node, on_restart: Callable[[str, str], None] = lambda *_: None) -> None:
        self._node, self._on_restart, self._prefix = node, on_restart, node.get_namespace().rstrip("/") + "/"
        self._reports: dict[str, Report] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, qos.EVENTS)

    def is_alive(self, name: str, silence_s: float = SILENCE_S) -> bool:
        return name in self._reports and time.monotonic() - self._reports[name].heard < silence_s

    def silent(self, silence_s: float) -> list[str]:
        """Those that have reported, but not for this long."""
        return [name for name in self._labelled() if not self.is_alive(name, silence_s)]

    def instance(self, name: str) -> str:
        return self._reports[name].instance if name in self._reports else ""

    def alive(self) -> frozenset[str]:
        return frozenset(filter(self.is_alive, self._labelled()))

    def faults(self) -> list[str]:
        """One line for each part that is silent or faulty."""
        states = {
            name: self._reports[name].fault if self.is_alive(name) else "not answering" * self._is_missing(name)
            for name in [*with_cameras(CELL, ()), *self._labelled()]
        }
        return [f"{plain_name(name)}: {fault}" for name, fault in states.items() if fault]

    def obstacle(self, names: Iterable[str]) -> str:
        """The first thing that would make a goal for these nodes fail. Empty if there is none."""
        for name in names:
            if self._is_missing(name):
                return f"{name} is not running"
            if name.endswith(DEVICES) and self._reports[name].lasting_fault:
                return self._reports[name].lasting_fault
        return ""

    def _is_missing(self, name: str) -> bool:
        """A plain node in the place of ours sends no reports."""
        return not self.is_alive(name) and not replacement(self._node, self._prefix + name)

    def _labelled(self) -> list[str]:
        return list(filter(plain_name, list(self._reports)))

    def _hear(self, message: DiagnosticArray) -> None:
        for status in (status for status in message.status if status.name.startswith(self._prefix)):
            name, values = status.name.removeprefix(self._prefix), {pair.key: pair.value for pair in status.values}
            # Other nodes' warnings only repeat why the last hide failed.
            least = DiagnosticStatus.WARN if name == "cutter_interface" else DiagnosticStatus.ERROR
            fault, before, instance = (
                status.message * (status.level >= least),
                self.instance(name),
                values.get("instance", ""),
            )
            self._reports[name] = Report(time.monotonic(), fault, values.get("fault", ""), instance)
            if before not in ("", instance):
                self._on_restart(name, instance)


def plain_name(name: str) -> str:
    """What an operator calls a node. Empty for one that is not part of this cell."""
    camera, _, rest = name.partition("/")
    if rest == "camera_driver":
        return "Camera" if camera == "camera" else f"Camera {camera}"
    return NODES.get(name, Role()).label
