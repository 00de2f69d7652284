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
    ink: Sequence[shapely.Geometry],
    placement: Placement,
) -> np.ndarray | None:
    """The (x, y) of a place on an overlap, if there is one. `image` is BGR uint8, and `ink` its blots and lines."""
    depth = Depth(outline, holes)
    fold = long_fold(outline)
    if fold and _at_border(fold, image, placement):  # where the picture cuts a hide, it is as straight as a fold
        fold = None
    place = waist(depth) or fold or upper_rim(corners(outline), depth, Contrast(image, ink, placement, depth))
    return None if place is None else np.array([place.real, place.imag])


def _at_border(place: complex, image: np.ndarray, placement: Placement) -> bool:
    pixel = placement.to_pixels(np.array([place.real, place.imag]), len(image))
    return bool(np.minimum(pixel, np.array(image.shape[1::-1]) - pixel).min() < 4)
