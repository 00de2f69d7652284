"""Laying one rim on another."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from ladi_ros.contours.outline import normals

STEP_MM = 1.0
SMOOTHING_MM = 2.0  # finer detail is mostly the tracing's own


@dataclass(frozen=True)
class Move:
    """A turn about the origin, anticlockwise, and then a shift."""

    turn_deg: float
    shift_mm: tuple[float, float]

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray) -> "Move":
        """The move that takes points (n, 2) nearest to their partners, by least squares."""
        one, other = before @ (1, 1j), after @ (1, 1j)
        turn = np.angle(np.vdot(one - one.mean(), other - other.mean()))
        shift = other.mean() - np.exp(1j * turn) * one.mean()
        return cls(float(np.degrees(turn)), (float(shift.real), float(shift.imag)))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Points (n, 2) in mm, moved."""
        cos, sin = np.cos(np.radians(self.turn_deg)), np.sin(np.radians(self.turn_deg))
        return points @ np.array([[cos, sin], [-sin, cos]]) + self.shift_mm


def rim_points(outline: shapely.Polygon, count: int | None = None) -> np.ndarray:
    """Evenly spaced points (count, 2) on the smoothed rim, anticlockwise. By default they are STEP_MM apart."""
    corners = shapely.get_coordinates(shapely.orient_polygons(outline).exterior)
    along = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    stations = np.linspace(0, along[-1], int(np.clip(along[-1] / STEP_MM, 200, 30_000)), endpoint=False)
    points = np.column_stack([np.interp(stations, along, axis) for axis in corners.T])
    points = gaussian_filter1d(points, SMOOTHING_MM / stations[1], axis=0, mode="wrap")
    return points if count is None else points[np.arange(count) * len(points) // count]


class Rim:
    """The rim in the new picture."""

    def __init__(self, outline: shapely.Polygon) -> None:
        self.points = rim_points(outline)
        self.normals = normals(self.points)
        self._tree = KDTree(self.points)

    def gaps(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points (n, 2): the rim's normal (n, 2) nearest to each, and how many mm along it the rim lies (n,)."""
        nearest = self._tree.query(points)[1]
        return self.normals[nearest], ((self.points[nearest] - points) * self.normals[nearest]).sum(1)

    def by_best_arc(self, points: np.ndarray) -> Move:
        """The move that joins the two most alike arcs of this rim and another, (n, 2), which is spaced as this is."""
        length = min(len(points), len(self.points)) // 4
        theirs, best = points @ (1, 1j), (np.inf, 0, 0)

        def sliding(values: np.ndarray, window: np.ndarray) -> np.ndarray:
            return np.fft.ifft(np.fft.fft(values) * np.fft.fft(window, len(values)).conj())

        sums, squares = (sliding(values, np.ones(length)) for values in (theirs, np.abs(theirs) ** 2))
        spreads = squares.real - np.abs(sums) ** 2 / length
        for start in np.arange(8) * len(self.points) // 8:
            arc = np.roll(self.points, -start, 0)[:length] @ (1, 1j)
            arc -= arc.mean()
            left = spreads + np.vdot(arc, arc).real - 2 * np.abs(sliding(theirs, arc))  # after the best turn
            best = min(best, (left.min(), int(left.argmin()), start))
        return Move.between(np.roll(points, -best[1], 0)[:length], np.roll(self.points, -best[2], 0)[:length])

    def settle(self, points: np.ndarray, move: Move) -> Move:
        """The move near this one that best lays points (n, 2) on the rim. A part that fits nowhere has little say."""
        for _ in range(15):
            now = move(points)
            across, gaps = self.gaps(now)
            around = (now - now.mean(0))[:, ::-1] * (-1, 1)
            weights = 1 / np.hypot(1, gaps / (2 * np.median(np.abs(gaps)) + 0.1))
            effects = np.column_stack([across, (across * around).sum(1)]) * weights[:, None]
            step = np.linalg.lstsq(effects, gaps * weights, rcond=None)[0]
            steps = step[:2] + step[2] * around
            move = Move.between(points, now + steps)
            if np.abs(steps).max() < 0.1:
                break
        return move
