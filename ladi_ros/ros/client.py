"""A blocking client of the cell, for scripts and commands. It spins in a thread of its own."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from ladi_ros.action import Inspect
from ladi_ros.errors import LadiError
from ladi_ros.ros import environment, internals, qos
from ladi_ros.ros.goals import Goal
from ladi_ros.ros.roll_call import Responder

T = TypeVar("T")


class Client(AbstractContextManager["Client"]):
    """`check` is called during every wait, and can end it by raising."""

    def __init__(
        self, namespace: str = "", domain: int | None = None, check: Callable[[], None] = lambda: None
    ) -> None:
        self._check = check
        self.node, self._executor = environment.private_node("client", domain, namespace=namespace, enable_rosout=False)
        self.action = internals.ThreadSafeActionClient(self.node, Inspect, "inspect")
        self._renew_responder()
        self._services: dict[str, Any] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._executor.wake()
        self._thread.join()
        self._executor.shutdown()
        self.action.destroy()
        self.node.destroy_node()
        self.node.context.try_shutdown()

    def wait(self, condition: Callable[[], T | None], what: str = "a condition", seconds: float = 120.0) -> T:
        """The condition's first true value."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            self._check()
            if not self._thread.is_alive():
                raise LadiError(f"the client stopped listening while it waited for {what}")
            if time.monotonic() > deadline:
                raise LadiError(f"waited {seconds:g} s for {what} in vain")
            time.sleep(0.01)
        return value

    def wait_for_nodes(self, names: Iterable[str], seconds: float = 120.0) -> None:
        """Until each of these nodes, named within the namespace, reaches those after it, and us."""
        names = list(names)
        call = self._responder.call(names)
        self.wait(lambda: not call.missing(), ", ".join(names), seconds)

    def listen(self, kind: Any, topic: str, profile: Any = qos.EVENTS, publishers: int = 1) -> list[Any]:
        """A list that grows with every message, once we see that many publishers.

        They may not see us yet, and drop what they send: wait_for_nodes() before anything that makes them publish.
        """
        received: list[Any] = []
        subscription = self.node.create_subscription(kind, topic, received.append, profile)
        self._renew_responder()
        self.wait(lambda: subscription.get_publisher_count() >= publishers, f"a publisher of {topic}")
        return received

    def publisher(self, kind: Any, topic: str, profile: Any = qos.FRAMES, subscribers: int = 1) -> Any:
        """A publisher, once we see that many subscribers. A crashed one counts, but not for wait_for_nodes()."""
        publisher = self.node.create_publisher(kind, topic, profile)
        self._renew_responder()
        self.wait(lambda: publisher.get_subscription_count() >= subscribers, f"a subscriber to {topic}")
        return publisher

    def call(self, kind: Any, service: str, /, seconds: float = 120.0, **fields: Any) -> Any:
        """The service's response. Its error, if any, is raised."""
        if service not in self._services:
            self._services[service] = self.node.create_client(kind, service)
        self.wait(self._services[service].service_is_ready, f"the service {service}", seconds)
        response = self.result(self._services[service].call_async(kind.Request(**fields)), service, seconds)
        if getattr(response, "error", ""):
            raise LadiError(response.error)
        return response

    def send_goal(self, on_stage: Callable[[str], object] = lambda stage: None, **fields: Any) -> Any:
        """The handle of an inspect goal that the cell has accepted."""
        return self.wait(self._goal(on_stage, fields).accepted, "the cell's answer")

    def inspect(self, on_stage: Callable[[str], object] = lambda stage: None, **fields: Any) -> Inspect.Result:
        return self.wait(self._goal(on_stage, fields).result, "the inspection", 600.0)

    def result(self, future: Any, what: str = "an answer", seconds: float = 120.0) -> Any:
        self.wait(future.done, what, seconds)
        return future.result()

    def _goal(self, on_stage: Callable[[str], object], fields: dict[str, Any]) -> Goal:
        self.wait_for_nodes(["cell"])
        return Goal(self.action, on_stage, **fields)

    def _renew_responder(self) -> None:
        """A roll call vouches only for what was made before its responder."""
        self._responder = Responder(self.node, "client")

    def _spin(self) -> None:
        while not self._closing.is_set():
            self._executor.spin_once(timeout_sec=0.5)
