"""A small network tells the rim of an upper layer from creases and ink."""

from pathlib import Path

import cv2
import numpy as np

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.shape import Corners, Depth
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
INWARDS_MM, NEAR_MM = 16.0, (18.0, 50.0)  # from a corner to where its rim is sought; from near that place to far
# Log odds: from which a rim joins up and counts. Real creases seldom pass the second.
JOINED_FROM, COUNTED_FROM, MOST_COUNTED, NO_RIM = -1.0, 1.0, 3.0, -9.0
GAP = 2  # cells: half of a gap in a rim
WANDER_MM = (4.0, 10.0)  # off a straight line: from a crease's to a rim's
ENOUGH_MM = 420.0  # of rim, times its counted odds
BY_A_CORNER = 3.5  # so many times more it counts, if it sets out from a sure one


def planes(images: np.ndarray) -> np.ndarray:
    """From BGR uint8 (pictures, rows, columns, 3): the detail in each tone, and the brightness."""
    stacked = tones(images.reshape(-1, *images.shape[2:])).reshape(images.shape)
    detail = stacked - np.array([cv2.blur(own, (DETAIL_PX, DETAIL_PX)) for own in stacked])
    detail /= np.sqrt(np.abs(detail) + 0.02) / 5  # faint detail matters most
    return np.concatenate([detail, stacked[..., :1] - 4.6], axis=-1)


def upper_rim(corners: Corners, rims: "Rims") -> complex | None:
    """A place on a rim, if there is enough of one."""
    odds = rims.odds()
    parts = cv2.connectedComponents(masks.grow(odds > JOINED_FROM, GAP).view(np.uint8))[1]
    counted, starts = odds > COUNTED_FROM, corners.places + INWARDS_MM * corners.headings
    weights = np.minimum(odds[counted] - COUNTED_FROM, MOST_COUNTED) * rims.cell_mm
    places, owners, found = rims.places[counted], parts[counted], []
    for part in np.unique(owners):
        own, weight = places[owners == part], weights[owners == part]
        spread = np.cov(own.real, own.imag, aweights=weight, ddof=0)
        winding = np.interp(np.sqrt(np.abs(np.linalg.eigvalsh(spread)[0])), WANDER_MM, (0, 1))
        near = np.interp(np.abs(own - starts[:, None]).min(1), NEAR_MM, (1, 0))
        # A crease runs straight, so a straight line counts only as far as a corner vouches for it.
        worth = winding + BY_A_CORNER * (near * corners.sureness).max(initial=0)
        found.append((weight.sum() * worth, complex(own[weight.argmax()])))
    amount, place = max(found, key=lambda entry: entry[0], default=(0, None))
    return place if amount > ENOUGH_MM else None


class Rims:
    """The picture in cells."""

    def __init__(self, image: np.ndarray, placement: Placement, depth: Depth) -> None:
        self._image, self._reduction = image, max(1, int(COARSEST_MM / placement.mm_per_px))
        self._step = CELL_PX * self._reduction
        self.cell_mm = self._step * placement.mm_per_px
        rows, columns = np.array(image.shape[:2]) // self._step
        self.places = placement.to_mm((np.indices((columns, rows)).T + 0.5) * self._step, len(image)) @ (1, 1j)
        self._inland = depth.at(self.places) > CLEAR_MM

    def odds(self) -> np.ndarray:
        """For each cell, the log odds that a rim runs through it."""
        odds = self._read(self._inland, WIDE_TILE, 0, np.full(self.places.shape, NO_RIM, np.float32))
        odds[~self._inland] = NO_RIM
        # A crease seldom passes from two sides.
        again = self._read(masks.grow(odds > COUNTED_FROM, GAP), NARROW_TILE, 1, odds.copy())
        return np.where(self._inland, (odds + again) / 2, NO_RIM)

    def _read(self, wanted: np.ndarray, tile: int, turns: int, odds: np.ndarray) -> np.ndarray:
        for left, top in cover(wanted.copy(), tile).tolist():
            square = window(
                self._image, *(self._step * own for own in (left - MARGIN, top - MARGIN, tile + 2 * MARGIN))
            )
            seen = np.rot90(planes(reduce(square, self._reduction)[None]), turns, (1, 2))
            plain, rim = load_network(WEIGHTS).logits(seen)[0]
            peaks = cv2.dilate(np.rot90(rim - plain, -turns), np.ones((CELL_PX, CELL_PX)), anchor=(0, 0))
            own = odds[top : top + tile, left : left + tile]
            own[:] = peaks[::CELL_PX, ::CELL_PX][MARGIN:, MARGIN:][: own.shape[0], : own.shape[1]]
        return odds
