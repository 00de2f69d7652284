"""Proof that nodes are connected, since DDS silently drops what is sent to a reader that it has not discovered yet.

Counting a publisher's readers is no proof: one that has crashed is counted for another 20 s. But a process learns of
another's endpoints in the order of their making, and the roll call's are made last. So whoever hears a node here is
reached by that node's other topics and services too.

A plain node that has taken over a vision stage cannot speak. It stands in the roll with a question mark, and the others
answer only once they have discovered it.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterable

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from ladi_ros.msg import RollCall
from ladi_ros.ros import qos
from ladi_ros.ros.replaced import replacement

REPEAT_S, SLOWEST_REPEAT_S = 0.25, 3.0
ROUNDS_KEPT = 200
Heard = dict[str, set[str]]  # in one round: each speaker's instances


class Call:
    """A roll that is called again and again while it is polled."""

    def __init__(self, names: dict[str, str], start_round: Callable[[], Heard]) -> None:
        self._names, self._start_round = names, start_round
        self._rounds, self._called = [start_round()], time.monotonic()

    def missing(self) -> str:
        """The first node that has not answered. With none, each reaches those after it, and the caller both ways."""
        heard = max(self._rounds, key=len)
        silent = next((name for full_name, name in self._names.items() if full_name not in heard), "")
        # Ever more slowly: every node reads every round, and on a busy PC quick ones would bury the answers.
        if silent and time.monotonic() - self._called > min(REPEAT_S * len(self._rounds), SLOWEST_REPEAT_S):
            self._called = time.monotonic()
            self._rounds.append(self._start_round())
        return silent

    def instances(self, name: str) -> set[str]:
        """Of the processes that have answered under this name."""
        full_names = [full_name for full_name, short in self._names.items() if short == name]
        return {one for heard in self._rounds for full_name in full_names for one in heard.get(full_name, ())}

    def doubled(self) -> str:
        """A node that has answered from two processes, so far."""
        twice = (name for heard in self._rounds for full, name in self._names.items() if len(heard.get(full, ())) > 1)
        return next(twice, "")


class Responder:
    """A node's part in roll calls. Make it after the node's publishers, subscriptions, services and clients."""

    def __init__(self, node: Node, name: str, on_answer: Callable[[], None] = lambda: None) -> None:
        self._node = node
        self._prefix = node.get_namespace().rstrip("/") + "/"
        self._name, self.instance = self._prefix + name, uuid.uuid4().hex
        self._rounds: dict[str, Heard] = {}
        self._noting = threading.Lock()
        self._on_answer = on_answer
        self._publisher = node.create_publisher(RollCall, "/roll_call", qos.EVENTS)
        apart = MutuallyExclusiveCallbackGroup()
        node.create_subscription(RollCall, "/roll_call", self._hear, qos.EVENTS, callback_group=apart)

    def call(self, names: Iterable[str]) -> Call:
        """Of nodes that are named within the namespace, or in full."""
        full_names = {name if name.startswith("/") else self._prefix + name: name for name in names}

        def start_round() -> Heard:
            heard = self._heard_in(round_id := uuid.uuid4().hex)
            plain = {name: {other} for name in full_names if (other := replacement(self._node, name))}
            heard.update(plain)
            self._speak(round_id, [self._name, *(f"{name}?" if name in plain else name for name in full_names)])
            return heard

        return Call(full_names, start_round)

    def _hear(self, message: RollCall) -> None:
        if f"{self._name}?" in message.roll and message.speaker == message.roll[0]:
            self._speak(message.id, message.roll)  # so that the caller learns of two nodes in one place
        if self._name not in message.roll or message.speaker == self._name:
            return
        heard, before = self._heard_in(message.id), message.roll[: message.roll.index(self._name)]
        heard.setdefault(message.speaker, set()).add(message.instance)
        unheard = (name for name in before if name not in heard and not name.endswith("?"))
        unseen = (name for name in message.roll if name.endswith("?") and not replacement(self._node, name[:-1]))
        if before and self._name not in heard and not any(unheard) and not any(unseen):
            heard[self._name] = {self.instance}
            self._speak(message.id, message.roll)
        self._on_answer()

    def _speak(self, round_id: str, roll: list[str]) -> None:
        self._publisher.publish(RollCall(id=round_id, roll=roll, speaker=self._name, instance=self.instance))

    def _heard_in(self, round_id: str) -> Heard:
        with self._noting:
            for oldest in list(self._rounds)[:-ROUNDS_KEPT]:
                del self._rounds[oldest]
            return self._rounds.setdefault(round_id, {})
