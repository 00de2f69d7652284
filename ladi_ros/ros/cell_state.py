"""The latched topic `state`: what the cell is doing, and where its latest hide stands."""

import threading
from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import Header

from ladi_ros.msg import Capture, CellState, Failure, HideRecord, Outcome
from ladi_ros.ros import qos


class StatePublisher:
    def __init__(self, node: Node, obstacle: Callable[[], str]) -> None:
        self._node, self._obstacle = node, obstacle
        self._publisher = node.create_publisher(CellState, "state", qos.LATCHED)
        self._changing = threading.RLock()
        self._working, self._outcome, self._stored = "", Outcome(), list[str]()
        self._published = CellState()
        node.create_subscription(HideRecord, "hide_changes", self._hear, qos.EVENTS)
        node.create_timer(0.5, self._publish)
        self._publish()

    def begin(self, capture: Capture) -> None:
        with self._changing:
            self._working, self._stored = CellState.BUSY, []
            self._outcome = Outcome(capture=capture, state=HideRecord.INSPECTING)
            self._publish()

    def free_table(self) -> None:
        with self._changing:
            self._working = CellState.TABLE_FREE
            self._publish()

    def end(self, outcome: Outcome) -> None:
        with self._changing:
            self._working, self._outcome = "", outcome
            self._publish()

    def close(self) -> None:
        self._obstacle = lambda: "the cell was shut down"
        self._publish()

    def _hear(self, record: HideRecord) -> None:
        with self._changing:
            if record.capture.id == self._outcome.capture.id:
                self._stored.append(HideRecord.PENDING if record.state == HideRecord.SENDING else record.state)
                self._publish()

    def _publish(self) -> None:
        with self._changing:
            message = self._now()
            message.header = self._published.header
            if message != self._published:
                message.header = Header(stamp=self._node.get_clock().now().to_msg())
                self._published = message
                self._publisher.publish(message)

    def _now(self) -> CellState:
        outcome = self._outcome
        # The store's news can lag behind the outcome, and count only once they have caught up with it.
        result = self._stored[-1] if outcome.state in self._stored and not self._working else outcome.state
        if self._working:
            state, text = self._working, ""
        elif obstacle := self._obstacle():
            state, text = CellState.NOT_READY, obstacle
        elif result == HideRecord.HELD:
            state, text = CellState.HELD, " ".join(reason.text for reason in outcome.reasons)
        elif result == HideRecord.FAILED and outcome.failure.code != Failure.CANCELLED:
            state, text = CellState.FAULT, outcome.failure.text
        else:
            state, text = CellState.IDLE, ""
        return CellState(state=state, capture=outcome.capture, result=result, text=text)
