"""Connected patches of unusual pixels, measured so that ink can be told from creases, glare and dust."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation.pixels import Pixels
from ladi_ros.segmentation.survey import Survey
from ladi_ros.segmentation.tones import norm

SMALLEST_MM2 = 5.0
EDGE_MM = 0.6  # half the distance over which an edge's sharpness is measured
EDGE_SAMPLES = 30_000


@dataclass(frozen=True)
class Spots:
    """A row for each spot. Colours are those of its core, where it stands out most."""

    of_pixel: np.ndarray
    area: np.ndarray  # mm²
    length: np.ndarray  # mm, as a straight bar with the same spread
    breadth: np.ndarray
    centre: np.ndarray  # column and row in the picture
    colour: np.ndarray
    leather: np.ndarray
    table: np.ndarray
    light: np.ndarray
    strength: np.ndarray
    sharpness: np.ndarray  # the share of its contrast that is reached across its edge

    def share(self, chosen: np.ndarray) -> np.ndarray:
        """Of each spot's pixels."""
        count = len(self.area)
        return np.bincount(self.of_pixel, chosen, count) / np.maximum(np.bincount(self.of_pixel, minlength=count), 1)


def find_spots(survey: Survey, pixels: Pixels) -> Spots:
    """Spot 0 collects the pixels that are too scattered to belong to any."""
    cells, counts = np.unique(pixels.cell, return_counts=True)
    busy = np.zeros(survey.cells.shape[:2], np.uint8)
    busy.flat[cells[counts >= 0.2 * survey.cell_px**2]] = 1
    count, parts = cv2.connectedComponents(busy)
    spot = parts.ravel()[pixels.cell]
    if (loose := np.flatnonzero(spot == 0)).size:  # the fringe of a spot lies in the cells next to it
        beside = [pixels.cell[loose] + down * busy.shape[1] + across for down in (-1, 0, 1) for across in (-1, 0, 1)]
        spot[loose] = parts.take(beside, mode="clip").max(0)
    spot = spot.astype(np.intp)

    def mean(values: np.ndarray, weights: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        total = np.bincount(spot[rows], weights, count) + 1e-12
        return np.stack([np.bincount(spot[rows], weights * column, count) / total for column in values.T], 1)

    y, x = (axis.astype(float) for axis in np.divmod(pixels.index, survey.image.shape[1]))
    mx, my, xx, yy, xy = mean(np.array([x, y, x * x, y * y, x * y]).T, np.ones(len(pixels))).T
    xx, yy, xy = xx - mx**2, yy - my**2, xy - mx * my
    middle, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    length, breadth = (np.sqrt(12 * np.abs(middle + sign * spread) + 1) * survey.mm_per_px for sign in (1, -1))
    area = np.bincount(spot, minlength=count) * survey.mm_per_px**2
    area[0] = 0

    context, core = pixels.context, norm(pixels.colours - pixels.context.leather) ** 2
    colour, leather, table, light = (
        mean(v, core) for v in (pixels.colours, context.leather, context.table, context.light)
    )
    strength = mean(pixels.strength[:, None], core)[:, 0]
    edge = _edge(survey, pixels.index)
    sharpness = mean(edge[:, None], edge**2)[:, 0] / np.maximum(norm(colour - leather), 1)
    return Spots(spot, area, length, breadth, np.stack([mx, my], 1), colour, leather, table, light, strength, sharpness)


def _edge(survey: Survey, index: np.ndarray) -> np.ndarray:
    reach, last = max(1, round(EDGE_MM / survey.mm_per_px)), survey.image.size // 3 - 1
    across, down = (
        norm(survey.colours(np.minimum(index + step, last)) - survey.colours(np.maximum(index - step, 0)))
        for step in (reach, reach * survey.image.shape[1])
    )
    return np.hypot(across, down)
