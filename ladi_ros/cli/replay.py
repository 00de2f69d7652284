"""`ladi replay`: a bag through the real nodes, and what differs from an earlier run."""

import argparse
import re
import tempfile
from pathlib import Path

from ladi_ros.bags.command import add_arguments, play, prepare
from ladi_ros.cli.ros import require_ros
from ladi_ros.errors import LadiError

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ladi-replay-") as name:
        replay = prepare(args, Path(name))
        require_ros()
        from ladi_ros.ros.feeder import private_nodes

        try:
            with private_nodes(Path(name)) as inspect:
                return play(replay, inspect)
        except LadiError as error:  # the nodes' logs go with the folder
            raise LadiError(re.sub(rf" \(see {re.escape(name)}.*\)$", "", str(error))) from error
