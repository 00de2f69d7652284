"""The coarse look at a picture: where the hide lies, and how bare leather and bare table look at each place.

Work is done on three grids. Cells are about 2 mm wide, the field has a point every two cells, and the
overview is at most a few hundred points wide.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene import references
from ladi_ros.segmentation.scene.faint_holes import find_faint_holes
from ladi_ros.segmentation.scene.layout import Layout, find_layout
from ladi_ros.segmentation.scene.references import resized
from ladi_ros.segmentation.tones import tones

FINEST_MM = 0.4  # finer pixels are averaged, as they add only grain
CELL_MM = 2.0
OVERVIEW_PX = 360


@dataclass(frozen=True)
class Context:
    """What surrounds some pixels, a row for each."""

    leather: np.ndarray  # the colour of bare leather there
    table: np.ndarray  # and that of the table, were it seen there
    light: np.ndarray  # 1 is the mean over the hide
    grain: np.ndarray  # the contrast in brightness and in hue that the leather's own texture stays under

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.leather, self.table, self.light, self.grain

    def __getitem__(self, rows: np.ndarray) -> "Context":
        return Context(*(array.take(rows, 0) for array in self.arrays))


@dataclass(frozen=True)
class Survey:
    image: np.ndarray
    reduction: int  # of the camera's picture, to give this one
    mm_per_px: float
    cell_px: int
    cells: np.ndarray
    overview: np.ndarray
    layout: Layout
    leather: np.ndarray  # on the field
    plain: np.ndarray  # on the field: where that colour was seen, rather than filled in
    table: np.ndarray  # on the overview, as are the next two
    light: np.ndarray
    grain: np.ndarray
    unusual: np.ndarray  # cells that differ from bare leather
    faint_holes: np.ndarray  # cells

    @property
    def cell_mm(self) -> float:
        return self.cell_px * self.mm_per_px

    @property
    def overview_mm(self) -> float:
        return self.cell_mm * len(self.cells) / len(self.overview)

    def on_cells(self, mask: np.ndarray) -> np.ndarray:
        return masks.stretch(mask, self.cells.shape)

    def context(self, rows: np.ndarray, columns: np.ndarray) -> Context:
        """The surroundings of these cells."""

        def at(grid: np.ndarray) -> np.ndarray:
            (height, width), (cells_down, cells_across) = grid.shape[:2], self.cells.shape[:2]
            index = ((rows + 0.5) * (height / cells_down)).astype(int) * width
            index += ((columns + 0.5) * (width / cells_across)).astype(int)
            return grid.reshape(height * width, -1).take(index, 0).astype(np.float32, copy=False)

        return Context(
            at(self.leather), at(self.table), at(self.light), np.minimum(at(self.grain), references.ALWAYS_UNUSUAL)
        )

    def pixel_index(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The pixels of these cells as flat indices into the picture, a row for each cell."""
        side, width = self.cell_px, self.image.shape[1]
        within = (np.arange(side)[:, None] * width + np.arange(side)).ravel()
        return ((rows * width + columns) * side)[:, None] + within

    def colours(self, pixel_index: np.ndarray) -> np.ndarray:
        return self.image.reshape(-1, 3).take(pixel_index, 0).astype(np.float32)

    def surfaces(self) -> np.ndarray:
        """The usual colours of the leather, and of the table under it."""
        return np.array([np.median(view[self.layout.hide][::7], 0) for view in (self.overview, self.table)], np.float32)


def reduce(image: np.ndarray, factor: int) -> np.ndarray:
    """The means of whole blocks; rows and columns that are left over are dropped."""
    height, width = (side // factor for side in image.shape[:2])
    whole = image[: height * factor, : width * factor]
    if factor % 2 == 0 and factor > 2:  # halving has a much faster path in OpenCV
        return reduce(reduce(whole, 2), factor // 2)
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA) if factor > 1 else whole


def survey(image: np.ndarray, mm_per_px: float, taught: np.ndarray | None = None) -> Survey | None:
    """None if no hide is in view. `taught` is a recipe's surfaces."""
    reduction = math.ceil(FINEST_MM / mm_per_px)
    mm_per_px *= reduction
    cell_px = max(1, round(CELL_MM / mm_per_px))
    if min(image.shape[:2]) < 32 * cell_px * reduction:
        return None
    image = np.ascontiguousarray(reduce(image, reduction))
    cells = reduce(image, cell_px)
    field = cv2.medianBlur(resized(cells, [side // 2 for side in cells.shape[:2]]), 5)  # the median wipes pen lines
    zoom = min(1, OVERVIEW_PX / max(field.shape))
    overview = resized(field, [max(8, round(side * zoom)) for side in field.shape[:2]])
    layout = find_layout(tones(overview), None if taught is None else tones(taught))
    if layout is None:
        return None
    bare = masks.shrink(layout.table)
    light = references.light(overview, bare, layout.hide)
    table = references.fill_in(overview / light[..., None], bare) * light[..., None]
    holes = find_faint_holes(cells, overview, table, layout)
    plain = references.plain_leather(field, overview, table, layout, 2 * cell_px * mm_per_px)
    plain &= ~masks.stretch(masks.grow(holes, 3), field.shape)
    if not plain.any():
        return None
    elsewhere = references.fill_in(
        overview.astype(np.float32), resized(plain.view(np.uint8) * 255, overview.shape) == 255
    )
    leather = resized(cv2.convertScaleAbs(elsewhere), field.shape)
    cv2.copyTo(field, plain.view(np.uint8), leather)
    grain, unusual = references.texture(cells, leather, layout, cell_px * mm_per_px)
    return Survey(
        image,
        reduction,
        mm_per_px,
        cell_px,
        cells,
        overview,
        layout,
        leather,
        plain,
        table,
        light,
        grain,
        unusual,
        holes,
    )
