"""Tells holes from ink in the table's colour, where the ink model alone cannot."""

from functools import partial

import cv2
import numpy as np

from ladi_ros.hide import LEATHER, SMALLEST_HOLE_MM2
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.belief import INK_FROM, WEIGHT_FROM
from ladi_ros.segmentation.ink.blots import blots, company, mean_by
from ladi_ros.segmentation.ink.evidence import Evidence
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import SAME_INK, likeness, norm

WIDEST_PEN_MM, WIDEST_STICKER_MM = 15.0, 40.0
ALONE_MM = 12.0  # a pen that skips leaves smaller gaps
LONGEST_MM = 25.0  # a longer one may be a line that cuts something off


def is_hole(scene: Survey, evidence: Evidence, window: tuple[slice, slice], hole: np.ndarray, pens: np.ndarray) -> bool:
    """`hole` is a mask in that window of what looks like the table. `pens` are a recipe's colours, (n, 3).

    What could as well be ink is ink: it is given up just the same, and may be part of a ring.
    """
    table = evidence.table[window][hole]
    if table.size * scene.mm_per_px**2 <= SMALLEST_HOLE_MM2 or table.max() < 128:
        return False
    depth = cv2.distanceTransform(hole.view(np.uint8), cv2.DIST_L2, 3)
    width = 2 * depth.max() * scene.mm_per_px
    if width < WIDEST_PEN_MM and (evidence.ink[window][masks.grow(hole, 2)] > 127).any():
        return False
    if width > WIDEST_STICKER_MM or not len(pens):
        return True
    row, column = (np.array([side.start + length // 2]) for side, length in zip(window, hole.shape, strict=True))
    leather, below, light = (scene.at(grid, row, column)[0] for grid in (scene.leather, scene.table, scene.light))
    colour = scene.image[window][depth > depth.max() / 2].mean(0)
    return bool(_nearer_table(colour[None], leather[None], below[None], pens[:, None] * light)[0])


def _nearer_table(colours: np.ndarray, leather: np.ndarray, table: np.ndarray, pens: np.ndarray) -> np.ndarray:
    """For (n, 3) colours, whether the table explains them better than any of the (pens, n, 3) does."""
    cosine, opacity = likeness(colours, np.concatenate([table[None], pens]), leather)
    # A hole shows the table at full strength or in shade. Ink may be thin, but is no stronger than its pen.
    misfit = np.arccos(np.clip(cosine, -1, 1)) + 0.4 * np.maximum(opacity - 1, 0) + 0.1 * np.maximum(1 - opacity, 0)
    return misfit.argmin(0) == 0


def torn_edges(
    scene: Survey, mask: np.ndarray, rows: np.ndarray, columns: np.ndarray, odds: np.ndarray, pens: np.ndarray
) -> np.ndarray:
    """Which of these pixels are table, not ink: those of a short blot in the table's colour that opens onto the table,
    or that has no other ink near it.
    """
    torn = odds > INK_FROM
    rows, columns, sure = rows[torn], columns[torn], odds[torn] > WEIGHT_FROM
    blot, alone = blots(rows, columns), np.zeros(len(rows))
    near = company(rows[sure], columns[sure], scene.mm_per_px, ALONE_MM)
    alone[sure] = np.bincount(blot[sure])[blot[sure]] > 0.8 * np.bincount(near)[near]
    spread = sum(mean_by(blot, (axis - mean_by(blot, axis)) ** 2) for axis in (rows, columns))
    torn[torn] = short = np.sqrt(12 * spread) * scene.mm_per_px < LONGEST_MM
    rows, columns, blot, alone = (own[short] for own in (rows, columns, blot, alone))
    index, mean = rows * mask.shape[1] + columns, partial(mean_by, blot)
    beside = mask.take(index[:, None] + np.outer((1, 2), (1, -1, mask.shape[1], -mask.shape[1])).ravel(), mode="clip")
    leather, table = (scene.at(grid, rows, columns) for grid in (scene.leather, scene.table))
    colours = scene.image[rows, columns]
    core = norm(colours - leather) ** 2 + 1
    colour = np.column_stack([mean(core * channel) / mean(core) for channel in colours.T])
    cosine, opacity = likeness(colour, table, leather)
    lone = _nearer_table(colour, leather, table, pens[:, None] * scene.at(scene.light, rows, columns)[:, None])
    apart = (
        lone
        & (mean(alone) * np.bincount(blot)[blot] * scene.mm_per_px**2 > 2 * SMALLEST_HOLE_MM2)
        & (opacity > 0.6)
        & (opacity < 1.3)
    )
    torn[torn] = ((mean((beside < LEATHER).any(1)) > 0) | apart) & (cosine > SAME_INK)
    return torn
