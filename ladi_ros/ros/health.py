"""Which of a cell's nodes are alive and what ails them, from their reports on /diagnostics."""

import time
from dataclasses import dataclass

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ladi_ros.ros import qos
from ladi_ros.ros.replaced import replacement

SILENCE_S = 5.0  # nodes report once a second
NEEDED = {
    "cell": "Cell controller",
    "lighting_control": "Lights",
    "preprocessing": "Picture joining",
    "segmentation": "Mark finding",
    "postprocessing": "Zone drawing",
    "cutter_interface": "Cutter link",
}
OPTIONAL = {"species_identification": "Microscope"}


@dataclass(frozen=True)
class Report:
    heard: float
    fault: str
    instance: str  # differs between two processes of one name


class Health:
    def __init__(self, node: Node) -> None:
        self._node, self._prefix = node, node.get_namespace().rstrip("/") + "/"
        self._reports: dict[str, Report] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, qos.EVENTS)

    def is_alive(self, name: str, silence_s: float = SILENCE_S) -> bool:
        return name in self._reports and time.monotonic() - self._reports[name].heard < silence_s

    def silent(self, silence_s: float) -> list[str]:
        """Those that have reported, but not for this long."""
        return [name for name in list(self._reports) if not self.is_alive(name, silence_s)]

    def instance(self, name: str) -> str:
        return self._reports[name].instance if name in self._reports else ""

    def alive(self) -> frozenset[str]:
        return frozenset(filter(self.is_alive, list(self._reports)))

    def faults(self) -> list[str]:
        """One line for each part that is silent or faulty."""
        states = {
            name: self._reports[name].fault if self.is_alive(name) else "not answering"
            for name in [*NEEDED, *self._reports]
            if self.is_alive(name) or not replacement(self._node, self._prefix + name)  # a plain node sends no reports
        }
        return [f"{plain_name(name)}: {fault}" for name, fault in states.items() if fault]

    def _hear(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name.startswith(self._prefix) and plain_name(name := status.name.removeprefix(self._prefix)):
                # Other nodes' warnings only repeat why the last hide failed.
                least = DiagnosticStatus.WARN if name == "cutter_interface" else DiagnosticStatus.ERROR
                instance = next((entry.value for entry in status.values if entry.key == "instance"), "")
                self._reports[name] = Report(time.monotonic(), status.message * (status.level >= least), instance)


def plain_name(name: str) -> str:
    """What an operator calls a node. Empty for one that is not part of this cell."""
    camera, _, rest = name.partition("/")
    if rest == "camera_driver":
        return "Camera" if camera == "camera" else f"Camera {camera}"
    return (NEEDED | OPTIONAL).get(name, "")
