"""A hide map as layers of closed, simple rings in one cutter's coordinates. Every file format starts from this."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.export.profile import Profile
from ladi_ros.export.simplify import Simplifier
from ladi_ros.export.style import HOLE, OUTLINE, Colour, grade_colour
from ladi_ros.hide import HideMap, moved


@dataclass(frozen=True)
class Layer:
    name: str
    pen: int
    colour: Colour
    rings: list[np.ndarray]  # each (corners, 2) in millimetres, anticlockwise, the first corner not repeated


def layers(hide_map: HideMap, profile: Profile, grid_mm: float) -> list[Layer]:
    """The outline, the holes, then the zones from the worst grade on. A layer with no rings is left out."""
    simplifier = Simplifier(profile.tolerance_mm, profile.shortest_segment_mm, grid_mm)
    origin, axes = (profile.origin_x_mm, profile.origin_y_mm), profile.axes

    def placed(shapes: Iterable[shapely.Polygon]) -> list[shapely.Polygon]:
        return [moved(shape, lambda xy: (xy - origin) @ np.transpose(axes)) for shape in shapes if not shape.is_empty]

    outline = hide_map.outline or shapely.Polygon()
    edges = placed([shapely.Polygon(outline.exterior)])
    kept = [part for edge in edges for part in shapely.get_parts(simplifier.within(edge))]
    result = [Layer(profile.outline_layer, profile.outline_pen, OUTLINE, _rings(kept))]

    hole_style = (profile.hole_layer, profile.hole_pen, HOLE)
    styled = [(hole_style, hole) for hole in (*hide_map.holes, *map(shapely.Polygon, outline.interiors))]
    for zone in sorted(hide_map.zones, key=lambda zone: zone.grade):
        styled.append(((profile.layer(zone.grade), profile.pen(zone.grade), grade_colour(zone.grade)), zone.shape))
    shared = defaultdict(list)
    for style, shape in styled:
        name, pen, _ = style
        shared[pen if profile.format == "hpgl" else name.upper()].append((style, shape))
    for members in shared.values():
        grown = simplifier.around(placed(shape for _, shape in members))
        result.append(Layer(*members[0][0], _rings(simplifier.without_islands(grown))))
    return [layer for layer in result if layer.rings]


def _rings(polygons: Iterable[shapely.Polygon]) -> list[np.ndarray]:
    rings = [shapely.remove_repeated_points(polygon.exterior) for polygon in polygons if not polygon.is_empty]
    return [shapely.get_coordinates(ring if ring.is_ccw else ring.reverse())[:-1] for ring in rings]
