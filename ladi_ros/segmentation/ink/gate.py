"""Where the ink model must look. A small network glances at the picture in cells, and most cells are plainly bare."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.network import cover
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.models import CELL_PX, GATE, Reader
from ladi_ros.segmentation.scene.survey import Survey, reduce

BARE_UNDER, SURE_FROM = 56, 200  # likelihoods, of 255
TILE, TILE_MARGIN = 112, 8  # in cells


@dataclass(frozen=True)
class Cells:
    """Masks with a point for each cell."""

    table: np.ndarray
    plain: np.ndarray  # surely ink or a rim: the model has only to trace it
    doubtful: np.ndarray
    ink: np.ndarray  # surely


def glance(scene: Survey, eagerness: float) -> Cells:
    """`eagerness` is added to the log odds of ink."""
    cells = scene.cells if scene.cell_px == CELL_PX else reduce(scene.image, CELL_PX)
    near = scene.near_hide(cells.shape)
    ink, table = np.zeros(near.shape, np.uint8), np.full(near.shape, 255, np.uint8)
    Reader(GATE, scene, cells, CELL_PX, eagerness).read(cover(near.copy(), TILE), TILE, TILE_MARGIN, ink, table)
    either = (ink.astype(np.uint16) + table) * near
    bare_table = masks.shrink((table > SURE_FROM) | ~near)
    plain = masks.grow(either > SURE_FROM) & ~bare_table
    return Cells(bare_table, plain, (either >= BARE_UNDER) & ~masks.grow(plain | bare_table), near & (ink > SURE_FROM))
