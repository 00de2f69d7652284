"""Each workaround does what it is there for, on the rclpy that is installed."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from ladi_ros.action import Inspect
from rclpy.action import ActionClient
from rclpy.executors import MultiThreadedExecutor
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image

from ladi_ros.ros import internals

FRESH_PAGES = """
import resource, sys
from ladi_ros.ros.internals import reuse_freed_memory
reuse_freed_memory(overlaps_frames=sys.argv[1] == "overlaps")
def resident(): return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before = resident()
frame = b"x" * 50_000_000
del frame
print(resident() - before)
"""


def test_shared_data_is_not_copied_and_is_serialised():
    pixels, image = np.zeros(4, np.uint8), Image()
    internals.share_data(image, pixels.data)
    pixels[:] = [1, 2, 3, 4]
    assert list(deserialize_message(serialize_message(image), Image).data) == [1, 2, 3, 4]


def test_a_running_callback_ends_before_the_node_closes(graph):
    executor, began, ended = MultiThreadedExecutor(2, context=graph.node.context), threading.Event(), threading.Event()
    executor.create_task(lambda: (began.set(), ended.wait(0.3), ended.set()))
    executor.spin_once(timeout_sec=10)
    assert began.wait(60)
    internals.finish_callbacks(executor)
    assert ended.is_set()
    executor.shutdown()


def test_every_udp_socket_of_a_node_gets_a_large_buffer(graph):
    sizes = []
    for link in filter(Path.is_socket, list(Path("/proc/self/fd").iterdir())):
        with socket.socket(fileno=os.dup(int(link.name))) as copy:
            if copy.proto == socket.IPPROTO_UDP:
                sizes.append(copy.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF))
    allowed = int(Path("/proc/sys/net/core/rmem_max").read_text())
    assert set(sizes) == {2 * min(internals.RECEIVE_BUFFER, allowed)}  # Linux reports twice what was set


@pytest.mark.parametrize(("node", "kept"), [("in turn", True), ("overlaps", False)])
def test_a_freed_frame_is_kept_for_the_next_unless_frames_overlap(node, kept):
    assert (int(subprocess.check_output([sys.executable, "-c", FRESH_PAGES, node])) > 40_000_000) == kept


@pytest.mark.parametrize("method", ["send_goal_async", "_get_result_async", "_cancel_goal_async"])
def test_no_answer_is_taken_while_a_request_is_being_sent(graph, monkeypatch, method):
    events, taker = [], threading.Thread(target=graph.action.take_data)

    def send(*_):
        taker.start()
        taker.join(0.1)
        events.append("sent")

    monkeypatch.setattr(ActionClient, method, send)  # raises if rclpy has renamed it
    monkeypatch.setattr(ActionClient, "take_data", lambda _: events.append("taken"))
    getattr(graph.action, method)(Inspect.Goal())
    taker.join()
    assert events == ["sent", "taken"]
