"""Following the leather from a rough move: first by the rim, then by holes and ink that are found again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ladi_ros.contours.outline import normals
from ladi_ros.hide import HideMap, moved
from ladi_ros.locating.rim import Move, Rim, rim_points
from ladi_ros.locating.stretch import Evidence, Prior, Stretch

PIECES, POINTS_A_PIECE = 80, 24  # of the rim
SLACKS_MM = (4.0, 2.0, 1.0, 0.5, 0.25, 0.0, 0.0, 0.0)  # the rim is trusted by degrees, so that it can slide into place
TRACING_MM = 0.12  # the least error of an edge
SAME_SHAPE_MM = 2.5  # how far two tracings of a hole or a mark may differ
MOST_LANDMARKS = 100
# A piece of rim tells its move along itself if its direction varies by more than this, in radians squared.
LEAST_BEND, BEND = 0.004, 0.3  # the second is for each square mm of misfit
DRAG_REACH, DRAG_SHARE = 0.2, 0.2  # of the hide's size, and of the stretch that shows


@dataclass(frozen=True, eq=False)
class Fit:
    """One way in which the stored leather may lie now."""

    outline: shapely.Polygon  # as stored
    rough: Move
    stretch: Stretch
    misfit_mm: float  # the median gap that is left where the rims run together
    landmarks: int  # holes and marks that were found again

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Where stored points (n, 2) lie now, in mm."""
        return self.stretch(self.rough(points))

    def doubt(self, points: np.ndarray) -> np.ndarray:
        """The standard deviation (n,) of that, in mm."""
        return np.maximum(*(stretch.doubt(self.rough(points)) for stretch in (self.stretch, self._wary)))

    @cached_property
    def _wary(self) -> Stretch:
        """A rim that gave smoothly does not prove that the middle did. This allows for a drag there, in proportion."""
        prior = replace(self.stretch.prior, reach=DRAG_REACH, give_mm=DRAG_SHARE * self.most_stretched[0])
        return Stretch(self.stretch.evidence, prior)

    def shape(self, stored: shapely.Polygon) -> shapely.Geometry:
        now = moved(stored.segmentize(self.stretch.prior.size / 50), self)
        return now if now.is_valid else shapely.make_valid(now, method="structure", keep_collapsed=False)

    @cached_property
    def inside(self) -> np.ndarray:
        """Points (n, 2) spread evenly over the stored leather."""
        low, high = np.reshape(self.outline.bounds, (2, 2))
        grid = np.dstack(np.meshgrid(*np.linspace(low, high, 30).T)).reshape(-1, 2)
        inside = grid[shapely.contains_xy(self.outline, *grid.T)]
        return inside if len(inside) > 20 else rim_points(self.outline, 100)  # a thin strap

    @cached_property
    def move(self) -> Move:
        return Move.between(self.inside, self(self.inside))

    @cached_property
    def most_stretched(self) -> tuple[float, np.ndarray]:
        """The most that the leather departs from `move`, in mm, and where that is now."""
        points = np.r_[self.inside, rim_points(self.outline, 400)]
        now = self(points)
        apart = np.hypot(*(now - self.move(points)).T)
        return float(apart.max()), now[apart.argmax()]


def follow(stored: HideMap, seen: HideMap, rim: Rim, rough: Move) -> Fit:
    """Both maps have an outline, `rim` is that of `seen`, and `rough` lays the stored one near it."""
    assert stored.outline is not None
    points = rough(rim_points(stored.outline, PIECES * POINTS_A_PIECE))
    prior, now = Prior(points.mean(0), stored.outline.area**0.5), points
    for slack in SLACKS_MM:
        evidence, misfit = _rim_evidence(points, now, rim, slack)
        stretch = Stretch.likeliest(evidence, prior) if slack in (1.0, 0.25) else Stretch(evidence, prior)
        prior, now = stretch.prior, _along(points, stretch)
    fit = Fit(stored.outline, rough, Stretch.likeliest(evidence, prior), misfit, 0)

    inked = [[zone.shape for zone in one.zones if zone.kind != "operator"] for one in (stored, seen)]
    for _ in range(2):  # each landmark that is found narrows the search for the others
        found = [*_found_again(stored.holes, seen.holes, fit), *_found_again(inked[0], inked[1], fit)][:MOST_LANDMARKS]
        if len(found) <= fit.landmarks:
            break
        places, moves, errors = (np.repeat(column, 2, axis=0) for column in zip(*found, strict=True))
        ways = np.tile(np.eye(2), (len(found), 1))
        more = evidence + Evidence(places, ways, (moves * ways).sum(1), errors, np.zeros_like(errors))
        fit = Fit(stored.outline, rough, Stretch.likeliest(more, fit.stretch.prior), misfit, len(found))
    return fit


