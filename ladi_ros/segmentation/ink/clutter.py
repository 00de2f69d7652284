"""A hide that is full of glints or creases shows many doubtful blots. One more of their kind then means little."""

import numpy as np

from ladi_ros.segmentation.ink.blots import sum_by

SMALLEST_MM2 = 1.0  # of a doubtful blot, times its log odds
DOUBTFUL_ODDS = 2.0  # no pixel of it has more. A faint pen's marks do, and must not count against each other
USUAL_PER_M2, SMALLEST_HIDE_M2 = 2.5, 0.3
STEEPNESS, MOST = 1.3, 100.0  # the discount is this power of the clutter, up to that
RELIEF = 8.0  # how quickly the colour of a pen lifts the discount


def discount(blot: np.ndarray, kind: np.ndarray, odds: np.ndarray, mm_per_px: float, hide_m2: float) -> np.ndarray:
    """From 1 up: how many times more weight each pixel's blot needs. The arrays have a row for each pixel."""
    doubtful = (sum_by(blot, np.maximum(odds, 0)) * mm_per_px**2 > SMALLEST_MM2) & (
        sum_by(blot, odds > DOUBTFUL_ODDS) == 0
    )
    others = sum_by(kind, doubtful / np.bincount(blot)[blot]) - doubtful
    clutter = others / max(hide_m2, SMALLEST_HIDE_M2) / USUAL_PER_M2
    return (1 + clutter) ** STEEPNESS


def relieved(full: np.ndarray, blot: np.ndarray, odds: np.ndarray, pen: np.ndarray) -> np.ndarray:
    """What is left of the full discount for a blot with so much of a pen's colour."""
    core = np.maximum(odds + 2, 0.01)
    return np.clip(full * np.exp(-RELIEF * sum_by(blot, core * pen) / sum_by(blot, core)), 1, MOST)
