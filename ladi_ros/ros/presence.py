"""Notices that a node has died, or has been restarted, in the middle of a hide."""

import time

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from ladi_ros.msg import RollCall
from ladi_ros.ros import qos
from ladi_ros.ros.roll_call import Responder

CALL_EVERY_S = 1.0
UNANSWERED = 12  # calls in a row, after which a node counts as dead. Counted, not timed, as the caller may be paused.


class Presence:
    """Overhears the roll calls. Make it before the node's responder."""

    def __init__(self, node: Node) -> None:
        self._prefix = node.get_namespace().rstrip("/") + "/"
        self._heard: dict[str, tuple[str, float]] = {}
        apart = MutuallyExclusiveCallbackGroup()
        node.create_subscription(RollCall, "/roll_call", self._hear, qos.EVENTS, callback_group=apart)

    def last(self, name: str) -> tuple[str, float]:
        """Which process last spoke under this name, and when by the steady clock."""
        return self._heard.get(self._prefix + name, ("", -float("inf")))

    def _hear(self, message: RollCall) -> None:
        if message.speaker.startswith(self._prefix):
            self._heard[message.speaker] = message.instance, time.monotonic()


class Watch:
    """Follows the process that has a node's name when the first call is made, if it spoke at about that time."""

    def __init__(self, presence: Presence, responder: Responder, name: str) -> None:
        self._presence, self._responder, self._name = presence, responder, name
        self._called, self._instance, self._unanswered = time.monotonic(), "", 0
        self._since = self._called - UNANSWERED * CALL_EVERY_S

    def is_gone(self, may_be_busy: bool = False) -> bool:
        """Poll this. A node with one thread does not answer while it works."""
        if time.monotonic() - self._called > 0.9 * CALL_EVERY_S:  # a timer of that period may be a little early
            instance, when = self._presence.last(self._name)
            self._instance = self._instance or instance * (when > self._since)
            self._unanswered = 0 if when > self._called else self._unanswered + 1
            self._called = time.monotonic()
            self._responder.call([self._name])
        replaced = self._presence.last(self._name)[0] != self._instance
        return bool(self._instance) and (replaced or (self._unanswered > UNANSWERED and not may_be_busy))
