"""Which connected blots of ink are believed."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

INK_FROM = -1.4  # the log odds from which a pixel is ink
WEIGHT_FROM = 1.0  # a blot's weight is its area, times its log odds beyond this
FAINT_MM2 = 1.0  # a lighter blot is dust
SURE_MM2 = 16.0  # the weight that a blot needs, alone or with its company
COMPANY_MM, FEWEST_IN_A_ROW = 30.0, 4
SMALLEST_RING_MM, RING_GAP_MM = 8.0, 5.0  # the first is a radius


def log_odds(likelihood: np.ndarray) -> np.ndarray:
    """From likelihoods of 0 to 255, as float32 within ±6.3."""
    share = likelihood.astype(np.float32) + 0.5
    return np.log(share / (256 - share))


def blots(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A number for each of these pixels, which those that touch share. Only they are visited, not the picture."""
    if not len(rows):
        return rows
    width = int(columns.max()) + 2
    index, own = np.unique(rows.astype(np.int64) * width + columns, return_inverse=True)
    wanted = index[:, None] + (1, width - 1, width, width + 1)
    found = np.searchsorted(index, wanted).clip(0, len(index) - 1)
    first, side = np.nonzero(index[found] == wanted)
    links = coo_matrix((np.ones(len(first), bool), (first, found[first, side])), (len(index),) * 2)
    return connected_components(links, directed=False)[1][own]


def company(rows: np.ndarray, columns: np.ndarray, mm_per_px: float, gap_mm: float = COMPANY_MM) -> np.ndarray:
    """As `blots`, but across gaps of about that width."""
    square = gap_mm / 1.5 / mm_per_px  # on average, pixels in squares that touch are within that distance
    return blots(*((axis / square).astype(int) for axis in (rows, columns)))


def believed(rows: np.ndarray, columns: np.ndarray, odds: np.ndarray, mm_per_px: float) -> np.ndarray:
    """For each ink pixel, whether its blot has enough weight, alone or as one of a row of dots or dashes."""
    blot, weight = blots(rows, columns), np.maximum(odds - WEIGHT_FROM, 0) * mm_per_px**2
    own = np.bincount(blot, weight)[blot]
    kept = own >= FAINT_MM2
    row, share = company(rows[kept], columns[kept], mm_per_px), 1 / np.bincount(blot)[blot[kept]]
    in_a_row = (np.bincount(row, share) > FEWEST_IN_A_ROW - 0.5) & (np.bincount(row, weight[kept]) >= SURE_MM2)
    kept[kept] = (own[kept] >= SURE_MM2) | in_a_row[row]
    return kept | _in_a_ring(rows, columns, mm_per_px)


def _in_a_ring(rows: np.ndarray, columns: np.ndarray, mm_per_px: float) -> np.ndarray:
    """Ink may be as faint as a crease, but creases do not run in circles."""
    part, place = company(rows, columns, mm_per_px, RING_GAP_MM), (columns + 1j * rows) * mm_per_px
    way = place - mean_by(part, place.real) - 1j * mean_by(part, place.imag)
    radius, turn = mean_by(part, np.abs(way)), np.exp(1j * np.angle(way))
    lopsided = sum(np.hypot(mean_by(part, own.real), mean_by(part, own.imag)) for own in (turn, turn**2))
    return (
        (radius > SMALLEST_RING_MM) & (mean_by(part, np.abs(np.abs(way) - radius)) < 0.15 * radius) & (lopsided < 0.45)
    )


def mean_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each item, the mean over its group."""
    return (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]
