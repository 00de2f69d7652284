"""The whole cell on simulated lights, cameras and cutter. It takes the arguments of pipeline.launch.py too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration

from ladi_ros.config.nodes import CELL

HERE = Path(__file__).parent
CONFIG = str(HERE.parent / "config" / "simulation.yaml")


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", default_value=CONFIG, description="The file with every node's parameters."),
            DeclareLaunchArgument("nodes", default_value=",".join(CELL), description="The nodes to start on this PC."),
            IncludeLaunchDescription(
                str(HERE / "pipeline.launch.py"), launch_arguments=[("config", LaunchConfiguration("config"))]
            ),
        ]
    )
