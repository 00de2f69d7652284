"""`ladi replay`: a bag through the real nodes, and what differs from an earlier run."""

import argparse
import re
import shlex
import tempfile
from pathlib import Path

from ladi_ros.bags import command
from ladi_ros.cli.ros import require_ros
from ladi_ros.config.nodes import VISION
from ladi_ros.errors import LadiError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command.add_arguments(parser)
    purpose = "run your own node in place of a vision stage"
    parser.add_argument("--replace", action="append", default=[], type=_stage, metavar="STAGE=COMMAND", help=purpose)


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ladi-replay-") as name:
        replay = command.prepare(args, Path(name))
        require_ros(own_nodes=True)
        from ladi_ros.ros.feeder import private_nodes

        try:
            with private_nodes(Path(name), dict(args.replace)) as inspect:
                return command.play(replay, inspect)
        except LadiError as error:  # the nodes' logs go with the folder
            raise LadiError(re.sub(rf" \(see {re.escape(name)}.*\)$", "", str(error))) from error


def _stage(text: str) -> tuple[str, list[str]]:
    stage, _, line = text.partition("=")
    if stage not in VISION or not shlex.split(line):
        raise argparse.ArgumentTypeError(f"give one of {', '.join(VISION)}, then = and the command of the node")
    return stage, shlex.split(line)
