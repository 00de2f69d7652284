"""What a finger can do to a hide map. Each function gives a new map."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Suspect, Zone
from ladi_ros.inspection import MARGIN_MM
from ladi_ros.inspection.second_look import as_zones

Points = Sequence[Sequence[float]]
GRID_MM = 0.01
MOST_PIECES = 2000  # between a line's crossings; more would stall every page


def zone_at(hide_map: HideMap, point: Sequence[float], reach_mm: float) -> Zone | None:
    """The smallest zone under or near a finger, so that one inside another can be picked."""
    finger = shapely.Point(point)
    near = [zone for zone in hide_map.zones if zone.shape.distance(finger) <= reach_mm]
    return min(near, key=lambda zone: (zone.shape.distance(finger), zone.shape.area), default=None)


def add(hide_map: HideMap, points: Points, grade: int) -> HideMap:
    """Give up all that the line touches or goes round, however it crosses itself. Its ends are joined."""
    path = shapely.LineString([*points, points[0]]).simplify(0.1)
    if shapely.get_num_geometries(shapely.node(path)) > MOST_PIECES:
        raise LadiError("That line crosses itself too often. Draw once round the defect.")
    line = path.buffer(MARGIN_MM, quad_segs=4)
    hide = (hide_map.outline or shapely.Polygon()).buffer(MARGIN_MM)
    parts = shapely.get_parts(shapely.intersection(shapely.Polygon(line.exterior), hide, grid_size=GRID_MM))
    if not (zones := [Zone(part, grade, "operator") for part in parts if part.area > 0]):
        raise LadiError("That is beside the hide. Draw on the leather.")
    return replace(hide_map, zones=(*hide_map.zones, *zones))


def delete(hide_map: HideMap, zone: Zone) -> HideMap:
    zones = list(hide_map.zones)
    del zones[_index(hide_map, zone)]
    return replace(hide_map, zones=tuple(zones))


def redraw(hide_map: HideMap, zone: Zone, points: Points) -> HideMap:
    return add(delete(hide_map, zone), points, zone.grade)


def regrade(hide_map: HideMap, zone: Zone, grade: int) -> HideMap:
    zones = list(hide_map.zones)
    zones[_index(hide_map, zone)] = replace(zone, grade=grade)
    return replace(hide_map, zones=tuple(zones))


def settle(hide_map: HideMap, suspect: Suspect, as_zone: bool) -> HideMap:
    """Make a zone of a suspect, or dismiss it."""
    zones = as_zones(suspect, MARGIN_MM) if as_zone else []
    others = tuple(other for other in hide_map.suspects if other != suspect)
    return replace(hide_map, suspects=others, zones=(*hide_map.zones, *(replace(z, uncertain=False) for z in zones)))


def freed_mm2(first: HideMap, now: HideMap) -> float:
    """How much of what the inspection gave up is now offered as good."""
    return (now.usable - first.usable).buffer(-2 * GRID_MM).area


def _index(hide_map: HideMap, zone: Zone) -> int:
    if zone not in hide_map.zones:
        raise LadiError("That zone has just been changed. Pick it again.")
    return hide_map.zones.index(zone)
