"""What a process sets up before it starts ROS."""

import os
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from ladi_ros.errors import LadiError
from ladi_ros.ros import internals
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


def private_node(name: str, domain: int | None = None, **options: Any) -> tuple[Node, SingleThreadedExecutor]:
    """A node in a context of its own, whether or not the process has started ROS, and the executor to spin it."""
    prepare_dds()
    context = rclpy.Context()
    context.init(args=[], domain_id=domain, initialize_logging=False)
    node, executor = Node(f"{name}_{os.getpid()}", context=context, **options), SingleThreadedExecutor(context=context)
    internals.widen_sockets()
    executor.add_node(node)
    return node, executor
