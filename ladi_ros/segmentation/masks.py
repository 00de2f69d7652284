"""Operations on boolean masks."""

import cv2
import numpy as np


def _square(reach: int) -> np.ndarray:
    return np.ones((2 * reach + 1,) * 2, np.uint8)


def grow(mask: np.ndarray, reach: int = 1) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _square(reach)).view(bool)


def shrink(mask: np.ndarray, reach: int = 1) -> np.ndarray:
    return cv2.erode(mask.view(np.uint8), _square(reach)).view(bool)


def core(mask: np.ndarray, reach: int) -> np.ndarray:
    """As `shrink`, but from the picture's edge too."""
    return shrink(np.pad(mask, 1), reach)[1:-1, 1:-1]


def stretch(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The same mask on a finer grid."""
    return _picked(
        mask, *((2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(mask.shape, shape, strict=False))
    )


def enlarged(array: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    """Each point as a block of `factor` pixels. The last ones also fill what is left of `shape`."""
    if factor == 1:
        return array
    return _picked(
        array, *(np.minimum(np.arange(new) // factor, old - 1) for old, new in zip(array.shape, shape, strict=False))
    )


def _picked(array: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Columns first, so that the large step copies whole rows."""
    return array.take(columns, 1).take(rows, 0)


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    return list(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def painted(contours: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    return cv2.drawContours(np.zeros(shape[:2], np.uint8), contours, -1, (1,), cv2.FILLED).view(bool)


def filled(mask: np.ndarray) -> np.ndarray:
    return painted(outlines(mask), mask.shape)


def largest_part(mask: np.ndarray) -> np.ndarray:
    return mask & painted(sorted(outlines(mask), key=cv2.contourArea)[-1:], mask.shape)


def pixels_of(cells: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, each (cells of the mask, pixels of a cell)."""
    (rows, columns), (down, across) = where(cells), np.divmod(np.arange(side**2), side)
    return side * rows[:, None] + down, side * columns[:, None] + across


def where(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As np.nonzero, but several times faster on a sparse picture."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])
