"""Dispatch to a subcommand. Only the chosen one is imported, so that help answers at once.

Each command's module has add_arguments(parser) and run(args), which returns the exit status.
"""

import argparse
import gc
import importlib
import sys
from collections.abc import Sequence
from types import ModuleType

from ladi_ros.errors import FAILED, INTERRUPTED, WRONG_USAGE, LadiError, UsageError

COMMANDS = {
    "demo": "run the whole cell on simulated hardware",
    "inspect": "turn pictures of hides into cutter files",
    "locate": "find a stored hide in a new picture, and carry its map over",
    "teach": "make a recipe from a picture and sparse labels",
    "replay": "feed a bag through the nodes",
    "species": "train, use and evaluate species identification",
    "compare": "compare the five classifiers on labelled pictures",
    "calibrate": "calibrate the cameras over the table",
    "doctor": "check configuration, devices, calibration and folders",
    "console": "serve the operator's web page",
    "report": "write production sheets and lot tables",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="ladi", description="Leather inspection for digital cutters.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=purpose, description=purpose)
        if words[:1] == [name]:
            command = _imported(name)
            command.add_arguments(subparser)
    args = parser.parse_args(words)
    try:
        return command.run(args)
    except (LadiError, OSError) as error:
        print(f"ladi {words[0]}: {error}", file=sys.stderr)
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED


def _imported(command: str) -> ModuleType:
    """What libraries make on import lives to the end, so the garbage collector is spared from searching it."""
    if (name := f"ladi_ros.cli.{command}") not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(name)
        finally:
            gc.freeze()
            gc.enable()
    return sys.modules[name]
