"""`ladi locate`: a stored hide map, carried over to a new picture of the hide."""

import argparse
from pathlib import Path
from typing import Any

from ladi_ros.cli.inspect import add_options, inspect_all
from ladi_ros.config.arguments import add_settings
from ladi_ros.config.node_settings import CellSettings
from ladi_ros.export.hide_json import read_json
from ladi_ros.hide import HideMap
from ladi_ros.locating import locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs=1, type=Path, metavar="IMAGE", help="the hide where it now lies")
    parser.add_argument("--map", required=True, type=Path, metavar="STEM.json", help="the hide's stored map")
    parser.add_argument(
        "--unedited", type=Path, metavar="JSON", help="that map before review, so that deleted zones stay deleted"
    )
    add_settings(parser, CellSettings(), "max_stretch_mm")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    stored, unedited = read_json(args.map), args.unedited and read_json(args.unedited)

    def carry_over(seen: HideMap) -> tuple[HideMap, dict[str, Any]]:
        located = locate(stored, seen, args.max_stretch_mm, unedited, graded=args.recipe is not None)
        return located.hide_map, {"located": None}  # unless the map has a location

    return inspect_all("locate", args, carry_over, also_read=[path for path in (args.map, args.unedited) if path])
