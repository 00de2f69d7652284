"""Looks for unmarked defects on simulated hides of any finish, and counts misses and false alarms at each score."""

import argparse
import time
from collections import Counter

import numpy as np
import shapely

from ladi_ros.segmentation.suspects.search import find_suspects
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import random_look, with_any_finish

SIDE_MM, SCORES = np.array([420, 360]), (1, 1.25, 1.5, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--hides", type=int, default=30)
    parser.add_argument("--mm-per-px", type=float, default=0.2)
    args = parser.parse_args()
    size = tuple((SIDE_MM / args.mm_per_px).astype(int).tolist())
    kinds, false, missed, area, seconds = Counter(), Counter(), {score: Counter() for score in SCORES}, 0.0, 0.0
    for seed in range(args.first, args.first + args.hides):
        look = with_any_finish(np.random.default_rng([seed, 6]), random_look(seed))
        hide = render_hide(seed, size, args.mm_per_px, look, marks=0, holes=0, blemishes=6)
        start = time.process_time()
        suspects = find_suspects(hide.image, hide.truth.hide_map(), hide.placement)
        seconds, area = seconds + time.process_time() - start, area + hide.truth.outline.area / 1e6
        truth = hide.truth.blemishes
        kinds.update(blemish.kind for blemish in truth)
        for score in SCORES:
            shapes = [suspect.shape for suspect in suspects if suspect.score >= score]
            shown = shapely.union_all([shapely.Polygon(), *shapes])
            missed[score].update(own.kind for own in truth if (own.shape & shown).area < own.shape.area / 2)
            false[score] += sum(not shapely.dwithin(shape, [own.shape for own in truth], 6).any() for shape in shapes)
    print(f"{kinds.total()} defects on {area:.1f} m2, at {seconds / area:.1f} processor seconds a m2")
    for score in SCORES:
        print(f"score {score}: {false[score]} false, {missed[score].total()} missed", dict(missed[score]))


if __name__ == "__main__":
    main()
