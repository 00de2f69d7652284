"""Fewer corners, always erring on the side of giving leather up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

RUN = 3  # this many short segments in a row make a cutter stutter
FEW_CORNERS = 20


@dataclass(frozen=True)
class Simplifier:
    """Corners end on the file format's grid, so that writing them down moves nothing."""

    tolerance: float
    shortest: float
    grid: float

    def around(self, shapes: Sequence[shapely.Polygon]) -> list[shapely.Polygon]:
        """Simpler shapes that cover these. None overlap: a reader that fills by even and odd would free the overlap."""
        grown = [self._simplified(shape, outward=True) for shape in shapes]
        while grown:
            pairs = shapely.STRtree(grown).query(grown, "intersects").T.tolist()
            if not (touching := {one for one, other in pairs if one != other}):
                break
            # Merge, then simplify again, for where two rings cross they leave scraps of segments.
            merged = shapely.get_parts(shapely.union_all([grown[index] for index in touching]))
            grown = [shape for index, shape in enumerate(grown) if index not in touching]
            grown += [self._simplified(shape, outward=True, may_stay=False) for shape in merged]
        return grown

    def within(self, shape: shapely.Polygon) -> shapely.Geometry:
        """A simpler shape that this one covers."""
        return self._simplified(shape, outward=False)

    def without_islands(self, shapes: Sequence[shapely.Geometry]) -> list[shapely.Polygon]:
        """The same area as polygons that have no holes: cutters disagree on what a ring within a ring means."""
        pieces = []
        for part in _polygons(shapes):
            cores = [shapely.Polygon(ring).buffer(-2 * self.grid) for ring in part.interiors]
            if cores := [core for core in cores if not core.is_empty]:
                pieces += self.without_islands(self._cut(part, through=cores[len(cores) // 2]))
            else:
                pieces.append(shapely.Polygon(part.exterior))
        return pieces

    def _cut(self, shape: shapely.Polygon, through: shapely.Geometry) -> list[shapely.Polygon]:
        """Cut from top to bottom, if possible where that leaves no run of short segments."""
        left, bottom, right, top = shape.bounds
        first, _, last, _ = _polygons([through])[0].bounds
        for share in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8):
            x = first + share * (last - first)
            halves = shapely.box([left - 1, x], bottom - 1, [x, right + 1], top + 1)
            pieces = _polygons(shapely.intersection(shape, halves, grid_size=self.grid))
            if not any(map(self._has_short_run, pieces)):
                break
        return pieces

    def _simplified(self, shape: shapely.Polygon, outward: bool, may_stay: bool = True) -> shapely.Geometry:
        """If it may stay, a shape that is simple already keeps its exact size."""

        def acceptable(candidate: shapely.Geometry) -> bool:
            safe = candidate.covers(shape) if outward else candidate.is_empty or shape.covers(candidate)
            return safe and not self._has_short_run(candidate)

        # Simplifying strays by a step either way; moving the result a step to the safe side makes that two.
        step = max(self.tolerance / 2, self.grid)
        while True:  # ends: a step beyond the shape's size leaves a plain polygon, or nothing
            simple = shape.simplify(step)
            few = shapely.get_num_coordinates(simple) < FEW_CORNERS
            if may_stay and few and acceptable(exact := self._snapped(simple)):
                return exact
            offset = 1.02 * step + 2 * self.grid  # with room for the error of buffering and of snapping
            moved = simple.buffer(offset if outward else -offset, join_style="mitre", mitre_limit=1.5)
            if acceptable(moved := self._snapped(moved)):
                return moved
            step *= 1.5

    def _snapped(self, shape: shapely.Geometry) -> shapely.Geometry:
        rounded = shapely.transform(shape, lambda xy: np.round(xy / self.grid) * self.grid)
        return rounded if rounded.is_valid else shapely.set_precision(shapely.set_precision(shape, self.grid), 0)

    def _has_short_run(self, shape: shapely.Geometry) -> bool:
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            short = np.hypot(*np.diff(shapely.get_coordinates(ring), axis=0).T) < self.shortest
            if short.any() and np.logical_and.reduce([np.roll(short, n) for n in range(RUN)]).any():
                return True
        return False


def _polygons(shapes: Sequence[shapely.Geometry]) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(np.array(shapes, object)) if part.area > 0]
