"""From cameras' frames to files. The other launch files include this one, and add to `nodes`.

`ros2 launch` runs on the system's Python, so launch files import only the standard library, ROS and PyYAML.
"""

import shlex
from pathlib import Path, PurePosixPath

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.substitutions import EnvironmentVariable
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.nodes import VISION, cell_namespace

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
            DeclareLaunchArgument("plc", default_value="false", choices=SWITCH, description="Start plc_interface."),
            DeclareLaunchArgument("rviz", default_value="false", choices=SWITCH, description="Show each hide in RViz."),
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
                default_value=EnvironmentVariable("LADI_DISCOVERY", default_value="LOCALHOST"),
                choices=["LOCALHOST", "SUBNET", "SYSTEM_DEFAULT"],
                description="How far the nodes look for each other.",
            ),
            OpaqueFunction(function=_processes),
        ]
    )


def _processes(context: LaunchContext) -> list[Action]:
    arguments = context.launch_configurations
    names = arguments["nodes"].replace(",", " ").split()
    cell = PurePosixPath(cell_namespace(arguments.get("ros_namespace") or "", arguments["namespace"]))
    file = CellFile(Path(arguments["config"]), str(cell).strip("/"))
    config, cameras = file.path, file.cameras()
    file.check_sections(cameras)
    options = {
        "additional_env": {"LADI_DISCOVERY": arguments["discovery"]},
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
    if arguments["plc"] == "true":
        processes.append(node("plc_interface"))
    if arguments["rviz"] == "true":
        frame = file.values("postprocessing").get("frames.table", "{namespace}/table")
        view = ["--display-config", str(Path(__file__).parents[1] / "config" / "cell.rviz")]
        view += ["--fixed-frame", frame.replace("{namespace}", str(cell)).lstrip("/")]
        nearby = {"ROS_AUTOMATIC_DISCOVERY_RANGE": arguments["discovery"]}
        processes.append(
            Node(package="rviz2", executable="rviz2", namespace=str(cell), arguments=view, additional_env=nearby)
        )
    if arguments["console"] == "true":
        words = [f"--namespace={cell}", *shlex.split(arguments["console_options"])]
        processes.append(ExecuteProcess(cmd=["ladi", "console", *words], **options))
    return processes
