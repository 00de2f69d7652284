"""Whether two outlines show one hide, however it lies."""

import numpy as np
import shapely
from shapely import affinity

SAME_SHAPE = 0.02  # the share of its area in which two looks at one hide may differ
STEPS_DEG = (5.0, 0.5, 0.05)


def same_shape(one: shapely.Polygon, other: shapely.Polygon) -> bool:
    return abs(one.area - other.area) < SAME_SHAPE * one.area and mismatch(one, other) < SAME_SHAPE


def mismatch(one: shapely.Polygon, other: shapely.Polygon) -> float:
    """The area that only one of them covers, as a share of the first, once they are moved and turned to fit."""
    one, other = _centred(one), _centred(other)

    def apart(angle: float) -> float:
        return (one ^ affinity.rotate(other, angle, (0, 0))).area / one.area

    best, reach = 0.0, 180.0
    for step in STEPS_DEG:
        best, reach = min(best + np.arange(-reach, reach, step), key=apart), step
    return apart(best)


def _centred(outline: shapely.Polygon) -> shapely.Polygon:
    outline = outline.simplify(outline.area**0.5 / 1000)
    return affinity.translate(outline, -outline.centroid.x, -outline.centroid.y)
