"""Which blots of ink are believed: a plain one alone, and a faint one for the company that it keeps."""

import numpy as np

from ladi_ros.segmentation.ink.blots import blots, company, mean_by, sum_by
from ladi_ros.segmentation.tones import SAME_INK, dot, norm

INK_FROM = -1.9  # the log odds from which a pixel is ink
WEIGHT_FROM = 1.5  # a blot's weight is its area, times its log odds beyond this
FAINT_MM2 = 1.0  # a lighter blot is dust
SURE_MM2 = 16.0  # the weight that a blot needs, alone or with its row
ROW_GAP_MM, FEWEST_IN_A_ROW = 30.0, 4
SKIP_MM = 10.0  # a stroke goes on across such a gap
SMALLEST_RING_MM, RING_GAP_MM, FEWEST_DOTS = 8.0, 8.0, 6  # the first is a radius
LARGEST_DOT_MM2 = 60.0


def log_odds(likelihood: np.ndarray) -> np.ndarray:
    """From likelihoods of 0 to 255, as float32 within ±6.3."""
    share = likelihood.astype(np.float32) + 0.5
    return np.log(share / (256 - share))


def believed(
    rows: np.ndarray, columns: np.ndarray, odds: np.ndarray, change: np.ndarray, mm_per_px: float
) -> np.ndarray:
    """For each ink pixel, whether its blot is. `change` is its (n, 3) contrast with the leather."""

    def near(chosen: np.ndarray, gap_mm: float) -> np.ndarray:
        return company(rows[chosen], columns[chosen], mm_per_px, gap_mm)

    blot, weight = blots(rows, columns), np.maximum(odds - WEIGHT_FROM, 0) * mm_per_px**2
    own, share, likely = sum_by(blot, weight), 1 / np.bincount(blot)[blot], sum_by(blot, odds > 0) > 0
    kept = own >= FAINT_MM2
    row = near(kept, ROW_GAP_MM)
    in_a_row = (sum_by(row, share[kept]) > FEWEST_IN_A_ROW - 0.5) & (sum_by(row, weight[kept]) >= SURE_MM2)
    kept[kept] = (own[kept] >= SURE_MM2) | in_a_row

    place, dots = (columns + 1j * rows) * mm_per_px, likely & (mm_per_px**2 < LARGEST_DOT_MM2 * share)
    kept[~kept] = _in_a_ring(near(~kept, RING_GAP_MM), place[~kept])
    row = near(dots, ROW_GAP_MM)
    enough = (sum_by(row, share[dots]) > FEWEST_DOTS - 0.5) & (sum_by(row, weight[dots]) >= FAINT_MM2)
    kept[dots] |= enough & _in_a_ring(row, place[dots])

    likely |= kept
    stroke = near(likely, SKIP_MM)
    ink = np.column_stack([sum_by(stroke, (axis * kept)[likely]) for axis in change.T])
    colour = np.column_stack([sum_by(blot, axis)[likely] for axis in change.T])
    kept[likely] |= dot(ink, colour) > SAME_INK * norm(ink) * norm(colour)
    return sum_by(blot, kept) > 0


def _in_a_ring(part: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Ink may be as faint as a crease or a speck, but those do not lie in circles. Places are complex, in mm."""

    def mean(values: np.ndarray) -> np.ndarray:
        return mean_by(part, values.real) + 1j * mean_by(part, values.imag)

    def ovalness(way: np.ndarray) -> np.ndarray:
        return mean(way**2) / (mean_by(part, np.abs(way) ** 2) + 1e-6)

    way = place - mean(place)
    oval, skew = ovalness(way), mean(way * np.abs(way) ** 2) / (mean_by(part, np.abs(way) ** 2) + 1e-6)
    way -= (skew - oval * skew.conj()) / (1.001 - np.abs(oval) ** 2)  # from the centre of the circle that fits best
    oval = ovalness(way)
    way -= oval / 2 * way.conj()  # as if it were round
    length = np.abs(way) + 1e-9
    radius = mean_by(part, length)
    even = (np.abs(mean(way / length)) < 0.55) & (np.abs(oval) < 0.55)
    return even & (radius > SMALLEST_RING_MM) & (mean_by(part, np.abs(length - radius)) < 0.12 * radius)
