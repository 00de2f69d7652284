"""The class mask and the table image to the hide map: outline, holes and graded zones."""

from visualization_msgs.msg import MarkerArray

from ladi_ros import inspection
from ladi_ros.config.node_settings import PostprocessingSettings
from ladi_ros.export.overlay import draw_overlay
from ladi_ros.msg import Capture, ClassMask, Failure, HideMap, Progress, TableImage
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.base import LadiNode, Stage, run
from ladi_ros.ros.joining import Joining
from ladi_ros.ros.markers import to_markers


class Postprocessing(LadiNode):
    def __init__(self) -> None:
        super().__init__("postprocessing")
        self._settings = self.declare(PostprocessingSettings)
        self._stage = Stage(self, Progress.POSTPROCESSING)
        self._joining = Joining(self._settings.wait_s, self._map, self._lost)
        self.create_subscription(TableImage, "table", self._hear, qos.FRAMES)
        self.create_subscription(ClassMask, "classes", self._hear, qos.FRAMES)
        self.create_subscription(Progress, "progress", self._hear, qos.EVENTS)
        self.create_subscription(Failure, "failure", self._hear, qos.EVENTS)
        self.create_timer(1.0, self._joining.expire)
        self._maps = self.create_publisher(HideMap, "hide_map", qos.EVENTS)
        self._markers = self.create_publisher(MarkerArray, "markers", qos.EVENTS)
        self._overlay = images.View(self, "overlay")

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
            reasons = tuple(messages.reason_from_message(reason) for reason in classes.reasons)
            found = inspection.Segmentation(images.to_array(classes.image), reasons)
            hide_map = inspection.map_hide(image, found, placement, self._settings.margin_mm)
            message = messages.hide_map_to_message(hide_map, classes.capture)
            self._maps.publish(message)
            try:
                if self._markers.get_subscription_count():
                    self._markers.publish(to_markers(message))
                if self._overlay.watched:
                    self._overlay.show(images.to_message(draw_overlay(hide_map, image, placement), table.header))
            except Exception as error:  # the map is out, so this is no failure of the capture
                self.explain(error)


def main() -> int:
    return run(Postprocessing)
