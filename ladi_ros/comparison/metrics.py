"""The paper's pixel figures. As there, all pens are one class."""

import numpy as np

from ladi_ros.hide import FIRST_PEN, UNLABELLED

FIGURES = ("PA", "mPA", "mIoU", "FWIoU")
_CLASSES = FIRST_PEN + 1


def confusion(true: np.ndarray, found: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Pixel counts, a row for each true class and a column for each found one. Unlabelled truth is not counted."""
    cells = np.minimum(true, FIRST_PEN) * _CLASSES + np.minimum(found, FIRST_PEN)
    counts = np.bincount(cells.ravel(), weights, _CLASSES**2).reshape(_CLASSES, _CLASSES).astype(float)
    counts[UNLABELLED] = 0
    return counts


def pixel_figures(counts: np.ndarray) -> dict[str, float]:
    """In per cent, over the classes that the truth holds.

    FWIoU weights each class by its share of the pixels. The paper's equation 10 leaves that weight out, a misprint.
    """
    present = counts.sum(1) > 0
    right, true, found = counts.diagonal()[present], counts.sum(1)[present], counts.sum(0)[present]
    overlap = right / (true + found - right)
    values = right.sum() / true.sum(), np.mean(right / true), overlap.mean(), np.average(overlap, weights=true)
    return {name: 100 * float(value) for name, value in zip(FIGURES, values, strict=True)}
