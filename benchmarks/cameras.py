"""The checks on every capture, over simulated cells: sound hides that they hold, and faults that they miss."""

import argparse
import sys
from collections import Counter

import cv2
import numpy as np

from ladi_ros.devices.cameras.rig import knocked, photograph, simulated_calibration, under_lights
from ladi_ros.imaging.calibration import CameraCalibration
from ladi_ros.imaging.drift import Reference
from ladi_ros.imaging.seams import seams_of
from ladi_ros.imaging.stitching import Stitcher
from ladi_ros.inspection import inspect
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.layers import OVERLAPS
from ladi_ros.simulation.looks import random_look
from ladi_ros.simulation.scoring import score
from ladi_ros.simulation.table import RIM_SHARE

RIG = simulated_calibration(size=(900, 700), mm_per_px=1.2)
STITCHER = Stitcher(RIG)
HIDES_A_CELL, OVERLAPS_A_CELL = 10, 3


def capture(rng: np.random.Generator, image: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The table under random lights, and each camera's frame of it."""
    picture = under_lights(image, rng.uniform(0.7, 1, 8) * rng.uniform(0.6, 1))
    return picture, {name: expose(rng, camera, picture) for name, camera in RIG.cameras.items()}


def expose(rng: np.random.Generator, camera: CameraCalibration, picture: np.ndarray) -> np.ndarray:
    """Each camera has noise of its own, and a gain that is a little off."""
    frame = photograph(camera, picture, RIG.placement, RIG.leather_thickness_mm)
    return cv2.addWeighted(frame, rng.uniform(0.96, 1.04), rng.integers(0, 7, frame.shape, np.uint8), 1, -3)


def run_cell(seed: int, knock_mm: float, counts: Counter[str]) -> float:
    """A new cell with no reference. Returns the largest drift that was read from a camera at rest."""
    rng, look, reference, (seam,) = np.random.default_rng(seed), random_look(seed), Reference(RIG, None), seams_of(RIG)
    before, largest = None, 0.0
    for number in range(HIDES_A_CELL):
        fill = rng.uniform(0.55, 0.88)
        room = (1 - fill) / 2 - 1.5 * RIM_SHARE  # a hide on the table's frame is rightly held
        place = {"fill": fill, "offset": tuple(rng.uniform(-room, room, 2))}
        hide = render_hide(seed * HIDES_A_CELL + number, RIG.size, RIG.placement.mm_per_px, look, 8, **place)
        picture, frames = capture(rng, hide.image)
        drifts = reference.check(frames)
        largest = max(largest, *(drift.mm for drift in drifts))
        faults = [str(drift) for drift in drifts if drift.moved] + ["seam"] * bool(seam.check(frames))
        hide_map = inspect(STITCHER.stitch(frames), RIG.placement)[0]
        codes = [reason.code for reason in hide_map.reasons]
        faults += [code for code in codes if code != "dark"]  # the dimmest lights are too dim for black leather
        result = score(hide_map, hide.truth)
        wrong = {"2 mm beyond the rim": result.overhang_mm > 2, "a mark on good leather": bool(result.lost)}
        counts.update({"sound hides": 1, "of them too dark": "dark" in codes, "of them held otherwise": bool(faults)})
        counts.update({f"of them ready, with {name}": found and not codes for name, found in wrong.items()})
        if faults := faults or [name for name, found in wrong.items() if found and not codes]:
            print(f"cell {seed}, hide {number}:", *faults)
        if before:
            caught = seam.check({**frames, "left": before["left"]})
            counts.update({"captures with one camera a hide behind": 1, "of them not held": not caught})
        before = frames

    name, way = rng.choice(list(RIG.cameras)), rng.uniform(0, 2 * np.pi)
    if seed % 4:
        camera = knocked(RIG.cameras[name], (knock_mm * np.cos(way), knock_mm * np.sin(way)))
    else:  # a roll that moves the ends of the view so far
        camera = knocked(RIG.cameras[name], (0, 0), np.degrees(knock_mm / 420))
    frames[name] = expose(rng, camera, picture)
    at_rest, drifts = drifts, reference.check(frames)
    named = [drift.camera for drift in drifts if drift.moved] == [name]
    blind = not named and all(drift.warning for drift in at_rest)
    counts.update({"knocks": 1, "of them missed or misnamed": not named, "of those, after a warning": blind})
    counts.update({"of those, not held at the seam either": not named and not seam.check(frames)})
    print(f"cell {seed}, {name} knocked by {knock_mm:.1f} mm:", *(drift for drift in drifts if drift.moved), flush=True)
    return largest


def lay_on_leather(seed: int, counts: Counter[str]) -> None:
    for overlap in OVERLAPS:
        hide = render_hide(seed, RIG.size, RIG.placement.mm_per_px, "random", 4, overlap=overlap)
        hide_map = inspect(STITCHER.stitch(capture(np.random.default_rng(seed), hide.image)[1]), RIG.placement)[0]
        ready = hide_map.status == "ready"
        counts.update({f"hides with a {overlap} on top": 1, f"of them ready, with a {overlap}": ready})
        counts.update({f"of those, with a mark under the {overlap}": ready and bool(score(hide_map, hide.truth).lost)})
        if ready:
            print(f"hide {seed}: ready, with a {overlap} on top")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=20, help=f"each with {HIDES_A_CELL} hides and a knock (20)")
    parser.add_argument("--seed", type=int, default=3000, help="of the first cell (3000)")
    args, counts = parser.parse_args(), Counter[str]()
    knocks = np.geomspace(2, 60, args.cells)
    largest = max(run_cell(args.seed + number, knock_mm, counts) for number, knock_mm in enumerate(knocks))
    for number in range(OVERLAPS_A_CELL * args.cells):
        lay_on_leather(args.seed + number, counts)
    print(*(f"{count:4} {name}" for name, count in counts.items()), sep="\n")
    print(f"largest drift of a camera at rest: {largest:.2f} mm")
    return int(bool(counts["of them held otherwise"] or counts["of them missed or misnamed"]))


if __name__ == "__main__":
    sys.exit(main())
