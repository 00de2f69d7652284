"""What each pixel shows, ink aside: the background, the workbench or leather."""

import cv2
import numpy as np

from ladi_ros.hide import BACKGROUND, LEATHER, WORKBENCH
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.evidence import Evidence
from ladi_ros.segmentation.ink.holes import is_hole
from ladi_ros.segmentation.scene.bench import find_bench
from ladi_ros.segmentation.scene.survey import RIM_REACH, Survey
from ladi_ros.segmentation.tones import norm, tones

TABLE_FROM = 36  # of 255: less than half, since a shadow that is in doubt must not become good leather
LIKE_TABLE = 0.2  # of the way from the table's tone to the leather's


def find_ground(scene: Survey, evidence: Evidence, pens: np.ndarray) -> np.ndarray:
    """A class mask of the survey's size. `pens` are a recipe's colours, (n, 3)."""
    bench = find_bench(scene)
    hide = _not_table(scene, evidence, bench)
    hide[_table_between(scene, hide)] = False
    contours, hierarchy = cv2.findContours(hide.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    mask = masks.enlarged(np.where(bench, WORKBENCH, BACKGROUND).astype(np.uint8), scene.cell_px, hide.shape)
    if not contours:
        return mask
    outline = int(np.argmax([cv2.contourArea(contour) for contour in contours]))
    cv2.drawContours(mask, contours, outline, (LEATHER,), cv2.FILLED)
    for number in np.flatnonzero(hierarchy[0, :, 3] == outline):
        x, y, width, height = cv2.boundingRect(contours[number])
        x, y = max(x - 2, 0), max(y - 2, 0)
        window = np.s_[y : y + height + 4, x : x + width + 4]
        hole = masks.painted([contours[number] - (x, y)], hide[window].shape) & ~hide[window]
        if is_hole(scene, evidence, window, hole, pens):
            mask[window][hole] = WORKBENCH
    return mask


def _table_between(scene: Survey, hide: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a strip of table by the rim, which is wider than a pen line.

    Between the hide and a frame of the leather's colour, the ink model takes it for ink on leather.
    """

    def share(colours: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        leather, table = (tones(scene.at(grid, rows, columns)) for grid in (scene.leather, scene.table))
        return norm(tones(colours) - table) / (norm(leather - table) + 1e-6)

    side, (height, width) = scene.cell_px, scene.cells.shape[:2]
    covered = hide[side // 2 :: side, side // 2 :: side][:height, :width]
    rows, columns = masks.where(covered & masks.stretch(~masks.shrink(scene.layout.hide, RIM_REACH), covered.shape))
    table = ~covered
    table[rows, columns] = share(scene.cells[rows, columns], rows * side, columns * side) < LIKE_TABLE
    strips = masks.grow(masks.shrink(table)) & covered
    rows, columns = map(np.ravel, masks.pixels_of(masks.grow(strips), side))
    nearer = share(scene.image[rows, columns], rows, columns) < 0.5
    return rows[nearer], columns[nearer]


def _not_table(scene: Survey, evidence: Evidence, bench: np.ndarray) -> np.ndarray:
    rows, columns = masks.where(evidence.ink > 0)
    beyond = ~scene.at(masks.grow(scene.layout.hide), rows, columns)  # there, ink is a stain or a printed grid
    stain = rows[beyond], columns[beyond]
    evidence.table[stain] += np.minimum(evidence.ink[stain], 255 - evidence.table[stain])
    limit = (bench & scene.near_hide(bench.shape)) * np.uint8(TABLE_FROM)
    limit = masks.enlarged(limit, scene.cell_px, evidence.table.shape)
    return np.less(evidence.table, limit, out=limit.view(bool))
