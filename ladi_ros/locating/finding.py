"""The one way in which a stored hide lies in a new picture, among all turns and both sides."""

from dataclasses import replace

import numpy as np
import shapely
from threadpoolctl import ThreadpoolController

from ladi_ros.hide import HideMap, Reason
from ladi_ros.locating import holds
from ladi_ros.locating.fitting import Fit, follow
from ladi_ros.locating.rim import Move, Rim, rim_points
from ladi_ros.locating.signature import likely_turns, nearly_as_good, radii

MOST_WAYS = 8  # as many as a square has
FAR_MM = 15.0  # a rim that is mostly further off than this is not followed
ROUND_MM = 8.0  # a shape whose radii differ by less has no turn that stretch could not mimic
ELSEWHERE_MM = 3.0


@ThreadpoolController().wrap(limits=1, user_api="blas")  # the matrices are small
def find(stored: HideMap, seen: HideMap, thorough: bool = True) -> Fit | Reason:
    """The fit, or why there is none. Only a thorough search finds a hide that lacks a large piece."""
    if stored.outline is None:
        return holds.reason("no_stored_outline")
    if seen.outline is None or not 1 / 3 < seen.outline.area / stored.outline.area < 3:
        return holds.reason("other_hide")
    sides = {False: stored, True: _mirrored(stored)}
    starts = sorted(
        (apart, flipped, turn)
        for flipped in sides
        for apart, turn in likely_turns(sides[flipped].outline, seen.outline)
    )
    good = [start for start in starts if start[0] <= nearly_as_good(starts[0][0])]
    rim = Rim(seen.outline)

    def fitting(moves: list[tuple[bool, Move]]) -> list[tuple[Fit, bool]]:
        tried = [(_fit(sides[flipped], seen, rim, move), flipped) for flipped, move in moves]
        return [(fit, flipped) for fit, flipped in tried if fit]

    fits = fitting([(side, _centred(sides[side].outline, seen.outline, turn)) for _, side, turn in good[:MOST_WAYS]])
    if thorough and not fits:  # its centroid is elsewhere, so the signature misleads
        fits = fitting([(side, rim.by_best_arc(rim_points(sides[side].outline))) for side in sides])
    if not fits:
        return holds.reason("other_hide")
    (best, flipped), *others = sorted(fits, key=lambda way: (-way[0].landmarks, way[0].misfit_mm))
    too_many = len(good) > MOST_WAYS == len(fits) or np.ptp(radii(stored.outline)) < ROUND_MM
    if too_many or any(_rivals(best, other, side != flipped) for other, side in others):
        return holds.reason("ambiguous")
    return holds.reason("flipped") if flipped else best


def _centred(stored: shapely.Polygon, seen: shapely.Polygon, turn: float) -> Move:
    centre = Move(np.degrees(turn), (0, 0))(np.array(stored.centroid.coords[0]))
    return Move(np.degrees(turn), tuple(seen.centroid.coords[0] - centre))


def _fit(stored: HideMap, seen: HideMap, rim: Rim, start: Move) -> Fit | None:
    points = rim_points(stored.outline, 200)
    rough = rim.settle(points, start)
    if np.median(np.abs(rim.gaps(rough(points))[1])) > FAR_MM:
        return None
    fit = follow(stored, seen, rim, rough)
    return fit if holds.is_same_hide(stored, seen, fit) else None


def _rivals(best: Fit, other: Fit, other_side: bool) -> bool:
    """Whether another fit is a different one, and about as good."""
    differs = other_side or np.abs(other(best.inside) - best(best.inside)).max() > ELSEWHERE_MM
    return differs and other.landmarks == best.landmarks and other.misfit_mm < 2 * best.misfit_mm + 0.1


def _mirrored(stored: HideMap) -> HideMap:
    def mirror(shape: shapely.Polygon) -> shapely.Polygon:
        return shapely.transform(shape, lambda points: points * (-1, 1))

    zones = tuple(replace(zone, shape=mirror(zone.shape)) for zone in stored.zones)
    return HideMap(mirror(stored.outline), tuple(map(mirror, stored.holes)), zones)
