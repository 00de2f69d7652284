"""The whole cell on a real table. A node that ends is restarted. It takes the arguments of pipeline.launch.py too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration

from ladi_ros.config.nodes import CELL

HERE = Path(__file__).parent
SWITCH = ["true", "false"]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "config", default_value="~/ladi/hardware.yaml", description="Your copy of config/hardware.yaml."
            ),
            DeclareLaunchArgument("nodes", default_value=",".join(CELL), description="The nodes to start on this PC."),
            DeclareLaunchArgument(
                "respawn", default_value="true", choices=SWITCH, description="Restart a node that ends."
            ),
            IncludeLaunchDescription(
                str(HERE / "pipeline.launch.py"), launch_arguments=[("config", LaunchConfiguration("config"))]
            ),
        ]
    )
