"""Marks that give up an area without closing around it: dotted and broken rings, brackets, corners and hatching.

A small network reads them from a sketch of the ink, also where creases, specks or gaps spoil them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.contours.groups import groups
from ladi_ros.contours.ink import THICKEST_MM
from ladi_ros.contours.rings import Area
from ladi_ros.contours.shapes import polygons, union
from ladi_ros.contours.sketches import NETWORK_MM, ONE_MARK, Graded, regions

SURE_FROM = 4.0  # log odds
ONE_TURN = 1.15  # a ring's line over its hull's; hatching has more
BULGE_MM = 4.0  # of a ring between its dots
ALLOWANCE_MM = 2.5  # so closely the network follows a line
LEAST_ADDED_MM2 = 8.0
LARGEST_DOT_MM2, LONGEST_DOT_MM, DOT_GAP_MM = 100.0, 16.0, 48.0
SMALL_MARK_MM, SHORTEST_PART_MM = 150.0, 60.0  # across one that needs no shrinking, and across a part of one that does


@dataclass(frozen=True)
class View:
    """The network knows marks of up to 400 mm, so it sees larger ones shrunk."""

    zoom: float
    smallest_mm: float  # across an area
    likely_from: float  # its highest log odds; shrunk, unrelated marks come close together


VIEWS = View(1, 0, 2.5), View(0.5, 200, 4), View(0.25, 600, 6)


def habit_areas(blots: Graded, known: Sequence[Area]) -> list[Area]:
    """What is given up beyond the blots and the `known` areas, which are traced more closely."""
    if not blots:
        return []
    areas: list[Area] = []
    ink = shapely.STRtree([blot for _, blot in blots])
    for view in VIEWS:
        seen = blots if view.zoom == 1 else _perhaps_large(blots, known, areas, view.zoom)
        for grade, region, peak in regions(seen, view.zoom):
            if peak <= view.likely_from or _across(region) <= view.smallest_mm:
                continue
            near = ink.query(region, "dwithin", NETWORK_MM / view.zoom)
            hull = shapely.geometrycollections(ink.geometries[near]).convex_hull if len(near) else shapely.Polygon()
            taken = union(
                area.shape for area in (*known, *areas) if area.grade == grade and area.shape.intersects(region)
            )
            inked = [blots[number][1] for number in near if blots[number][0] == grade]
            if _adds(region & hull, taken, inked):
                added = union(polygons(region & hull.buffer(BULGE_MM, quad_segs=2))) - taken
                areas += [Area(shape, grade, "ring", peak < SURE_FROM) for shape in polygons(added)]
    return areas


def _adds(region: shapely.Geometry, taken: shapely.Geometry, inked: list[shapely.Geometry]) -> bool:
    region = union(polygons(region))
    # Of rings that were read whole, the network would only fill the bays.
    plain = shapely.length(inked).max(initial=0) / 2 < ONE_TURN * region.length
    whole = plain and shapely.contains(taken.buffer(THICKEST_MM / 2, quad_segs=2), inked).all()
    if whole and (taken & region).area > ONE_MARK * region.area:
        return False
    anyway = union(shapely.buffer([taken, *inked], ALLOWANCE_MM, quad_segs=2))
    return bool((region - anyway).area > LEAST_ADDED_MM2)


def _perhaps_large(blots: Graded, known: Sequence[Area], areas: Sequence[Area], zoom: float) -> Graded:
    """Those that may be a part of a large mark. Shrunk, small marks would look like its dots."""
    shapes = np.array([blot for _, blot in blots], object)
    loose = shapely.area(shapes) < LARGEST_DOT_MM2 + THICKEST_MM * shapely.length(shapes) / 2  # not a closed ring
    loose &= ~_in_small(shapes, known) & ~(_in_small(shapes, areas) & (_across(shapes) < SHORTEST_PART_MM))
    kept = np.flatnonzero(loose)
    rows = groups(shapely.STRtree(shapes[kept]).query(shapes[kept], "dwithin", DOT_GAP_MM), len(kept), 1)
    long = (
        kept[row] for row in rows if _across(shapely.geometrycollections(shapes[kept[row]])) * zoom > LONGEST_DOT_MM
    )
    return [blots[number] for row in long for number in row]


def _in_small(shapes: np.ndarray, areas: Sequence[Area]) -> np.ndarray:
    small = [area.shape for area in areas if not area.uncertain and _across(area.shape) < SMALL_MARK_MM]
    return np.isin(np.arange(len(shapes)), shapely.STRtree(small).query(shapes, "dwithin", ALLOWANCE_MM)[0])


def _across(shapes: np.ndarray | shapely.Geometry) -> np.ndarray:
    return 2 * shapely.minimum_bounding_radius(shapes)
