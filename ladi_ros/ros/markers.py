"""A hide map as lines for RViz."""

from geometry_msgs.msg import Point, Polygon
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ladi_ros.export import style
from ladi_ros.msg import HideMap

LINE_WIDTH_M = 0.003


def to_markers(hide_map: HideMap) -> MarkerArray:
    """The first marker clears the last hide's."""
    rings = [("outline", style.HOLD if hide_map.reasons else style.OUTLINE, hide_map.outline)]
    rings += [("holes", style.HOLE, hole) for hole in hide_map.holes]
    rings += [
        (f"grade {defect.grade}", style.grade_colour(defect.grade), ring)
        for defect in hide_map.defects
        for ring in (defect.exterior, *defect.holes)
    ]
    rings += [("suspects", style.SUSPECT, suspect.shape) for suspect in hide_map.suspects]
    markers = [Marker(header=hide_map.header, action=Marker.DELETEALL)]
    for group, colour, ring in rings:
        if ring.points:
            marker = Marker(header=hide_map.header, ns=group, id=len(markers), type=Marker.LINE_STRIP)
            red, green, blue = (value / 255 for value in colour)
            marker.color, marker.scale.x = ColorRGBA(r=red, g=green, b=blue, a=1.0), LINE_WIDTH_M
            marker.points = _closed(ring)
            markers.append(marker)
    return MarkerArray(markers=markers)


def _closed(ring: Polygon) -> list[Point]:
    return [Point(x=point.x, y=point.y) for point in (*ring.points, ring.points[0])]
