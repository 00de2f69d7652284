"""All conversion between image messages and arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ladi_ros.errors import LadiError
from ladi_ros.imaging.picture import to_8_bits
from ladi_ros.ros import handover, internals, qos
from ladi_ros.ros.base import LadiNode

COLOURS = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
}
# For each encoding: bytes a sample, samples a pixel, and OpenCV's conversion to BGR.
ENCODINGS = {
    **{f"{name}{8 * size}": (size, *colour) for name, colour in COLOURS.items() for size in (1, 2)},
    **{
        f"{8 * size}UC{COLOURS[name][0]}": (size, *COLOURS[name]) for name in ("mono", "bgr", "bgra") for size in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
}
TWO_PLANES = ("nv12", "nv21")  # half as many rows of colour follow those of brightness


def to_array(message: Image) -> np.ndarray:
    """The samples (rows, columns) or (rows, columns, channels) as they are, without padding or a copy."""
    if message.encoding not in ENCODINGS:
        raise LadiError(f"images of encoding {message.encoding!r} are unsupported")
    size, channels, _ = ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if message.encoding in TWO_PLANES:
        # Some drivers' step is a row's share of both planes.
        height, step = (
            height * 3 // 2,
            step * 2 // 3 if len(message.data) == height * step >= 1.5 * height * width else step,
        )
    if not height or not width or step < width * channels * size or len(message.data) < height * step:
        raise LadiError(
            f"a {width} × {height} {message.encoding} image with rows of {step} bytes "
            f"cannot be read from {len(message.data)} bytes"
        )
    sample = np.dtype(f"{'>' if message.is_bigendian else '<'}u{size}")
    array: np.ndarray = np.ndarray((height, width, channels), sample, message.data, 0, (step, channels * size, size))
    return array[..., 0] if channels == 1 else array


def to_bgr(message: Image | CompressedImage) -> np.ndarray:
    """(rows, columns, BGR) of uint8. For bgr8 it shares the message's memory."""
    if hasattr(message, "format"):
        array, conversion = _decompress(message)
    else:
        array, conversion = to_array(message), ENCODINGS[message.encoding][2]
    if array.itemsize == 2:
        array = to_8_bits(array)
    try:
        return np.ascontiguousarray(array) if conversion is None else cv2.cvtColor(array, conversion)
    except cv2.error as error:
        raise LadiError(f"an image of {array.shape[1]} × {array.shape[0]} pixels does not fit its encoding") from error


def to_message(array: np.ndarray, header: Header, encoding: str | None = None) -> Image:
    """A message that shares the array's memory: leave the array alone until it is published."""
    array = np.ascontiguousarray(array)
    height, width = array.shape[:2]
    encoding = encoding or f"{'mono' if array.ndim == 2 else 'bgr'}{8 * array.itemsize}"
    message = Image(header=header, height=height, width=width, encoding=encoding, step=array.nbytes // height)
    internals.share_data(message, array.data)
    return message


class View:
    """A plain image topic for RViz and other packages, which costs nothing while nobody subscribes."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(Image, topic, qos.FRAMES)

    @property
    def watched(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def show(self, image: Image) -> None:
        if self.watched:
            self._publisher.publish(image)


def subscribe_to_camera(
    node: LadiNode, kind: Any, topic: str, callback: Callable, depth: int = qos.FRAMES.depth, **options: Any
) -> None:
    """Reliably if the publisher allows. Most camera drivers are best-effort, which a reliable reader never hears."""

    def accept_best_effort(_: object) -> None:
        node.destroy_subscription(reliable)
        profile = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(kind, topic, callback, profile, **options)
        text = f"{topic} is published best-effort, so its messages can be lost unnoticed; publish it reliably"
        node.get_logger().warning(text)
        node.report(DiagnosticStatus.WARN, text, topic)

    handed_over = kind is Image and not options.get("raw")
    events = SubscriptionEventCallbacks(incompatible_qos=accept_best_effort)
    subscribe: Any = partial(handover.subscribe, node) if handed_over else node.create_subscription
    reliable = subscribe(kind, topic, callback, QoSProfile(depth=depth), event_callbacks=events, **options)


def _decompress(message: CompressedImage) -> tuple[np.ndarray, int | None]:
    """image_transport's format reads "ORIGINAL; CODEC compressed STORED". Colour is stored as BGR, and Bayer raw."""
    data = np.frombuffer(message.data, np.uint8)
    array = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
    if array is None or array.dtype not in (np.uint8, np.uint16):
        raise LadiError(f"a compressed image of format {message.format!r} cannot be decoded")
    if array.ndim == 3:
        return array, ENCODINGS[f"8UC{array.shape[2]}"][2]
    original = message.format.split(";")[0].strip()
    return array, ENCODINGS[original if original.startswith("bayer") and original in ENCODINGS else "mono8"][2]
