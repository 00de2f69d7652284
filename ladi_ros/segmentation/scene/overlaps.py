"""Leather that lies on leather: a second hide, or a flap that is folded over."""

import cv2
import numpy as np

from ladi_ros.hide import LEATHER
from ladi_ros.segmentation import masks

GRID_MM = 4.0
GAP_MM = 24.0
LIKELY = 0.2 * 255
FAINTEST, ABOVE_USUAL = 0.03 * 255, 3.0  # a rim's likelihood, also against what the hide shows anywhere
SHORTEST_MM = 60.0
SMALLEST_FLAP_MM2 = 600.0
EMBOSSED_SHARE = 0.25  # of the hide's squares of GAP_MM
WAIST = 0.4  # of the smaller hide's width
SMALLER_HIDE = 0.12  # of the area


def is_embossing(likelihood: np.ndarray, mask: np.ndarray, mm_per_px: float) -> bool:
    """Whether what looks like rims lies all over the hide, as the furrows of a coarse grain do."""
    rows, columns = masks.where((likelihood > LIKELY) & (mask >= LEATHER))
    squares = np.unique(np.array([rows, columns]) // round(GAP_MM / mm_per_px + 1), axis=1)
    return (
        squares.shape[1] * GAP_MM**2
        > EMBOSSED_SHARE * np.count_nonzero(mask[::8, ::8] >= LEATHER) * (8 * mm_per_px) ** 2
    )


def find_overlaps(likelihood: np.ndarray, mask: np.ndarray, mm_per_px: float) -> np.ndarray:
    """(column, row) points on each overlap, from the ink model's likelihood (0 to 255) and the class mask."""
    step = max(1, round(GRID_MM / mm_per_px))
    hide = masks.filled(np.ascontiguousarray(mask[::step, ::step] >= LEATHER))
    peaks = cv2.dilate(likelihood, np.ones((step, step), np.uint8))[::step, ::step]
    level = max(FAINTEST, ABOVE_USUAL * np.percentile(peaks[hide], 90)) if hide.any() else FAINTEST
    places = _parted_off(peaks > level, hide, step * mm_per_px) or _waist(hide)
    return np.reshape(places, (-1, 2)) * step


def _parted_off(rims: np.ndarray, hide: np.ndarray, grid_mm: float) -> list[np.ndarray]:
    """Creases end somewhere, but the rim of an upper layer runs from outline to outline."""
    _, chains, boxes, _ = cv2.connectedComponentsWithStats(masks.grow(rims & masks.shrink(hide, 2)).view(np.uint8))
    # Where two cameras meet, the light steps along a row or a column.
    shaped = (boxes[:, 2:4].min(1) > 6) & (boxes[:, 2:4].max(1) * grid_mm > SHORTEST_MM)
    walls = masks.grow(shaped[chains] & (chains > 0))
    inland = masks.shrink(hide, round(GAP_MM / 2 / grid_mm))
    before, after = (_pieces(mask, grid_mm) for mask in (inland, inland & ~walls))
    return [after[-2]] if len(after) > max(len(before), 1) else []


def _pieces(mask: np.ndarray, grid_mm: float) -> np.ndarray:
    """The centres of its pieces, the largest last."""
    _, _, stats, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA] * grid_mm**2
    return centres[1:][np.argsort(areas)][np.sort(areas) > SMALLEST_FLAP_MM2]


def _waist(hide: np.ndarray) -> list[np.ndarray]:
    """Two hides that only just overlap may show no rim there, but are joined by a narrow neck."""
    depth = cv2.distanceTransform(np.pad(hide, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    for level in np.linspace(0.05, WAIST, 6) * depth.max():
        _, parts, stats, centres = cv2.connectedComponentsWithStats((depth > level).view(np.uint8))
        for part in 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA])[-2:-1]:
            widest = depth[parts == part].max()
            if level < WAIST * widest and np.pi * widest**2 > SMALLER_HIDE * np.count_nonzero(hide):
                return [centres[part]]
    return []
