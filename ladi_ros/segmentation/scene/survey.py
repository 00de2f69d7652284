"""The coarse look at a picture: where the hide lies, and how bare leather and bare table look at each place.

Work is done on three grids. Cells are about 2 mm wide, the field has a point every two cells, and the
overview is at most a few hundred points wide.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene import references
from ladi_ros.segmentation.scene.layout import Layout, find_layout
from ladi_ros.segmentation.scene.references import resized
from ladi_ros.segmentation.scene.strips import narrow_table
from ladi_ros.segmentation.tones import tones

FINEST_MM = 0.4  # finer pixels are averaged, as they add only grain
CELL_MM = 2.0
OVERVIEW_PX = 360
RIM_REACH = 5  # points of the overview, whose outline can miss a narrow tip
LEATHER_BLUR_MM = 15.0  # or a broad, soft mark would become the colour that it is compared with


@dataclass(frozen=True)
class Survey:
    image: np.ndarray
    reduction: int  # of the camera's picture, to give this one
    mm_per_px: float
    cell_px: int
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

    @property
    def hide_m2(self) -> float:
        return np.count_nonzero(self.layout.hide) * self.overview_mm**2 / 1e6

    def at(self, grid: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What a grid on the overview holds at these pixels."""
        across, down = self.overview_px
        return grid[(rows / down).astype(int), (columns / across).astype(int)]

    def near_hide(self, shape: tuple[int, ...]) -> np.ndarray:
        """Where leather can be, on a grid of that shape."""
        return masks.stretch(masks.grow(self.layout.hide, RIM_REACH), shape)

    @cached_property
    def _tones(self) -> tuple[np.ndarray, np.ndarray]:
        return tones(self.leather), tones(self.table)

    def tones_in(self, corners: np.ndarray, points: int, step: int) -> list[np.ndarray]:
        """The tones of bare leather and bare table in squares with these (column, row) corners.

        Each is (squares, points, points, 3), and the points lie `step` pixels apart.
        """
        along = (corners[..., None] + (np.arange(points) + 0.5) * step) / self.overview_px[:, None] - 0.5
        x, y = (
            axis.reshape(-1, points).astype(np.float32)
            for axis in np.broadcast_arrays(along[:, :1], along[:, 1, :, None])
        )
        sampled = (cv2.remap(grid, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for grid in self._tones)
        return [own.reshape(-1, points, points, 3) for own in sampled]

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


def _laid_out(field: np.ndarray, taught: np.ndarray | None) -> tuple[np.ndarray, Layout | None]:
    zoom = min(1, OVERVIEW_PX / max(field.shape))
    overview = resized(field, [max(8, round(side * zoom)) for side in field.shape[:2]])
    return overview, find_layout(tones(overview), None if taught is None else tones(taught))


def survey(image: np.ndarray, mm_per_px: float, taught: np.ndarray | None = None) -> Survey | None:
    """None if no hide is in view. `taught` is a recipe's surfaces."""
    reduction = math.ceil(FINEST_MM / mm_per_px)
    mm_per_px *= reduction
    cell_px = max(1, round(CELL_MM / mm_per_px))
    if min(image.shape[:2]) < 32 * cell_px * reduction:
        return None
    image = np.ascontiguousarray(reduce(image, reduction))
    cells = reduce(image, cell_px)
    sharp = resized(cells, [side // 2 for side in cells.shape[:2]])
    field = cv2.medianBlur(sharp, 5)  # the median wipes pen lines
    overview, layout = _laid_out(field, taught)
    if layout is not None and (strips := narrow_table(sharp, overview, layout)).any():
        field[strips] = sharp[strips]
        overview, layout = _laid_out(field, taught)
    if layout is None:
        return None
    bare = references.bare_table(overview, layout)
    light = references.light(overview, bare, layout.hide)
    table = references.fill_in(overview / light[..., None], bare) * light[..., None]
    plain = references.plain_leather(field, overview, table, layout, 2 * cell_px * mm_per_px)
    plain = resized(plain.view(np.uint8) * 255, overview.shape) == 255
    if not plain.any():
        return None
    blur = LEATHER_BLUR_MM / mm_per_px * len(overview) / len(image)
    leather = cv2.GaussianBlur(references.fill_in(overview.astype(np.float32), plain), (0, 0), blur)
    return Survey(image, reduction, mm_per_px, cell_px, cells, overview, layout, leather, plain, table, light)
