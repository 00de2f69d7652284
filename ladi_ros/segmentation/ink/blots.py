"""Connected blots among a few pixels of a picture. Only those pixels are visited."""

import numpy as np

from ladi_ros.contours.groups import group_numbers


def blots(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A number for each of these pixels, which those that touch share."""
    if not len(rows):
        return rows
    width = int(columns.max()) + 3
    index = rows.astype(np.int64) * width + columns
    order = np.argsort(index, kind="stable")
    index = index[order]
    # Runs along the rows are far fewer than pixels.
    starts = np.diff(index, prepend=-2) > 1
    first, last = index[starts], index[np.roll(starts, -1)]
    low, high = np.searchsorted(last, first + width - 1), np.searchsorted(first, last + width + 1, "right")
    upper = np.repeat(np.arange(len(first)), high - low)
    lower = np.arange(len(upper)) + (high - np.cumsum(high - low))[upper]
    numbers = np.empty(len(index), np.intp)
    numbers[order] = group_numbers(np.array([upper, lower]), len(first))[np.cumsum(starts) - 1]
    return numbers


def company(rows: np.ndarray, columns: np.ndarray, mm_per_px: float, gap_mm: float) -> np.ndarray:
    """As `blots`, but across gaps of about that width."""
    square = gap_mm / 1.5 / mm_per_px  # on average, pixels in squares that touch are within that distance
    return blots(*((axis / square).astype(int) for axis in (rows, columns)))


def mean_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each item, the mean over its group."""
    return (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]


def sum_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(group, values)[group]
