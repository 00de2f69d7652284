"""Time and memory on simulated 5746 x 4803 frames, as a Markdown table. Exits with 1 if a limit is missed.

P is the time of scikit-learn's `predict` (PCA and two tanh layers of 16) over one frame, measured in the same run.
"""

import argparse
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
from measuring import Table, ladi, machine, timed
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
    features, times = colour_features(colours), []
    for size, threads in product((1 << 14, 1 << 16, 1 << 20), (1, None)):  # the quickest counts, or P would flatter us
        bands = np.array_split(features, len(colours) // size)
        with threadpool_limits(threads):
            times.append(timed(lambda bands=bands: [pipeline.predict(band) for band in bands[::4]]) * 4)
    return min(times)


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
    def costs(path: Path, mm_per_px: float) -> dict[str, float]:
        """Time is taken without start-up, which would hide growth."""
        options = ("--mm-per-px", mm_per_px, "--area-m2", 0, 100, "--out", bench.out, "--suspects", "off")
        run = ladi("inspect", path, *options, "--recipe", bench.recipe)
        return {"time": run.seconds - start_up, "memory": run.peak_mb}

    start_up = ladi("inspect", "--help", repeats=bench.repeats).seconds
    first, doubled = bench.hides[0], (2 * FULL_SIZE[0], 2 * FULL_SIZE[1])
    with ThreadPoolExecutor(2) as threads:
        finer = threads.submit(bench.picture, "finer", size=doubled, mm_per_px=FULL_MM_PER_PX / 2)
        larger = threads.submit(bench.picture, "larger", size=doubled)
        marked = bench.picture("marked", marks=10 * marks_in(first))
    cases = {
        "{:.1f} times the marks": (marked, FULL_MM_PER_PX, marks_in(marked) / marks_in(first)),
        "{} times the pixels, finer": (finer.result(), FULL_MM_PER_PX / 2, 4),
        "{} times the pixels, a larger hide": (larger.result(), FULL_MM_PER_PX, 4),
    }
    base = costs(first, FULL_MM_PER_PX)
    for name, (path, mm_per_px, factor) in cases.items():
        for cost, value in costs(path, mm_per_px).items():
            table.ratio(f"With {name.format(factor)}: {cost}", value / base[cost], factor)


# Each part's module and function. Those of the cell need ROS, so a module is imported only when it is wanted.
PARTS = {
    "inspect": ("commands", "measure_inspect"),
    "cell": ("running_cell", "measure_cell"),
    "growth": (__name__, "measure_growth"),
    "services": ("running_cell", "measure_services"),
    "start-up": ("commands", "measure_start_up"),
    "commissioning": ("commands", "measure_commissioning"),
    "papers": ("commands", "measure_papers"),
    "noise": ("commands", "measure_noise"),
    "stages": (__name__, "measure_stages"),
}
WITH_ROS = {"cell", "services", "commissioning"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--look", choices=LOOKS, default="brown-on-green")
    parser.add_argument("--repeats", type=int, default=3, help="of the main figures, which are medians (default: 3)")
    parser.add_argument(
        "--pictures", type=Path, metavar="DIR", help="keep the rendered pictures here, for the next run"
    )
    args = parser.parse_args()
    if WITH_ROS & set(args.only) and find_spec("rclpy") is None:
        parser.error(f"{', '.join(sorted(WITH_ROS))} need ROS 2: use scripts/env, or choose other parts with --only")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the nodes and remove the frames
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        pictures = (args.pictures or Path(folder)).absolute() / args.look
        bench = Bench(Path(folder), pictures, args.look, args.repeats)
        p_seconds = measure_p(bench)
        print(f"P = {p_seconds:.2f} s\n")
        table = Table(p_seconds)
        for module, function in (PARTS[part] for part in args.only):
            getattr(import_module(module), function)(table, bench)
    return int(table.missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
