"""`ladi demo`: the real nodes on simulated lights, cameras and cutter."""

import argparse
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ladi_ros.cli.ros import require_ros
from ladi_ros.errors import FAILED, HELD, READY, UsageError

if TYPE_CHECKING:
    from ladi_ros.action import Inspect
    from ladi_ros.ros.client import Client
    from ladi_ros.ros.simulated_cell import SimulatedCell

RECIPE = LOT = "demo"
HEADINGS = ("hide", "state", "usable m²", "zones", "holes", "marks caught", "seconds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("ladi-demo"), metavar="DIR", help="default: ladi-demo")
    parser.add_argument("--hides", type=int, default=3, metavar="N", help="how many to inspect (default: 3)")
    parser.add_argument("--record", type=Path, metavar="BAG", help="record the run as a bag, for `ladi replay`")
    parser.add_argument(
        "--species", action="store_true", help="also check each hide's species; the last is ordered as goat, and held"
    )
    parser.add_argument("--console", action="store_true", help="then serve the operator's page, until Ctrl-C")
    parser.add_argument("--port", type=int, default=8080, help="of the console (default: 8080)")


def run(args: argparse.Namespace) -> int:
    if args.hides < 1:
        raise UsageError(f"--hides must be at least 1, not {args.hides}")
    require_ros()
    from ladi_ros.ros.client import Client
    from ladi_ros.ros.processes import Processes
    from ladi_ros.ros.simulated_cell import SimulatedCell

    serve = None
    if args.console:
        from ladi_ros.cli.console import open_console

        serve = open_console(port=args.port)  # first, so that a port in use fails at once
    # The namespace keeps the demo apart from any real cell, even one on the same DDS domain.
    with (
        Processes(args.out / "logs", f"demo_{os.getpid()}") as processes,
        Client(processes.namespace, processes.domain, processes.check) as client,
    ):
        cell = SimulatedCell(processes, client, args.out)
        _start(cell, args)
        species = ["cow"] * (args.hides - 1) + ["goat"] if args.species else [""] * args.hides
        rows = [_inspect(cell, client, *job) for job in zip(_unused_ids(args.out), species, strict=False)]
        _summarise(rows, args)
        if serve:
            _inspect(cell, client, "askew-1", "")  # a held hide, so that there is one to review
            serve(client)
    states = {row[1] for row in rows}
    return FAILED if "failed" in states else HELD if "held" in states else READY


def _start(cell: "SimulatedCell", args: argparse.Namespace) -> None:
    if args.species:
        from ladi_ros.nodes.microscope_simulator import simulated_species_nodes

        print("Training on simulated grain. All the hides are cow; the last is ordered as goat, to show a hold")
        cell.nodes |= simulated_species_nodes(args.out)
    if args.record:
        cell.nodes["recorder"] = {"bag": args.record.absolute()}
    print(f"Starting {len(cell.nodes)} nodes on simulated hardware", flush=True)
    cell.start()
    print("Teaching a recipe from a few strokes on a sample hide", flush=True)
    cell.teach(RECIPE)


def _unused_ids(folder: Path) -> Iterator[str]:
    """A second run in the same folder goes on with new hides, as a line would."""
    ids = (f"hide-{number}" for number in itertools.count(1))
    return (hide_id for hide_id in ids if not any(folder.glob(f"**/{hide_id}.json")))


def _inspect(cell: "SimulatedCell", client: "Client", hide_id: str, species: str) -> tuple[str, ...]:
    print(f"{hide_id}:", end="", flush=True)
    start = time.monotonic()
    goal = {"hide_id": hide_id, "lot": LOT, "recipe": RECIPE, "expected_species": species}
    result = client.inspect(lambda stage: print("", stage, end="", flush=True), **goal)
    seconds, outcome = time.monotonic() - start, result.outcome
    causes = filter(None, [outcome.failure.text, *(reason.text for reason in outcome.reasons)])
    print(f" -> {outcome.state}", *causes, sep="\n  ", flush=True)
    return hide_id, outcome.state, *_findings(cell, result), f"{seconds:.1f}"


def _findings(cell: "SimulatedCell", result: "Inspect.Result") -> tuple[str, ...]:
    from ladi_ros.ros.messages import hide_map_from_message
    from ladi_ros.simulation.scoring import score

    found = result.hide_map
    if not found.outline.points:
        return ("-",) * 4
    truth = cell.hide(found.capture.hide_id).truth
    caught = len(truth.marks) - len(score(hide_map_from_message(found), truth).lost)
    return f"{found.usable_area:.3f}", str(len(found.defects)), str(len(found.holes)), f"{caught} of {len(truth.marks)}"


def _summarise(rows: list[tuple[str, ...]], args: argparse.Namespace) -> None:
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    print("", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in (HEADINGS, *rows)), "", sep="\n")
    print(f"DXF, JSON and overlay of each hide: {args.out}\nWhat the cutter got: {args.out / 'cutter'}", flush=True)
    if args.record:
        print(f"Replay it with: ladi replay {args.record} --out replayed --expect {args.out}", flush=True)
