"""Holes in leather that is about as bright as the table. Only hue shows them, and less than ink must."""

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.layout import Layout
from ladi_ros.segmentation.tones import norm, tones

CLEAR_RIM = 0.6  # in tones; with a stronger rim, holes stand out as ink does
LEAST_HUE = 0.09
SMALLEST_CELLS = 3


def find_faint_holes(cells: np.ndarray, overview: np.ndarray, table: np.ndarray, layout: Layout) -> np.ndarray:
    """The cells that have the table's hue and brightness rather than the leather's."""
    nothing = np.zeros(cells.shape[:2], bool)
    inland = masks.shrink(layout.hide)
    under, leather = tones(table), tones(cv2.medianBlur(overview, 9))
    way = np.median((under - leather)[inland], 0) * np.array([0, 1, 1], np.float32)
    if layout.rim_step > CLEAR_RIM or norm(way) < LEAST_HUE:
        return nothing
    look = tones(cv2.GaussianBlur(cells, (3, 3), 0.7)) - cv2.resize(under, cells.shape[1::-1])
    along = cv2.transform(look, way[None] / (way @ way))  # 0 at the table's hue, -1 at the leather's
    beside = cv2.resize(cv2.transform(leather - under, way[None] / (way @ way)), cells.shape[1::-1])
    alike = (
        (np.abs(along) < 0.45)
        & (along - beside > 0.5)
        & (np.abs(look[..., 0]) < 0.22)
        & masks.stretch(inland, cells.shape)
    )
    # On its way from the leather's colour to an ink's, a stroke's rim may pass the table's.
    across = cv2.transform(look, np.array([[0, -way[2], way[1]]]) / norm(way))
    ink = (along > 1) | (look[..., 0] > 0.25) | (np.abs(across) > 0.2)
    _, parts, stats, _ = cv2.connectedComponentsWithStats((alike & ~masks.grow(ink, 2)).view(np.uint8))
    large = stats[:, cv2.CC_STAT_AREA] >= SMALLEST_CELLS
    large[0] = False
    return large[parts]