def _along(points: np.ndarray, stretch: Stretch) -> np.ndarray:
    """The stretched rim. Moves change slowly, so every fourth is worked out."""
    index = np.arange(len(points))
    moves = stretch(points[::4]) - points[::4]
    return points + np.column_stack([np.interp(index, index[::4], axis, period=len(points)) for axis in moves.T])


def _rim_evidence(points: np.ndarray, now: np.ndarray, rim: Rim, slack_mm: float) -> tuple[Evidence, float]:
    """Each piece of rim tells how it moved across itself, and, as far as it bends, along itself."""
    across, gaps = rim.gaps(now)
    near = np.abs(gaps) < 3 * np.median(np.abs(gaps)) + 1  # the rest may be a piece that is missing
    uneven = np.abs(gaps - np.median(gaps[near]).clip(-1.5, 1.5))
    misfit = float(np.median(uneven[near]))
    error = np.hypot(max(TRACING_MM, 1.5 * misfit), slack_mm)
    own = normals(now)
    weights = ((own * across).sum(1) > 0.5) / (1 + (uneven / (3 * error)) ** 2) ** 2

    # Errors in tracing make a straight rim look bent, but not in the same way twice. So bends count where both agree.
    def pieces(values: np.ndarray) -> np.ndarray:
        return values.reshape(PIECES, POINTS_A_PIECE, -1)

    agreed = np.einsum("pia,pib->pab", pieces(own * weights[:, None]), pieces(across)) / POINTS_A_PIECE
    firmness, ways = np.linalg.eigh((agreed + agreed.transpose(0, 2, 1)) / 2)
    outward = pieces((own + across) / 2 * weights[:, None])
    piece, axis = np.nonzero(firmness > LEAST_BEND + min(BEND * misfit**2, 0.1))
    firmness, ways = firmness[piece, axis], ways[piece, :, axis]
    middle = np.s_[piece * POINTS_A_PIECE + POINTS_A_PIECE // 2]
    shares = np.einsum("pia,pa->pi", outward[piece], ways) / (POINTS_A_PIECE * firmness[:, None])
    moves = ((now - points)[middle] * ways).sum(1) + (shares * pieces(gaps)[piece, :, 0]).sum(1)
    return Evidence(points[middle], ways, moves, error / np.sqrt(firmness), shares.sum(1)), misfit


def _found_again(
    stored: Sequence[shapely.Polygon], seen: Sequence[shapely.Polygon], fit: Fit
) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """The place, move and error of each stored shape that has just one twin near where it is expected."""
    stored = sorted(stored, key=lambda shape: -shape.area)[:MOST_LANDMARKS]
    if not stored or not seen:
        return []
    centres, theirs = (shapely.get_coordinates(shapely.centroid(shapes)) for shapes in (stored, seen))
    found = []
    for shape, centre, at, doubt in zip(stored, centres, fit(centres), fit.doubt(centres), strict=True):
        # A large shape is seldom mistaken for another, so it may correct the fit by more than the fit's doubt.
        near = np.flatnonzero(np.hypot(*(theirs - at).T) < 2 + 5 * doubt + min(shape.area**0.5 / 3, 10))
        if not len(near):
            continue
        expected = fit.shape(shape.simplify(0.1))
        offsets = theirs[near] - expected.centroid.coords[0]
        unlike = [_unlike(expected, seen[other], offset) for other, offset in zip(near, offsets, strict=True)]
        if np.count_nonzero(np.less(unlike, SAME_SHAPE_MM)) == 1:
            place, twin = fit.rough(centre), int(np.argmin(unlike))
            found.append((place, at + offsets[twin] - place, TRACING_MM + unlike[twin] / 3))
    return found


def _unlike(one: shapely.Geometry, other: shapely.Polygon, offset: np.ndarray) -> float:
    """The widest gap in mm between two edges once the first is shifted, apart from a difference in margin."""
    margin = 2 * (other.area - one.area) / (other.length + one.length)
    if abs(margin) > 4:
        return np.inf
    one = shapely.transform(one, lambda points: points + offset).buffer(margin, quad_segs=3)
    return np.inf if one.is_empty else float(shapely.hausdorff_distance(one.simplify(0.1), other.simplify(0.1)))
