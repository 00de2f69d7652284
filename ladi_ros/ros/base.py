"""What every node has: checked parameters, /diagnostics, named failures and a clean end."""

import gc
import json
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.executors import MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header

from ladi_ros.config.node_settings import Frames
from ladi_ros.config.settings import describe
from ladi_ros.errors import LadiError
from ladi_ros.msg import Capture, Document, Failure, Progress
from ladi_ros.ros import environment, internals, messages, parameters, qos
from ladi_ros.ros.roll_call import Responder

S = TypeVar("S")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class LadiNode(Node):
    responder: Responder
    settings: Any  # those in force

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        internals.widen_sockets()
        self._role = name
        self.stopping = threading.Event()
        self._conditions: dict[str, tuple[bytes, str]] = {}
        self._services_offered: set[str] = set()
        self._in_force_topic = self.create_publisher(Document, "parameters", qos.LATCHED)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.EVENTS)
        self.cell_namespace = self.get_namespace().rstrip("/")
        if name == "camera_driver":  # which runs in its camera's namespace, within the cell's
            cameras = [*(parameters.values(self).get("cameras") or ()), self.cell_namespace.rpartition("/")[2]]
            camera = next(camera for camera in cameras if f"/{self.cell_namespace}".endswith(f"/{camera}"))
            self.cell_namespace = self.cell_namespace.removesuffix(f"/{camera}")
        self.frames = parameters.declare(self, Frames, "frames").within(self.cell_namespace)
        messages.table_frame = self.frames.table

    def declare(
        self, kind: type[S], on_change: Callable[[S], object] = lambda _: 0, check: Callable[[S], object] = lambda _: 0
    ) -> S:
        """The node's settings. They are published too, so that a bag has the parameters that were in force.

        When `ros2 param set` changes a live one, `self.settings` follows and `on_change` gets them, between two hides.
        `check` can refuse settings by raising LadiError.
        """

        def publish() -> None:
            content = json.dumps(parameters.values(self), default=list).encode()
            self._in_force_topic.publish(messages.document(self.get_name(), content))

        def apply(changed: S) -> None:
            self.settings = changed
            on_change(changed)
            publish()

        self.settings = settings = parameters.declare(self, kind)
        check(settings)
        publish()
        if any(rule.live for _, _, rule in describe(settings)):
            parameters.Changes(self, settings, check, apply, f"{self.cell_namespace}/state")
        return settings

    def create_timer(self, period_s: float, callback: Callable, **options: Any) -> Any:  # type: ignore[override]
        """On the steady clock: rclpy's timers stand still when the PC's clock is set back."""
        return super().create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME), **options)

    def watch(self, about: str, period_s: float, check: Callable[[], str | None]) -> None:
        """Check a device now and periodically. What `check` says or raises is its condition."""

        def look() -> None:
            try:
                self.report(DiagnosticStatus.OK, check() or "", about)
            except LadiError as error:
                self.get_logger().warning(str(error), throttle_duration_sec=60)
                self.report(DiagnosticStatus.ERROR, str(error), about)
            timer.reset()  # looking for a lost device is slow, and must leave room for requests

        timer = self.create_timer(period_s, look)
        look()

    def join_roll_calls(self) -> None:
        self.responder = Responder(self, self._role)

    def report(self, level: bytes, text: str, about: str = "") -> None:
        """Set the condition of one part of the node. /diagnostics tells the worst of them."""
        self._conditions[about] = (level, text)

    def serve(
        self, kind: Any, name: str, handler: Callable[[Any, Any], object], diagnose: bool = True, **options: Any
    ) -> None:
        """Offer a service whose handler fills in the response. What it raises becomes the response's error.

        With `diagnose` that error is the node's condition until a call succeeds: right for devices, not for requests.
        """

        def answer(request: Any, response: Any) -> Any:
            try:
                handler(request, response)
            except Exception as error:
                response.error = self.explain(error)[1]
            if diagnose:
                self.report(DiagnosticStatus.ERROR if response.error else DiagnosticStatus.OK, response.error, name)
            return response

        self._services_offered.add(name)
        self.create_service(kind, name, answer, **options)

    def explain(self, error: Exception) -> tuple[str, str]:
        """Log an exception, and give its failure code and one line of text."""
        expected = isinstance(error, LadiError | OSError)
        text = " ".join((str(error) if expected else f"{type(error).__name__}: {error}").split()) or repr(error)
        text = text.encode(errors="replace").decode()  # file names can hold bytes that a message cannot
        self.get_logger().error(text if expected else "".join(traceback.format_exception(error)))
        return Failure.ERROR if expected else Failure.INTERNAL, text

    def close(self) -> None:
        """Leave devices safe. Called once, after the last callback, while publishing still works."""

    def publish_diagnostics(self) -> None:
        parts = dict(self._conditions)
        conditions = list(parts.values())
        worst = max((level for level, _ in conditions), default=DiagnosticStatus.OK)
        texts = dict.fromkeys(text for level, text in conditions if level == worst and text)
        name = self.get_fully_qualified_name()
        status = DiagnosticStatus(level=worst, name=name, hardware_id=name, message="; ".join(texts) or "running")
        # A call that failed is no lasting fault: only the next call could clear it.
        lasting = (parts[about] for about in parts if about not in self._services_offered)
        fault = next((text for level, text in lasting if level == DiagnosticStatus.ERROR), "")
        status.values = [KeyValue(key="instance", value=self.responder.instance), KeyValue(key="fault", value=fault)]
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))


