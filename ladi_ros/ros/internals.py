"""Every workaround that reaches beneath rclpy's public interface. Check each when moving to another ROS release."""

import ctypes
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partialmethod
from typing import Any

from rclpy.action import ActionClient
from rclpy.executors import Executor, MultiThreadedExecutor

from ladi_ros.devices import sockets

RECEIVE_BUFFER = 2**23  # or net.core.rmem_max, if that is less
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


def share_data(message: Any, data: memoryview) -> None:
    """The public setter of `data` copies the frame. The generated C code reads any buffer."""
    message._data = data.cast("B")


def finish_callbacks(executor: Executor) -> None:
    """rclpy's own shutdown() does not wait for callbacks, which would then switch on what close() has switched off."""
    if isinstance(executor, MultiThreadedExecutor):
        executor._executor.shutdown()


def widen_sockets() -> None:
    """Call once a node exists. For LOCALHOST discovery ROS makes the UDP transport itself, with small buffers."""
    sockets.widen_sockets(RECEIVE_BUFFER)


def reuse_freed_memory(overlaps_frames: bool) -> None:
    """rclpy copies a frame three times on arrival, and fresh pages for each copy cost more than the copy.

    A node that works on one frame while the next arrives gives them back instead, or gaps add 400 MB to its heap.
    """
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_ARENA_MAX, 1)  # or each thread would keep as much as it has ever needed
    if not overlaps_frames:
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, 2**30)


def let_callback_start(executor: Executor) -> None:
    """Until a thread starts it, rclpy hands out a callback again and again, and so keeps that thread from running."""
    if isinstance(executor, MultiThreadedExecutor):
        time.sleep(0.0005)


class ThreadSafeActionClient(ActionClient):
    """rclpy notes a request only after sending it, so another thread can take a quick answer first, and drop it."""

    _one_thread = ThreadPoolExecutor(1)  # not the main one, where Ctrl-C could part the two steps

    def _in_turn(self, method: str, *args: Any, **options: Any) -> Any:
        return self._one_thread.submit(getattr(super(), method), *args, **options).result()

    send_goal_async = partialmethod(_in_turn, "send_goal_async")
    _get_result_async = partialmethod(_in_turn, "_get_result_async")
    _cancel_goal_async = partialmethod(_in_turn, "_cancel_goal_async")
    take_data = partialmethod(_in_turn, "take_data")
