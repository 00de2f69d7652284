"""`ladi demo`: the real nodes on simulated lights, cameras and cutter."""

import argparse
import itertools
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ladi_ros.cli.main import FAILED, HELD, READY
from ladi_ros.cli.ros import require_ros
from ladi_ros.errors import UsageError

if TYPE_CHECKING:
    from ladi_ros.action import Inspect
    from ladi_ros.nodes.client import Client
    from ladi_ros.nodes.simulated_cell import SimulatedCell

RECIPE = LOT = "demo"
HEADINGS = ("hide", "state", "usable m²", "zones", "holes", "marks caught", "seconds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("ladi-demo"), metavar="DIR", help="default: ladi-demo")
    parser.add_argument("--hides", type=int, default=3, metavar="N", help="how many to inspect (default: 3)")


def run(args: argparse.Namespace) -> int:
    if args.hides < 1:
        raise UsageError(f"--hides must be at least 1, not {args.hides}")
    require_ros()
    from ladi_ros.nodes.client import Client
    from ladi_ros.nodes.processes import Processes
    from ladi_ros.nodes.simulated_cell import SimulatedCell

    # The namespace keeps the demo apart from any real cell, even one on the same DDS domain.
    with (
        Processes(args.out / "logs", f"demo_{os.getpid()}") as processes,
        Client(processes.namespace, processes.domain, processes.check) as client,
    ):
        cell = SimulatedCell(processes, client, args.out)
        print(f"Starting {len(cell.nodes)} nodes on simulated hardware", flush=True)
        cell.start()
        print("Teaching a recipe from a few strokes on a sample hide", flush=True)
        cell.teach(RECIPE)
        rows = [_inspect(cell, client, hide_id) for hide_id in _unused_ids(args.out, args.hides)]
    _print_table([HEADINGS, *rows])
    print(f"DXF, JSON and overlay of each hide: {args.out}\nWhat the cutter got: {args.out / 'cutter'}")
    states = {row[1] for row in rows}
    return FAILED if "failed" in states else HELD if "held" in states else READY


def _unused_ids(folder: Path, count: int) -> list[str]:
    """A second run in the same folder goes on with new hides, as a line would."""
    ids = (f"hide-{number}" for number in itertools.count(1))
    return list(itertools.islice((one for one in ids if not any(folder.glob(f"**/{one}.json"))), count))


def _inspect(cell: "SimulatedCell", client: "Client", hide_id: str) -> tuple[str, ...]:
    print(f"{hide_id}:", end="", flush=True)
    start = time.monotonic()
    result = client.inspect(lambda stage: print("", stage, end="", flush=True), hide_id=hide_id, lot=LOT, recipe=RECIPE)
    seconds, outcome = time.monotonic() - start, result.outcome
    print(f" -> {outcome.state}", outcome.failure.text, *(reason.text for reason in outcome.reasons), flush=True)
    return hide_id, outcome.state, *_findings(cell, result), f"{seconds:.1f}"


def _findings(cell: "SimulatedCell", result: "Inspect.Result") -> tuple[str, ...]:
    from ladi_ros.nodes.messages import hide_map_from_message
    from ladi_ros.simulation.scoring import score

    found = result.hide_map
    if not found.outline.points:
        return ("-",) * 4
    truth = cell.hide(found.capture.hide_id).truth
    caught = len(truth.marks) - len(score(hide_map_from_message(found), truth).lost)
    return f"{found.usable_area:.3f}", str(len(found.defects)), str(len(found.holes)), f"{caught} of {len(truth.marks)}"


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    print("", *lines, "", sep="\n")
