"""Time and memory on simulated 5746 x 4803 frames, as Markdown tables. Exits with 1 if a limit is missed.

P is the time of scikit-learn's `predict` (PCA and two tanh layers of 16) over one frame, measured in the same run.
"""

import argparse
import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from measuring import Run, Table, ladi, machine, timed
from pictures import PLACEMENT, Bench, marks_in
from threadpoolctl import threadpool_limits

from ladi_ros.export.results import write_result
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.imaging.reading import read_image, read_labels
from ladi_ros.inspection import map_hide, segment
from ladi_ros.segmentation.recipes.colour_table import colour_features
from ladi_ros.segmentation.recipes.mlp import train_pipeline
from ladi_ros.segmentation.recipes.recipe import Recipe, load_recipe
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE
from ladi_ros.simulation.looks import LOOKS


def measure_p(bench: Bench) -> float:
    colours, labels = read_image(bench.lesson).reshape(-1, 3), read_labels(bench.labels).ravel()
    rows = np.random.default_rng(0).choice(np.flatnonzero(labels), 5000)
    pipeline = train_pipeline(colour_features(colours[rows]), labels[rows])
    features = colour_features(colours)

    def seconds(band: int, threads: int | None, every: int) -> float:
        bands = np.array_split(features, len(colours) // band)
        with threadpool_limits(threads):
            return timed(lambda: [pipeline.predict(one) for one in bands[::every]]) * len(bands) / len(bands[::every])

    # The quickest counts, or P would flatter us.
    best = min(product((1 << 12, 1 << 14, 1 << 16, 1 << 18), (1, None)), key=lambda way: seconds(*way, every=16))
    return min(seconds(*best, every=4) for _ in range(3))


class _Recorder:
    """Stands in front of a classifier, and keeps the features that it is given."""

    def __init__(self, recipe: Recipe) -> None:
        self._predict, self.given = recipe.classifier.predict, []

    def predict(self, features: np.ndarray) -> np.ndarray:
        self.given.append(features)
        return self._predict(features)


def measure_stages(table: Table, bench: Bench) -> None:
    recipe, image = load_recipe(bench.recipe), read_image(bench.hides[0])
    found = segment(image, PLACEMENT, replace(recipe, classifier=(recorder := _Recorder(recipe))))
    share = sum(map(len, recorder.given)) / found.mask.size
    seconds = timed(lambda: [recipe.classifier.predict(part) for part in recorder.given], bench.repeats)
    table.time(f"Classifying, features given: the {share:.1%} of pixels that need it", seconds, 1 / 100)

    lesson = read_image(bench.lesson)
    colour_table = teach(lesson, read_labels(bench.labels), FULL_MM_PER_PX, features="rgb").colour_table
    table.time(
        "Classifying every pixel (`--features rgb`): a lot's first frame",
        timed(partial(colour_table.classify, enhance(lesson))),
    )
    seconds = np.median([timed(partial(colour_table.classify, enhance(read_image(path)))) for path in bench.hides])
    table.time("Classifying every pixel (`--features rgb`): later frames", seconds, 1 / 100)

    hide_map = map_hide(image, found, PLACEMENT)
    stages = {
        "reading a BMP": lambda: read_image(bench.hides[0]),
        "the green-channel chain (`--features rgb` only)": lambda: enhance(image),
        "segmenting, taught": lambda: segment(image, PLACEMENT, recipe),
        "segmenting, untaught": lambda: segment(image, PLACEMENT),
        "mask to polygons": lambda: map_hide(image, found, PLACEMENT),
        "writing DXF and JSON": lambda: write_result(bench.out, "stage", replace(hide_map), None, PLACEMENT),
        "writing them with the overlay": lambda: write_result(bench.out, "stage", replace(hide_map), image, PLACEMENT),
    }
    for name, work in stages.items():
        work()
        table.time(f"Stage: {name}", timed(work, bench.repeats))


def measure_growth(table: Table, bench: Bench) -> None:
    def run(path: Path, mm_per_px: float = FULL_MM_PER_PX, repeats: int = 1) -> Run:
        options = ("--mm-per-px", mm_per_px, "--area-m2", 0, 100, "--out", bench.out, "--suspects", "off")
        return ladi("inspect", path, *options, "--recipe", bench.recipe, repeats=repeats)

    first, doubled = bench.hides[0], (2 * FULL_SIZE[0], 2 * FULL_SIZE[1])
    with ThreadPoolExecutor(1) as beside:
        larger = beside.submit(bench.picture, "larger", size=doubled)
        marked = bench.picture("marked", marks=10 * marks_in(first))
        cv2.imwrite(str(finer := bench.folder / "finer.bmp"), cv2.resize(read_image(first), doubled))
    # Start-up would hide growth. A tiny picture has all of it, and next to no other work.
    start_up = run(bench.picture("tiny", size=(600, 500), marks=2), repeats=bench.repeats).seconds
    usual, more_marks = run(first, repeats=bench.repeats), marks_in(marked) / marks_in(first)
    cases = {
        f"{more_marks:.1f} times the marks": (run(marked), more_marks),
        "4 times the pixels, finer": (run(finer, FULL_MM_PER_PX / 2), 4),
        "4 times the pixels, larger": (run(larger.result()), 4),
    }
    for name, (grown, factor) in cases.items():
        table.ratio(name, grown.seconds - start_up, usual.seconds - start_up, factor)
        table.ratio("- its memory", grown.peak_mb, usual.peak_mb, factor, "MB")


# Each part's module and function. Those of the cell need ROS, so a module is imported only when it is wanted.
PARTS = {
    "inspect": ("commands", "measure_inspect"),
    "cell": ("running_cell", "measure_cell"),
    "default-cell": ("running_cell", "measure_default_cell"),
    "console": ("console_speed", "measure_console"),
    "growth": (__name__, "measure_growth"),
    "commissioning": ("commands", "measure_commissioning"),
    "papers": ("commands", "measure_papers"),
    "noise": ("commands", "measure_noise"),
    "stages": (__name__, "measure_stages"),
}
WITH_ROS = {"cell", "default-cell", "console", "commissioning"}
ON_REQUEST = {"noise", "stages"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[part for part in PARTS if part not in ON_REQUEST])
    parser.add_argument("--look", choices=LOOKS, default="brown-on-green")
    parser.add_argument("--repeats", type=int, default=2, help="of the main figures, which are medians (default: 2)")
    parser.add_argument(
        "--pictures", type=Path, metavar="DIR", help="keep the rendered pictures here, for the next run"
    )
    args = parser.parse_args()
    if WITH_ROS & set(args.only) and find_spec("rclpy") is None:
        parser.error(f"{', '.join(sorted(WITH_ROS))} need ROS 2: use scripts/env, or choose other parts with --only")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the nodes and remove the frames
    start = time.monotonic()
    print(f"The load is {os.getloadavg()[0]:.1f} at the start.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        pictures = (args.pictures or Path(folder)).absolute() / args.look
        bench = Bench(Path(folder), pictures, args.look, args.repeats)
        p_seconds = measure_p(bench)
        print(f"P = {p_seconds:.2f} s\n")
        table = Table(p_seconds)
        for module, function in (PARTS[part] for part in args.only):
            getattr(import_module(module), function)(table, bench)
    print(f"\nThat took {time.monotonic() - start:.0f} s. For docs/speed.md:\n")
    print(f"Measured on {machine()}. P was {p_seconds:.1f} s.\n", *table.for_manual, sep="\n")
    return int(table.missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
