"""What a process sets up before it starts ROS."""

import ctypes
import os
import secrets

from ladi_ros.nodes.processes import DOMAINS, config_file

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def prepare_dds() -> None:
    """Stay on this PC, and carry large frames well, unless the user has chosen otherwise."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    profile = str(config_file("fastdds.xml"))
    if os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", profile) == profile:
        os.environ.setdefault("RMW_FASTRTPS_USE_QOS_FROM_XML", "1")
        os.environ["LADI_DDS_PORT_HUNDREDS"] = str(_random_hundreds())


def _random_hundreds() -> int:
    """To add to our data port. By default a restarted node gets its old one, in shared memory that its peers still
    write to and clean up: it is deaf for some seconds then, and now and then for good.
    """
    domain = os.environ.get("ROS_DOMAIN_ID", "")
    highest_domain = max(int(domain) if domain.isdecimal() else 0, *DOMAINS)  # a client may join one of ours
    room = 2**16 - 7400 - 250 * (highest_domain + 1)  # by the RTPS specification's formula
    return secrets.randbelow(max(room // 100, 1))


def reuse_freed_memory() -> None:
    """rclpy copies a frame three times on arrival, and fresh pages for each copy cost more than the copy."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 2**30)
