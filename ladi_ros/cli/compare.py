"""`ladi compare`: the paper's Table 1 and Figures 6 to 9, on the user's own labelled pictures."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ladi_ros.cli.compare_figures import NAMES, Table, draw_figures
from ladi_ros.comparison.experiment import Trial, compare_lot, find_lots
from ladi_ros.comparison.metrics import pixel_figures
from ladi_ros.config.arguments import mm_per_px
from ladi_ros.errors import FAILED, READY, LadiError
from ladi_ros.files import write_whole
from ladi_ros.hide import Placement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder per lot, of images with STEM.mask.png")
    parser.add_argument(
        "--out", type=Path, default=Path("comparison"), metavar="DIR", help="for the figures (default: comparison)"
    )
    parser.add_argument(
        "--rounds", type=int, choices=range(1, 11), default=2, metavar="N", help="training sets per lot (default: 2)"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the split, the copies and the samples (default: 0)")
    parser.add_argument(
        "--mm-per-px", type=mm_per_px, default=0.55, metavar="X", help="only Figure 9 needs it (default: 0.55)"
    )


def run(args: argparse.Namespace) -> int:
    lots, trials = find_lots(args.folder), {}
    args.out.mkdir(parents=True, exist_ok=True)
    for name, images in lots.items():
        print(f"lot {name}: {len(images)} labelled pictures", file=sys.stderr, flush=True)
        try:
            trials[name] = compare_lot(images, args.rounds, abs(args.seed))
        except LadiError as error:
            print(f"ladi compare: {error}", file=sys.stderr)
    if not trials:
        return FAILED
    overall = _table([trial for lot in trials.values() for trial in lot])
    by_lot = {name: _table(lot) for name, lot in trials.items()}
    print(f"Table 1. The classifiers, best mIoU first\n\n{_markdown('Classifier', overall)}\n")
    overlaps = {name: {method: table[method]["mIoU"] for method in overall} for name, table in by_lot.items()}
    print(f"mIoU in each lot\n\n{_markdown('Lot', overlaps)}\n".encode(errors="replace").decode(), flush=True)
    document = {"format": "ladi_ros comparison", "format_version": 1, "overall": overall, "lots": by_lot}
    write_whole(args.out / "table1.json", json.dumps(document, indent=1).encode())
    first_round = next(iter(trials.values()))[: len(NAMES)]
    draw_figures(args.out, overall, first_round, Placement(args.mm_per_px))
    print(f"Figures 6 to 9 and table1.json are in {args.out}")
    return READY if len(trials) == len(lots) else FAILED


def _table(trials: Sequence[Trial]) -> Table:
    """Pixels are pooled over the trials, and times averaged."""
    table = {}
    for method, name in NAMES.items():
        own = [trial for trial in trials if trial.method == method]
        table[name] = pixel_figures(np.sum([trial.counts for trial in own], axis=0)) | {
            "Training (s)": float(np.mean([trial.training_s for trial in own])),
            "Segmentation (s)": float(np.mean([trial.segmentation_s for trial in own])),
        }
    return dict(sorted(table.items(), key=lambda row: -row[1]["mIoU"]))


def _markdown(heading: str, table: Table) -> str:
    rows = [[heading, *next(iter(table.values()))]]
    rows += [[name, *(f"{value:.2f}" for value in values.values())] for name, values in table.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
