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
        shapes = list(shapes)
        grown = [self._simplified(shape, outward=True) for shape in shapes]
        while grown:
            pairs = shapely.STRtree(grown).query(grown, "intersects").T.tolist()
            if not (touching := {one for one, other in pairs if one != other}):
                break
            # Merge, then simplify again, for where two rings cross they leave scraps of segments.
            merged = shapely.get_parts(shapely.union_all([grown[index] for index in touching]))
            grown = [shape for index, shape in enumerate(grown) if index not in touching]
            grown += [self._simplified(shape, outward=True) for shape in merged]
        return grown

    def within(self, shape: shapely.Polygon) -> shapely.Geometry:
        """A simpler shape that this one covers."""
        return self._simplified(shape, outward=False)

    def _simplified(self, shape: shapely.Polygon, outward: bool) -> shapely.Geometry:
        def acceptable(candidate: shapely.Geometry) -> bool:
            safe = candidate.covers(shape) if outward else shape.covers(candidate)
            return safe and not self._stutters(candidate)

        # Simplifying strays by a step either way; moving the result a step to the safe side makes that two.
        step = max(self.tolerance / 2, self.grid)
        while True:  # ends: a step beyond the shape's size leaves a plain polygon, or nothing
            simple = shape.simplify(step)
            if shapely.get_num_coordinates(simple) < FEW_CORNERS and acceptable(exact := self._snapped(simple)):
                return exact
            offset = 1.02 * step + 2 * self.grid  # with room for the error of buffering and of snapping
            moved = simple.buffer(offset if outward else -offset, join_style="mitre", mitre_limit=1.5)
            if acceptable(moved := self._snapped(moved)):
                return moved
            step *= 1.5

    def _snapped(self, shape: shapely.Geometry) -> shapely.Geometry:
        rounded = shapely.transform(shape, lambda xy: np.round(xy / self.grid) * self.grid)
        return rounded if rounded.is_valid else shapely.set_precision(shapely.set_precision(shape, self.grid), 0)

    def _stutters(self, shape: shapely.Geometry) -> bool:
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            short = np.hypot(*np.diff(shapely.get_coordinates(ring), axis=0).T) < self.shortest
            if short.any() and np.logical_and.reduce([np.roll(short, n) for n in range(RUN)]).any():
                return True
        return False


def without_islands(shapes: Sequence[shapely.Geometry], grid: float) -> list[shapely.Polygon]:
    """The same area as polygons that have no holes: cutters disagree on what a ring within a ring means."""
    pieces = []
    for part in shapely.get_parts(np.array(shapes, object)):
        if not isinstance(part, shapely.Polygon) or part.is_empty:
            continue
        cores = [shapely.Polygon(ring).buffer(-2 * grid) for ring in part.interiors]
        if not (cores := [core for core in cores if not core.is_empty]):
            pieces.append(shapely.Polygon(part.exterior))
            continue
        left, bottom, right, top = part.bounds
        cut = cores[len(cores) // 2].representative_point().x
        halves = shapely.box([left - 1, cut], bottom - 1, [cut, right + 1], top + 1)
        pieces += without_islands(shapely.intersection(part, halves, grid_size=grid), grid)
    return pieces
