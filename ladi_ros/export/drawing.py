"""A hide map as layers of closed, simple rings in one cutter's coordinates. Every file format starts from this."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.export.profile import Profile
from ladi_ros.export.simplify import Simplifier, without_islands
from ladi_ros.export.style import HOLE, OUTLINE, Colour, grade_colour
from ladi_ros.hide import HideMap

DIRECTIONS = {"right": (1, 0), "left": (-1, 0), "up": (0, 1), "down": (0, -1)}
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "inch": 25.4}


@dataclass(frozen=True)
class Layer:
    name: str
    pen: int
    colour: Colour
    rings: list[np.ndarray]  # millimetres, anticlockwise, the first corner not repeated


def layers(hide_map: HideMap, profile: Profile, grid_mm: float) -> list[Layer]:
    """The outline, the holes, then the zones from the worst grade on."""
    simplifier = Simplifier(profile.tolerance_mm, profile.shortest_segment_mm, grid_mm)
    axes = np.array([DIRECTIONS[profile.x_axis], DIRECTIONS[profile.y_axis]]).T

    def placed(shapes: Iterable[shapely.Geometry]) -> list[shapely.Polygon]:
        whole = shapely.union_all(list(shapes))
        moved = shapely.transform(whole, lambda xy: (xy - (profile.origin_x_mm, profile.origin_y_mm)) @ axes)
        return [part for part in shapely.get_parts(shapely.make_valid(moved)) if part.area > 0]

    def given_up(shapes: Iterable[shapely.Geometry]) -> list[np.ndarray]:
        # Rings of one layer never overlap, or a reader that fills by even and odd would free the overlap.
        grown = shapely.union_all([simplifier.around(part) for part in placed(shapes)], grid_size=grid_mm)
        return _rings(without_islands(grown, grid_mm))

    outline = hide_map.outline or shapely.Polygon()
    kept = shapely.union_all([simplifier.within(part) for part in placed([shapely.Polygon(outline.exterior)])])
    holes = [*hide_map.holes, *map(shapely.Polygon, outline.interiors)]
    result = [
        Layer(profile.outline_layer, profile.outline_pen, OUTLINE, _rings(shapely.get_parts(kept))),
        Layer(profile.hole_layer, profile.hole_pen, HOLE, given_up(holes)),
    ]
    by_name = defaultdict(list)
    for zone in sorted(hide_map.zones, key=lambda zone: zone.grade):
        by_name[_pen(profile, zone.grade) if profile.format == "hpgl" else _layer(profile, zone.grade)].append(zone)
    for zones in by_name.values():
        grade, rings = zones[0].grade, given_up(zone.shape for zone in zones)
        result.append(Layer(_layer(profile, grade), _pen(profile, grade), grade_colour(grade), rings))
    return result


def _layer(profile: Profile, grade: int) -> str:
    return profile.defect_layers[:grade][-1] if profile.defect_layers else f"DEFECT_{grade}"


def _pen(profile: Profile, grade: int) -> int:
    return (
        profile.defect_pens[:grade][-1] if profile.defect_pens else max(profile.outline_pen, profile.hole_pen) + grade
    )


def _rings(polygons: Iterable[shapely.Polygon]) -> list[np.ndarray]:
    rings = [polygon.exterior for polygon in polygons if not polygon.is_empty]
    return [shapely.get_coordinates(ring if ring.is_ccw else ring.reverse())[:-1] for ring in rings]
