"""A tear, or the ragged end of a hole, which looks like a dab of ink in the table's colour."""

import numpy as np

from ladi_ros.hide import LEATHER, SMALLEST_HOLE_MM2
from ladi_ros.segmentation.ink.blots import INK_FROM, SURE_MM2, WEIGHT_FROM, blots, company
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import SAME_INK, likeness, norm

LONGEST_MM = 25.0  # a longer one may be a line that cuts something off


def torn_edges(
    scene: Survey, mask: np.ndarray, rows: np.ndarray, columns: np.ndarray, odds: np.ndarray, lone: bool
) -> np.ndarray:
    """Which of these pixels are table, not ink. They are in a short blot that opens onto the table, and that has its
    colour or is too faint for a mark. With `lone`, a blot of that colour with no other ink near it is a hole too.
    """
    torn = odds > INK_FROM
    rows, columns, sure = rows[torn], columns[torn], odds[torn] > WEIGHT_FROM
    blot, index = blots(rows, columns), rows * mask.shape[1] + columns

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(blot, values) / np.bincount(blot))[blot]

    beside = mask.take(index[:, None] + np.outer((1, 2), (1, -1, mask.shape[1], -mask.shape[1])).ravel(), mode="clip")
    length = np.sqrt(12 * sum(mean((axis - mean(axis)) ** 2) for axis in (rows, columns))) * scene.mm_per_px
    leather, table = (scene.at(grid, rows, columns) for grid in (scene.leather, scene.table))
    colours = scene.image[rows, columns]
    core = norm(colours - leather) ** 2 + 1
    cosine, opacity = likeness(
        np.column_stack([mean(core * channel) / mean(core) for channel in colours.T]), table, leather
    )
    alone = np.zeros(len(rows))
    near = company(rows[sure], columns[sure], scene.mm_per_px)
    alone[sure] = np.bincount(blot[sure])[blot[sure]] > 0.8 * np.bincount(near)[near]
    is_hole = (
        lone
        & (mean(alone) * np.bincount(blot)[blot] * scene.mm_per_px**2 > 2 * SMALLEST_HOLE_MM2)
        & (opacity > 0.6)
        & (opacity < 1.3)
    )
    touches, like_table = mean((beside < LEATHER).any(1)) > 0, cosine > SAME_INK
    light = np.bincount(blot, np.maximum(odds[torn] - WEIGHT_FROM, 0))[blot] * scene.mm_per_px**2 < SURE_MM2
    torn[torn] = (length < LONGEST_MM) & (touches & (like_table | light) | is_hole & like_table)
    return torn
