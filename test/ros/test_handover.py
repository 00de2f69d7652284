"""Images between two nodes of this process, which are apart as those of two processes are."""

import os
from pathlib import Path

import numpy as np
import pytest
from ladi_ros.msg import Capture, TableImage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.errors import LadiError
from ladi_ros.ros import handover, images, qos


def picture(level):
    return np.arange(level, level + 60, dtype=np.uint8).reshape(4, 5, 3)


def table(level):
    return TableImage(capture=Capture(id=str(level)), image=images.to_message(picture(level), Header()))


def shared_files():
    links = [link for link in Path("/proc/self/fd").iterdir() if link.is_symlink()]
    return [link for link in links if link.is_symlink() and "ladi_image" in str(link.readlink())]


def is_shared(image):
    return isinstance(image.data, memoryview)


def test_our_readers_get_the_pixels_without_dds_and_each_may_change_its_own(graph):
    one, other, sent = [], [], table(7)
    for heard in (one, other):
        handover.subscribe(graph.node, TableImage, "table", heard.append)
    handover.publish(graph.node, graph.publisher(TableImage, "table", subscribers=2), sent)
    graph.wait(lambda: one and other)

    assert is_shared(one[0].image) and (one[0].capture.id, one[0].image.encoding) == ("7", "bgr8")
    images.to_bgr(one[0].image)[:] = 0
    assert np.array_equal(images.to_bgr(other[0].image), picture(7))
    assert np.array_equal(images.to_bgr(sent.image), picture(7))
    one.clear(), other.clear()
    graph.connect()  # the executor keeps its last message
    assert not shared_files()


def test_with_a_plain_subscriber_all_get_the_whole_message_until_it_leaves(graph):
    ours, plain = [], []
    handover.subscribe(graph.node, Image, "image_raw", ours.append)
    subscription = graph.node.create_subscription(Image, "image_raw", plain.append, qos.FRAMES)
    publisher = graph.publisher(Image, "image_raw", subscribers=2)
    for count in range(1, 7):  # more than a socket lets wait
        handover.publish(graph.node, publisher, table(count).image)
        graph.wait(lambda count=count: len(ours) == len(plain) == count)
        assert all(np.array_equal(images.to_bgr(heard[-1]), picture(count)) for heard in (ours, plain))
    assert not any(map(is_shared, ours))

    graph.result(graph._executor.create_task(graph.node.destroy_subscription, subscription))
    graph.wait(lambda: publisher.get_subscription_count() == 1)
    handover.publish(graph.node, publisher, table(9).image)
    assert is_shared(graph.wait(lambda: ours[6:])[0])


def test_a_reader_that_falls_behind_gathers_few_pictures_and_never_takes_one_for_another(graph):
    heard = []
    handover.subscribe(graph.node, TableImage, "table", heard.append)
    publisher = graph.publisher(TableImage, "table")

    def flood():  # in the spinning thread, which reads nothing meanwhile
        for level in range(20):
            handover.publish(graph.node, publisher, table(level))
        return True

    for _ in range(3):
        graph.result(graph._executor.create_task(flood))
        graph.wait(lambda: heard and heard[-1].capture.id == "19")
        assert all(np.array_equal(images.to_bgr(one.image), picture(int(one.capture.id))) for one in heard)
        heard.clear()
        assert len(shared_files()) <= 4
    handover.publish(graph.node, publisher, table(50))
    assert is_shared(graph.wait(lambda: heard)[0].image)


def test_an_image_whose_pixels_never_came_is_refused(graph):
    heard = []
    handover.subscribe(graph.node, Image, "image_raw", heard.append)
    empty = Image(width=5, height=4, step=15, encoding=f"bgr8{handover.HANDED_OVER}nobody")
    graph.publisher(Image, "image_raw").publish(empty)
    with pytest.raises(LadiError, match="cannot be read from 0 bytes"):
        images.to_bgr(graph.wait(lambda: heard)[0])


def test_without_memory_to_share_dds_carries_the_image(graph, monkeypatch):
    def refuse(_):
        raise OSError("too many open files")

    heard = []
    handover.subscribe(graph.node, TableImage, "table", heard.append)
    monkeypatch.setattr(os, "memfd_create", refuse)
    handover.publish(graph.node, graph.publisher(TableImage, "table"), table(3))
    assert np.array_equal(images.to_bgr(graph.wait(lambda: heard)[0].image), picture(3))


def test_an_image_without_pixels_does_not_stop_its_reader(graph):
    heard = []
    handover.subscribe(graph.node, Image, "image_raw", heard.append)
    handover.publish(graph.node, graph.publisher(Image, "image_raw"), Image(encoding="bgr8"))
    assert graph.wait(lambda: heard)[0].encoding == "bgr8"


def test_a_plain_subscriber_that_comes_during_the_copy_gets_the_whole_message(graph, monkeypatch):
    def subscribe_meanwhile(name):
        graph.node.create_subscription(Image, "image_raw", plain.append, qos.FRAMES)
        graph.wait(lambda: publisher.get_subscription_count() == 2)
        return create(name)

    ours, plain, create = [], [], os.memfd_create
    handover.subscribe(graph.node, Image, "image_raw", ours.append)
    publisher = graph.publisher(Image, "image_raw")
    monkeypatch.setattr(os, "memfd_create", subscribe_meanwhile)
    handover.publish(graph.node, publisher, table(4).image)
    graph.wait(lambda: ours and plain)
    assert all(np.array_equal(images.to_bgr(heard[0]), picture(4)) for heard in (ours, plain))
