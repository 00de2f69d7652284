"""Small helpers that keep polygons valid."""

from collections.abc import Iterable

import numpy as np
import shapely

GRID_MM = 0.001


def polygons(shape: shapely.Geometry) -> list[shapely.Polygon]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]


def union(shapes: Iterable[shapely.Geometry]) -> shapely.Geometry:
    """Of none, an empty polygon."""
    return shapely.union_all([shapely.Polygon(), *shapes])


def solid(shapes: Iterable[shapely.Geometry]) -> shapely.Geometry:
    """Their union, with all that it surrounds."""
    parts = polygons(shapely.union_all(list(shapes)))
    filled = [shapely.Polygon(part.exterior) if part.interiors else part for part in parts]
    return shapely.union_all(filled) if any(part.interiors for part in parts) else shapely.MultiPolygon(filled)


def enclosed(points: np.ndarray) -> shapely.Geometry:
    """All that a path surrounds once it is closed, however it crosses itself."""
    if len(points) < 3:
        return shapely.Polygon()
    if (polygon := shapely.polygons(points)).is_valid:
        return polygon
    return shapely.union_all(polygons(shapely.polygonize([shapely.node(polygon.exterior)])))


def simplified(shape: shapely.Geometry, tolerance: float) -> shapely.Geometry:
    """Part by part: simplifying them together can leave a small one inside another, which is invalid."""
    return union(part.simplify(tolerance) for part in polygons(shape))


def on_grid(shape: shapely.Geometry) -> list[shapely.Polygon]:
    """Rounded so that files and messages hold it exactly, and it is still valid there."""
    return polygons(shapely.set_precision(shapely.set_precision(shape, GRID_MM), 0))
