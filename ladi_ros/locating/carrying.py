"""Stored zones where the leather now lies, with what is new in the picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ladi_ros.contours.shapes import on_grid
from ladi_ros.hide import HideMap, Zone
from ladi_ros.locating.fitting import Fit

SIGMAS = 3.0
SLIVER_MM = 0.75  # half the width by which a second reading of a mark may stand out, and add nothing
SAME_EDGE_MM = 2.5
SAME_EDGE_SHARE = 0.7


def carry(stored: HideMap, seen: HideMap, fit: Fit, unedited: HideMap | None, graded: bool) -> tuple[Zone, ...]:
    """Every stored zone, grown by its doubt; then stored holes that no longer show; then new marks."""
    zones = [replace(zone, shape=part) for zone in stored.zones for part in on_grid(_grown(zone.shape, fit))]
    for hole in stored.holes:
        if not _beyond(fit.shape(hole) & seen.outline, seen.holes).is_empty:  # a slit can close, and is still there
            zones += [Zone(part, 1, "ring", uncertain=True) for part in on_grid(_grown(hole, fit))]

    # What the operator deleted or redrew has been judged, and its ink is not a new mark.
    judged = [zone for zone in unedited.zones if zone not in stored.zones] if unedited else []
    known = [*(zone for zone in stored.zones if zone.kind != "operator"), *judged]
    read_before = shapely.STRtree([fit.shape(zone.shape) for zone in known])
    carried = shapely.STRtree([zone.shape for zone in zones])
    for zone in seen.zones:
        settled = [zones[index].shape for index in carried.query(zone.shape) if zones[index].grade <= zone.grade]
        # Ink of a worse pen than before is a new mark, even on the old line.
        same_ink = [index for index in read_before.query(zone.shape) if not graded or known[index].grade <= zone.grade]
        earlier = read_before.geometries[same_ink]
        if _is_read_again(zone.shape, earlier):  # it keeps its stored grade, and adds only what stands out
            more = _beyond(zone.shape, [*settled, *earlier]).buffer(SAME_EDGE_MM + SLIVER_MM) & zone.shape
            zones += [replace(zone, shape=part) for part in on_grid(more)]
        elif not zone.shape.covered_by(shapely.union_all([shapely.Polygon(), *settled])):
            zones.append(zone)
    return tuple(zones)


def _beyond(shape: shapely.Geometry, others: Sequence[shapely.Geometry]) -> shapely.Geometry:
    """The cores of what the others leave of a shape. Slivers have none."""
    near = [other for other in others if other.intersects(shape)]
    return (shape - shapely.union_all([shapely.Polygon(), *near])).buffer(-SLIVER_MM)


def _grown(shape: shapely.Polygon, fit: Fit) -> shapely.Geometry:
    """Moved, and grown along each part of its edge by the doubt there."""
    edge = shapely.get_coordinates(shapely.segmentize(shape.boundary.simplify(3), 20))
    moved, doubts = fit.shape(shape), SIGMAS * fit.doubt(edge)
    if np.ptp(doubts) < 0.5:
        return moved.buffer(doubts.max(), quad_segs=4)
    # Most of a long zone may lie where there is little doubt, as along the rim.
    steps = np.linspace(doubts.min(), doubts.max(), 5)
    shapes = [moved.buffer(steps[1], quad_segs=4)]
    for lower, step in zip(steps[1:], steps[2:], strict=False):
        near = shapely.multipoints(fit(edge[doubts > lower])).buffer(25, quad_segs=2)
        shapes.append((moved & near).buffer(step, quad_segs=4))
    return shapely.union_all(shapes)


def _is_read_again(shape: shapely.Polygon, earlier: np.ndarray) -> bool:
    """Whether a zone's edge mostly runs along earlier ones, so that it comes from the same ink."""
    edge = shapely.line_interpolate_point(shape.exterior, np.linspace(0, 1, 40, endpoint=False), normalized=True)
    near = shapely.dwithin(edge[:, None], shapely.boundary(earlier), SAME_EDGE_MM)
    return bool(near.any(1).mean() >= SAME_EDGE_SHARE)
