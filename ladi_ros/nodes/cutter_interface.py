"""Records every capture, and takes ready hides to the cutter."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup

from ladi_ros import msg, srv
from ladi_ros.errors import LadiError
from ladi_ros.export.formats import writers
from ladi_ros.ros import handover, messages, qos, transforms
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.ros.failure_words import failure_words
from ladi_ros.ros.store_messages import capture_of, record_of
from ladi_ros.ros.store_orphans import Orphans
from ladi_ros.ros.store_services import StoreServices
from ladi_ros.ros.store_tables import Tables
from ladi_ros.store.cutter_settings import CutterSettings
from ladi_ros.store.dispatch import Dispatch
from ladi_ros.store.record import HELD, SENDING, Record

DELIVERY = msg.Progress.DELIVERY
CELL_GONE = "the cell stopped during the inspection"


class CutterInterface(LadiNode):
    def __init__(self) -> None:
        super().__init__("cutter_interface")
        self.settings = settings = self.declare(CutterSettings)
        profile = settings.cutter_profile()
        writers()
        transforms.publish_cutter(self, profile)
        self._link = settings.open_link()
        if settings.link == "hot_folder" and settings.makes_hot_folder:
            settings.hot_folder.mkdir(parents=True, exist_ok=True)
        if settings.link == "hot_folder" and settings.first_start:  # later, hides wait for a share that is away
            self._link.check()
        self._dispatch = Dispatch(settings, self._link, profile)
        self._tables = Tables(self._dispatch.is_open)
        self._faults: dict[str, str] = {}
        self._orphans = Orphans(self)

        self._outcomes = self.create_publisher(msg.Outcome, "outcome", qos.EVENTS)
        # Each has a thread of its own, so that a goal never queues behind frames that nobody asked for.
        arrivals, unasked = MutuallyExclusiveCallbackGroup(), MutuallyExclusiveCallbackGroup()
        handover.subscribe(self, msg.TableImage, "table", self._tables.add, callback_group=arrivals)
        self.create_subscription(msg.HideMap, "hide_map", self._on_hide_map, qos.EVENTS, callback_group=unasked)
        self.create_subscription(msg.Failure, "failure", self._on_failure, qos.EVENTS)
        for topic in ("calibration", "recipe"):
            self.create_subscription(msg.Document, topic, self._on_document, qos.LATCHED)
        StoreServices(self, self._dispatch, self._link.needs_operator)
        self.serve(srv.Announce, "open_hide", self._open)
        self.serve(srv.Deliver, "deliver", self._deliver, diagnose=False)
        self.create_timer(settings.retry_period_s, lambda: self._guarded("store", self._tick))
        self.create_timer(1.0, lambda: self._guarded("cell", self._watch_cell))
        self._dispatch.delivery.retry()

    def close(self) -> None:
        self._dispatch.close()
        self._link.close()

    def _open(self, request: srv.Announce.Request, _: srv.Announce.Response) -> None:
        self._tell_faults()  # before a new hide clears them
        self._dispatch.open(record_of(request.capture), request.time_limit)

    def _deliver(self, request: srv.Deliver.Request, response: srv.Deliver.Response) -> None:
        self._dispatch.opened(request.hide_map.capture.id)
        response.outcome = self._end(request.hide_map, self._dispatch.deliver, has_goal=True)
        response.error = response.outcome.failure.text

    def _on_hide_map(self, message: msg.HideMap) -> None:
        def file_unless_opened() -> None:
            if not self._dispatch.knows(message.capture.id):
                self._end(message, self._dispatch.file, has_goal=False)

        self._guarded("store", file_unless_opened)

    def _end(self, message: msg.HideMap, act: Callable[..., tuple[Record, list[Path]]], has_goal: bool) -> msg.Outcome:
        capture = message.capture
        try:
            record, files = act(
                record_of(capture),
                messages.hide_map_from_message(message),
                partial(self._tables.take, capture, has_goal),
            )
        except Exception as error:
            return self._fail(messages.failure(capture, DELIVERY, *self.explain(error)))
        state = msg.Outcome.PENDING if record.state == SENDING else record.state
        outcome = msg.Outcome(
            header=messages.header(capture), capture=capture, state=state, files=list(map(str, files))
        )
        if state == HELD and (hide_map := self._dispatch.database.hide_map(capture.id)):
            outcome.reasons = [messages.reason_to_message(reason) for reason in hide_map.reasons]
        self._outcomes.publish(outcome)
        self.get_logger().info(f"hide {record.name!r}: {state}")
        self._tell_faults()
        return outcome

    def _on_failure(self, failure: msg.Failure) -> None:
        if not failure.capture.image_only:
            self._guarded("store", lambda: self._fail(failure))

    def _fail(self, failure: msg.Failure) -> msg.Outcome:
        capture = failure.capture
        self._tables.drop(capture)
        outcome = msg.Outcome(header=failure.header, capture=capture, state=msg.Outcome.FAILED, failure=failure)
        if self._dispatch.fail(record_of(capture), failure_words(failure)):
            self._outcomes.publish(outcome)
        return outcome

    def _on_document(self, document: msg.Document) -> None:
        self._guarded(
            "documents", lambda: self._dispatch.result_writer.image_store.keep_document(bytes(document.content))
        )

    def _tick(self) -> None:
        for record in self._dispatch.overdue():
            self._fail(messages.failure(capture_of(record), DELIVERY, msg.Failure.TIMEOUT, "no result came in time"))
        self._dispatch.delivery.retry()

    def _watch_cell(self) -> None:
        if (capture := self._orphans.look()) and self._dispatch.is_open(capture.id):
            self._fail(messages.failure(capture, DELIVERY, msg.Failure.UNAVAILABLE, CELL_GONE))
        self._tell_faults()

    def _tell_faults(self) -> None:
        """Those of the work in the background, each logged once."""
        for about, level, fault in (
            ("link", DiagnosticStatus.ERROR, self._dispatch.delivery.fault),
            ("files", DiagnosticStatus.WARN, self._dispatch.result_writer.stuck or self._dispatch.result_writer.fault),
        ):
            if fault and fault != self._faults.get(about):
                self.get_logger().error(fault)
            self._faults[about] = fault
            self.report(level if fault else DiagnosticStatus.OK, fault, about)

    def _guarded(self, about: str, work: Callable[[], object]) -> None:
        try:
            work()
        except (LadiError, OSError) as error:
            self.report(DiagnosticStatus.ERROR, self.explain(error)[1], about)
        else:
            self.report(DiagnosticStatus.OK, "", about)


def main() -> int:
    return run(CutterInterface, threads=7, overlaps_frames=True)
