"""The options and the printed report that `ladi replay` and the player node share."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from ladi_ros.bags.expectation import CaptureResult, Expectation, junit_xml
from ladi_ros.bags.plan import KINDS, REPLAYED, Overrides, Plan, RecordedCapture
from ladi_ros.bags.reading import Bag
from ladi_ros.bags.replaying import Inspected, Replay
from ladi_ros.config.arguments import add_scale_arguments, number_between
from ladi_ros.config.settings import fill
from ladi_ros.config.yaml_files import parse_yaml
from ladi_ros.errors import FAILED, HELD, READY, LadiError, UsageError
from ladi_ros.files import write_whole
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.segmentation.recipes.recipe import load_recipe

JUNIT = "junit.xml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    millimetres: dict[str, Any] = {"type": number_between(0, 100), "metavar": "MM"}
    parser.add_argument("bag", type=Path, metavar="BAG", help="a rosbag2 folder, or one .mcap or .db3 file")
    add_scale_arguments(parser, required=False)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="held hides go to DIR/held")
    parser.add_argument("--recipe", type=Path, help="for every frame, instead of the bag's recipes")
    parser.add_argument("--margin-mm", **millimetres, help="around each zone (default: the bag's, or 2)")
    purpose = "a setting of segmentation or postprocessing, instead of the bag's"
    parser.add_argument("--set", action="append", default=[], type=_setting, metavar="NAME=VALUE", help=purpose)
    parser.add_argument(
        "--topic", action="append", default=[], metavar="NAME", help="of the frames; CAMERA=NAME for each of several"
    )
    parser.add_argument("--expect", type=Path, metavar="DIR", help="an earlier run's results, to compare with")
    parser.add_argument(
        "--tolerance-mm", **millimetres, default=Replay.tolerance_mm, help="of --expect (default: %(default)s)"
    )
    parser.epilog = (
        "A bag that the cell recorded needs no scale or recipe. Exit status: 0 every hide ready, 3 some hide held, "
        "2 wrong usage, 1 a difference or any other failure."
    )


def prepare(args: argparse.Namespace, folder: Path) -> Replay:
    """Refuse whatever is wrong before any node starts. `folder` is for the bag's documents."""
    if args.expect and args.expect.resolve() == args.out.resolve():
        raise UsageError("--out must be another folder than --expect, whose results are to stay as they are")
    expectation = Expectation(args.expect) if args.expect else None
    (args.out / JUNIT).unlink(missing_ok=True)  # an earlier report must not pass for this run's
    calibration = load_calibration(args.calibration) if args.calibration else None
    cameras = list(calibration.cameras) if calibration else []
    if args.recipe:
        load_recipe(args.recipe)
    settings = dict(args.set) | ({} if args.margin_mm is None else {"margin_mm": args.margin_mm})
    overrides = Overrides(args.topic, args.calibration, cameras, args.mm_per_px, args.recipe, settings)
    plan = Plan(Bag(args.bag), overrides, folder / "documents")
    if calibration:
        for camera, topic in plan.topics.items():
            calibration.check_topic(camera, topic)
    args.out.mkdir(parents=True, exist_ok=True)
    return Replay(plan, args.out, expectation, args.tolerance_mm)


def play(replay: Replay, inspect: Callable[[RecordedCapture], Inspected]) -> int:
    bag = replay.plan.bag
    for file in sorted(bag.cut_short):
        _warn(f"{file} was not closed by its recorder; replaying what it holds")
    results = []
    for result in replay.run(inspect):
        results.append(result)
        _tell(result)
    counts = Counter(result.status for result in results)
    differing = sum(bool(result.differences) for result in results)
    if not counts.keys() - {"skipped"}:
        raise LadiError(f"{bag.path} holds no whole capture to inspect")
    print(", ".join(f"{count} {status}" for status, count in counts.items()), f"-> {replay.out}")
    if replay.expectation:
        write_whole(replay.out / JUNIT, junit_xml(bag.path.resolve().name, results))
        if differing or not counts["failed"]:
            finding = f"{differing} of {len(results)} differ" if differing else "no difference"
            print(f"{finding} from {replay.expectation.folder}, within {replay.tolerance_mm:g} mm")
    return FAILED if differing or counts["failed"] else HELD if counts["held"] else READY


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        for node in (node for node in REPLAYED if name in REPLAYED[node]):
            return name, getattr(fill(KINDS[node], {name: parse_yaml(value, name)}), name)
    except LadiError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    raise argparse.ArgumentTypeError(f"choose from {', '.join(chain(*REPLAYED.values()))}")


def _tell(result: CaptureResult) -> None:
    if result.fault:
        _warn(f"{result.name}: {result.status}: {result.fault}")
        return
    print(f"{result.name}: {result.status}", *result.reasons, sep="\n  ", flush=True)
    for number, difference in enumerate(result.differences, 1):
        print(f"  {number}. {difference}", flush=True)
    if result.picture:
        print(f"  drawn in {result.picture}", flush=True)


def _warn(text: str) -> None:
    print(f"ladi replay: {text}", file=sys.stderr, flush=True)
