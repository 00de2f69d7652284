"""What a stroke rings in, if it is closed or curls far enough to mean a ring."""

from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.contours.shapes import enclosed, solid
from ladi_ros.contours.strokes import Stroke

# The gap between the ends, as a share of the length. A half circle has 0.64.
SURELY_A_RING = 0.45
PERHAPS_A_RING = 0.72
HOOK = 0.33  # the same for an end that curls back to its own stroke, as in a 6
SHORTEST_MM = 15.0


@dataclass(frozen=True)
class Area:
    """Leather that a reading gives up, as far as the centre lines of the strokes around it."""

    shape: shapely.Geometry
    grade: int
    kind: str
    uncertain: bool


def openness(stroke: Stroke) -> float:
    return 0.0 if stroke.closed else float(np.hypot(*(stroke.points[0] - stroke.points[-1]))) / max(stroke.length, 1e-9)


def ring_area(stroke: Stroke) -> Area | None:
    if stroke.length < SHORTEST_MM:
        return None
    shapes = [enclosed(loop) for loop in _hooks(stroke)]
    sure = bool(shapes) or openness(stroke) < SURELY_A_RING
    if openness(stroke) < PERHAPS_A_RING:
        shapes.append(enclosed(stroke.points))
        if not stroke.closed and sure:
            shapes.append(enclosed(_rest_of_ring(stroke)))
    shape = solid(shapes)
    return None if shape.is_empty else Area(shape.simplify(0.2), stroke.grade, "ring", not sure)


def _hooks(stroke: Stroke) -> list[np.ndarray]:
    loops = []
    for points, travelled in (
        (stroke.points, stroke.travelled),
        (stroke.points[::-1], stroke.length - stroke.travelled[::-1]),
    ):
        gaps = np.hypot(*(points - points[0]).T) / np.maximum(travelled, 1e-9)
        gaps[travelled < SHORTEST_MM] = 1
        if gaps.min() < HOOK:
            loops.append(points[: gaps.argmin() + 1])
    return loops


def _rest_of_ring(stroke: Stroke) -> np.ndarray:
    """The hand would have gone on in a curve, not along the chord. This is a shallow one."""
    (start, end), (before, after) = stroke.ends, stroke.headings
    pull = min(0.25 * np.hypot(*(end - start)), 10)
    t = np.linspace(0, 1, 9)[:, None]
    curve = (1 - t) ** 3 * end + 3 * t * (1 - t) ** 2 * (end + pull * after)
    return curve + 3 * t**2 * (1 - t) * (start + pull * before) + t**3 * start
