"""What a process sets up before it starts ROS."""

import ctypes
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path

from ladi_ros.nodes.processes import DOMAINS, config_file

RECEIVE_BUFFER = 2**23  # or net.core.rmem_max, if that is less
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def prepare_dds() -> None:
    """Stay on this PC, and carry large frames well, unless the user has chosen otherwise."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    ours = [str(config_file(name)) for name in ("fastdds.xml", "fastdds_network.xml")]
    if os.environ.get("FASTRTPS_DEFAULT_PROFILES_FILE", ours[0]) in ours:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = ours["FASTDDS_BUILTIN_TRANSPORTS" in os.environ]
        os.environ.setdefault("RMW_FASTRTPS_USE_QOS_FROM_XML", "1")
        os.environ["LADI_DDS_PORT_HUNDREDS"] = str(_random_hundreds())


def _random_hundreds() -> int:
    """For fastdds_network.xml to add to our data port.

    By default a restarted node gets its old one, in shared memory that its peers still
    write to and clean up: it is deaf for some seconds then, and now and then for good.
    """
    domain = os.environ.get("ROS_DOMAIN_ID", "")
    highest_domain = max(int(domain) if domain.isdecimal() else 0, *DOMAINS)  # a client may join one of ours
    room = 2**16 - 7400 - 250 * (highest_domain + 1)  # by the RTPS specification's formula
    return secrets.randbelow(max(room // 100, 1))


def widen_sockets() -> None:
    """Call once a node exists. For LOCALHOST discovery ROS makes the UDP transport itself, with small buffers."""
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.is_socket():
                with socket.socket(fileno=os.dup(int(link.name))) as copy:
                    if copy.proto == socket.IPPROTO_UDP:
                        copy.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)


def reuse_freed_memory() -> None:
    """rclpy copies a frame three times on arrival, and fresh pages for each copy cost more than the copy."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 2**30)
