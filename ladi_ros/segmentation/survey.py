"""The coarse look at a picture: where the hide lies, and how bare leather and bare table look at each place.

Work is done on three grids. Cells are about 2 mm wide, the field has a point every two cells, and the
overview is at most a few hundred points wide.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.faint_holes import find_faint_holes
from ladi_ros.segmentation.layout import Layout, find_layout
from ladi_ros.segmentation.tones import BLACK_LEVEL, TONE_AXES, norm, steps, tones

FINEST_MM = 0.4  # finer pixels are averaged, as they add only grain
CELL_MM = 2.0
OVERVIEW_PX = 360
LEAST_CONTRAST = 0.12, 0.2  # in tones: lower where the table, and so a hole, differs little from the leather
WINDOW_MM = 60.0  # wider than the ink that one place is likely to hold
TINT = 0.2
GRAIN_MULTIPLE = 5.0  # of the grain's median contrast, so over three standard deviations
ALWAYS_UNUSUAL = np.array([0.32, 0.5], np.float32)  # in brightness and in hue, however rough the leather
_LOG_STEPS = 80
_LOG = np.round((np.log(np.arange(256) + BLACK_LEVEL) - np.log(BLACK_LEVEL)) * _LOG_STEPS).astype(np.uint8)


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

        return Context(at(self.leather), at(self.table), at(self.light), np.minimum(at(self.grain), ALWAYS_UNUSUAL))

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
    field = cv2.medianBlur(_resized(cells, [side // 2 for side in cells.shape[:2]]), 5)  # the median wipes pen lines
    zoom = min(1, OVERVIEW_PX / max(field.shape))
    overview = _resized(field, [max(8, round(side * zoom)) for side in field.shape[:2]])
    layout = find_layout(tones(overview), None if taught is None else tones(taught))
    if layout is None:
        return None
    bare = masks.shrink(layout.table)
    light = _light(overview, bare, layout.hide)
    table = _fill_in(overview / light[..., None], bare) * light[..., None]
    holes = find_faint_holes(cells, overview, table, layout)
    plain = _plain_leather(field, overview, table, layout, 2 * cell_px * mm_per_px)
    plain &= ~masks.stretch(masks.grow(holes, 3), field.shape)
    if not plain.any():
        return None
    elsewhere = _fill_in(overview.astype(np.float32), _resized(plain.view(np.uint8) * 255, overview.shape) == 255)
    leather = _resized(cv2.convertScaleAbs(elsewhere), field.shape)
    cv2.copyTo(field, plain.view(np.uint8), leather)
    grain, unusual = _texture(cells, leather, layout, cell_px * mm_per_px)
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


def _resized(image: np.ndarray, shape: "list[int] | tuple[int, ...]") -> np.ndarray:
    return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def _window(overview: np.ndarray, height_mm: float) -> int:
    return 2 * int(np.clip(WINDOW_MM / 2 * len(overview) / height_mm, 2, 30)) + 1


def _light(overview: np.ndarray, bare: np.ndarray, hide: np.ndarray) -> np.ndarray:
    """A quadratic through the table's brightness, which tells how the light falls on the hide as well."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in bare.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1)
    seen, brightness = terms[bare][::5], np.log(overview[bare][::5].mean(1) + 1)
    ridge = np.diag([0, 1, 1, 1, 1, 1]) * len(seen) * 1e-3  # a table seen only in its corners says little
    fitted = terms @ np.linalg.solve(seen.T @ seen + ridge, seen.T @ brightness).astype(np.float32)
    return np.exp(np.clip(fitted - fitted[hide].mean(), -0.6, 0.3))


def _fill_in(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Spread the known values smoothly over the rest."""
    weight = known.astype(np.float32)
    levels = [np.dstack([values * weight[..., None], weight]).astype(np.float32, copy=False)]
    while max(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    spread = levels.pop()
    for level in reversed(levels):
        spread = level + 0.05 * cv2.pyrUp(spread, dstsize=level.shape[1::-1])
    return spread[..., :-1] / np.maximum(spread[..., -1:], 1e-30)


def _plain_leather(
    field: np.ndarray, overview: np.ndarray, table: np.ndarray, layout: Layout, field_mm: float
) -> np.ndarray:
    """Leather that can be reached without crossing a sharp edge, which leaves out holes and filled-in marks."""
    look = tones(overview)
    not_table = norm(look - tones(table)) > layout.rim_step / 4
    # Strokes that are broad or close together tint the field's median, with no sharp edge to it.
    untinted = norm(look - tones(cv2.medianBlur(overview, _window(overview, field_mm * len(field))))) < TINT
    inside = masks.stretch(masks.shrink(layout.hide & not_table & untinted), field.shape)
    calm = inside & (steps(tones(field)) < np.clip(layout.rim_step / 2, 0.12, 0.3))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(calm.view(np.uint8), connectivity=4)
    return masks.shrink(calm & (parts == 1 + np.argmax(stats[1:, cv2.CC_STAT_AREA]))) if len(stats) > 1 else calm


def _texture(cells: np.ndarray, leather: np.ndarray, layout: Layout, cell_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """The grain's contrast, and the cells that stand out from it. In whole numbers, as this touches every cell."""
    logs = cv2.subtract(cv2.LUT(cells, _LOG), _resized(cv2.LUT(leather, _LOG), cells.shape), dtype=cv2.CV_16S)
    brightness, *hues = cv2.split(cv2.convertScaleAbs(cv2.transform(logs, TONE_AXES * 2)))
    contrasts = brightness, cv2.addWeighted(cv2.max(*hues), 1, cv2.min(*hues), 0.4, 0)
    unit, seen = 2 * _LOG_STEPS, masks.shrink(layout.hide)
    medians = []
    for contrast in contrasts:
        sample = cv2.resize(contrast, seen.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        usual = np.median(sample[seen])
        sample[~seen | (sample > 8 * usual + 0.1 * unit)] = usual  # or a broad mark would pass for grain
        medians.append(cv2.medianBlur(sample, _window(seen, len(cells) * cell_mm)))
    grain = np.dstack(medians).astype(np.float32) * (GRAIN_MULTIPLE / unit)
    least = np.float32(np.clip(layout.rim_step / 2, *LEAST_CONTRAST))
    # A thin line fills only a part of a cell, so cells are let through at a lower contrast than pixels.
    limits = cv2.split(cv2.convertScaleAbs(np.clip(0.9 * grain, least / 2, 0.8 * ALWAYS_UNUSUAL) * unit))
    bright, hued = (contrast > _resized(limit, cells.shape) for contrast, limit in zip(contrasts, limits, strict=True))
    return np.maximum(grain, least), bright | hued
