"""What an outline alone tells: two rims cross in a notch, a fold is straight, and two hides may meet in a waist."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

STEP_MM, ARM_MM, STRAIGHT_MM = 2.0, 8.0, 1.6
SHORTEST_FOLD_MM, ROUNDED_MM = 55.0, 5.0  # the second, at each of its ends
# A fold's deviation is how far it strays from a line, over its length.
CRISP, MOST_DEVIATION = 0.0025, 0.003
KNIFE_CUTS = 3  # so many crisp edges make the piece a panel or a trimmed hide, on which they prove nothing
# The evidence that a rim needs, as (a quantity's values, the evidence at each). Surer corners need less.
BY_NOTCH_ANGLE = np.radians([30, 50, 70]), (9.0, 5.5, 4.0)
BY_DEVIATION = (0.0018, MOST_DEVIATION), (2.0, 4.5)
MORE_BY_LENGTH = (150.0, 600.0), (0.0, 2.5)  # a long route finds more creases to follow
BESIDE_KNIFE_CUT = 9.0
LONG_FOLD, LONG_FOLD_MM = 0.28, 150.0  # no rim that grew is straight for so long; the first is of the area's root
PLAIN_FOLD, LONG_FOLD_CORNER = 0.38, np.radians(25)  # a shorter one needs such a corner, or it may be a flank
BACKBONE = 0.8  # of the piece's length: a longer straight edge makes it a side of leather
BOWED = np.radians(8)  # an edge that turns by less is part of a long curve
WAIST = 0.93  # of the smaller hide's width; a single hide is hardly ever narrower in the middle than at both ends
SMALLER_HIDE, LEAST_BITE = 0.12, 0.0005  # of the area

# Places on the outline between which an upper rim may run, each with the evidence that such a rim needs.
RimEnds = dict[complex, float]


class Depth:
    """How far each place is from the bare table. It is negative outside the outline, and 0 in a hole."""

    def __init__(self, outline: shapely.Polygon, holes: Sequence[shapely.Polygon]) -> None:
        self.step = max(2.0, np.sqrt(outline.area) / 600)
        self.origin = complex(*outline.bounds[:2]) - (2 + 2j) * self.step
        rim, *inner = self.on_grid([outline, *holes])
        self.inside = cv2.fillPoly(np.zeros(rim.max(0)[::-1] + 3, np.uint8), [rim], (1,))
        leather = cv2.fillPoly(self.inside.copy(), inner, (0,))
        self.grid = cv2.distanceTransform(leather, cv2.DIST_L2, 3) * self.step + self.inside - 1

    def on_grid(self, shapes: Sequence[shapely.Geometry]) -> list[np.ndarray]:
        """The (column, row) corners of each shape."""
        origin = self.origin.real, self.origin.imag
        return [((shapely.get_coordinates(shape) - origin) / self.step).round().astype(np.int32) for shape in shapes]

    def index(self, places: np.ndarray) -> np.ndarray:
        """Into the flattened grid."""
        points = (places - self.origin) / self.step + (0.5 + 0.5j)
        return np.ravel_multi_index((points.imag.astype(int), points.real.astype(int)), self.grid.shape, "clip")

    def at(self, places: np.ndarray) -> np.ndarray:
        return self.grid.take(self.index(places))


def rim_ends(outline: shapely.Polygon) -> list[RimEnds]:
    """A flap's rim joins the ends of its fold, and a second hide's joins two notches."""
    rim = shapely.orient_polygons(outline).exterior
    return [ends for ends in (*_folds(rim), _notches(rim)) if len(ends) > 1]


def _notches(rim: shapely.LinearRing) -> RimEnds:
    points, arm = shapely.get_coordinates(rim) @ (1, 1j), round(ARM_MM / STEP_MM)
    travelled = np.r_[0, np.abs(np.diff(points)).cumsum()]
    ring = np.interp(np.arange(0, travelled[-1], STEP_MM), travelled, points)
    near, far = (np.angle((ring - np.roll(ring, by)) * (np.roll(ring, -by) - ring).conj()) for by in (arm, 3 * arm))
    inward = np.minimum(near, far)  # fraying turns only the short arms
    sharpest = near == np.max([np.roll(near, by) for by in range(-arm, arm + 1)], 0)
    found = np.flatnonzero(sharpest & (inward > BY_NOTCH_ANGLE[0][0]))
    return dict(zip(ring[found], np.interp(inward[found], *BY_NOTCH_ANGLE), strict=True))


def _bends(rim: shapely.LinearRing) -> np.ndarray:
    """The places between which the rim is straight."""
    bends = shapely.get_coordinates(rim.simplify(STRAIGHT_MM))[1:] @ (1, 1j)
    chords = np.roll(bends, -1) - np.roll(bends, 1)  # simplifying may leave a point in the middle of a straight stretch
    return bends[np.abs(((bends - np.roll(bends, 1)) / chords).imag * chords) > STRAIGHT_MM]


def _folds(rim: shapely.LinearRing) -> list[RimEnds]:
    """The straight stretches."""
    bends = _bends(rim)
    edges = np.column_stack([bends, np.roll(bends, -1)])
    lengths = np.abs(edges[:, 1] - edges[:, 0])
    long = lengths > SHORTEST_FOLD_MM
    edges, lengths = edges[long], lengths[long]
    deviations = np.array([_deviation(rim, *edge) for edge in edges])
    needed = np.interp(deviations, *BY_DEVIATION) + np.interp(lengths, *MORE_BY_LENGTH)
    if np.count_nonzero(deviations < CRISP) >= KNIFE_CUTS:
        needed[:] = BESIDE_KNIFE_CUT
    return [dict.fromkeys(edges[fold], needed[fold]) for fold in np.flatnonzero(deviations < MOST_DEVIATION)]


def _deviation(rim: shapely.LinearRing, start: complex, end: complex) -> float:
    length = abs(end - start)
    along = rim.project(shapely.Point(start.real, start.imag)) + np.linspace(ROUNDED_MM, length - ROUNDED_MM, 40)
    points = shapely.get_coordinates(shapely.line_interpolate_point(rim, along % rim.length))
    return off_line(np.cov(points.T)) / length


def off_line(spread: np.ndarray) -> float:
    """How far points with this covariance stray from the straight line that fits them best."""
    return np.sqrt(np.abs(np.linalg.eigvalsh(spread)[0]))


def long_fold(outline: shapely.Polygon) -> complex | None:
    """The one long, straight edge of a rim that is otherwise natural. A panel that was cut has several."""
    bends = _bends(outline.exterior)
    edges = np.roll(bends, -1) - bends
    long = np.flatnonzero(np.abs(edges) > max(LONG_FOLD * np.sqrt(outline.area), LONG_FOLD_MM))
    if len(long) != 1:
        return None
    start, edge = bends[long[0]], edges[long[0]]
    turns = np.abs(np.angle(edges.take(long[0] + np.array([-1, 1]), mode="wrap") / edge))
    piece = np.ptp((bends / edge).real)  # its length along this edge, over the edge's
    flank = turns.max() < LONG_FOLD_CORNER and abs(edge) < PLAIN_FOLD * np.sqrt(outline.area)
    return None if 1 / piece > BACKBONE or turns.min() < BOWED or flank else complex(start + edge / 2)


def waist(depth: Depth) -> complex | None:
    """Two hides may show no rim where they overlap, but make a figure of eight."""
    inside = np.pad(depth.inside[::3, ::3], (0, 1))
    grid, area = cv2.distanceTransform(inside, cv2.DIST_L2, 5), np.count_nonzero(inside)
    for level in np.linspace(0.05, WAIST, 30) * grid.max():
        count, parts = cv2.connectedComponents((grid > level).view(np.uint8))
        peaks = (cv2.minMaxLoc(grid, (parts == part).view(np.uint8))[1::2] for part in range(1, count))
        discs = sorted(peak for peak in peaks if level < WAIST * peak[0] and np.pi * peak[0] ** 2 > SMALLER_HIDE * area)
        if len(discs) > 1 and _least_bite(inside, discs[-2:]) > LEAST_BITE * area:
            return depth.origin + 3 * depth.step * complex(*np.mean([centre for _, centre in discs[-2:]], 0))
    return None


def _least_bite(inside: np.ndarray, discs: Sequence[tuple[float, Sequence[int]]]) -> int:
    """The table between two discs, on the side that has less. A side of leather is straight along the backbone."""
    hull = shapely.union_all([shapely.Point(centre).buffer(radius - 1) for radius, centre in discs]).convex_hull
    rows, columns = np.nonzero(
        cv2.fillConvexPoly(np.zeros_like(inside), shapely.get_coordinates(hull).astype(np.int32), (1,)) > inside
    )
    first, second = (complex(*centre) for _, centre in discs)
    return int(np.bincount(((columns + 1j * rows - first) / (second - first)).imag > 0, minlength=2).min())
