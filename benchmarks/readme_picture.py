"""Makes the README's picture: a simulated hide beside what inspection, taught on another hide, makes of it."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.export.overlay import draw_overlay
from ladi_ros.files import write_whole
from ladi_ros.inspection import inspect
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

PANEL_WIDTH = 900


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/images/result.jpg")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    hide, lesson = (render_hide(seed, (1800, 1400), 0.65, marks=16, fill=0.9) for seed in (args.seed, args.seed + 1))
    hide_map, _ = inspect(hide.image, hide.placement, teach(lesson.image, lesson.labels, lesson.placement.mm_per_px))
    size = PANEL_WIDTH, PANEL_WIDTH * hide.image.shape[0] // hide.image.shape[1]
    before, after = (
        cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        for picture in (hide.image, draw_overlay(hide_map, hide.image, hide.placement))
    )
    both = np.hstack([before, np.full((size[1], 12, 3), 255, np.uint8), after])
    options = [cv2.IMWRITE_JPEG_QUALITY, 88, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    write_whole(args.out, cv2.imencode(args.out.suffix, both, options)[1].tobytes())
    faults = score(hide_map, hide.truth).faults(graded=True)
    print(f"{args.out}: {args.out.stat().st_size // 1000} kB, {hide_map.status}, faults: {'; '.join(faults) or 'none'}")


if __name__ == "__main__":
    main()
