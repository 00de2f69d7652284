"""One inspect goal in progress: what the other nodes have said of it, and waits that end when it fails."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.client import Client

from ladi_ros.config.node_settings import TimeLimits
from ladi_ros.config.nodes import NODES
from ladi_ros.msg import Capture, Failure, HideMap, Progress
from ladi_ros.ros.messages import failure
from ladi_ros.ros.roll_call import Call, Responder

POLL_S = 0.05  # for what sends no news, such as shutdown


class Failed(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.text)
        self.failure = failure


class Job:
    def __init__(self, capture: Capture, limits: TimeLimits, stopping: threading.Event) -> None:
        self.capture, self._limits, self._stopping = capture, limits, stopping
        self.stage = Progress.LIGHTING
        self.finished_stages: set[str] = set()
        self.hide_map: HideMap | None = None
        self.failure: Failure | None = None  # as another node published it
        self.cancelled = False
        self._committed = False
        self._deciding = threading.Lock()
        self._news = threading.Event()
        self._calls: list[tuple[Client, Any]] = []
        self._roll_calls: list[Call] = []
        self._restarted: dict[str, str] = {}  # nodes, by their stage

    def notify(self, *_: object) -> None:
        self._news.set()

    def cancel(self) -> bool:
        """False once it is too late."""
        with self._deciding:
            self.cancelled = not self._committed
        self.notify()
        return self.cancelled

    def commit(self) -> None:
        """From here on, only the cutter interface's answer decides how the hide ends."""
        with self._deciding:
            self._check()
            self._committed = True

    def failed(self, stage: str, code: str, text: str) -> Failed:
        return Failed(failure(self.capture, stage, code, text))

    def call_roll(self, responder: Responder, nodes: Sequence[str], optional: Sequence[str] = ()) -> str:
        """Wait until each of these nodes reaches the ones after it.

        The optional nodes come last, and the first of them that does not answer is returned.
        """
        call = responder.call([*nodes, *optional])
        self._wait(lambda: not call.missing(), time.monotonic() + self._limits.connect_s)
        if (absent := call.missing()) in nodes:
            raise self._unavailable(_stage_of(absent), re.sub("(.*)/camera_driver", r"camera \1", absent))
        self._roll_calls.append(call)
        # A twin may answer just after the roll is complete, so the earlier calls are looked at again.
        for twin in filter(None, (call.doubled() for call in self._roll_calls)):
            raise self.failed(self.stage, Failure.ERROR, f"{twin} is running twice in this namespace; stop one")
        return absent

    def note_restart(self, name: str, instance: str) -> None:
        """A node that is not the process that answered the roll has lost what it was given."""
        known = set().union(*(call.instances(name) for call in self._roll_calls))
        if known and instance not in known:
            self._restarted[_stage_of(name)] = name
            self.notify()

    def wait(self, stage: str, is_done: Callable[[], object], who: str, since: float | None = None) -> None:
        limit = self._limits.of(stage)
        if not self._wait(is_done, (since or time.monotonic()) + limit):
            code = Failure.UNCONFIRMED if self._committed else Failure.TIMEOUT
            advice = "; look the hide up before inspecting it again" if self._committed else ""
            raise self.failed(stage, code, f"{who} did not answer within {limit:g} s{advice}")

    def ask(self, stage: str, client: Client, request: Any, who: str) -> Callable[[], Any]:
        """Call a service. The function that is returned waits for the response, and raises its error."""
        if not self._wait(client.service_is_ready, time.monotonic() + self._limits.connect_s):
            raise self._unavailable(stage, who)
        since, future = time.monotonic(), client.call_async(request)
        future.add_done_callback(self.notify)
        self._calls.append((client, future))

        def response() -> Any:
            self.wait(stage, future.done, who, since)
            if future.result().error:
                raise self.failed(stage, Failure.ERROR, future.result().error)
            return future.result()

        return response

    def close(self) -> None:
        for client, future in self._calls:
            client.remove_pending_request(future)

    def _unavailable(self, stage: str, who: str) -> Failed:
        return self.failed(stage, Failure.UNAVAILABLE, f"{who} is not running, or cannot be reached")

    def _wait(self, condition: Callable[[], object], deadline: float) -> bool:
        while True:
            self._news.clear()
            self._check()
            if condition():
                return True
            if time.monotonic() > deadline or self._stopping.is_set():
                return False
            self._news.wait(POLL_S)

    def _check(self) -> None:
        if self._committed:
            return
        if self.failure:
            raise Failed(self.failure)
        if self.stage in self._restarted and self.stage not in {*self.finished_stages, "lighting", "delivery"}:
            raise self.failed(self.stage, Failure.DROPPED, f"{self._restarted[self.stage]} restarted; inspect again")
        if self.cancelled or self._stopping.is_set():
            why = "the goal was cancelled" if self.cancelled else "the cell was shut down"
            raise self.failed(self.stage, Failure.CANCELLED, why)


def _stage_of(node: str) -> str:
    return NODES[node.split("/")[-1]].stage
