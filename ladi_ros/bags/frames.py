"""A bag's frames, sorted into captures by their stamps."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ladi_ros.bags.reading import Bag, Message
from ladi_ros.bags.topics import INFO, info_topic
from ladi_ros.errors import LadiError
from ladi_ros.imaging.pairing import FrameSet, Pairing


@dataclass(frozen=True)
class Frame:
    message: Message
    stamp: int
    image: Any = None  # a view of the message's bytes
    info: Message | None = None
    fault: str = ""


def frame_sets(
    bag: Bag, topics: Mapping[str, str], announced: Iterable[int], tolerance_s: float, timeout_s: float
) -> Iterator[dict[str, Frame]]:
    """Frames by camera, as the line paired them. A set lacks the cameras whose frames are not in the bag."""
    ended: list[dict[str, Frame]] = []
    now = 0.0

    def end(frames: FrameSet, _: str = "") -> None:
        ended.extend(filter(None, [frames.frames]))

    pairing = Pairing(list(topics), tolerance_s, timeout_s, end, end, lambda: now)
    for stamp in announced:
        pairing.expect(stamp, True, math.inf)
    for camera, frame in _frames(bag, topics):
        now = frame.message.time / 1e9
        pairing.expire()
        pairing.add(camera, frame.stamp, frame)
        while ended:
            yield ended.pop(0)
    now = math.inf
    pairing.expire()
    yield from ended


def _frames(bag: Bag, topics: Mapping[str, str]) -> Iterator[tuple[str, Frame]]:
    cameras = {topic: camera for camera, topic in topics.items()}
    infos: dict[str, Message | None] = dict.fromkeys({info_topic(topic) for topic in cameras} & {*bag.topics(INFO)})
    for message in bag.messages({*cameras, *infos}):
        if message.topic in infos:
            with suppress(LadiError):  # a damaged one says nothing, and must not reach a node
                message.decoded()
                infos[message.topic] = message
            continue
        try:
            image = message.decoded()
            stamp = image.header.stamp.sec * 10**9 + image.header.stamp.nanosec
            frame = Frame(message, stamp, image, infos.get(info_topic(message.topic)))
        except LadiError as error:
            frame = Frame(message, message.time, fault=str(error))
        yield cameras[message.topic], frame
