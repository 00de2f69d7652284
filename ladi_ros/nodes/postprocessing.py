"""The class mask and the table image to the hide map: outline, holes and graded zones."""

import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from visualization_msgs.msg import MarkerArray

from ladi_ros import hide, inspection
from ladi_ros.config.node_settings import PostprocessingSettings
from ladi_ros.export.overlay import draw_overlay
from ladi_ros.inspection.second_look import second_look
from ladi_ros.msg import Capture, ClassMask, Failure, HideMap, Progress, TableImage
from ladi_ros.ros import handover, images, messages, qos
from ladi_ros.ros.base import LadiNode, Stage, run
from ladi_ros.ros.joining import Joining
from ladi_ros.ros.markers import to_markers

MOST_WAITING = 2  # searches for suspects, each of which keeps a table image in memory


class Postprocessing(LadiNode):
    def __init__(self) -> None:
        super().__init__("postprocessing")
        self.settings: PostprocessingSettings = self.declare(PostprocessingSettings)
        self._stage = Stage(self, Progress.POSTPROCESSING)
        self._joining = Joining(self.settings.wait_s, self._map, self._lost)
        handover.subscribe(self, TableImage, "table", self._hear)
        handover.subscribe(self, ClassMask, "classes", self._hear)
        self.create_subscription(Progress, "progress", self._hear, qos.EVENTS)
        self.create_subscription(Failure, "failure", self._hear, qos.EVENTS)
        self.create_timer(1.0, self._joining.expire)
        self._maps = self.create_publisher(HideMap, "hide_map", qos.EVENTS)
        self._suspects = self.create_publisher(HideMap, "suspects", qos.EVENTS)
        self._searcher, self._drops = ThreadPoolExecutor(1), itertools.count(1)
        self._waiting: list[tuple[Capture, Future[None]]] = []
        self._markers = self.create_publisher(MarkerArray, "markers", qos.EVENTS)
        self._overlay = images.View(self, "overlay")

    def close(self) -> None:
        for capture, future in self._waiting:
            if future.cancel():
                self._dropped(capture, "the node was stopped")
        self._searcher.shutdown()

    def _hear(self, message: TableImage | ClassMask | Progress | Failure) -> None:
        if isinstance(message, TableImage):
            self._joining.add(message.capture, table=message)
        elif isinstance(message, ClassMask):
            self._joining.add(message.capture, classes=message)
        elif isinstance(message, Failure):
            self._joining.forget(message.capture)
        elif message.stage == Progress.PREPROCESSING and not message.capture.image_only:
            self._joining.add(message.capture)

    def _lost(self, capture: Capture, text: str) -> None:
        self._stage.fail(capture, Failure.DROPPED, text)

    def _map(self, table: TableImage, classes: ClassMask) -> None:
        with self._stage.working(classes.capture):
            image, placement = images.to_bgr(table.image), messages.placement_from_message(table.placement)
            reasons = tuple(messages.reason_from_message(reason) for reason in (*table.reasons, *classes.reasons))
            found = inspection.Segmentation(images.to_array(classes.image), reasons)
            settings = self.settings
            limits = inspection.Limits(settings.smallest_hide_m2, settings.largest_hide_m2, settings.coarsest_mm_per_px)
            hide_map = inspection.map_hide(image, found, placement, settings.margin_mm, limits)
            search = partial(second_look, hide_map, image, placement, settings.suspects, settings.margin_mm)
            if settings.suspects in ("zone", "hold"):
                hide_map = search()
            message = messages.hide_map_to_message(hide_map, classes.capture)
            self._maps.publish(message)
            if settings.suspects == "show" and self._suspects.get_subscription_count():
                self._queue(search, classes.capture)
            try:
                if self._markers.get_subscription_count():
                    self._markers.publish(to_markers(message))
                if self._overlay.watched:
                    self._overlay.show(images.to_message(draw_overlay(hide_map, image, placement), table.header))
            except Exception as error:  # the map is out, so this is no failure of the capture
                self.explain(error)

    def _queue(self, search: Callable[[], hide.HideMap], capture: Capture) -> None:
        """The next hide must not wait, nor pictures pile up. The oldest search gives way, but a goal's last."""
        self._waiting.append((capture, self._searcher.submit(self._show_suspects, search, capture)))
        self._waiting = [(one, future) for one, future in self._waiting if not (future.running() or future.done())]
        if len(self._waiting) > MOST_WAITING:
            capture, future = loser = min(self._waiting, key=lambda entry: bool(entry[0].hide_id or entry[0].locate))
            self._waiting.remove(loser)
            if future.cancel():
                self._dropped(capture, "hides came faster than they could be searched")

    def _show_suspects(self, search: Callable[[], hide.HideMap], capture: Capture) -> None:
        try:
            self._suspects.publish(messages.hide_map_to_message(search(), capture))
        except Exception as error:
            self._dropped(capture, self.explain(error)[1])

    def _dropped(self, capture: Capture, why: str) -> None:
        name = f"hide {capture.hide_id}" if capture.hide_id else f"capture {capture.id}"
        self.get_logger().warning(f"{name} was not searched for suspects: {why}")
        self.report(DiagnosticStatus.WARN, f"dropped searches for suspects: {next(self._drops)}, last {name}", "search")


def main() -> int:
    return run(Postprocessing)
