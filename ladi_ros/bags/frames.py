"""A bag's frames, sorted into captures by their stamps."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ladi_ros.bags.reading import Bag, Message
from ladi_ros.bags.topics import INFO, info_topic
from ladi_ros.errors import LadiError

MOST_WAITING = 8  # of each camera: frames are large


@dataclass(frozen=True)
class Frame:
    message: Message
    stamp: int
    image: Any = None  # a view of the message's bytes
    info: Message | None = None
    fault: str = ""


def frame_sets(bag: Bag, topics: Mapping[str, str], tolerance_s: float) -> Iterator[dict[str, Frame]]:
    """Each frame is in exactly one set, by its camera. A set lacks the cameras whose frames are not in the bag."""
    queues: dict[str, deque[Frame]] = {camera: deque() for camera in topics}
    last = -1
    for arrival in chain(_frames(bag, topics), [None]):
        if arrival:
            queues[arrival[0]].append(arrival[1])
        while cameras := _next_set(queues, last, tolerance_s * 1e9, more_may_come=bool(arrival)):
            last = queues[cameras[0]][0].stamp
            yield {camera: queues[camera].popleft() for camera in cameras}


def _next_set(queues: dict[str, deque[Frame]], last: int, tolerance: float, more_may_come: bool) -> list[str]:
    """The cameras whose first frames make the next capture, oldest first. None while that is not yet known."""
    stamps = {camera: queue[0].stamp for camera, queue in queues.items() if queue}
    # A stamp that is not past the last capture's starts the bag's next loop, and so comes later.
    cameras = sorted(stamps, key=lambda camera: (stamps[camera] <= last, stamps[camera]))
    if not cameras:
        return []
    oldest, newest = stamps[cameras[0]], stamps[cameras[-1]]
    following = [frame.stamp for frame in queues[cameras[0]]][1:2]
    can_wait = more_may_come and max(map(len, queues.values())) <= MOST_WAITING
    # A repeated stamp is a new capture, whose frames must not complete an earlier one.
    if len(cameras) < len(queues) and can_wait and following != [oldest]:
        return []
    gap = abs(newest - oldest)
    if 0 < gap <= tolerance and can_wait and not following:
        return []  # the oldest frame's successor may be the better partner
    if gap <= tolerance and not (following and abs(newest - following[0]) < gap):
        return cameras
    return [camera for camera in cameras if abs(stamps[camera] - oldest) <= min(tolerance, gap / 2)]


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
