"""Each pore's measures, in physical units."""

import cv2
import numpy as np
from scipy import ndimage, spatial

from ladi_ros.species.surface import UM_PER_PX

SIZE_CLASSES = ("small", "medium", "large")
SIZE_LIMITS_UM2 = (1000, 4000)

# Intensities are shares of the surrounding surface's brightness, so that exposure plays no part.
PORE = np.dtype(
    [
        (name, float)
        for name in (
            *("label", "x_um", "y_um", "area_um2", "feret_um", "circularity", "aspect_ratio", "solidity"),
            *("intensity_mean", "intensity_deviation", "intensity_least", "intensity_most", "neighbour_um"),
        )
    ]
)


def measure_pores(labels: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """One PORE record for each label. x and y run right and down from the image's top-left corner."""
    rows = []
    for label, window in enumerate(ndimage.find_objects(labels), 1):
        if window is not None:
            inside = labels[window] == label
            y, x = (np.argwhere(inside).mean(axis=0) + (window[0].start, window[1].start) + 0.5) * UM_PER_PX
            light = 1 - darkness[window][inside]
            rows.append((label, x, y, *_shape(inside), light.mean(), light.std(), light.min(), light.max(), 0))
    return with_neighbours(np.array(rows, PORE))


def with_neighbours(pores: np.ndarray) -> np.ndarray:
    """The pores with the distance from each centre to the nearest other; 0 for a lone pore."""
    pores = pores.copy()
    pores["neighbour_um"] = spatial.KDTree(centres(pores)).query(centres(pores), [2])[0][:, 0] if len(pores) > 1 else 0
    return pores


def centres(pores: np.ndarray) -> np.ndarray:
    return np.column_stack([pores["x_um"], pores["y_um"]])


def main_area(areas: np.ndarray) -> float:
    """The area of a typical main pore. Weighting by area keeps fine pores and specks from swaying it."""
    return float(np.exp(np.average(np.log(areas), weights=areas)))


def size_classes(pores: np.ndarray) -> np.ndarray:
    """Indices into SIZE_CLASSES."""
    return np.digitize(pores["area_um2"], SIZE_LIMITS_UM2, right=True)


def _shape(inside: np.ndarray) -> tuple[float, float, float, float, float]:
    """Area, Feret diameter, circularity, aspect ratio and solidity."""
    pixels = inside.astype(np.uint8)
    area = int(pixels.sum())
    outline = max(cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
    hull = cv2.convexHull(outline)
    # The outline joins pixel centres, half a pixel inside the edge, and its steps make it 5.5 % too long.
    feret = spatial.distance.pdist(hull[:, 0]).max(initial=0) + 1
    perimeter = cv2.arcLength(outline, True) / 1.055 + np.pi
    narrow, wide = np.linalg.eigvalsh(np.cov(np.nonzero(inside), bias=True)) + 1 / 12
    hull_area = cv2.fillConvexPoly(pixels.copy(), hull, 1).sum()
    circularity = min(4 * np.pi * area / perimeter**2, 1)
    return area * UM_PER_PX**2, feret * UM_PER_PX, circularity, np.sqrt(wide / narrow), area / hull_area
