"""For the commands that need a ROS graph, which a plain pip install does not bring."""

from importlib.util import find_spec

from ladi_ros.errors import LadiError


def require_ros() -> None:
    if not (find_spec("rclpy") and find_spec("ladi_ros.msg")):
        raise LadiError("this command needs ROS 2 and the built package: in a checkout, run `scripts/env ladi ...`")
