"""The whole cell on simulated lights, cameras and cutter. It takes the arguments of pipeline.launch.py too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration

HERE = Path(__file__).parent
CONFIG = HERE.parent / "config"
NODES = "cell,lighting_control,camera_driver,preprocessing,segmentation,postprocessing,cutter_interface"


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
            DeclareLaunchArgument("nodes", default_value=NODES, description="The nodes to start on this PC."),
            IncludeLaunchDescription(
                str(HERE / "pipeline.launch.py"), launch_arguments=[("config", LaunchConfiguration("config"))]
            ),
        ]
    )
