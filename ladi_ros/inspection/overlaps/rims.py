"""Follows lines from the outline's corners. A path gains credit along a line, and ends when that is used up."""

from typing import NamedTuple

import numpy as np

from ladi_ros.inspection.overlaps.contrast import KINDS, STRETCH_MM, Contrast
from ladi_ros.inspection.overlaps.shape import Corners, Depth

# In units of Contrast. Each pair runs from the least sure corner to the surest, which needs a less plain rim.
PLAIN, CREDIT = (2.7, 1.9), (6.0, 18.0)
LEAST_MEAN = (0.8, 0.2)  # of the gain beyond PLAIN in a step
MOST_GAIN = 2.0
LEAST_TOTAL = (12.0, 13.0)  # this pair and the next are for the ends of a fold, and for a notch
WINDING = (2.2, 1.6)  # a path's length over its chord
WANDERING = 0.6  # what a path that winds more must also gain, in each further step
TURNS = np.radians([0, -7, 7, -15, 15, -27, 27, -44, 44, -66, 66])
CLEAR_MM = 10.0  # from the table, since a curled rim is a line too; and from a path to the grain beside it
AT_CORNER_MM, STRAIGHT_ON = 18.0, np.radians(45)
GRAIN, TURNING = 1.5, 3.0  # how much coarse grain counts against a line, and a turn against a path
LEAST_SURE, SHORTEST_MM = 0.25, 90.0  # for a rim from a notch, since wrinkled flanks have many small ones
DETOUR_MM = 250.0
PULL = 0.04  # for each millimetre to the nearest corner ahead
PATHS, APART_MM = (3, 12), 3.0  # from each corner
MOST_PATHS = 100  # of all corners together
HEAD_START, PACE = 9.0, 0.35  # a path that falls behind this gain for each step ends


class Paths(NamedTuple):
    origin: np.ndarray  # the corner that each set out from
    place: np.ndarray
    heading: np.ndarray
    look: np.ndarray  # the contrasts of late: a rim keeps its look, while a path through wrinkles takes what comes
    grain: np.ndarray  # how much contrast lies beside it
    credit: np.ndarray
    total: np.ndarray
    clear: np.ndarray  # steps

    def take(self, chosen: np.ndarray) -> "Paths":
        return Paths(*(own[chosen] for own in self))


def upper_rim(corners: Corners, depth: Depth, contrast: Contrast) -> complex | None:
    """Where a line that set out from one corner reaches another."""
    places, folds, sureness = corners.places, corners.folds, corners.sureness
    both, span = np.minimum(sureness[:, None], sureness), np.abs(places[:, None] - places)
    at_notch = np.minimum(folds[:, None], folds) < 0
    joinable = np.where(at_notch, (both > LEAST_SURE) & (span > SHORTEST_MM), (folds[:, None] == folds) & (span > 0))
    least, aims = np.interp(both, (0, 1), LEAST_MEAN), np.where(joinable, (1 - both) * DETOUR_MM, np.inf)
    origin = np.flatnonzero(joinable.any(1))
    zeros, blank, travelled = np.zeros(len(origin)), np.zeros((len(origin), KINDS)), 0.0
    paths = Paths(origin, places[origin], corners.headings[origin], blank, blank + 1, zeros + CREDIT[1], zeros, zeros)
    while len(paths.origin):
        paths, travelled = _onward(paths, sureness, depth, contrast), travelled + STRETCH_MM
        direct = travelled < DETOUR_MM + 3 * np.abs(paths.place - places[paths.origin])
        paths = paths.take(direct & (paths.credit > 0) & (paths.total > PACE * paths.clear - HEAD_START))
        paths = _best(paths, places, aims, sureness)
        path, corner = np.nonzero((np.abs(paths.place[:, None] - places) < AT_CORNER_MM) & joinable[paths.origin])
        facing = np.abs(np.angle(-paths.heading[path] / corners.headings[corner])) < STRAIGHT_ON
        start, steps = paths.origin[path], paths.clear[path]
        total, winding = (np.take(own, at_notch[start, corner]) for own in (LEAST_TOTAL, WINDING))
        wandered = np.maximum(steps - winding * span[start, corner] / STRETCH_MM, 0)
        arrived = facing & (paths.total[path] > total + least[start, corner] * steps + WANDERING * wandered)
        if arrived.any():
            return complex(places[corner[arrived][0]])
    return None


def _onward(paths: Paths, sureness: np.ndarray, depth: Depth, contrast: Contrast) -> Paths:
    """Each path, a step on in each direction."""
    aside = (paths.place + np.outer((1j, -1j), CLEAR_MM * paths.heading)).ravel()
    beside = np.abs(contrast.along(aside, np.tile(paths.heading, 2))) * (depth.at(aside) > CLEAR_MM)[:, None]
    grain = 0.8 * paths.grain + 0.2 * np.minimum(beside.reshape(2, -1, KINDS), 3 * paths.grain + 1).mean(0)
    turn = np.tile(TURNS, len(paths.origin))
    paths = paths._replace(grain=grain).take(np.arange(len(turn)) // len(TURNS))
    heading = paths.heading * np.exp(1j * turn)
    seen = contrast.along(paths.place, heading) / np.maximum(GRAIN * paths.grain, 1)
    look = 0.8 * paths.look + seen / np.maximum(np.linalg.norm(seen, axis=1, keepdims=True), PLAIN[1])
    plain = (seen * look).sum(1) / (np.linalg.norm(look, axis=1) + 1e-6)
    needed, most = (np.interp(sureness[paths.origin], (0, 1), own) for own in (PLAIN, CREDIT))
    deep = depth.at(paths.place + STRETCH_MM / 2 * heading)
    gain = np.minimum(plain - needed, np.where(deep > CLEAR_MM, MOST_GAIN, -0.8)) - TURNING * turn**2
    credit, place = (np.minimum(paths.credit, most) + gain) * (deep >= 0), paths.place + STRETCH_MM * heading
    return Paths(
        paths.origin, place, heading, look, paths.grain, credit, paths.total + gain, paths.clear + (deep > CLEAR_MM)
    )


def _best(paths: Paths, corners: np.ndarray, aims: np.ndarray, sureness: np.ndarray) -> Paths:
    """A few from each origin, of which no two end at one place."""
    paths = paths.take(np.argsort(-paths.total)[: 6 * MOST_PATHS])
    to_go = (np.abs(paths.place[:, None] - corners) + aims[paths.origin]).min(1)
    paths = paths.take(np.lexsort((PULL * to_go - paths.total, paths.origin)))
    ends = (paths.place / APART_MM).round() + 1e6 * paths.origin
    paths = paths.take(np.sort(np.unique(ends, return_index=True)[1]))
    rank = np.arange(len(paths.origin)) - np.searchsorted(paths.origin, paths.origin)
    paths = paths.take(rank < np.interp(sureness[paths.origin], (0, 1), PATHS))
    return paths.take(np.argsort(-paths.total - 4 * sureness[paths.origin])[:MOST_PATHS])
