"""Feeds the vision nodes in lock-step. No cutter interface runs beside them, so no device can be touched."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from ladi_ros.bags.frames import Frame
from ladi_ros.bags.plan import RecordedCapture
from ladi_ros.bags.replaying import Inspected, NotInspected
from ladi_ros.bags.topics import IMAGE
from ladi_ros.config.nodes import VISION
from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.msg import Failure, HideMap, TableImage
from ladi_ros.ros import handover, images, messages, qos
from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import Processes
from ladi_ros.srv import Announce

RECIPE = "replayed"
TIME_LIMIT_S = 600.0


class Feeder:
    """For nodes that are starting or running with the parameters of the captures."""

    def __init__(self, client: Client, cameras: Sequence[str]) -> None:
        self._client = client
        self._copied: dict[Path, Path] = {}  # what each of the nodes' files was last copied from
        self._capture_id = ""
        self._heard: dict[type, Any] = {}
        node = client.node
        handover.subscribe(node, TableImage, "table", self._hear)
        node.create_subscription(HideMap, "hide_map", self._hear, qos.EVENTS)
        node.create_subscription(Failure, "failure", self._hear, qos.EVENTS)
        self._frames = {name: client.publisher(Image, f"{name}/image_raw") for name in cameras}
        self._infos = {name: client.publisher(CameraInfo, f"{name}/camera_info") for name in cameras}
        client.wait_for_nodes(VISION)
        if node.count_publishers("table") > 1:
            raise LadiError(f"other nodes are at work in {node.get_namespace()}; use another ROS_DOMAIN_ID")

    def inspect(self, recorded: RecordedCapture) -> Inspected:
        self._send(recorded)
        heard = self._heard
        self._client.wait(lambda: Failure in heard or len(heard) == 2, f"the result of {recorded.stem}", TIME_LIMIT_S)
        if Failure in heard:
            raise NotInspected(f"{heard[Failure].stage}: {heard[Failure].text}")
        table = heard.pop(TableImage)
        placement = messages.placement_from_message(table.placement)
        return Inspected(messages.hide_map_from_message(heard[HideMap]), images.to_bgr(table.image), placement)

    def _send(self, recorded: RecordedCapture) -> None:
        stamp = Time(nanoseconds=max(recorded.job.stamp, 0)).to_msg()
        frames = {name: _image(frame, Header(stamp=stamp, frame_id=name)) for name, frame in recorded.frames.items()}
        self._copy(recorded.recipe, Path(recorded.parameters["segmentation"]["recipes"], f"{RECIPE}.recipe"))
        if reference := recorded.parameters["preprocessing"].get("reference"):
            self._copy(recorded.reference, Path(reference))
        capture = messages.new_capture(stamp, hide_id=recorded.stem, recipe=RECIPE if recorded.recipe else "")
        self._capture_id, self._heard = capture.id, {}
        for name, frame in recorded.frames.items():
            if frame.info:
                self._infos[name].publish(frame.info.raw)
        self._client.call(Announce, "expect_frames", capture=capture, time_limit=TIME_LIMIT_S)
        for name in self._frames:
            handover.publish(self._client.node, self._frames[name], frames.pop(name))

    def _copy(self, source: Path | None, target: Path) -> None:
        if source and source != self._copied.get(target):
            write_whole(target, source.read_bytes())
            self._copied[target] = source

    def _hear(self, message: TableImage | HideMap | Failure) -> None:
        if message.capture.id == self._capture_id:
            self._heard.setdefault(type(message), message)


@contextmanager
def private_nodes(
    folder: Path, replaced: Mapping[str, Sequence[str]]
) -> Iterator[Callable[[RecordedCapture], Inspected]]:
    """Inspect on a private domain, with our nodes or the commands that replace them.

    They start anew where the recorded cell's setup changed.
    """
    feeder, parameters = None, None
    with ExitStack() as running:

        def inspect(recorded: RecordedCapture) -> Inspected:
            nonlocal feeder, parameters
            if feeder is None or recorded.parameters != parameters:
                running.close()
                # The namespace keeps us apart even from a cell that happens to use the same domain.
                processes = running.enter_context(Processes(folder / "logs", f"replay_{os.getpid()}"))
                for name in VISION:
                    processes.start(name, recorded.parameters[name], command=replaced.get(name, ()))
                client = running.enter_context(Client(processes.namespace, processes.domain, processes.check))
                feeder, parameters = Feeder(client, list(recorded.frames)), recorded.parameters
            return feeder.inspect(recorded)

        yield inspect


def _image(frame: Frame, header: Header) -> Image:
    """The frame in its own encoding, unless it is compressed or has two planes."""
    try:
        if frame.message.kind != IMAGE or frame.image.encoding in images.TWO_PLANES:
            return images.to_message(images.to_bgr(frame.image), header)
        samples = images.to_array(frame.image)
    except LadiError as error:
        raise NotInspected(str(error)) from error
    image = images.to_message(samples.view(samples.dtype.newbyteorder("=")), header, frame.image.encoding)
    image.is_bigendian = frame.image.is_bigendian
    return image
