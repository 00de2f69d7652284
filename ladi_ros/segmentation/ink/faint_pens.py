"""A ring shows what a pen looks like on this hide. A short mark by that pen has no shape to tell it from a crease."""

import numpy as np

from ladi_ros.segmentation.ink.belief import RING_GAP_MM, Candidates, in_a_ring
from ladi_ros.segmentation.ink.blots import company, mean_by, sum_by
from ladi_ros.segmentation.tones import SAME_INK, norm

LINE_MM2 = 50.0  # a pen's ring is mostly of such blots, and grain comes in crumbs
SMALLEST_MM2, AS_STRONG = 10.0, 0.8  # of a mark; the second is a share of the ring's contrast
LEGIBLE_ODDS, LEGIBLE_SHARE = 3.0, 0.15  # a pen is faint if less of its ring is so certain


def by_a_faint_pen(ink: Candidates, kept: np.ndarray, mm_per_px: float) -> np.ndarray:
    """For each pixel that is not `kept`, whether its blot looks like a faint ring's ink. More may then be unseen."""
    part, blot = company(ink.rows, ink.columns, mm_per_px, RING_GAP_MM), ink.blot
    area = sum_by(blot, ink.inland) * mm_per_px**2
    faint = mean_by(part, ink.certainty > LEGIBLE_ODDS) < LEGIBLE_SHARE
    lines = np.flatnonzero(faint & (mean_by(part, kept & (area > LINE_MM2)) > 0.5))
    rings = lines[in_a_ring(part[lines], (ink.columns[lines] + 1j * ink.rows[lines]) * mm_per_px)]
    pens = np.unique(_colours(part[rings], ink.change[rings]), axis=0)
    alike = ~kept & (area > SMALLEST_MM2)
    colours = _colours(blot[alike], ink.change[alike])
    least = norm(pens) * np.maximum(SAME_INK * norm(colours)[:, None], AS_STRONG * norm(pens))
    alike[alike] = (colours @ pens.T > least).any(1)
    return alike


def _colours(group: np.ndarray, change: np.ndarray) -> np.ndarray:
    return np.column_stack([mean_by(group, axis) for axis in change.T])
