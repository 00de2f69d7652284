"""A bag through the vision nodes in lock-step, in the namespace /playback. No device is started."""

import atexit
import shutil
import subprocess
import tempfile
from pathlib import Path

from ament_index_python import get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from ladi_ros.config.nodes import VISION

# As the options of `ladi replay`.
OPTIONS = {
    "topic": "The frames' topic, or CAMERA=TOPIC for each camera with commas between.",
    "mm_per_px": "The scale, instead of the bag's calibration.",
    "calibration": "A calibration file, instead of the bag's.",
    "recipe": "A recipe file, instead of the bag's recipes.",
    "margin_mm": "The margin around zones, instead of the bag's.",
    "set": "NAME=VALUE: a setting of segmentation or postprocessing, instead of the bag's.",
    "expect": "A folder of earlier results to compare with.",
    "tolerance_mm": "How far an edge may lie from the expected one.",
}


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A rosbag2 folder, or one .mcap or .db3 file."),
            DeclareLaunchArgument("out", default_value="ladi-playback", description="The folder for the results."),
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in OPTIONS.items()),
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    arguments = context.launch_configurations
    values = [(name, arguments[name]) for name in ("out", *OPTIONS) if name != "topic"]
    values += [("topic", topic) for topic in arguments["topic"].split(",")]
    words = [arguments["bag"], *(f"--{name.replace('_', '-')}={value}" for name, value in values if value)]
    folder = Path(tempfile.mkdtemp(prefix="ladi-playback-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    player = f"{get_package_prefix('ladi_ros')}/lib/ladi_ros/player"  # it has the libraries that read a bag
    if subprocess.run([player, "--write-config", folder, *words]).returncode:
        raise RuntimeError(f"{arguments['bag']} cannot be played")
    pipeline = {"config": str(folder / "playback.yaml"), "namespace": "/playback", "nodes": ",".join(VISION)}
    pipeline |= {"calibration": "", "record": "", "respawn": "false", "plc": "false", "discovery": "LOCALHOST"}
    return [
        IncludeLaunchDescription(str(Path(__file__).parent / "pipeline.launch.py"), launch_arguments=pipeline.items()),
        Node(
            package="ladi_ros",
            executable="player",
            arguments=[str(folder), *words],
            output="screen",
            on_exit=_end,
            additional_env={"LADI_DISCOVERY": "LOCALHOST"},
        ),
    ]


def _end(event: ProcessExited, context: LaunchContext) -> Action:
    """Launch itself exits with 0 unless something raises. 3 says that a hide was held."""
    if event.returncode not in (0, 3) and not context.is_shutdown:
        raise RuntimeError(f"the playback failed, with status {event.returncode}")
    return Shutdown()
