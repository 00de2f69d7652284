"""What a stroke rings in, if it is closed or curls far enough to mean a ring."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from ladi_ros.contours.shapes import enclosed, simplified, solid
from ladi_ros.contours.strokes import Stroke

# The gap between the ends, as a share of the length. A half circle has 0.64.
SURELY_A_RING = 0.45
PERHAPS_A_RING = 0.72
HOOK = 0.33  # the same for an end that curls back to its own stroke, as in a 6
SHORTEST_MM = 15.0
FLAP_MM2 = 100.0
JUNCTION_MM = 2.0
MOST_PARTS = 40  # more is a scribble, whose ink covers it


@dataclass(frozen=True)
class Area:
    """Leather that a reading gives up, as far as the centre lines of the strokes around it."""

    shape: shapely.Geometry
    grade: int
    kind: str
    uncertain: bool


def openness(stroke: Stroke) -> float:
    if stroke.closed or not stroke.length:
        return float(not stroke.closed)
    return float(np.hypot(*(stroke.points[0] - stroke.points[-1]))) / stroke.length


def ring_area(stroke: Stroke) -> Area | None:
    if stroke.length < SHORTEST_MM:
        return None
    shapes = [enclosed(loop) for loop in _hooks(stroke)]
    sure = bool(shapes) or openness(stroke) < SURELY_A_RING
    if openness(stroke) < PERHAPS_A_RING:
        shapes.append(enclosed(stroke.points))
        if not stroke.closed and sure:
            shapes.append(enclosed(curve(stroke.ends, stroke.headings)))
    sure &= sum(part.length for part in stroke.parts or [stroke]) > stroke.length / 2  # else it is more gap than ink
    shape = solid(shapes)
    return None if shape.is_empty else Area(simplified(shape, 0.2), stroke.grade, "ring", not sure)


def curled_hole(hole: shapely.Polygon) -> Area | None:
    """An open ring by a broad pen in the table's colour, or a cut around a flap. Either way its inside is no good."""
    return Area(hole.convex_hull, 1, "ring", True) if hole.convex_hull.area > 1.7 * hole.area + FLAP_MM2 else None


def _hooks(stroke: Stroke) -> list[np.ndarray]:
    loops = []
    for points, travelled in (
        (stroke.points, stroke.travelled),
        (stroke.points[::-1], stroke.length - stroke.travelled[::-1]),
    ):
        gaps = np.hypot(*(points - points[0]).T) / np.maximum(travelled, 1e-9)
        gaps[travelled < SHORTEST_MM] = 1
        if gaps[:-1].min() < min(HOOK, gaps[-1]):
            loops.append(points[: gaps.argmin() + 1])
    return loops


def bridged(ring: Area, strokes: list[Stroke]) -> Area:
    """The ring, closed across every gap that ends of these strokes face each other over.

    Where rings touch or cross, their pieces may have been joined the wrong way, which would leave a gap open.
    """
    parts = [part for stroke in strokes for part in stroke.parts or [stroke]]
    ends, headings = np.concatenate([part.ends for part in parts]), np.concatenate([part.headings for part in parts])
    widest = 0.35 * ring.shape.length
    way = ends[None] - ends[:, None]
    gaps = np.hypot(*way.T)
    facing = np.einsum("ijk,ik->ij", way, headings) > 0.2 * gaps
    pairs = np.argwhere(np.triu(facing & facing.T & (gaps > 5) & (gaps < widest)))
    if len(parts) > MOST_PARTS or not len(pairs):
        return ring
    bridges = [enclosed(curve(ends[pair], headings[pair])) for pair in pairs]
    lines = [*(stroke.line for stroke in strokes), *shapely.linestrings(ends[pairs])]
    # Pieces stop a little short of their junctions, so they are thickened to meet.
    inside = solid(shapely.buffer(lines, JUNCTION_MM, quad_segs=1)).buffer(-1.2 * JUNCTION_MM, quad_segs=1)
    return replace(ring, shape=simplified(solid([ring.shape, inside, *bridges]), 0.2))


def curve(ends: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """From one end to another. The hand would have gone on in a curve, not along the chord; this is a shallow one."""
    gap = np.hypot(*(ends[1] - ends[0]))
    pulled = ends + headings * min(0.4 * gap, 6 + 0.05 * gap)
    t = np.linspace(0, 1, 9)[:, None]
    return (1 - t) ** 3 * ends[0] + 3 * t * (1 - t) * ((1 - t) * pulled[0] + t * pulled[1]) + t**3 * ends[1]
