"""Time and memory on simulated 5746 x 4803 frames, as a Markdown table. Exits with 1 if a limit is missed.

P is the time of scikit-learn's `predict` (PCA and two tanh layers of 16) over one frame, measured in the same run.
"""

import argparse
import signal
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from measuring import Run, Table, ladi, machine, timed
from threadpoolctl import threadpool_limits

from ladi_ros.errors import HELD
from ladi_ros.export.results import write_result
from ladi_ros.hide import Placement
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.imaging.reading import read_image, read_labels
from ladi_ros.inspection import inspect, map_hide, segment
from ladi_ros.segmentation.recipes.colour_table import colour_features
from ladi_ros.segmentation.recipes.mlp import train_pipeline
from ladi_ros.segmentation.recipes.recipe import Recipe, load_recipe
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE, render_hide
from ladi_ros.simulation.looks import LOOKS

HIDES, MARKS = 5, 40
PLACEMENT, SCALE = Placement(FULL_MM_PER_PX), ("--mm-per-px", FULL_MM_PER_PX)


@dataclass
class Bench:
    """The files that all parts share: a labelled lesson, its recipe, and other hides of that lot."""

    folder: Path
    look: str
    repeats: int

    def __post_init__(self) -> None:
        self.lesson, self.labels, self.recipe = (self.folder / n for n in ("lesson.bmp", "labels.png", "lot.recipe"))
        self.hides = [self.folder / f"hide{number}.bmp" for number in range(HIDES)]
        self.modes = {"taught": ("--recipe", self.recipe), "untaught": ()}
        self.out = self.folder / "out"
        for seed, path in enumerate([*self.hides, self.lesson]):
            hide = render_hide(seed, FULL_SIZE, FULL_MM_PER_PX, self.look, MARKS, holes=5)
            cv2.imwrite(str(path), hide.image)
            if seed == 0:
                self.first_marks = len(hide.truth.marks)
        cv2.imwrite(str(self.labels), hide.labels)
        self.teach(repeats=1)

    def teach(self, repeats: int) -> Run:
        return ladi("teach", self.lesson, "--labels", self.labels, *SCALE, "--out", self.recipe, repeats=repeats)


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


def measure_commands(table: Table, bench: Bench) -> None:
    for mode, limit in (("taught", 1 / 8), ("untaught", 1 / 8)):
        options = (*SCALE, "--out", bench.out, "--suspects", "off", *bench.modes[mode])
        one, many = (
            ladi("inspect", *hides, *options, repeats=bench.repeats) for hides in (bench.hides[:1], bench.hides)
        )
        table.time(f"One more hide in a batch, {mode}", (many.seconds - one.seconds) / (HIDES - 1), limit)
        table.time("- a batch of one, start-up included", one.seconds)
        table.memory(f"`ladi inspect`, {mode}", many.peak_mb)
    run = bench.teach(bench.repeats)
    table.time("`ladi teach`", run.seconds, 2)
    table.memory("`ladi teach`", run.peak_mb)


def measure_growth(table: Table, bench: Bench) -> None:
    def costs(path: Path, mm_per_px: float) -> dict[str, float]:
        """Time is taken without start-up, which would hide growth."""
        found, placement = {}, Placement(mm_per_px)
        for mode, options in bench.modes.items():
            recipe = load_recipe(bench.recipe) if options else None

            def whole_job(recipe: Recipe | None = recipe) -> None:
                image = read_image(path)
                write_result(bench.out, "growth", inspect(image, placement, recipe)[0], image, placement)

            found[f"time, {mode}"] = timed(whole_job, bench.repeats)
            found[f"memory, {mode}"] = ladi(
                "inspect", path, "--mm-per-px", mm_per_px, "--out", bench.out, *options
            ).peak_mb
        return found

    inspect(read_image(bench.hides[0]), PLACEMENT)  # loads what is loaded on first use
    base, doubled = costs(bench.hides[0], FULL_MM_PER_PX), (2 * FULL_SIZE[0], 2 * FULL_SIZE[1])
    cases = {
        "{:.1f} times the marks": (FULL_SIZE, FULL_MM_PER_PX, 10 * bench.first_marks),
        "{:.0f} times the pixels, finer": (doubled, FULL_MM_PER_PX / 2, MARKS),
        "{:.0f} times the pixels, a larger hide": (doubled, FULL_MM_PER_PX, MARKS),
    }
    for name, (size, mm_per_px, marks) in cases.items():
        hide = render_hide(0, size, mm_per_px, bench.look, marks, holes=5)
        cv2.imwrite(str(path := bench.folder / "grown.bmp"), hide.image)
        factor = 4 if size == doubled else len(hide.truth.marks) / bench.first_marks
        del hide
        for cost, value in costs(path, mm_per_px).items():
            table.growth(f"With {name.format(factor)}: {cost}", value / base[cost], factor)


def measure_noise(table: Table, bench: Bench) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (*FULL_SIZE[::-1], 3), np.uint8)
    cv2.imwrite(str(path := bench.folder / "noise.bmp"), noise)
    for mode, options in bench.modes.items():
        run = ladi("inspect", path, *SCALE, "--out", bench.out, *options, expected_status=HELD)
        table.time(f"Holding a frame of pure noise, {mode}, start-up included", run.seconds, 2)
        table.memory(f"pure noise, {mode}", run.peak_mb)


def measure_cell(table: Table, bench: Bench) -> None:
    import running_cell

    running_cell.measure_cell(table, bench.folder, bench.hides, bench.recipe)


PARTS = {
    "stages": measure_stages,
    "commands": measure_commands,
    "cell": measure_cell,
    "growth": measure_growth,
    "noise": measure_noise,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--look", choices=LOOKS, default="brown-on-green")
    parser.add_argument("--repeats", type=int, default=3, help="each time is the median of so many (default: 3)")
    args = parser.parse_args()
    if "cell" in args.only and find_spec("rclpy") is None:
        parser.error("the cell needs ROS 2: run this through scripts/env, or choose other parts with --only")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the nodes and remove the frames
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args.look, args.repeats)
        p_seconds = measure_p(bench)
        print(f"P = {p_seconds:.2f} s\n")
        table = Table(p_seconds)
        for part in args.only:
            PARTS[part](table, bench)
    return int(table.missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
