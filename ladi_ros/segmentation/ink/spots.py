"""Connected patches of unusual pixels, measured so that ink can be told from creases, glare and dust."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation.ink.pixels import Pixels
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import dot, norm, tones

SMALLEST_MM2 = 5.0
EDGE_MM = 0.6  # half the distance over which an edge's sharpness is measured
PLAIN_STRENGTH = 4.0  # no crease or glare stands out so far
CLEAR_STRENGTH = 1.5
EDGE_AREA_MM2 = 100.0  # of such a spot, about this much is sampled for its edges; of others ten times as much
STRETCH_MM = 16.0


@dataclass(frozen=True)
class Spots:
    """A row for each spot. Colours are those of its core, where it stands out most."""

    of_pixel: np.ndarray
    area: np.ndarray  # mm²
    length: np.ndarray  # mm, as a straight bar with the same spread
    centre: np.ndarray  # column and row in the picture
    colour: np.ndarray
    leather: np.ndarray
    table: np.ndarray
    light: np.ndarray
    strength: np.ndarray
    halo: np.ndarray  # the share of its contrast that is still there just outside its edge
    fill: np.ndarray  # the share that it covers of the cells that it touches

    @property
    def hue(self) -> np.ndarray:
        """How far from the leather's, in tones."""
        return np.hypot(*(tones(self.colour) - tones(self.leather))[:, 1:].T)

    def share(self, chosen: np.ndarray) -> np.ndarray:
        """Of each spot's pixels."""
        count = len(self.area)
        return np.bincount(self.of_pixel, chosen, count) / np.maximum(np.bincount(self.of_pixel, minlength=count), 1)


def find_spots(survey: Survey, pixels: Pixels) -> Spots:
    """Spot 0 collects the pixels that are too scattered to belong to any."""
    cells, of_cell, counts = np.unique(pixels.cell, return_inverse=True, return_counts=True)
    busy = np.zeros(survey.cells.shape[:2], np.uint8)
    busy.flat[cells[counts >= 0.2 * survey.cell_px**2]] = 1
    count, parts = cv2.connectedComponents(busy)
    spot = parts.ravel()[pixels.cell]
    if (loose := np.flatnonzero(spot == 0)).size:  # the fringe of a spot lies in the cells next to it
        beside = [pixels.cell[loose] + down * busy.shape[1] + across for down in (-1, 0, 1) for across in (-1, 0, 1)]
        spot[loose] = parts.take(beside, mode="clip").max(0)
    spot, count = _part_opposites(spot.astype(np.intp), count, pixels, survey.mm_per_px)

    def mean(values: np.ndarray, weights: np.ndarray, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        total = np.bincount(spot[rows], weights, count) + 1e-12
        return np.stack([np.bincount(spot[rows], weights * column, count) / total for column in values.T], 1)

    y, x = (axis.astype(float) for axis in np.divmod(pixels.index, survey.image.shape[1]))
    mx, my, xx, yy, xy = mean(np.array([x, y, x * x, y * y, x * y]).T, np.ones(len(pixels))).T
    xx, yy, xy = xx - mx**2, yy - my**2, xy - mx * my
    length = np.sqrt(12 * np.abs((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)) + 1) * survey.mm_per_px
    area = np.bincount(spot, minlength=count) * survey.mm_per_px**2
    area[0] = 0

    context, core = pixels.context, norm(pixels.colours - pixels.context.leather) ** 2
    colour, leather, table, light = (
        mean(v, core) for v in (pixels.colours, context.leather, context.table, context.light)
    )
    strength = mean(pixels.strength[:, None], core)[:, 0]
    chance = np.random.default_rng(0).random(len(pixels), np.float32)
    budget = np.where(strength > PLAIN_STRENGTH, EDGE_AREA_MM2, 10 * EDGE_AREA_MM2)
    sampled = np.flatnonzero((area[spot] > SMALLEST_MM2) & (chance * area[spot] < budget[spot]))
    slope, near, far = _edges(survey, pixels[sampled], (colour - leather)[spot[sampled]])
    left = (near**2 + far**2) / 2
    halo = np.sqrt(mean(left[:, None], slope**2, sampled)[:, 0])
    halo = np.minimum(halo, _best_stretches(survey, pixels.index[sampled], spot[sampled], left, slope**2, count))
    centre = np.stack([mx, my], 1)
    touched = np.bincount(spot, 1 / counts[of_cell], count) * survey.cell_mm**2
    return Spots(spot, area, length, centre, colour, leather, table, light, strength, halo, area / (touched + 1e-9))


def _part_opposites(spot: np.ndarray, count: int, pixels: Pixels, mm_per_px: float) -> tuple[np.ndarray, int]:
    """Where opposite colours touch, as white and black or green and purple do, their mean would pass for leather."""
    clear = np.flatnonzero((pixels.strength > CLEAR_STRENGTH) & (spot > 0))
    clear = clear[np.argsort(pixels.strength[clear])]
    strongest = np.zeros((count, 3), np.float32)
    strongest[spot[clear]] = pixels.contrast[clear]  # the last one stays
    opposite = dot(pixels.contrast, strongest[spot]) < 0
    parted = np.bincount(spot[clear], opposite[clear], count) * mm_per_px**2 > SMALLEST_MM2
    new_number = count - 1 + parted.cumsum()
    return np.where(opposite & parted[spot], new_number[spot], spot), count + int(parted.sum())


def _best_stretches(
    survey: Survey, index: np.ndarray, spot: np.ndarray, left: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """The halo of each spot's third crispest stretch, so that a stroke is not dropped with a crease it crosses."""
    y, x = (axis // round(STRETCH_MM / survey.mm_per_px + 1) for axis in np.divmod(index, survey.image.shape[1]))
    keys, stretch = np.unique(spot.astype(np.int64) << 32 | y << 16 | x, return_inverse=True)
    halos = np.sqrt(np.bincount(stretch, left * weights, len(keys)) / np.bincount(stretch, weights, len(keys)))
    whole = np.flatnonzero(np.bincount(stretch) * survey.mm_per_px**2 > STRETCH_MM)  # as of a line 1 mm wide
    order = whole[np.lexsort((halos[whole], keys[whole] >> 32))]
    owner = keys[order] >> 32
    third = np.arange(len(order)) - np.searchsorted(owner, owner) == 2
    best = np.full(count, np.inf)
    best[owner[third]] = halos[order[third]]
    return best


def _edges(survey: Survey, pixels: Pixels, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As shares of its spot's contrast: the slope at each pixel, and what is left at two distances down that slope."""
    height, width = survey.image.shape[:2]
    y, x = np.divmod(pixels.index, width)
    unit = contrast / np.maximum(dot(contrast, contrast), 1)[:, None]

    def level(down: np.ndarray | float, across: np.ndarray | float) -> np.ndarray:
        row, column = np.clip(np.rint(y + down), 0, height - 1), np.clip(np.rint(x + across), 0, width - 1)
        return dot(survey.colours((row * width + column).astype(np.intp)) - pixels.context.leather, unit)

    reach = max(1, round(EDGE_MM / survey.mm_per_px))
    (a, b, c), (d, _, e), (f, g, h) = ([level(i, j) for j in (-reach, 0, reach)] for i in (-reach, 0, reach))
    down, across = (a + b + c - f - g - h) / 3, (a + d + f - c - e - h) / 3
    slope = np.hypot(down, across) + 1e-6
    near, far = (level(down / slope * px, across / slope * px) for px in (2.5 * reach, 5 * reach))
    return slope, near, far
