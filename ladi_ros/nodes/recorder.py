"""Records the cell as a bag: raw frames, results, and the calibration, recipes and parameters in force."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image

from ladi_ros import msg
from ladi_ros.bags.recording import FILES, STORED_MAP
from ladi_ros.bags.settings import RecorderSettings
from ladi_ros.bags.writing import BagWriter, Topic
from ladi_ros.errors import LadiError
from ladi_ros.ros import images, qos
from ladi_ros.ros.base import LadiNode, run

EVENTS = {
    "progress": msg.Progress,
    "hide_map": msg.HideMap,
    "failure": msg.Failure,
    "outcome": msg.Outcome,
    "hide_changes": msg.HideRecord,
    STORED_MAP: msg.Document,
}
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # every node publishes `parameters`
FRAMES_WAITING = 4  # for a slow disk
QUIET_S, LONGEST_DRAIN_S = 0.3, 10.0


class Recorder(LadiNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        settings = self.declare(RecorderSettings)
        definitions = Path(get_package_share_directory("ladi_ros")) / "msg"
        self._bag = BagWriter(settings, definitions)
        self._last_heard = time.monotonic()
        self.report(DiagnosticStatus.OK, f"recording to {settings.bag}")
        of_cameras = [f"{camera}/parameters" for camera in settings.cameras]
        for name in (*FILES, "parameters", *of_cameras):
            self._record(msg.Document, name, LATCHED, self._write_document)
        self._record(msg.LightState, "lights", LATCHED, self._bag.write_document)
        for camera in settings.cameras:
            self._record_camera(CameraInfo, f"{camera}/camera_info", self._bag.write)
            self._record_camera(Image, f"{camera}/image_raw", self._bag.write_frame)
        for name, kind in EVENTS.items():
            self._record(kind, name, qos.EVENTS, self._bag.write)

    def close(self) -> None:
        """What has been sent still belongs in the bag."""
        start = self._last_heard = time.monotonic()
        while self.executor and (now := time.monotonic()) < min(self._last_heard + QUIET_S, start + LONGEST_DRAIN_S):
            self.executor.spin_once(timeout_sec=self._last_heard + QUIET_S - now)
        self._guarded(self._bag.close)

    def _record(self, kind: Any, name: str, profile: QoSProfile, write: Callable) -> None:
        latched = profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        self.create_subscription(kind, name, self._writer(kind, name, write, latched), profile, raw=True)

    def _record_camera(self, kind: Any, name: str, write: Callable) -> None:
        images.subscribe_to_camera(self, kind, name, self._writer(kind, name, write), FRAMES_WAITING, raw=True)

    def _writer(self, kind: Any, name: str, write: Callable, latched: bool = False) -> Callable[[bytes], None]:
        # Without the cell's namespace: a bag is the same wherever it was recorded.
        topic = Topic(f"/{name}", f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}", latched)
        return lambda raw: self._guarded(partial(write, topic, raw))

    def _write_document(self, topic: Topic, raw: bytes) -> None:
        node = deserialize_message(raw, msg.Document).name if topic.name.endswith("/parameters") else ""
        self._bag.write_document(topic, raw, node)

    def _guarded(self, work: Callable[[], None]) -> None:
        """A disk that fails stops the recording, and never the cell."""
        try:
            work()
        except (LadiError, OSError) as error:
            self.get_logger().error(str(error), throttle_duration_sec=10)
            self.report(DiagnosticStatus.ERROR, str(error), "disk")
        else:
            self.report(DiagnosticStatus.OK, "", "disk")
        self._last_heard = time.monotonic()


def main() -> int:
    return run(Recorder)
