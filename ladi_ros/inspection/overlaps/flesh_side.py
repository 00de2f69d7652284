"""A flap's flesh side may be so like the table that the outline leaves it out."""

import cv2
import numpy as np

from ladi_ros.inspection.overlaps.rims import Rims
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.tones import norm, steps, tones

EDGE = 0.09  # in tones: more than the step between two cameras
SMALLEST_MM2 = 2000.0  # of a patch, without its edges
REACH = 4  # cells, from one side of an edge to the other
BESIDE = 0.25  # of what surrounds a patch must be the hide, and as much the table


def patch_beside(rims: Rims) -> complex | None:
    """A patch that is shut in between the hide and a sharp edge, and is unlike the table beyond that."""
    look, hide = tones(cv2.medianBlur(rims.colours, 3)), rims.within
    count, parts = cv2.connectedComponents((~hide & (steps(look) < EDGE)).view(np.uint8), connectivity=4)
    contact = np.bincount(parts[masks.grow(hide, REACH)], minlength=count)
    contact[0] = 0
    table, large = contact.argmax(), np.bincount(parts.ravel()) * rims.cell_mm**2 > SMALLEST_MM2
    for part in set(np.flatnonzero(large & (contact > 0))) - {table}:
        patch = parts == part
        around = masks.grow(patch, REACH) & ~masks.grow(patch, REACH - 1)
        beyond = around & (parts == table)
        shut_in = min(np.mean(hide[around]), np.mean(beyond[around])) > BESIDE
        if shut_in and norm(np.median(look[patch], 0) - np.median(look[beyond], 0)) > EDGE:
            return complex(rims.places[patch].mean())
    return None
