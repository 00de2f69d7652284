"""A rim that is too faint to be seen at any one place still shows as the best route between its two ends."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ladi_ros.inspection.overlaps.rims import Rims
from ladi_ros.inspection.overlaps.shape import RimEnds

USUAL = 0.9  # the quantile of a hide's own odds that a route is measured against
BY_CHANCE = 0.5  # so far above that the best route lies on any leather
LEAST_COST = 0.15  # of a cell, so that a route does not stray along creases
MOST_COST = 1.0  # of half a route, for each cell between its ends; this bounds the search
UNIT_MM, LONGEST_MM = 100.0, 1000.0  # evidence grows with the root of a route's length, up to the second


def faint_rim(candidates: Sequence[RimEnds], rims: Rims) -> complex | None:
    """The middle of a route that has enough evidence."""
    if not candidates or not rims.inland.any():
        return None
    places, odds = rims.places[rims.inland], _without_seams(rims)[rims.inland]
    excess = odds - np.quantile(odds, USUAL)
    graph = _graph(rims.inland, np.logaddexp(0, -excess) + LEAST_COST)
    for ends in candidates:
        needs = {int(np.abs(places - place).argmin()): need for place, need in ends.items()}
        widest = max(abs(one - other) for one in ends for other in ends)
        for route in _routes(graph, list(needs), MOST_COST * widest / rims.cell_mm):
            length = min(np.abs(np.diff(places[route])).sum(), LONGEST_MM)
            evidence = (excess[route].mean() - BY_CHANCE) * np.sqrt(length / UNIT_MM)
            if evidence > max(needs[route[0]], needs[route[-1]]):
                return complex(places[route[len(route) // 2]])
    return None


def _without_seams(rims: Rims) -> np.ndarray:
    """Where two cameras meet, a whole row or column of the hide has high odds."""
    excess = np.ma.array(rims.odds - np.quantile(rims.odds[rims.inland], USUAL), mask=~rims.inland)
    return rims.odds - sum(np.ma.median(excess, axis, keepdims=True).filled(0).clip(0) for axis in (0, 1))


def _graph(cells: np.ndarray, costs: np.ndarray) -> csr_array:
    """Each cell of a mask leads to its eight neighbours, at their cost."""
    numbers = np.full(np.add(cells.shape, 2), -1, np.int32)
    numbers[1:-1, 1:-1][cells] = np.arange(len(costs))
    ways = np.array([(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across])
    around = numbers.take(np.flatnonzero(numbers >= 0)[:, None] + ways @ (numbers.shape[1], 1))
    found = around >= 0
    starts = np.r_[0, found.sum(1).cumsum()].astype(np.int32)
    return csr_array(((costs[around] * np.hypot(*ways.T))[found], around[found], starts), (len(costs),) * 2)


def _routes(graph: csr_array, ends: list[int], limit: float) -> Iterator[list[int]]:
    """The search spreads from all the ends at once. Routes are joined where two fronts meet at the least cost."""
    cost, before, source = dijkstra(graph, indices=ends, return_predecessors=True, limit=limit, min_only=True)

    def back(cell: int) -> list[int]:
        route = [cell]
        while before[route[-1]] >= 0:
            route.append(before[route[-1]])
        return route

    reached = np.flatnonzero(source >= 0)
    steps = graph[reached].tocoo()
    meetings = np.array([reached[steps.row], steps.col])
    meetings = meetings[:, source[meetings[0]] < source[meetings[1]]]
    meetings = meetings[:, cost[meetings].sum(0).argsort()]
    for one, other in meetings.T[np.unique(source[meetings], axis=1, return_index=True)[1]]:
        yield back(one)[::-1] + back(other)
