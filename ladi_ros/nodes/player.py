"""For playback.launch.py: `ladi replay`, but with the nodes that the launch file starts, where RViz can see them."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from rclpy.utilities import remove_ros_args

from ladi_ros.bags import command
from ladi_ros.bags.plan import RecordedCapture
from ladi_ros.bags.replaying import Inspected, NotInspected, Replay
from ladi_ros.config.cell_file import write_cell_file
from ladi_ros.errors import FAILED, INTERRUPTED, READY, LadiError
from ladi_ros.ros.client import Client
from ladi_ros.ros.feeder import Feeder

NAMESPACE = "/playback"


def write_config(words: Sequence[str], folder: Path) -> Path:
    """The parameter file for the nodes. `words` are the arguments of `ladi replay`."""
    return write_cell_file(folder / "playback.yaml", _prepare(words, folder).plan.parameters())


def main() -> int:
    """Arguments: a folder, then those of `ladi replay`. After --write-config, it only writes FOLDER/playback.yaml."""
    if len(arguments := remove_ros_args(sys.argv)[1:]) < 2:
        sys.exit("player: playback.launch.py starts this node; by hand, use `ladi replay`")
    folder = Path(arguments[0])
    try:
        if arguments[0] == "--write-config":
            write_config(arguments[2:], Path(arguments[1]))
            return READY
        replay = _prepare(arguments[1:], folder)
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


def _prepare(words: Sequence[str], folder: Path) -> Replay:
    parser = argparse.ArgumentParser(prog="player")
    command.add_arguments(parser)
    return command.prepare(parser.parse_args(words), folder)
