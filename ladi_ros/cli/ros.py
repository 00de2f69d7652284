"""For the commands that need a ROS graph, which a plain pip install does not bring."""

import os
from importlib.util import find_spec

from ladi_ros.errors import LadiError


def require_ros(own_nodes: bool = False) -> None:
    """Call it before importing rclpy. With `own_nodes`, a command talks to no others."""
    if own_nodes:
        os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"  # the shell's choice may need a router
    if not (find_spec("rclpy") and find_spec("ladi_ros.msg")):
        raise LadiError("this command needs ROS 2 and the built package: in a checkout, run `scripts/env ladi ...`")
