"""Small squares of a picture, and where they are found again in another, whatever the light."""

import cv2
import numpy as np

TILE = 32  # pixels a side
COARSEST_MM = 1.3  # finer pictures are reduced by a whole factor, up to this size of pixel


def reduction(mm_per_px: float) -> int:
    return max(1, int(COARSEST_MM / mm_per_px))


def detail(grey: np.ndarray) -> np.ndarray:
    """A grey picture (rows, columns) without its noise and its slow changes of light: float32 levels around 0."""
    levels = grey.astype(np.float32)
    return cv2.GaussianBlur(levels, (5, 5), 1) - cv2.blur(levels, (9, 9))


def split(picture: np.ndarray, step: int = TILE) -> tuple[np.ndarray, np.ndarray]:
    """The tiles of a picture (rows, columns): their top-left x and y (n, 2), and their pixels (n, TILE, TILE)."""
    if min(picture.shape) < TILE:
        return np.empty((0, 2), int), np.empty((0, TILE, TILE), picture.dtype)
    tiles = np.lib.stride_tricks.sliding_window_view(picture, (TILE, TILE))[::step, ::step]
    corners = np.stack(np.meshgrid(np.arange(tiles.shape[1]), np.arange(len(tiles))), axis=-1) * step
    return corners.reshape(-1, 2), tiles.reshape(-1, TILE, TILE)


def correlations(
    tile: np.ndarray, corner: np.ndarray, grey: np.ndarray, reach: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """A tile of `detail` against a grey picture, at each shift of up to `reach` pixels in x and y from its corner.

    Returns the correlations (2 y + 1, 2 x + 1), from -1 to 1, and the detail of that part of the picture.
    """
    border = 4  # which `detail` needs
    size = TILE + 2 * (np.array(reach) + border)
    window = cv2.getRectSubPix(grey, size.tolist(), (corner + (TILE - 1) / 2).tolist())
    window = detail(window)[border:-border, border:-border]
    return cv2.matchTemplate(window, tile, cv2.TM_CCOEFF_NORMED), window


def find(
    tile: np.ndarray, corner: np.ndarray, grey: np.ndarray, reach: tuple[int, int]
) -> tuple[float, np.ndarray, np.ndarray]:
    """The best of those correlations, its shift in whole pixels (2,), and the detail that is there."""
    found, window = correlations(tile, corner, grey, reach)
    _, best, _, (x, y) = cv2.minMaxLoc(found)
    return best, np.array([x, y]) - reach, window[y : y + TILE, x : x + TILE]
