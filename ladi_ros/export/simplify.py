"""Fewer corners, always erring on the side of giving leather up."""

from dataclasses import dataclass

import numpy as np
import shapely

RUN = 3  # this many short segments in a row make a cutter stutter


@dataclass(frozen=True)
class Simplifier:
    """Corners end on the file format's grid, so that writing them down moves nothing."""

    tolerance: float
    shortest: float
    grid: float

    def around(self, shape: shapely.Polygon) -> shapely.Geometry:
        """A simpler shape that covers all of this one."""
        return self._simplified(shape, outward=True)

    def within(self, shape: shapely.Polygon) -> shapely.Geometry:
        """A simpler shape that this one covers."""
        return self._simplified(shape, outward=False)

    def _simplified(self, shape: shapely.Polygon, outward: bool) -> shapely.Geometry:
        def acceptable(candidate: shapely.Geometry) -> bool:
            safe = candidate.covers(shape) if outward else shape.covers(candidate)
            return safe and not self._stutters(candidate)

        # Simplifying strays by a step either way; moving the result a step to the safe side makes that two.
        step = max(self.tolerance / 2, self.grid)
        while True:  # ends: a step beyond the shape's size leaves a plain box or triangle, or nothing
            simple = shape.simplify(step)
            offset = 1.02 * step + 2 * self.grid  # room for the error of buffering, and of snapping again later
            moved = simple.buffer(offset if outward else -offset, join_style="mitre", mitre_limit=1.5)
            # A shape that was simple already keeps its exact size.
            exact = [simple] if len(simple.exterior.coords) < 20 else []
            for candidate in (*exact, moved):
                if acceptable(snapped := shapely.set_precision(candidate, self.grid)):
                    return snapped
            step *= 1.5

    def _stutters(self, shape: shapely.Geometry) -> bool:
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            short = np.hypot(*np.diff(shapely.get_coordinates(ring), axis=0).T) < self.shortest
            if short.any() and np.logical_and.reduce([np.roll(short, n) for n in range(RUN)]).any():
                return True
        return False


def without_islands(shape: shapely.Geometry, grid: float) -> list[shapely.Polygon]:
    """The same area as polygons that have no holes: cutters disagree on what a ring within a ring means."""
    pieces = []
    for part in shapely.get_parts(shape):
        if not isinstance(part, shapely.Polygon) or part.is_empty:
            continue
        islands = [island for island in map(shapely.Polygon, part.interiors) if not island.buffer(-2 * grid).is_empty]
        if not islands:
            pieces.append(shapely.Polygon(part.exterior))
            continue
        left, bottom, right, top = part.bounds
        cut = islands[0].buffer(-2 * grid).representative_point().x
        for half in shapely.box([left - 1, cut], bottom - 1, [cut, right + 1], top + 1):
            pieces += without_islands(shapely.intersection(part, half, grid_size=grid), grid)
    return pieces
