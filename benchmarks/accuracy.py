"""Inspects simulated hides of many random looks, taught and untaught, and prints what fails, by seed.

A seed decides the look and the hide. The recipe is taught from the sparse labels of another hide of that look.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.export.results import write_result
from ladi_ros.inspection import inspect
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE, SimulatedHide, render_hide
from ladi_ros.simulation.looks import random_look, with_any_finish
from ladi_ros.simulation.marks import HABITS, KINDS
from ladi_ros.simulation.scoring import score

LESSON_SEEDS = 1_000_000
SCENES = {"small": ((1600, 1300), 0.55), "medium": ((2400, 2000), 0.7), "full": (FULL_SIZE, FULL_MM_PER_PX)}
COLUMNS = ("hides", "sound", "held", "errors", "marks", "lost", "lost silently", "holes", "lost holes", "false zones")
FACTORY_MM = np.array([900, 750])


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def as_in_a_factory(seed: int) -> dict[str, Any]:
    """Any finish, ink, habit and scale, as arguments of render_hide."""
    rng = np.random.default_rng([seed, 5])
    look, mm_per_px = with_any_finish(rng, random_look(seed)), float(np.exp(rng.uniform(np.log(0.25), np.log(1.2))))
    media = ["pigment", "chalk", "dry", "smeared"]
    dyes = [["dye", "dab"] * all(np.less(pen, np.add(look.leather, 20))) for pen in look.pens]
    look = replace(look, media=tuple(str(rng.choice(media + more)) for more in dyes), pen_mm=(0.7, 5))
    size = tuple((FACTORY_MM / mm_per_px).astype(int).tolist())
    return {"size": size, "mm_per_px": mm_per_px, "look": look, "marks": [*KINDS[2:], *HABITS]}


def judge(hide: SimulatedHide, lesson: SimulatedHide | None, keep: Path | None) -> tuple[list[str], Counter]:
    """The faults in words, and counts for the totals. Every hide is sound, so a hold is a fault."""
    counts = Counter(hides=1, marks=len(hide.truth.marks), holes=len(hide.truth.holes))
    try:
        recipe = lesson and teach(lesson.image, lesson.labels, lesson.placement.mm_per_px)
        hide_map, mask = inspect(hide.image, hide.placement, recipe)
    except LadiError as error:
        return [f"error: {error}"], counts + Counter(errors=1)
    result, held = score(hide_map, hide.truth), hide_map.status == "held"
    faults = [f"held ({reason.code})" for reason in hide_map.reasons] + result.faults(graded=lesson is not None)
    counts.update(sound=not faults, held=held, lost=len(result.lost))
    counts["lost silently"] = 0 if held else len(result.lost)
    counts["lost holes"], counts["false zones"] = len(result.lost_holes), len(result.false_zones)
    if keep and faults:
        stem = f"{hide.seed}-{'taught' if lesson else 'untaught'}"
        write_result(keep, stem, hide_map, hide.image, hide.placement, mask=mask)
        cv2.imwrite(str(keep / f"{hide.seed}.png"), hide.image)
    return faults, counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=seed_range, default=[range(30)], help="as 7 or 0-29 (the default)")
    parser.add_argument("--scene", choices=[*SCENES, "factory"], default="small")
    parser.add_argument("--only", choices=("taught", "untaught"))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing hide's picture, overlay and mask")
    args = parser.parse_args()

    totals: dict[str, Counter] = {mode: Counter() for mode in ([args.only] if args.only else ["taught", "untaught"])}
    for seed in (seed for seeds in args.seeds for seed in seeds):
        if args.scene == "factory":
            scene = as_in_a_factory(seed)
        else:
            scene = dict(zip(("size", "mm_per_px", "look"), (*SCENES[args.scene], random_look(seed)), strict=True))
        hide = render_hide(seed, **scene)
        for mode, total in totals.items():
            lesson = render_hide(seed + LESSON_SEEDS, **scene) if mode == "taught" else None
            faults, counts = judge(hide, lesson, args.keep)
            total.update(counts)
            if faults:
                more = f"; and {len(faults) - 6} more" if len(faults) > 6 else ""
                print(f"seed {seed:3} {mode:8} {'; '.join(faults[:6])}{more}", flush=True)
    for mode, total in totals.items():
        print(f"{mode}: " + ", ".join(f"{column} {total[column]:d}" for column in COLUMNS))
    return int(any(total["sound"] < total["hides"] for total in totals.values()))


if __name__ == "__main__":
    raise SystemExit(main())
