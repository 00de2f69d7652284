"""Large images between our nodes on one PC, in shared memory. DDS would copy each one five times for every reader.

The message still travels on its topic, but without its pixels. Those go ahead as a file descriptor, over a Unix socket
that is named after the subscription. The kernel frees them with their last reader, so a crash leaves nothing behind.
If any subscriber has no such socket (another package's, or one on another PC), all get the whole message.
"""

import copy
import mmap
import os
import socket
import uuid
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from ladi_ros.ros import internals, qos

HANDED_OVER = " handed over as "  # between the encoding and the ticket, so that nobody can misread such an image
PATIENCE_S = 5.0  # with a publisher that has connected, and is still copying


def publish(node: Node, publisher: Any, message: Any) -> None:
    """`message` is an Image, or has one as `image`. It is left as it is."""
    readers = _readers(node, publisher.topic_name)
    if readers and len(_image_of(message).data):
        with suppress(OSError):
            light = _handed_over(message, readers)
            # Asked last, since a subscriber may have come during the copy.
            if publisher.get_subscription_count() <= len(readers) and _readers(node, publisher.topic_name) == readers:
                message = light
    publisher.publish(message)


def subscribe(
    node: Node, kind: Any, topic: str, callback: Callable, profile: QoSProfile = qos.FRAMES, **options: Any
) -> Any:
    """As `create_subscription`. The callback always gets a whole message, whose image's `data` is some buffer."""

    def receive(message: Any) -> None:
        inbox.restore(_image_of(message))
        callback(message)

    inbox, name = _Inbox(profile.depth), node.resolve_topic_name(topic)
    earlier = _readers(node, name)
    subscription = node.create_subscription(kind, topic, receive, profile, **options)
    # rclpy does not tell a subscription's identity.
    new = [one for one, owner in _readers(node, name).items() if owner == node.get_name() and one not in earlier]
    if len(new) == 1:
        inbox.open(new[0])
    return subscription


class _Inbox:
    def __init__(self, depth: int) -> None:
        self._depth, self._listener = depth, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._waiting: dict[str, mmap.mmap] = {}

    def open(self, address: str) -> None:
        with suppress(OSError):
            self._listener.bind(address)
            self._listener.listen(self._depth)  # a reader that hangs must not gather pictures
            self._listener.setblocking(False)

    def restore(self, image: Any) -> None:
        """An image whose pixels are lost stays empty, and is refused by whoever reads it."""
        with suppress(OSError):
            while True:
                self._accept()
        image.encoding, _, ticket = image.encoding.partition(HANDED_OVER)
        while ticket in self._waiting:  # DDS has dropped the messages of any earlier ones
            pixels = self._waiting.pop(next(iter(self._waiting)))
            internals.share_data(image, memoryview(pixels))
        self._waiting = dict(list(self._waiting.items())[-self._depth - 1 :])

    def _accept(self) -> None:
        with self._listener.accept()[0] as connection:
            connection.settimeout(PATIENCE_S)
            ticket, descriptors, *_ = socket.recv_fds(connection, 64, 1)
        for descriptor in descriptors:
            with os.fdopen(descriptor, "rb") as file:
                self._waiting[ticket.decode()] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _handed_over(message: Any, readers: Collection[str]) -> Any:
    """Send the pixels to every reader, and give the message without them."""
    ticket, image = uuid.uuid4().hex, copy.copy(_image_of(message))
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)) for _ in readers]
        for connection, reader in zip(connections, readers, strict=True):
            connection.setblocking(False)
            connection.connect(reader)
        with os.fdopen(os.memfd_create("ladi_image"), "wb") as file:
            file.write(image.data)
            file.flush()
            for connection in connections:
                socket.send_fds(connection, [ticket.encode()], [file.fileno()])
    image.data, image.encoding = b"", f"{image.encoding}{HANDED_OVER}{ticket}"
    if not hasattr(message, "image"):
        return image
    (message := copy.copy(message)).image = image
    return message


def _image_of(message: Any) -> Any:
    return getattr(message, "image", message)


def _readers(node: Node, topic: str) -> dict[str, str]:
    """Each subscription's socket, and its node's name. An abstract socket needs no file, and ends with its process."""
    found = node.get_subscriptions_info_by_topic(topic)
    return {f"\0ladi_ros/images/{bytes(one.endpoint_gid).hex()}": one.node_name for one in found}
