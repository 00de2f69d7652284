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
from ladi_ros.segmentation.scene.layout import Layout, find_layout
from ladi_ros.segmentation.scene.references import resized
from ladi_ros.segmentation.tones import norm, tones

FINEST_MM = 0.4  # finer pixels are averaged, as they add only grain
CELL_MM = 2.0
OVERVIEW_PX = 360
FRAME_PX = 5  # so far into the overview's table, a thin frame may have been taken for it
LEATHER_BLUR_MM = 15.0  # or a broad, soft mark would become the colour that it is compared with


@dataclass(frozen=True)
class Survey:
    image: np.ndarray
    reduction: int  # of the camera's picture, to give this one
    mm_per_px: float
    cells: np.ndarray
    overview: np.ndarray
    layout: Layout  # on the overview, as is all that follows
    leather: np.ndarray  # BGR float32: the colour of bare leather at each place
    plain: np.ndarray  # where that colour was seen, rather than filled in
    table: np.ndarray  # the colour that the table would show there
    light: np.ndarray  # 1 is the mean over the hide

    @property
    def overview_px(self) -> np.ndarray:
        """The pixels to one point of the overview, across and down."""
        return np.array(self.image.shape[1::-1]) / self.overview.shape[1::-1]

    @property
    def overview_mm(self) -> float:
        return float(self.overview_px[1] * self.mm_per_px)

    def at(self, grid: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What a grid on the overview holds at these pixels."""
        across, down = self.overview_px
        return grid[(rows / down).astype(int), (columns / across).astype(int)]

    def sample(self, grid: np.ndarray, corner: np.ndarray, size: np.ndarray, step: int) -> np.ndarray:
        """A grid on the overview, at `size` (across, down) points that lie `step` pixels apart from a corner on."""
        matrix = np.c_[np.diag(step / self.overview_px), (corner + step / 2) / self.overview_px - 0.5]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(grid, matrix, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def surfaces(self) -> np.ndarray:
        """The usual colours of the leather, and of the table under it."""
        return np.array([np.median(view[self.layout.hide][::7], 0) for view in (self.overview, self.table)], np.float32)

    def bench(self) -> np.ndarray:
        """The pixels of the table and all that lies on it. The overview's border is settled by the table's colour."""
        alike = masks.grow(masks.shrink(norm(tones(self.overview) - tones(self.table)) < 0.15))
        rough = masks.filled(masks.largest_part(alike | masks.shrink(masks.grow(self.layout.table | self.layout.hide))))
        core = masks.shrink(np.pad(rough, 1), FRAME_PX)[1:-1, 1:-1]
        bench = masks.stretch(core | masks.grow(self.layout.hide, 2) & rough, self.cells.shape)
        rows, columns = masks.where(masks.stretch(masks.grow(rough), self.cells.shape) & ~bench)
        side = min(len(self.image) // len(self.cells), self.image.shape[1] // self.cells.shape[1])
        table = self.at(
            references.fill_in(self.table / self.light[..., None], core) * self.light[..., None],
            rows * side + side // 2,
            columns * side + side // 2,
        )
        bench[rows, columns] = norm(tones(self.cells[rows, columns]) - tones(table)) < 0.25
        return masks.enlarged(bench, side, self.image.shape)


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
    plain = references.plain_leather(field, overview, table, layout, 2 * cell_px * mm_per_px)
    plain = resized(plain.view(np.uint8) * 255, overview.shape) == 255
    if not plain.any():
        return None
    blur = LEATHER_BLUR_MM / mm_per_px * len(overview) / len(image)
    leather = cv2.GaussianBlur(references.fill_in(overview.astype(np.float32), plain), (0, 0), blur)
    return Survey(image, reduction, mm_per_px, cells, overview, layout, leather, plain, table, light)
