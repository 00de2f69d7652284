"""What a process sets up before it starts ROS."""

import ctypes
import os
import socket
from contextlib import suppress
from pathlib import Path

from ladi_ros.ros.processes import config_file

RECEIVE_BUFFER = 2**23  # or net.core.rmem_max, if that is less
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


def prepare_dds(feeds_this_pc: bool = False) -> None:
    """Stay on this PC, and carry large frames well, unless the user has chosen otherwise.

    `feeds_this_pc` is for a node whose large images go to its neighbours, for which a network's packets are too small.
    """
    discovery = os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    one_pc, network = (str(config_file(name)) for name in ("fastdds.xml", "fastdds_network.xml"))
    if os.environ.get("FASTRTPS_DEFAULT_PROFILES_FILE", one_pc) in (one_pc, network):
        stays_here = feeds_this_pc or (discovery == "LOCALHOST" and not os.environ.get("ROS_STATIC_PEERS"))
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = one_pc if stays_here else network
        os.environ.setdefault("RMW_FASTRTPS_USE_QOS_FROM_XML", "1")


def widen_sockets() -> None:
    """Call once a node exists. For LOCALHOST discovery ROS makes the UDP transport itself, with small buffers."""
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.is_socket():
                with socket.socket(fileno=os.dup(int(link.name))) as copy:
                    if copy.proto == socket.IPPROTO_UDP:
                        copy.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)


def reuse_freed_memory(overlaps_frames: bool) -> None:
    """rclpy copies a frame three times on arrival, and fresh pages for each copy cost more than the copy.

    A node that works on one frame while the next arrives gives them back instead, or gaps add 400 MB to its heap.
    """
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_ARENA_MAX, 1)  # or each thread would keep as much as it has ever needed
    if not overlaps_frames:
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, 2**30)
