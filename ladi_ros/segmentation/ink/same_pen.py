"""A large mark shows what a pen looks like on this hide. A short one has no shape to tell it from a crease."""

import numpy as np

from ladi_ros.segmentation.ink.belief import RING_GAP_MM, Candidates, in_a_ring
from ladi_ros.segmentation.ink.blots import company, mean_by, sum_by
from ladi_ros.segmentation.tones import SAME_INK, norm

LINE_MM2 = 50.0  # a pen's ring is mostly of such blots, and grain comes in crumbs
SMALLEST_MM2, AS_STRONG = 10.0, 0.8  # of a mark; the second is a share of the ring's contrast
LONG_LINE_MM2, NEARLY_AS_STRONG = 200.0, 0.6  # the same, for a pen that shows plainly
LIKELY_ODDS, LIKELY_MM2 = -1.0, 15.0  # so much of a mark by such a pen has those odds, on a hide without clutter
LEGIBLE_ODDS, LEGIBLE_SHARE = 3.0, 0.15  # a pen is faint if less of its ring is so certain


def by_a_faint_pen(ink: Candidates, kept: np.ndarray, mm_per_px: float) -> np.ndarray:
    """For each pixel that is not `kept`, whether its blot looks like a faint ring's ink. More may then be unseen."""
    part, blot = company(ink.rows, ink.columns, mm_per_px, RING_GAP_MM), ink.blot
    area = sum_by(blot, ink.inland) * mm_per_px**2
    faint = mean_by(part, ink.certainty > LEGIBLE_ODDS) < LEGIBLE_SHARE
    lines = np.flatnonzero(faint & (mean_by(part, kept & (area > LINE_MM2)) > 0.5))
    rings = lines[in_a_ring(part[lines], (ink.columns[lines] + 1j * ink.rows[lines]) * mm_per_px)]
    return _like(ink, ~kept & (area > SMALLEST_MM2), _colours(part[rings], ink.change[rings]), AS_STRONG)


def by_a_plain_pen(ink: Candidates, kept: np.ndarray, mm_per_px: float, hide_m2: float) -> np.ndarray:
    """For each pixel that is not `kept`, whether its blot looks like a long line that is surely ink."""
    area, likely = (sum_by(ink.blot, ink.inland & own) * mm_per_px**2 for own in (True, ink.odds > LIKELY_ODDS))
    lines = kept & (area > LONG_LINE_MM2) & (sum_by(ink.blot, ink.odds > LEGIBLE_ODDS) > 0)
    doubtful = ~kept & (likely > LIKELY_MM2 * ink.discount(mm_per_px, hide_m2) ** 2)
    return _like(ink, doubtful, _colours(ink.blot[lines], ink.change[lines]), NEARLY_AS_STRONG)


def _like(ink: Candidates, chosen: np.ndarray, pens: np.ndarray, strength: float) -> np.ndarray:
    """Those of the chosen pixels whose blot has the colour of one of the pens, and that share of its contrast."""
    alike = chosen.copy()
    if chosen.any():
        pens, colours = np.unique(pens, axis=0), _colours(ink.blot[chosen], ink.change[chosen])
        least = norm(pens) * np.maximum(SAME_INK * norm(colours)[:, None], strength * norm(pens))
        alike[chosen] = (colours @ pens.T > least).any(1)
    return alike


def _colours(group: np.ndarray, change: np.ndarray) -> np.ndarray:
    return np.column_stack([mean_by(group, axis) for axis in change.T])
