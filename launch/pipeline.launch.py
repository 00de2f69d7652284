"""From cameras' frames to files. The other launch files include this one, and add to `nodes`."""

from pathlib import Path

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

PIPELINE = "preprocessing,segmentation,postprocessing,cutter_interface"
SWITCH = ["true", "false"]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="The YAML file with every node's parameters."),
            DeclareLaunchArgument("namespace", default_value="", description="The cell's namespace."),
            DeclareLaunchArgument("nodes", default_value=PIPELINE, description="The nodes to start on this PC."),
            DeclareLaunchArgument("calibration", default_value="", description="Overrides the calibration file."),
            DeclareLaunchArgument(
                "respawn",
                default_value="false",
                choices=SWITCH,
                description="Restart a node that ends. Otherwise its end stops them all.",
            ),
            DeclareLaunchArgument(
                "discovery",
                default_value="LOCALHOST",
                choices=["LOCALHOST", "SUBNET", "SYSTEM_DEFAULT"],
                description="How far the nodes look for each other.",
            ),
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    arguments = context.launch_configurations
    config = Path(arguments["config"]).expanduser()
    shared = (yaml.safe_load(config.read_bytes()) or {}).get("/**", {}).get("ros__parameters", {})
    overrides = [{"calibration": arguments["calibration"]}] if arguments["calibration"] else []
    ending = {"respawn": True, "respawn_delay": 2.0} if arguments["respawn"] == "true" else {"on_exit": Shutdown()}
    return [
        Node(
            package="ladi_ros",
            executable=name,
            name=name,
            namespace="/" + f"{arguments['namespace']}/{camera}".strip("/"),
            parameters=[config, *overrides],
            additional_env={"ROS_AUTOMATIC_DISCOVERY_RANGE": arguments["discovery"]},
            output="screen",
            **ending,
        )
        for name in arguments["nodes"].replace(",", " ").split()
        for camera in (shared.get("cameras", ["camera"]) if name == "camera_driver" else [""])
    ]
