"""What a process sets up before it starts ROS."""

import ctypes
import os

from ladi_ros.nodes.processes import config_file

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def prepare_dds() -> None:
    """Stay on this PC, and carry large frames well, unless the user has chosen otherwise."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    profile = str(config_file("fastdds.xml"))
    if os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", profile) == profile:
        os.environ.setdefault("RMW_FASTRTPS_USE_QOS_FROM_XML", "1")


def reuse_freed_memory() -> None:
    """rclpy copies a frame three times on arrival, and fresh pages for each copy cost more than the copy."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 2**30)
