"""Where the table ends, and its frame or the floor begins."""

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene import references
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import norm, tones

FRAME_PX = 5  # so far into the overview's table, a thin frame may have been taken for it
ALIKE = (0.11, 0.25)  # in tones: how near an even table and an uneven one stay to their usual colour


def find_bench(scene: Survey) -> np.ndarray:
    """The cells of the table and all that lies on it. The overview's border is settled by the table's colour."""
    alike = masks.grow(masks.shrink(norm(tones(scene.overview) - tones(scene.table)) < 0.15))
    rough = masks.filled(masks.largest_part(alike | masks.shrink(masks.grow(scene.layout.table | scene.layout.hide))))
    core = masks.core(rough, FRAME_PX)
    bench = masks.stretch(core | masks.grow(scene.layout.hide, 2) & rough, scene.cells.shape)
    rows, columns = masks.where(masks.stretch(masks.grow(rough), scene.cells.shape) & ~bench)
    side = scene.cell_px
    table = scene.at(
        references.fill_in(scene.table / scene.light[..., None], core) * scene.light[..., None],
        rows * side + side // 2,
        columns * side + side // 2,
    )
    if len(rows):
        apart, unlike = norm(tones(scene.cells[rows, columns]) - tones(table)), np.zeros(bench.shape, np.uint8)
        unlike[rows, columns] = np.minimum(100 * apart, 255)
        halfway = cv2.dilate(unlike, np.ones((3, 3)))[rows, columns] / 200  # a cell on the edge is a blend
        bench[rows, columns] = apart < np.maximum(np.clip(5 * np.quantile(apart, 0.1), *ALIKE), halfway)
    # Beyond the frame, the floor or its blend with the frame may look like the table too.
    parts = cv2.connectedComponents(masks.shrink(bench).view(np.uint8), connectivity=4)[1]
    return masks.filled(masks.grow(parts == 1 + np.bincount(parts[bench], minlength=2)[1:].argmax()))
