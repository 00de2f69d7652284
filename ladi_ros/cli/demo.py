"""`ladi demo`: the real nodes on simulated lights, cameras and cutter."""

import argparse
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ladi_ros.cli.ros import require_ros
from ladi_ros.errors import FAILED, HELD, READY, LadiError, UsageError

if TYPE_CHECKING:
    from ladi_ros.action import Inspect
    from ladi_ros.devices.plc.simulated import SimulatedPlc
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
    parser.add_argument("--plc", action="store_true", help="let a simulated PLC start the hides, over Modbus TCP")
    parser.add_argument(
        "--locate", action="store_true", help="store the hides first, then lay each again, find it and deliver it"
    )
    parser.add_argument("--console", action="store_true", help="then serve the operator's page, until Ctrl-C")
    parser.add_argument("--port", type=int, default=8080, help="of the console (default: 8080)")


def run(args: argparse.Namespace) -> int:
    if args.hides < 1:
        raise UsageError(f"--hides must be at least 1, not {args.hides}")
    if args.plc and args.species:
        raise UsageError("--plc cannot go with --species: a PLC orders no species")
    require_ros(own_nodes=True)
    from ladi_ros.devices.plc.simulated import SimulatedPlc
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
        SimulatedPlc() if args.plc else nullcontext() as plc,
    ):
        cell = SimulatedCell(processes, client, args.out)
        if plc:
            cell.nodes["plc_interface"] = {"host": plc.settings.host, "port": plc.settings.port}
        _start(cell, args)
        species = ["cow"] * (args.hides - 1) + ["goat"] if args.species else [""] * args.hides
        jobs = list(zip(_unused_ids(args.out, "hide"), species, strict=False))
        rows = [_inspect(cell, client, plc, *job, "store_only" * args.locate) for job in jobs]
        if args.locate:
            print("Laying each hide again, turned and stretched, every other one wiped. The last is sent with no id")
            ids = [hide_id for hide_id, _ in jobs[:-1]] + [""]
            rows += [_inspect(cell, client, plc, hide_id, "", "locate") for hide_id in ids]
        _summarise(rows, args)
        if serve:
            _inspect(cell, client, plc, next(_unused_ids(args.out, "askew")), "")  # held, so there is one to review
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


def _unused_ids(folder: Path, stem: str) -> Iterator[str]:
    """A second run in the same folder goes on with new hides, as a line would."""
    ids = (f"{stem}-{number}" for number in itertools.count(1))
    return (hide_id for hide_id in ids if not any(folder.glob(f"**/{hide_id}.json")))


def _inspect(
    cell: "SimulatedCell", client: "Client", plc: "SimulatedPlc | None", hide_id: str, species: str, flag: str = ""
) -> tuple[str, ...]:
    """`flag` is the goal's store_only or locate, if either is to be set."""
    print(f"{hide_id or 'no id'}:", end="", flush=True)
    start = time.monotonic()
    goal: dict[str, Any] = {"hide_id": hide_id, "lot": LOT, "recipe": RECIPE, "expected_species": species}
    goal |= {flag: True} if flag else {}
    if plc:
        result = _by_plc(plc, client, hide_id, flag)
    else:
        result = client.inspect(lambda stage: print("", stage, end="", flush=True), **goal)
    seconds, outcome = time.monotonic() - start, result.outcome
    causes = filter(None, [outcome.failure.text, *(reason.text for reason in outcome.reasons)])
    print(f" -> {outcome.state}", *causes, sep="\n  ", flush=True)
    findings = _findings(cell, result)
    return result.hide_map.capture.hide_id or hide_id, outcome.state, *findings, f"{seconds:.1f}"


def _by_plc(plc: "SimulatedPlc", client: "Client", hide_id: str, flag: str) -> "Inspect.Result":
    """Prints the states that the PLC sees. The map comes from the store, as a PLC gets none."""
    from ladi_ros.action import Inspect
    from ladi_ros.msg import Outcome
    from ladi_ros.srv import GetHide, ListHides

    if (answer := plc.start(client.wait, hide_id, LOT, RECIPE, flag)) != answer.ACCEPTED:
        raise LadiError(f"the PLC's start was {answer.name.lower()}; see the log of plc_interface")
    state = ""
    while state in ("", "busy", "table_free"):
        state = client.wait(lambda seen=state: plc["state"] != seen and plc["state"], "the PLC", 600)  # type: ignore[misc]
        print("", state, end="", flush=True)
    hide_id = plc["result_hide_id"]
    hides = client.call(ListHides, "list_hides", text=hide_id).hides
    hide = next((hide for hide in hides if hide.capture.hide_id == hide_id), None)
    found = client.call(GetHide, "get_hide", capture_id=hide.capture.id) if hide else GetHide.Response()
    outcome = Outcome(state=plc["result"], reasons=found.hide_map.reasons)
    outcome.failure.text = found.hide.note if outcome.state == Outcome.FAILED else ""
    return Inspect.Result(outcome=outcome, hide_map=found.hide_map)


def _findings(cell: "SimulatedCell", result: "Inspect.Result") -> tuple[str, ...]:
    from ladi_ros.export.sheet import move_in_words
    from ladi_ros.ros.messages import hide_map_from_message
    from ladi_ros.simulation.relaying import laid_again
    from ladi_ros.simulation.scoring import score

    found = result.hide_map
    if not found.outline.points or (found.capture.locate and not found.location):
        return ("-",) * 4
    hide, hide_map = cell.hide(found.capture.hide_id), hide_map_from_message(found)
    if hide_map.location:
        print(f"  found {found.capture.hide_id}: {move_in_words(hide_map.location)}", flush=True)
        hide = laid_again(hide)[0]
    truth = hide.truth
    caught = len(truth.marks) - len(score(hide_map, truth).lost)
    return f"{found.usable_area:.3f}", str(len(found.defects)), str(len(found.holes)), f"{caught} of {len(truth.marks)}"


def _summarise(rows: list[tuple[str, ...]], args: argparse.Namespace) -> None:
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    print("", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in (HEADINGS, *rows)), "", sep="\n")
    print(f"DXF, JSON and overlay of each hide: {args.out}\nWhat the cutter got: {args.out / 'cutter'}", flush=True)
    if args.record:
        print(f"Replay it with: ladi replay {args.record} --out replayed --expect {args.out}", flush=True)
