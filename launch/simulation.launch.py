"""The whole cell on simulated lights, cameras and cutter. It takes the arguments of pipeline.launch.py too."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.substitutions import LaunchConfiguration

from ladi_ros.config.nodes import CELL
from ladi_ros.config.yaml_files import read_yaml

HERE = Path(__file__).parent
CONFIG = HERE.parent / "config"


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "config",
                default_value=str(CONFIG / "simulation.yaml"),
                description="The YAML file with every node's parameters.",
            ),
            DeclareLaunchArgument(
                "calibration",
                default_value=str(CONFIG / "simulated_calibration.yaml"),
                description="The calibration, which the simulated cameras also take their optics from.",
            ),
            DeclareLaunchArgument("nodes", default_value=",".join(CELL), description="The nodes to start on this PC."),
            OpaqueFunction(function=_make_hot_folder),
            IncludeLaunchDescription(
                str(HERE / "pipeline.launch.py"), launch_arguments=[("config", LaunchConfiguration("config"))]
            ),
        ]
    )


def _make_hot_folder(_: LaunchContext) -> None:
    """That of the shipped file only: another may name a share."""
    cutter = read_yaml(CONFIG / "simulation.yaml")["/**/cutter_interface"]["ros__parameters"]
    Path(cutter["hot_folder"]).expanduser().mkdir(parents=True, exist_ok=True)
