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

from ladi_ros.comparison.metrics import confusion, pixel_figures
from ladi_ros.errors import LadiError
from ladi_ros.export.results import write_result
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.inspection import Segmentation, map_hide, segment
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE, SimulatedHide, render_hide
from ladi_ros.simulation.looks import random_look, with_any_finish
from ladi_ros.simulation.marks import HABITS, KINDS
from ladi_ros.simulation.scoring import score

LESSON_SEEDS = 1_000_000
SCENES = {"small": ((1600, 1300), 0.55), "medium": ((2400, 2000), 0.7), "full": (FULL_SIZE, FULL_MM_PER_PX)}
MODES = ("taught", "untaught", "colour")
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


def read(hide: SimulatedHide, lesson: SimulatedHide, mode: str) -> Segmentation:
    if mode == "untaught":  # the ink model, without MLP_PCA
        return segment(hide.image, hide.placement)
    scale = lesson.placement.mm_per_px
    if mode == "taught":
        return segment(hide.image, hide.placement, teach(lesson.image, lesson.labels, scale))
    table = teach(lesson.image, lesson.labels, scale, features="rgb").colour_table  # MLP_PCA, without the ink model
    return Segmentation(table.classify(enhance(hide.image)))


def judge(hide: SimulatedHide, found: Segmentation, mode: str, keep: Path | None) -> tuple[list[str], Counter]:
    """The faults in words, and counts for the totals. Every hide is sound, so a hold is a fault."""
    hide_map = map_hide(hide.image, found, hide.placement)
    result, held, graded = score(hide_map, hide.truth), hide_map.status == "held", mode != "untaught"
    faults = [f"held ({reason.code})" for reason in hide_map.reasons] + result.faults(graded)
    counts = {
        "sound": not faults,
        "held": held,
        "marks": len(hide.truth.marks),
        "lost": len(result.lost),
        "lost silently": len(result.lost) * (not held),
        "wrong pen": len(result.wrong_pen) * graded,
        "holes": len(hide.truth.holes),
        "lost holes": len(result.lost_holes),
        "false zones": len(result.false_zones),
        "over 2 mm beyond the rim": result.overhang_mm > 2,
    }
    if keep and faults:
        write_result(keep, f"{hide.seed}-{mode}", hide_map, hide.image, hide.placement, mask=found.mask, ink=found.ink)
        cv2.imwrite(str(keep / f"{hide.seed}.png"), hide.image)
    return faults, Counter({name: int(count) for name, count in counts.items()})


def unmixed(mask: np.ndarray) -> np.ndarray:
    """The true classes without the pixels at their borders, which are a blend of two."""
    return mask * (cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((3, 3))) == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=seed_range, default=[range(30)], help="as 7 or 0-29 (the default)")
    parser.add_argument("--scene", choices=[*SCENES, "factory"], default="small")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES[:2])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing hide's picture, overlay and mask")
    args = parser.parse_args()

    totals: dict[str, Counter] = {mode: Counter() for mode in args.modes}
    pixels = dict.fromkeys(args.modes, 0)
    for seed in (seed for seeds in args.seeds for seed in seeds):
        if args.scene == "factory":
            scene = as_in_a_factory(seed)
        else:
            scene = dict(zip(("size", "mm_per_px", "look"), (*SCENES[args.scene], random_look(seed)), strict=True))
        hide = render_hide(seed, **scene)
        lesson = hide if args.modes == ["untaught"] else render_hide(seed + LESSON_SEEDS, **scene)
        for mode, total in totals.items():
            try:
                found = read(hide, lesson, mode)
            except LadiError as error:
                faults, counts = [f"error: {error}"], Counter(errors=1)
            else:
                faults, counts = judge(hide, found, mode, args.keep)
                pixels[mode] += confusion(unmixed(hide.mask), found.mask)
            total.update(hides=1, **counts)
            if faults:
                more = f"; and {len(faults) - 6} more" if len(faults) > 6 else ""
                print(f"seed {seed:3} {mode:8} {'; '.join(faults[:6])}{more}", flush=True)
    for mode, total in totals.items():
        figures = pixel_figures(pixels[mode]) if np.any(pixels[mode]) else {}
        words = [f"{name} {count}" for name, count in total.items()] + [f"{k} {v:.2f}" for k, v in figures.items()]
        print(f"{mode}: {', '.join(words)}")
    return int(any(total["sound"] < total["hides"] for total in totals.values()))


if __name__ == "__main__":
    raise SystemExit(main())
