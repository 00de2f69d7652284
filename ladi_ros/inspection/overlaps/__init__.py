"""Leather that lies on leather: a second hide, or a flap that is folded over.

The outline may tell by itself. The upper layer's rim is often fainter than a crease, and is known by where it runs:
without a break, from one corner of the outline to another.
Places and directions are complex numbers in this folder, in millimetres.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.contrast import Contrast
from ladi_ros.inspection.overlaps.rims import upper_rim
from ladi_ros.inspection.overlaps.shape import Depth, corners, long_fold, waist


def find_overlap(
    outline: shapely.Polygon,
    holes: Sequence[shapely.Polygon],
    image: np.ndarray,
    blots: Sequence[shapely.Geometry],
    placement: Placement,
) -> np.ndarray | None:
    """The (x, y) of a place on an overlap, if there is one. `image` is BGR uint8, and `blots` are its ink."""
    depth = Depth(outline, holes)
    place = (
        waist(depth)
        or long_fold(outline)
        or upper_rim(corners(outline), depth, Contrast(image, blots, placement, depth))
    )
    return None if place is None else np.array([place.real, place.imag])
