"""A camera that another package's ROS driver runs."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger

from ladi_ros.devices.cameras.interface import CameraFault, Frame, Scene
from ladi_ros.devices.cameras.settings import ENCODINGS, CameraSettings
from ladi_ros.errors import LadiError
from ladi_ros.ros import environment, images, messages

TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
OTHER_CLOCK_S = 30.0  # a stamp that is older when its frame arrives is on another clock, or unset
FRAMES_IN_A_DRIVER = 2  # that may have been exposed already, but not published
DISCOVERY_S = 10.0


class TopicCamera:
    """It has a node of its own, which spins only while a frame is wanted. So commands can use it as nodes do."""

    def __init__(self, settings: CameraSettings, namespace: str) -> None:
        self.settings = settings
        self._node, self._executor = environment.private_node(
            "_camera_reader", namespace=namespace, start_parameter_services=False
        )
        self._discovered_by = time.monotonic() + DISCOVERY_S
        try:
            self._topic = self._node.resolve_topic_name(settings.topic)
            service = settings.trigger_service
            self._trigger = self._node.create_client(Trigger, service) if service else None
        except (ValueError, RuntimeError) as error:
            raise LadiError(f"topic or trigger_service is no ROS name: {str(error).splitlines()[0]}") from None
        if self._topic == self._node.resolve_topic_name("image_raw"):
            raise LadiError(f"camera_driver itself publishes {self._topic}; give the other driver another namespace")
        self._subscription: Any = None
        self._came: list[Any] = []

    def expose(self, scene: Scene) -> Frame:
        settings = self.settings
        self._discovered_by = max(self._discovered_by, time.monotonic() + settings.timeout_s)
        self.check()
        self._executor.spin_once(timeout_sec=0)  # takes the one frame that may be waiting
        self._came.clear()
        since, count = self._now(), 0
        limit_s = settings.timeout_s + (settings.exposure_ms + settings.latency_ms) / 1e3
        deadline = time.monotonic() + limit_s
        if self._trigger:
            self._call(self._trigger, deadline)
        while self._wait(lambda: self._came, deadline):
            count += 1
            if self._is_fresh(message := self._came.pop(0), since, count):
                return _frame(message)
            if count <= FRAMES_IN_A_DRIVER:
                deadline = time.monotonic() + limit_s
        if count:
            raise CameraFault(
                f"every frame on {self._topic} is stamped too early: it is frozen, or its clock is behind"
            )
        raise CameraFault(f"no frame came on {self._topic} within {limit_s:.1f} s")

    def check(self) -> str:
        if not self._wait(lambda: self._node.count_publishers(self._topic), self._discovered_by):
            raise CameraFault(f"nothing publishes {self._topic}")
        if self._trigger and not self._wait(self._trigger.service_is_ready, self._discovered_by):
            raise CameraFault(f"nothing serves {self._trigger.srv_name}")
        self._subscribe()
        return self._topic

    def close(self) -> None:
        """The subscription stays: a triggered camera's one frame would be lost while a new one connects."""

    def _subscribe(self) -> None:
        """To what the driver offers now, which may differ after its restart."""
        offers = self._node.get_publishers_info_by_topic(self._topic)
        if not (kinds := [TYPES[offer.topic_type] for offer in offers if offer.topic_type in TYPES]):
            raise CameraFault(f"{self._topic} is neither an Image nor a CompressedImage")
        reliable = all(offer.qos_profile.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if old := self._subscription:
            if (old.msg_type, old.qos_profile.reliability) == (kinds[0], reliability):
                return
            self._node.destroy_subscription(old)
        profile = QoSProfile(depth=1, reliability=reliability)
        self._subscription = self._node.create_subscription(kinds[0], self._topic, self._came.append, profile)

    def _call(self, trigger: Any, deadline: float) -> None:
        answer = trigger.call_async(Trigger.Request())
        if not self._wait(answer.done, deadline):
            trigger.remove_pending_request(answer)
            raise CameraFault(f"{trigger.srv_name} did not answer")
        if not answer.result().success:
            raise CameraFault(f"{trigger.srv_name} failed: {answer.result().message}")

    def _is_fresh(self, message: Any, since: float, count: int) -> bool:
        """Whether the exposure of the count-th frame to arrive began after `since`, in seconds on our clock."""
        stamp, now = messages.nanoseconds(message.header.stamp) / 1e9, self._now()
        if not now - OTHER_CLOCK_S < stamp <= now:
            return bool(self._trigger) or count > FRAMES_IN_A_DRIVER
        return stamp >= since + (0 if self._trigger else (self.settings.exposure_ms + self.settings.latency_ms) / 1e3)

    def _now(self) -> float:
        return self._node.get_clock().now().nanoseconds / 1e9

    def _wait(self, condition: Callable[[], object], deadline: float) -> bool:
        while not condition() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.05)
        return bool(condition())


def _frame(message: Image | CompressedImage) -> Frame:
    """Bayer data stays as it is, at a third of the size."""
    if isinstance(message, Image) and message.encoding in ENCODINGS.values():
        return Frame(images.to_array(message), message.encoding)
    return Frame(images.to_bgr(message))
