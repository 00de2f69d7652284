"""Exact, smooth-edged drawing in millimetres. Only the pixels near a line are visited, so large frames stay quick."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from ladi_ros.hide import Placement
from ladi_ros.simulation.shapes import Rng, resampled

Pixels = tuple[np.ndarray, np.ndarray]  # rows and columns
TILE = 512


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    placement: Placement

    @property
    def size_mm(self) -> np.ndarray:
        return np.array([self.width, self.height]) * self.placement.mm_per_px

    def near(self, line: np.ndarray, reach_mm: float, step_px: float = 0.25) -> tuple[Pixels, np.ndarray, np.ndarray]:
        """The pixels around a line, their distances from it in mm, and how far along it they lie, from 0 to 1."""
        points = resampled(self.placement.to_pixels(line, self.height), step_px)
        reach = int(reach_mm / self.placement.mm_per_px) + 2
        corner = points.min(0).astype(int) - reach - 1
        window = np.zeros(tuple(np.ptp(points, axis=0).astype(int)[::-1] + 2 * reach + 4), np.uint8)
        cv2.polylines(window, [np.rint(points - corner).astype(np.int32)], False, (1,), 2 * reach)
        found = np.asarray(cv2.findNonZero(window)).reshape(-1, 2) + corner
        found = found[((found >= 0) & (found < (self.width, self.height))).all(1)]
        distance, nearest = KDTree(points, 32, False, balanced_tree=False).query(found)
        return (found[:, 1], found[:, 0]), distance * self.placement.mm_per_px, nearest / (len(points) - 1)

    def stroke(self, line: np.ndarray, width_mm: float) -> tuple[Pixels, np.ndarray, np.ndarray]:
        """As `near`, with the share of each pixel that the stroke covers in place of the distance."""
        pixels, distance, along = self.near(line, width_mm / 2)
        return pixels, np.clip(0.5 + (width_mm / 2 - distance) / self.placement.mm_per_px, 0, 1), along

    def fill(self, shape: shapely.Geometry) -> np.ndarray:
        """The share of each pixel that the shape covers, from 0 to 255."""
        cover = np.zeros((self.height, self.width), np.uint8)
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
        corners = [np.rint(self.placement.to_pixels(ring, self.height)).astype(np.int32) for ring in rings]
        cv2.fillPoly(cover, corners, (255,))
        shapely.prepare(shape)
        for ring in rings:
            (rows, columns), distance, _ = self.near(ring, 0)
            inside = shapely.contains_xy(shape, *self.placement.to_mm(np.column_stack([columns, rows]), self.height).T)
            share = 0.5 + np.where(inside, distance, -distance) / self.placement.mm_per_px
            cover[rows, columns] = np.rint(255 * share.clip(0, 1))
        return cover

    def coarse_grid(self) -> tuple[np.ndarray, np.ndarray]:
        """x and y from -1 to 1, about 4 mm apart, for whatever changes slowly."""
        columns, rows = np.clip(self.size_mm / 4, 8, 1000).astype(int)
        x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
        return x, y

    def clouds(self, rng: Rng, span_mm: float) -> np.ndarray:
        """Noise of about unit variance on the coarse grid."""
        knots = rng.standard_normal(tuple((self.size_mm[::-1] / span_mm).astype(int) + 3))
        return cv2.resize(knots, self.coarse_grid()[0].shape[::-1], interpolation=cv2.INTER_CUBIC)

    def enlarged(self, coarse: np.ndarray) -> np.ndarray:
        return cv2.resize(np.rint(coarse).clip(0, 255).astype(np.uint8), (self.width, self.height))


def blend(image: np.ndarray, pixels: Pixels, colour: np.ndarray | tuple[int, ...], share: np.ndarray) -> None:
    under = image[pixels].astype(np.float32)
    image[pixels] = np.rint(under + (colour - under) * share[:, None]).clip(0, 255)


def tiles(rng: Rng, image: np.ndarray, pattern: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each tile of the image, with a random part of a pattern that is larger than a tile."""
    for top in range(0, image.shape[0], TILE):
        for left in range(0, image.shape[1], TILE):
            tile = image[top : top + TILE, left : left + TILE]
            row, column = rng.integers(0, len(pattern) - max(tile.shape[:2]), 2)
            yield tile, pattern[row : row + tile.shape[0], column : column + tile.shape[1]]
