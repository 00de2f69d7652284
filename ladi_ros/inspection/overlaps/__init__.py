"""Leather that lies on leather: a second hide, or a flap that is folded over.

The outline may tell by itself. Else the upper layer's rim does, or a flesh side that was taken for table.
Places and directions are complex numbers in this folder, in millimetres.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.flesh_side import patch_beside
from ladi_ros.inspection.overlaps.rims import Rims, plain_rim
from ladi_ros.inspection.overlaps.routes import faint_rim
from ladi_ros.inspection.overlaps.shape import Depth, long_fold, rim_ends, waist


def find_overlap(
    outline: shapely.Polygon, holes: Sequence[shapely.Polygon], image: np.ndarray, placement: Placement
) -> np.ndarray | None:
    """The (x, y) of a place on an overlap, if there is one. `image` is BGR uint8."""
    depth = Depth(outline, holes)
    fold = long_fold(outline)
    if fold and _at_border(fold, image, placement):  # where the picture cuts a hide, it is as straight as a fold
        fold = None
    rims = Rims(image, placement, depth)
    place = waist(depth) or fold or patch_beside(rims) or plain_rim(rims) or faint_rim(rim_ends(outline), rims)
    return None if place is None else np.array([place.real, place.imag])


def _at_border(place: complex, image: np.ndarray, placement: Placement) -> bool:
    pixel = placement.to_pixels(np.array([place.real, place.imag]), len(image))
    return bool(np.minimum(pixel, np.array(image.shape[1::-1]) - pixel).min() < 4)
