"""On a dark, smooth mat or in dim light no tile is found alone, but the sum of all their correlations still peaks."""

import cv2
import numpy as np

from ladi_ros.imaging import tiles

REACH = 4  # pixels, of a shift and of a roll
NOISE = 0.1  # of one tile's correlation
# In spreads of the sum's noise: the peak that shows the view at rest, and what one elsewhere needs to beat that.
AT_REST, MOVED, LEAD = 3.0, 5.0, 1.5


def find_together(pixels: np.ndarray, corners: np.ndarray, grey: np.ndarray) -> tuple[float, float] | None:
    """How many pixels the tile that moved most has moved, to half a pixel, and how far the peak stands out."""
    reach, side = 2 * REACH, 4 * REACH + 1
    halves = np.diag([2.0, 2, 0])[:2]
    found = (
        tiles.correlations(tile, corner, grey, (reach, reach))[0] for tile, corner in zip(pixels, corners, strict=True)
    )
    finer = [
        cv2.warpAffine(own, halves, (2 * side - 1,) * 2, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE) for own in found
    ]
    windows = np.lib.stride_tricks.sliding_window_view(np.array(finer), (1, side, side))[..., 0, :, :]
    places = (corners + tiles.TILE / 2 - np.array(grey.shape[::-1]) / 2) @ (1, 1j)
    rolls = np.rint(np.outer(np.arange(-reach, reach + 1), 1j * places / np.abs(places).max()))  # in half pixels
    rows, columns = (reach + part.astype(int) for part in (rolls.imag, rolls.real))
    sums = windows[np.arange(len(pixels)), rows, columns].sum(1) / (NOISE * np.sqrt(len(pixels)))
    roll, down, across = np.unravel_index(sums.argmax(), sums.shape)
    if sums.max() > max(MOVED, (rest := sums[reach, reach, reach]) + LEAD):
        return float(np.abs(rolls[roll] + complex(across - reach, down - reach)).max() / 2), float(sums.max())
    return (0.0, float(rest)) if rest > AT_REST else None
