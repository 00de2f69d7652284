"""From cameras' frames to files. The other launch files include this one, and add to `nodes`."""

import shlex
from pathlib import Path, PurePosixPath

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.node_settings import CellSettings
from ladi_ros.config.nodes import VISION

PIPELINE = ",".join([*VISION, "cutter_interface"])
SWITCH = ["true", "false"]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="The YAML file with every node's parameters."),
            DeclareLaunchArgument("namespace", default_value="", description="The cell's namespace."),
            DeclareLaunchArgument("nodes", default_value=PIPELINE, description="The nodes to start on this PC."),
            DeclareLaunchArgument("calibration", default_value="", description="Overrides the calibration file."),
            DeclareLaunchArgument("record", default_value="", description="A bag folder to record into."),
            DeclareLaunchArgument("console", default_value="false", choices=SWITCH, description="Serve the console."),
            DeclareLaunchArgument("console_options", default_value="", description="Such as --port 8081."),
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
            OpaqueFunction(function=_processes),
        ]
    )


def _processes(context: LaunchContext) -> list[Action]:
    arguments = context.launch_configurations
    names = arguments["nodes"].replace(",", " ").split()
    # As for any node, a relative namespace lies within the one that an including file has pushed.
    cell = PurePosixPath("/", arguments.get("ros_namespace") or "", arguments["namespace"])
    file = CellFile(Path(arguments["config"]), str(cell).strip("/"))
    config, cameras = file.path, file.settings(CellSettings, "cell").cameras
    file.check_sections(cameras)
    options = {
        "additional_env": {"ROS_AUTOMATIC_DISCOVERY_RANGE": arguments["discovery"]},
        "output": "screen",
        "sigterm_timeout": "20",  # time to finish a hide's files, and to reach a slow light controller
        **({"respawn": True, "respawn_delay": 2.0} if arguments["respawn"] == "true" else {"on_exit": Shutdown()}),
    }

    def node(name: str, camera: str = "", **overrides: str) -> Node:
        overrides["calibration"] = arguments["calibration"]
        given = [{key: ParameterValue(text, value_type=str)} for key, text in overrides.items() if text]
        namespace = str(cell / camera)
        return Node(
            package="ladi_ros", executable=name, name=name, namespace=namespace, parameters=[config, *given], **options
        )

    processes = [node(name, camera) for name in names for camera in (cameras if name == "camera_driver" else [""])]
    if arguments["record"]:
        processes.append(node("recorder", bag=arguments["record"]))
    if arguments["console"] == "true":
        words = [f"--namespace={cell}", *shlex.split(arguments["console_options"])]
        processes.append(ExecuteProcess(cmd=["ladi", "console", *words], **options))
    return processes
