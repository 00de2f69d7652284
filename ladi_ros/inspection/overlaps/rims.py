"""A small network tells the rim of an upper layer from creases and ink."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.shape import Depth, off_line
from ladi_ros.network import cover, load_network, window
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.survey import reduce
from ladi_ros.segmentation.tones import tones

WEIGHTS = Path(__file__).with_name("rims.npz")
PLANES, DETAIL_PX = 4, 15
COARSEST_MM = 1.66  # pixels are averaged up to this size
CELL_PX, MARGIN = 4, 3  # of those pixels; the margin around a tile is in cells
WIDE_TILE, NARROW_TILE = 42, 18
CLEAR_MM = 11.0  # from the table, where the outline is a rim too
# Log odds: from which a rim joins up and counts. Real creases seldom pass the second.
JOINED_FROM, COUNTED_FROM, MOST_COUNTED, NO_RIM = -1.0, 1.0, 3.0, -9.0
GAP = 2  # cells: half of a gap in a rim
WANDER_MM = (4.0, 10.0)  # off a straight line: from a crease's to a rim's
ENOUGH_MM = 420.0  # of rim, times its counted odds


def planes(images: np.ndarray) -> np.ndarray:
    """From BGR uint8 (pictures, rows, columns, 3): the detail in each tone, and the brightness."""
    stacked = tones(images.reshape(-1, *images.shape[2:])).reshape(images.shape)
    detail = stacked - np.array([cv2.blur(own, (DETAIL_PX, DETAIL_PX)) for own in stacked])
    detail /= np.sqrt(np.abs(detail) + 0.02) / 5  # faint detail matters most
    return np.concatenate([detail, stacked[..., :1] - 4.6], axis=-1)


def plain_rim(rims: "Rims") -> complex | None:
    """A place on a rim, if there is enough of one, wherever it ends."""
    odds = rims.odds
    parts = cv2.connectedComponents(masks.grow(odds > JOINED_FROM, GAP).view(np.uint8))[1]
    counted = odds > COUNTED_FROM
    weights = np.minimum(odds[counted] - COUNTED_FROM, MOST_COUNTED) * rims.cell_mm
    places, owners, found = rims.places[counted], parts[counted], []
    for part in np.unique(owners):
        own, weight = places[owners == part], weights[owners == part]
        spread = np.cov(own.real, own.imag, aweights=weight, ddof=0)
        winding = np.interp(off_line(spread), WANDER_MM, (0, 1))  # a crease runs straight
        found.append((weight.sum() * winding, complex(own[weight.argmax()])))
    amount, place = max(found, key=lambda entry: entry[0], default=(0, None))
    return place if amount > ENOUGH_MM else None


class Rims:
    """The picture in cells."""

    def __init__(self, image: np.ndarray, placement: Placement, depth: Depth) -> None:
        reduction = max(1, int(COARSEST_MM / placement.mm_per_px))
        self._image, step = reduce(image, reduction), CELL_PX * reduction
        self.colours, self.cell_mm = reduce(self._image, CELL_PX), step * placement.mm_per_px
        centres = (np.indices(self.colours.shape[1::-1]).T + 0.5) * step
        self.places = placement.to_mm(centres, len(image)) @ (1, 1j)
        depths = depth.at(self.places)
        self.within, self.inland = depths >= 0, depths > CLEAR_MM

    @cached_property
    def odds(self) -> np.ndarray:
        """For each cell, the log odds that a rim runs through it."""
        odds = self._read(self.inland, WIDE_TILE, 0, np.full(self.places.shape, NO_RIM, np.float32))
        odds[~self.inland] = NO_RIM
        # A crease seldom passes from two sides.
        again = self._read(masks.grow(odds > COUNTED_FROM, GAP), NARROW_TILE, 1, odds.copy())
        return np.where(self.inland, (odds + again) / 2, NO_RIM)

    def _read(self, wanted: np.ndarray, tile: int, turns: int, odds: np.ndarray) -> np.ndarray:
        for left, top in cover(wanted.copy(), tile).tolist():
            square = window(self._image, *(CELL_PX * own for own in (left - MARGIN, top - MARGIN, tile + 2 * MARGIN)))
            seen = np.rot90(planes(square[None]), turns, (1, 2))
            plain, rim = load_network(WEIGHTS).logits(seen)[0]
            peaks = cv2.dilate(np.rot90(rim - plain, -turns), np.ones((CELL_PX, CELL_PX)), anchor=(0, 0))
            own = odds[top : top + tile, left : left + tile]
            own[:] = peaks[::CELL_PX, ::CELL_PX][MARGIN:, MARGIN:][: own.shape[0], : own.shape[1]]
        return odds
