"""Notices a capture whose cell has died or been restarted, long before its time limit."""

from rclpy.node import Node

from ladi_ros.msg import Capture, CellState
from ladi_ros.ros import qos

LOOKS = 3  # in a row, since a failure that names the true cause may still be on its way


class Orphans:
    def __init__(self, node: Node) -> None:
        self._states = node.create_subscription(CellState, "state", self._hear, qos.LATCHED)
        self._capture: Capture | None = None  # the last that the cell worked on
        self._working, self._looks = False, 0

    def look(self) -> Capture | None:
        """Call this once a second. Gives a capture that the cell began, and is no longer working on."""
        self._looks = 0 if self._working and self._states.get_publisher_count() else self._looks + 1
        return self._capture if self._looks > LOOKS else None

    def _hear(self, state: CellState) -> None:
        self._working = state.state in (CellState.BUSY, CellState.TABLE_FREE)
        if self._working:
            self._capture, self._looks = state.capture, 0
