"""Leather that lies on leather: a second hide, or a flap that is folded over."""

import cv2
import numpy as np

from ladi_ros.hide import LEATHER
from ladi_ros.segmentation import masks

GRID_MM = 4.0
GAP_MM = 24.0  # a rim shows only where it lifts, so it is followed across such gaps, and this near to the outline
LIKELY = 0.2 * 255
FROM_OUTLINE_MM = 100.0  # the length of a rim that comes from the outline
SURE_MM = 300.0  # and of one that lies anywhere
WAIST = 0.4  # of the smaller hide's width
SMALLER_HIDE = 0.12  # of the area


def find_overlaps(likelihood: np.ndarray, mask: np.ndarray, mm_per_px: float) -> np.ndarray:
    """(column, row) points on each overlap, from the ink model's likelihood (0 to 255) and the class mask."""
    step = max(1, round(GRID_MM / mm_per_px))
    hide = masks.filled(np.ascontiguousarray(mask[::step, ::step] >= LEATHER))
    rims = np.zeros_like(hide)
    rims[tuple(axis // step for axis in masks.where(likelihood > LIKELY))] = True
    places = _inner_rims(rims & masks.shrink(hide), hide, step * mm_per_px) or _waist(hide)
    return np.reshape(places, (-1, 2)) * step


def _inner_rims(rims: np.ndarray, hide: np.ndarray, grid_mm: float) -> list[np.ndarray]:
    reach, places = round(GAP_MM / grid_mm), []
    count, chains = cv2.connectedComponents(masks.grow(rims, reach // 2).view(np.uint8))
    by_outline = ~masks.shrink(hide, reach)
    points = np.argwhere(rims)[:, ::-1]
    for number in range(1, count):
        own = points[chains[rims] == number]
        ends = own[by_outline[own[:, 1], own[:, 0]]]
        inland = len(own) - len(ends) > len(own) / 3  # a curled outline has a second edge all along it
        seam = np.ptp(own, axis=0).min() <= 2  # where two cameras meet, the light steps along a row or a column
        if inland and not seam and (_extent(own) * grid_mm > (FROM_OUTLINE_MM if len(ends) else SURE_MM)):
            places.append(own[len(own) // 2])
    return places


def _extent(points: np.ndarray) -> float:
    return float(np.hypot(*np.ptp(points, axis=0))) if len(points) else 0.0


def _waist(hide: np.ndarray) -> list[np.ndarray]:
    """Two hides that only just overlap may show no rim there, but are joined by a narrow neck."""
    depth = cv2.distanceTransform(np.pad(hide, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    for level in np.linspace(0.05, WAIST, 6) * depth.max():
        count, parts, stats, centres = cv2.connectedComponentsWithStats((depth > level).view(np.uint8))
        for part in 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA])[-2:-1]:
            widest = depth[parts == part].max()
            if level < WAIST * widest and np.pi * widest**2 > SMALLER_HIDE * np.count_nonzero(hide):
                return [centres[part]]
    return []
