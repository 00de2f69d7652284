"""Each `ladi` command in a process of its own."""

import io
from contextlib import redirect_stdout
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from measuring import Table, ladi
from pictures import SCALE, Bench

from ladi_ros.cli.main import main
from ladi_ros.errors import HELD
from ladi_ros.imaging.reading import read_image
from ladi_ros.simulation.hides import FULL_SIZE, render_hide

MORE = 4  # hides in a batch, after its first
REHEARSAL = Path(__file__).parents[1] / "config" / "rehearsal.yaml"
# Where the corners A and B of the board lie, as in the guide's rehearsal.
BOARD_PLACES = ((100, 100), (680, 100), (100, 600), (680, 600), (390, 350))


def measure_inspect(table: Table, bench: Bench) -> None:
    plain, first = (*SCALE, "--out", bench.out, "--suspects", "off"), bench.hides[0]
    batch = [first, *(bench.folder / f"next{number}.bmp" for number in range(MORE))]
    for link, hide in zip(batch[1:], cycle(bench.hides[::-1]), strict=False):
        link.symlink_to(hide)
    peaks = []
    for mode, recipe in bench.modes.items():
        one, many = (
            ladi("inspect", first, *plain, *recipe, repeats=bench.repeats),
            ladi("inspect", *batch, *plain, *recipe),
        )
        seconds, processor = many.seconds - one.seconds, many.processor_seconds - one.processor_seconds
        table.time(f"One more hide in a batch, {mode}", seconds / MORE, 1 / 8, processor / MORE)
        table.run(f"One picture with start-up, {mode}", one, 1 / 2.5)
        peaks.append(many.peak_mb)

    image = read_image(first)
    for suffix in (".jpg", ".png", ".tif"):
        cv2.imwrite(str(path := bench.folder / f"packed{suffix}"), image)
        table.run(f"- from a {suffix} file", ladi("inspect", path, *plain))
    table.run("- with the search for suspects", ladi("inspect", first, *SCALE, "--out", bench.out))
    table.run("- of 1100 x 900 pixels", ladi("inspect", bench.picture("small", size=(1100, 900), marks=8), *plain))
    table.memory("Memory of `ladi inspect`", max(peaks))

    shifted = np.roll(image, (40, -60), (0, 1))[::-1, ::-1]
    cv2.imwrite(str(again := bench.folder / "again.bmp"), shifted)
    located = ladi("locate", again, "--map", bench.out / f"{first.stem}.json", *plain)
    table.ratio("`ladi locate`, against one picture", located.seconds, one.seconds, 2)
    table.run("`ladi teach`", bench.teaching, 2)
    table.memory("- its memory", bench.teaching.peak_mb)


def measure_noise(table: Table, bench: Bench) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (*FULL_SIZE[::-1], 3), np.uint8)
    cv2.imwrite(str(path := bench.folder / "noise.bmp"), noise)
    for mode, options in bench.modes.items():
        run = ladi("inspect", path, *SCALE, "--out", bench.out, *options, expected_status=HELD)
        table.run(f"Holding a frame of pure noise, {mode}", run, 2)
        table.memory("- its memory", run.peak_mb)


def measure_commissioning(table: Table, bench: Bench) -> None:
    """The guide's rehearsal, with its two small cameras."""
    (home := bench.folder / "rehearsal").mkdir()
    (config := home / "cell.yaml").write_text(REHEARSAL.read_text().replace("~/ladi/rehearsal", str(home)))
    (home / "cutter").mkdir()
    views = home / "views"
    table.run("`ladi calibrate board`", ladi("calibrate", "board", views))
    capture = ("calibrate", "capture", views, "--config", config)
    table.run("`ladi calibrate capture`, one view", ladi(*capture, "empty"))
    lying = [("lying", "--a", x, y, "--b", x + 660, y + 420) for x, y in BOARD_PLACES]
    with redirect_stdout(io.StringIO()):  # not timed, so they need no processes of their own
        for view in (("tilted", "--count", 4, "--every", 0), *lying):
            main([str(word) for word in (*capture, *view)])
    area = ("--table", 35, 35, 1405, 1085, "--board-thickness-mm", 5)
    table.run("`ladi calibrate solve`", ladi("calibrate", "solve", views, *area, "--out", home / "calibration.yaml"))
    table.run("`ladi doctor`", ladi("doctor", "--config", config))
    table.run("`ladi demo`, one hide", ladi("demo", "--hides", 1, "--out", home / "demo"))


def measure_papers(table: Table, bench: Bench) -> None:
    """The species of the second paper, and the first paper's comparison."""
    folder, model, scale = bench.folder / "micrographs", bench.folder / "species.model", ("--um-per-px", 5)
    table.run(
        "`ladi species simulate`, 8 images", ladi("species", "simulate", "--out", folder, "--specimens", 2, *scale)
    )
    table.run("`ladi species train`", ladi("species", "train", folder, "--out", model, *scale))
    image = min(path for path in folder.glob("*/*") if ".mask" not in path.name)
    table.run("`ladi species identify`, one image", ladi("species", "identify", image, "--model", model, *scale))
    table.run("`ladi species evaluate`", ladi("species", "evaluate", folder, *scale))

    (lot := bench.folder / "lots" / "lot").mkdir(parents=True)
    for seed in range(3):
        hide = render_hide(seed, (600, 500), look=bench.look)
        cv2.imwrite(str(lot / f"{seed}.png"), hide.image)
        cv2.imwrite(str(lot / f"{seed}.mask.png"), hide.mask)
    compared = ladi("compare", lot.parent, "--out", bench.out, "--rounds", 1, "--mm-per-px", 0.8)
    table.run("`ladi compare`, three small pictures", compared)