class Stage:
    """Tells the graph how each capture fared in one stage."""

    def __init__(self, node: LadiNode, name: str) -> None:
        self._node, self._name = node, name
        self._progress = node.create_publisher(Progress, "progress", qos.EVENTS)
        self._failure = node.create_publisher(Failure, "failure", qos.EVENTS)

    @contextmanager
    def working(self, capture: Capture) -> Iterator[None]:
        """Publish Progress after the block or, if it raises, a Failure."""
        start = time.perf_counter()
        try:
            yield
        except Exception as error:
            self._publish_failure(capture, *self._node.explain(error))
        else:
            seconds = time.perf_counter() - start
            self._progress.publish(
                Progress(header=messages.header(capture), capture=capture, stage=self._name, seconds=seconds)
            )
            self._node.report(DiagnosticStatus.OK, "", self._name)

    def fail(self, capture: Capture, code: str, text: str) -> None:
        self._node.get_logger().error(text)
        self._publish_failure(capture, code, text)

    def _publish_failure(self, capture: Capture, code: str, text: str) -> None:
        self._failure.publish(messages.failure(capture, self._name, code, text))
        self._node.report(DiagnosticStatus.WARN, f"the last capture failed: {text}", self._name)


def run(
    make_node: Callable[[], LadiNode], threads: int = 1, feeds_this_pc: bool = False, overlaps_frames: bool = False
) -> int:
    """A node's main(): spin until Ctrl-C or SIGTERM. A fault at start-up is one line, and exit status 1."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    try:
        environment.prepare_dds(feeds_this_pc)
        internals.reuse_freed_memory(overlaps_frames)
        _start_ros()
        node = make_node()
    except (LadiError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        return 1
    gc.freeze()  # searching all that start-up made would stall a hide for 70 ms now and then
    node.join_roll_calls()
    executor = SingleThreadedExecutor() if threads == 1 else MultiThreadedExecutor(threads)
    executor.add_node(node)
    # A thread of its own, so that a node busy with a hide does not look dead.
    heartbeat = threading.Thread(target=_beat, args=[node])
    heartbeat.start()
    try:
        while not signals and not _is_orphan():
            executor.spin_once(timeout_sec=0.2)
            internals.let_callback_start(executor)
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # Python drops its handlers on the way out
        node.stopping.set()
        heartbeat.join()
        internals.finish_callbacks(executor)
        node.close()
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()
    return 0


def _start_ros() -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = parameters.with_plain_files(sys.argv, Path(folder))
        try:
            # rclpy's own handlers would end the context before close() could switch anything off.
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise LadiError(" ".join(str(error).split())) from error


def _is_orphan() -> bool:
    """Nodes that one of our commands started end with it, even if it is killed."""
    return os.environ.get("LADI_PARENT_PID", str(os.getppid())) != str(os.getppid())


def _beat(node: LadiNode) -> None:
    node.publish_diagnostics()
    while not node.stopping.wait(1.0):
        node.publish_diagnostics()
