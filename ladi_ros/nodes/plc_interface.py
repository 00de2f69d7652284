"""Lets the line's PLC start hides, and shows it the cell's state and each result, over Modbus TCP."""

import time
from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticStatus

from ladi_ros.action import Inspect
from ladi_ros.devices.plc.handshake import Handshake
from ladi_ros.devices.plc.registers import OPEN, UNKNOWN, Answer
from ladi_ros.devices.plc.settings import PlcSettings
from ladi_ros.errors import LadiError
from ladi_ros.msg import CellState
from ladi_ros.ros import internals, qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.ros.goals import Goal
from ladi_ros.ros.health import Health

TAKES_GOALS = (CellState.IDLE, CellState.HELD, CellState.FAULT)
ANSWER_WITHIN_S = 15.0


class PlcInterface(LadiNode):
    def __init__(self) -> None:
        super().__init__("plc_interface")
        settings = self.declare(PlcSettings)
        self._plc = Handshake(settings)
        self._state = CellState(state=CellState.NOT_READY)
        self._goal: Goal | None = None
        self._sent, self._capture_before = 0.0, ""
        self._health = Health(self)
        self._action = internals.ThreadSafeActionClient(self, Inspect, "inspect")
        self.create_subscription(CellState, "state", self._hear, qos.LATCHED)
        self._polling = self.create_timer(settings.period_s, self._exchange)

    def close(self) -> None:
        with suppress(LadiError):
            self._write(CellState.NOT_READY)
        self._plc.link.close()

    def _hear(self, state: CellState) -> None:
        if not state.capture.id:  # a cell that has restarted no longer knows the hide
            state.capture, state.result = self._state.capture, self._state.result
            if state.result in OPEN or not state.capture.id:
                state.result = UNKNOWN
        self._state = state

    def _write(self, state: str) -> None:
        capture = self._state.capture
        self._plc.write(state, self._state.result, capture.hide_id if capture.id else None)

    def _exchange(self) -> None:
        reachable = self._action.server_is_ready() and self._health.is_alive("cell")
        state = self._state.state if reachable else CellState.NOT_READY
        try:
            self._start(state)
            self._follow()
            self._write(state)
            fault = "" if self._plc.alive else f"the heartbeat of {self._plc.link.name} rests, so no hide can start"
        except LadiError as error:
            fault = str(error)
            self.get_logger().error(fault, throttle_duration_sec=60)
        self.report(DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK, fault, "link")
        self._polling.reset()  # waiting for a lost PLC is slow, and must leave room for the cell's news

    def _start(self, state: str) -> None:
        try:
            job = self._plc.read()
        except ValueError as error:
            self._refuse(f"its hide id, lot or recipe is no text: {error}")
            return
        if job and (state not in TAKES_GOALS or self._goal):
            self._refuse(f"the cell is {state.replace('_', ' ')}")
        elif job:
            self._sent, self._capture_before = time.monotonic(), self._state.capture.id
            self._goal = Goal(self._action, lambda stage: None, **job)

    def _follow(self) -> None:
        """A start is accepted only once the state is its hide's, so the PLC cannot take the last result for it."""
        try:
            if self._goal and self._goal.accepted() and self._state.capture.id != self._capture_before:
                self._goal = None
                self._plc.reply(Answer.ACCEPTED)
                self.report(DiagnosticStatus.OK, "", "start")
            elif self._goal and time.monotonic() - self._sent > ANSWER_WITHIN_S:
                self._goal = None
                self._plc.reply(Answer.IGNORED)
        except LadiError as error:
            self._goal = None
            self._refuse(str(error))

    def _refuse(self, why: str) -> None:
        self._plc.reply(Answer.REFUSED)
        self.get_logger().warning(text := f"refused the PLC's start: {why}")
        self.report(DiagnosticStatus.WARN, text, "start")


def main() -> int:
    return run(PlcInterface)
