"""Refuses, quickly, an edited map that no hide could have, or that would take long to work out."""

import numpy as np
import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap
from ladi_ros.store.record import LONGEST_TEXT

REACH_MM = 500.0  # beyond the box around the inspected map
SMALLEST_OUTLINE = 0.1  # of the inspected one's area
# What an edit may add to the inspected map
MORE_SHAPES, MORE_CORNERS, MORE_MEETINGS = 500, 50_000, 20_000


def check_edit(inspected: HideMap, edited: HideMap) -> None:
    if edited.outline is None or inspected.outline is None:
        raise LadiError("the edited map has no outline" if inspected.outline else "there is no hide to edit")
    before, shapes = _shapes(inspected), _shapes(edited)
    known, corners = shapely.get_coordinates(before), shapely.get_coordinates(shapes)
    if len(shapes) > len(before) + MORE_SHAPES or len(corners) > len(known) + MORE_CORNERS:
        raise LadiError(f"edits can add at most {MORE_SHAPES} shapes and {MORE_CORNERS} corners to a map")
    if not ((corners >= known.min(0) - REACH_MM) & (corners <= known.max(0) + REACH_MM)).all():
        raise LadiError(f"a shape of the edited map lies over {REACH_MM:g} mm from the hide; messages are in metres")
    if edited.outline.area < SMALLEST_OUTLINE * inspected.outline.area:
        raise LadiError("the edited outline has less than a tenth of the hide's area; messages are in metres")
    if len(edited.suspects) > MORE_SHAPES:
        raise LadiError(f"an edited map can have at most {MORE_SHAPES} suspects")
    if any(len(zone.kind) > LONGEST_TEXT for zone in edited.zones):
        raise LadiError(f"a zone's kind has more than {LONGEST_TEXT} characters")
    if _meetings(shapes, MORE_MEETINGS) > MORE_MEETINGS:  # only then is the inspected map's own count needed
        allowed = MORE_MEETINGS + 2 * _meetings(before, np.inf)
        if _meetings(shapes, allowed) > allowed:
            raise LadiError("the edited map's shapes cross each other too often; draw one zone around them instead")


def _shapes(hide_map: HideMap) -> list[shapely.Polygon]:
    return [hide_map.outline, *hide_map.holes, *(zone.shape for zone in hide_map.zones)]


def _meetings(shapes: list[shapely.Polygon], enough: float) -> int:
    """How many pairs of edges of different rings have boxes that meet. Stops counting once that is over `enough`."""
    corners, ring = shapely.get_coordinates(shapely.get_rings(shapes), return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    edges, ring = shapely.linestrings(np.stack([corners[starts], corners[starts + 1]], 1)), ring[starts]
    tree, count = shapely.STRtree(edges), 0
    for first in range(0, len(edges), 100):
        one, other = tree.query(edges[first : first + 100])
        if (count := count + int(np.count_nonzero(ring[first + one] < ring[other]))) > enough:
            break
    return count
