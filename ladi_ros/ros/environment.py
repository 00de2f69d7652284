"""What a process sets up before it starts ROS."""

import os

from ladi_ros.errors import LadiError
from ladi_ros.ros.processes import config_file

RANGE, RANGES = "ROS_AUTOMATIC_DISCOVERY_RANGE", ("LOCALHOST", "SUBNET", "SYSTEM_DEFAULT", "OFF")


def prepare_dds(feeds_this_pc: bool = False) -> None:
    """Stay on this PC, and carry large frames well, unless the user has chosen otherwise.

    `feeds_this_pc` is for a node whose large images go to its neighbours, for which a network's packets are too small.
    """
    discovery = os.environ.get(RANGE) or "LOCALHOST"
    if discovery == "SUBNET" and os.environ.get("ROS_DISTRO"):  # ROS's setup.bash sets both, so nobody chose it
        discovery = "LOCALHOST"
    discovery = os.environ[RANGE] = os.environ.get("LADI_DISCOVERY") or discovery
    if discovery not in RANGES:
        raise LadiError(f"the range of discovery must be one of {', '.join(RANGES)}, not {discovery!r}")
    one_pc, network = (str(config_file(name)) for name in ("fastdds.xml", "fastdds_network.xml"))
    if os.environ.get("FASTRTPS_DEFAULT_PROFILES_FILE", one_pc) in (one_pc, network):
        stays_here = feeds_this_pc or (discovery == "LOCALHOST" and not os.environ.get("ROS_STATIC_PEERS"))
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = one_pc if stays_here else network
        os.environ.setdefault("RMW_FASTRTPS_USE_QOS_FROM_XML", "1")
