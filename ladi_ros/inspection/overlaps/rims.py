"""A small network tells the rim of an upper layer from creases and ink. It looks around the outline's corners, and
follows what it finds.
"""

from pathlib import Path

import cv2
import numpy as np

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.shape import Corners, Depth
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.gate import cover
from ladi_ros.segmentation.network import load_network, window
from ladi_ros.segmentation.scene.survey import reduce
from ladi_ros.segmentation.tones import tones

WEIGHTS = Path(__file__).with_name("rims.npz")
PLANES, DETAIL_PX = 4, 15
NETWORK_MM = 1.1  # about so large are the pixels that it sees
CELL_PX, TILE, MARGIN = 4, 18, 3  # of those pixels; a tile and its margin are in cells
BATCH = 8
CLEAR_MM = 11.0  # from the table, where the outline is a rim too
INWARDS_MM = 16.0  # from a corner to where its rim is sought
# Log odds: from which a rim is followed, joins up and counts. Real creases seldom pass the last.
FOLLOWED_FROM, JOINED_FROM, COUNTED_FROM, MOST_COUNTED, NO_RIM = -2.0, -1.0, 1.0, 3.0, -9.0
AROUND, AHEAD, GAP = 3, 7, 2  # cells: that are read around a start and beyond a rim, and half of a gap in one
WANDER_MM = (4.0, 10.0)  # off a straight line: from a crease's to a rim's
ENOUGH_MM = 200.0  # of rim, times its counted odds. From a sure corner it counts twice


def planes(images: np.ndarray) -> np.ndarray:
    """From BGR uint8 (pictures, rows, columns, 3): the detail in each tone, and the brightness."""
    stacked = tones(images.reshape(-1, *images.shape[2:])).reshape(images.shape)
    detail = stacked - np.array([cv2.blur(own, (DETAIL_PX, DETAIL_PX)) for own in stacked])
    detail /= np.sqrt(np.abs(detail) + 0.02) / 5  # faint detail matters most
    return np.concatenate([detail, stacked[..., :1] - 4.6], axis=-1)


def upper_rim(corners: Corners, rims: "Rims") -> complex | None:
    """A corner from which enough of a rim sets out."""
    starts = rims.cells(corners.places + INWARDS_MM * corners.headings)
    odds = rims.follow(starts)
    parts = cv2.connectedComponents(masks.grow(odds > JOINED_FROM, GAP).view(np.uint8))[1]
    counted = odds > COUNTED_FROM
    weights = np.minimum(odds[counted] - COUNTED_FROM, MOST_COUNTED) * rims.cell_mm
    amounts, winding = np.zeros((2, parts.max() + 1), np.float32)
    places, owners = np.argwhere(counted), parts[counted]
    for part in np.unique(owners):
        own = owners == part
        spread = np.cov(places[own].T, aweights=weights[own], ddof=0)
        wander = np.sqrt(np.abs(np.linalg.eigvalsh(spread)[0])) * rims.cell_mm
        amounts[part] = weights[own].sum()
        winding[part] = amounts[part] * np.interp(wander, WANDER_MM, (0, 1))
    amount, winds = (cv2.dilate(own[parts], np.ones((2 * AROUND + 1,) * 2))[starts] for own in (amounts, winding))
    # A crease runs straight, so a straight line counts only as far as its corner is sure.
    total = amount * corners.sureness + np.maximum(amount * corners.sureness, winds)
    return complex(corners.places[total.argmax()]) if (total > ENOUGH_MM).any() else None


class Rims:
    """The picture in cells, of which the network reads only those that are asked for."""

    def __init__(self, image: np.ndarray, placement: Placement, depth: Depth) -> None:
        self._image, self._placement, self._depth = image, placement, depth
        self._reduction = max(1, round(NETWORK_MM / placement.mm_per_px))
        self._step = CELL_PX * self._reduction
        self.cell_mm = self._step * placement.mm_per_px
        self._shape = np.array(image.shape[:2]) // self._step + TILE

    def follow(self, starts: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """For each cell, the log odds that a rim runs through it. Those that were not read are NaN."""
        odds, wanted = np.full(self._shape, np.nan, np.float32), np.zeros(self._shape, bool)
        wanted[starts] = True
        wanted = masks.grow(wanted, AROUND)
        while wanted.any():
            self._read(wanted, odds)
            wanted = masks.grow(odds > FOLLOWED_FROM, AHEAD) & np.isnan(odds)
        again = odds.copy()
        self._read(masks.grow(odds > COUNTED_FROM, GAP), again, turns=1)  # a crease seldom passes from two sides
        return (odds + again) / 2

    def cells(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns in which these places lie."""
        pixels = self._placement.to_pixels(np.column_stack([places.real, places.imag]), len(self._image))
        columns, rows = (pixels // self._step).clip(0, self._shape[::-1] - TILE).astype(np.int32).T
        return rows, columns

    def _read(self, wanted: np.ndarray, odds: np.ndarray, turns: int = 0) -> None:
        corners = np.minimum(cover(wanted.copy(), TILE), self._shape[::-1] - TILE)
        side, middles = (TILE + 2 * MARGIN) * self._step, np.indices((TILE, TILE)).T + 0.5
        for first in range(0, len(corners), BATCH):
            batch = corners[first : first + BATCH]
            windows = (window(self._image, x, y, side) for x, y in ((batch - MARGIN) * self._step).tolist())
            seen = np.rot90(planes(np.array([reduce(own, self._reduction) for own in windows])), turns, (1, 2))
            plain, rim = load_network(WEIGHTS).logits(seen).swapaxes(0, 1)
            places = self._placement.to_mm((batch[:, None, None] + middles) * self._step, len(self._image))
            clear = self._depth.at(places @ (1, 1j)) > CLEAR_MM
            for (left, top), own, inland in zip(batch, np.rot90(rim - plain, -turns, (1, 2)), clear, strict=True):
                peaks = cv2.dilate(own, np.ones((CELL_PX, CELL_PX)), anchor=(0, 0))[::CELL_PX, ::CELL_PX]
                inner = peaks[MARGIN:-MARGIN, MARGIN:-MARGIN]
                odds[top : top + TILE, left : left + TILE] = np.where(inland, inner, NO_RIM)
