"""For playback.launch.py: `ladi replay`, but with the nodes that the launch file starts, where RViz can see them."""

import argparse
import sys
from pathlib import Path

from rclpy.utilities import remove_ros_args

from ladi_ros.bags import command
from ladi_ros.bags.plan import RecordedCapture
from ladi_ros.bags.replaying import Inspected, NotInspected
from ladi_ros.config.cell_file import write_cell_file
from ladi_ros.errors import FAILED, INTERRUPTED, READY, LadiError
from ladi_ros.ros.client import Client
from ladi_ros.ros.feeder import Feeder

NAMESPACE = "/playback"


def main() -> int:
    """Arguments: a folder, then those of `ladi replay`. After --write-config, it only writes FOLDER/playback.yaml."""
    if len(arguments := remove_ros_args(sys.argv)[1:]) < 2:
        sys.exit("player: playback.launch.py starts this node; by hand, use `ladi replay`")
    folder, *words = arguments[1:] if (only_config := arguments[0] == "--write-config") else arguments
    command.add_arguments(parser := argparse.ArgumentParser(prog="player"))
    try:
        replay = command.prepare(parser.parse_args(words), Path(folder))
        if only_config:
            write_cell_file(Path(folder, "playback.yaml"), replay.plan.parameters())
            return READY
        with Client(NAMESPACE) as client:
            feeder = Feeder(client, list(replay.plan.topics))

            def inspect(recorded: RecordedCapture) -> Inspected:
                if recorded.parameters != replay.plan.parameters():
                    raise NotInspected("the cell's setup had changed by then, which only `ladi replay` can follow")
                return feeder.inspect(recorded)

            return command.play(replay, inspect)
    except (LadiError, OSError) as error:
        print(f"player: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
