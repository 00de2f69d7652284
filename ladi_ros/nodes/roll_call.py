"""Proof that nodes are connected, since DDS silently drops what is sent to a reader that it has not discovered yet.

Counting a publisher's readers is no proof: one that has crashed is counted for another 20 s. But a process learns of
another's endpoints in the order of their making, and the roll call's are made last. So whoever hears a node here is
reached by that node's other topics and services too.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterable

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from ladi_ros.msg import RollCall
from ladi_ros.nodes import qos

REPEAT_S = 0.25
ROUNDS_KEPT = 200


class Voice:
    """A node's part in roll calls. Make it after the node's publishers, subscriptions, services and clients."""

    def __init__(self, node: Node, name: str) -> None:
        self._prefix = node.get_namespace().rstrip("/") + "/"
        self._name = self._prefix + name
        self._rounds: dict[str, set[str]] = {}
        self._noting = threading.Lock()
        self._publisher = node.create_publisher(RollCall, "/roll_call", qos.EVENTS)
        apart = MutuallyExclusiveCallbackGroup()
        node.create_subscription(RollCall, "/roll_call", self._hear, qos.EVENTS, callback_group=apart)

    def call(self, names: Iterable[str]) -> Callable[[], str]:
        """Poll the function that is returned: it names the first node that is missing, and "" once none is.

        Then each of them, named within the namespace, reaches all those after it, and they and we reach each other.
        """
        full_names = {self._prefix + name: name for name in names}
        rounds: list[set[str]] = []
        called = -REPEAT_S

        def missing() -> str:
            nonlocal called
            if not rounds or (first_silent() and time.monotonic() - called > REPEAT_S):
                called, round_id = time.monotonic(), uuid.uuid4().hex
                rounds.append(self._heard_in(round_id))
                self._publisher.publish(RollCall(id=round_id, roll=[self._name, *full_names], speaker=self._name))
            return first_silent()

        def first_silent() -> str:
            heard = max(rounds, key=len)
            return next((name for full_name, name in full_names.items() if full_name not in heard), "")

        return missing

    def _hear(self, message: RollCall) -> None:
        if self._name not in message.roll or message.speaker == self._name:
            return
        heard, before = self._heard_in(message.id), message.roll[: message.roll.index(self._name)]
        heard.add(message.speaker)
        if before and self._name not in heard and heard.issuperset(before):
            heard.add(self._name)
            self._publisher.publish(RollCall(id=message.id, roll=message.roll, speaker=self._name))

    def _heard_in(self, round_id: str) -> set[str]:
        with self._noting:
            for oldest in list(self._rounds)[:-ROUNDS_KEPT]:
                del self._rounds[oldest]
            return self._rounds.setdefault(round_id, set())
