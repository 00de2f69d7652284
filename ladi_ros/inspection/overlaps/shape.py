"""What an outline alone tells: two rims cross in a notch, a fold is straight, and two hides may meet in a waist."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

STEP_MM, ARM_MM, STRAIGHT_MM = 2.0, 8.0, 1.6
NOTCH, FOLD_MM = np.radians([28, 70]), (65.0, 180.0)  # from the least that counts to one that leaves little doubt
FOLD_CORNER = np.radians(18)  # a short one needs this at one end
WAIST = 0.4  # of the smaller hide's width
SMALLER_HIDE = 0.12  # of the area


class Depth:
    """How far each place is from the bare table. It is negative outside the outline, and 0 in a hole."""

    def __init__(self, outline: shapely.Polygon, holes: Sequence[shapely.Polygon]) -> None:
        self.step = max(2.0, np.sqrt(outline.area) / 600)
        origin = np.array(outline.bounds[:2]) - 2 * self.step
        rim, *inner = (
            ((shapely.get_coordinates(shape.exterior) - origin) / self.step).round().astype(np.int32)
            for shape in (outline, *holes)
        )
        self.inside = cv2.fillPoly(np.zeros(rim.max(0)[::-1] + 3, np.uint8), [rim], (1,))
        leather = cv2.fillPoly(self.inside.copy(), inner, (0,))
        self.origin = complex(*origin)
        self.grid = cv2.distanceTransform(leather, cv2.DIST_L2, 3) * self.step + self.inside - 1

    def at(self, places: np.ndarray) -> np.ndarray:
        points = (places - self.origin) / self.step + (0.5 + 0.5j)
        index = np.ravel_multi_index((points.imag.astype(int), points.real.astype(int)), self.grid.shape, "clip")
        return self.grid.take(index)


@dataclass(frozen=True)
class Corners:
    """An entry for each way in which a rim can leave the outline."""

    places: np.ndarray
    headings: np.ndarray
    folds: np.ndarray  # a number that the two ends of a fold share, or -1 at a notch
    sureness: np.ndarray  # from 0 to 1


def corners(outline: shapely.Polygon) -> Corners:
    rim = shapely.orient_polygons(outline).exterior
    places, headings, folds, sureness = np.reshape(np.array([*_notches(rim), *_folds(rim)], complex), (-1, 4)).T
    return Corners(places, headings, folds.real, sureness.real)


def _notches(rim: shapely.LinearRing) -> list[tuple]:
    points, arm = shapely.get_coordinates(rim) @ (1, 1j), round(ARM_MM / STEP_MM)
    travelled = np.r_[0, np.abs(np.diff(points)).cumsum()]
    ring = np.interp(np.arange(0, travelled[-1], STEP_MM), travelled, points)
    arms, long_arms = (np.exp(1j * np.angle([ring - np.roll(ring, by) for by in (n, -n)])) for n in (arm, 3 * arm))
    near, far = (np.angle(-own[0] / own[1]) for own in (arms, long_arms))
    inward = np.minimum(near, far)  # fraying turns only the short arms
    sharpest = near == np.max([np.roll(near, by) for by in range(-arm, arm + 1)], 0)
    return [
        (ring[notch], heading, -1, np.interp(inward[notch], NOTCH, (0, 1)))
        for notch in np.flatnonzero(sharpest & (inward > NOTCH[0]))
        for heading in arms[:, notch]
    ]


def _folds(rim: shapely.LinearRing) -> list[tuple]:
    bends = shapely.get_coordinates(rim.simplify(STRAIGHT_MM))[1:] @ (1, 1j)
    chords = np.roll(bends, -1) - np.roll(bends, 1)  # simplifying may leave a point in the middle of a straight stretch
    bends = bends[np.abs(((bends - np.roll(bends, 1)) / chords).imag * chords) > STRAIGHT_MM]
    turns = np.angle((np.roll(bends, -1) - bends) / (bends - np.roll(bends, 1)))
    cornered = np.maximum(np.abs(turns), np.roll(np.abs(turns), -1)) > FOLD_CORNER
    return [
        (place, inwards, fold, np.interp(length, FOLD_MM, (0, 1)))
        for fold, (start, end) in enumerate(zip(bends, np.roll(bends, -1), strict=True))
        if (length := abs(end - start)) > FOLD_MM[0 if cornered[fold] else 1]
        for place in (start, end)
        for inwards in (end - start) / length * np.exp(1j * np.radians([30, 90, 150]))
    ]


def waist(depth: Depth) -> complex | None:
    """Two hides that only just overlap may show no rim there, but are joined by a narrow neck."""
    inside = depth.inside[::3, ::3]
    grid = cv2.distanceTransform(np.pad(inside, (0, 1)), cv2.DIST_L2, 3)
    for level in np.linspace(0.05, WAIST, 6) * grid.max():
        _, parts, stats, centres = cv2.connectedComponentsWithStats((grid > level).view(np.uint8))
        for part in 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA])[-2:-1]:
            widest = grid[parts == part].max()
            if level < WAIST * widest and np.pi * widest**2 > SMALLER_HIDE * np.count_nonzero(inside):
                return depth.origin + 3 * depth.step * complex(*centres[part])
    return None
