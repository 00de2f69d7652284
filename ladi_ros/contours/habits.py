"""Marks that give up an area without closing around it: dotted and broken rings, brackets, corners and hatching.

A small network reads them from a sketch of the ink, also where creases, specks or gaps spoil them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from ladi_ros.contours.groups import groups
from ladi_ros.contours.ink import THICKEST_MM
from ladi_ros.contours.rings import Area
from ladi_ros.contours.shapes import enclosed, polygons
from ladi_ros.network import load_network

WEIGHTS = Path(__file__).with_name("habits.npz")
NETWORK_MM = 2  # the size of its pixels; a sketch has one a millimetre
STEP_MM, BORDER_MM = 128, 16  # a sketch's sides are multiples of the step
LARGEST_SKETCH_MM = 4500  # more comes of a wrong scale
GIVEN_UP_FROM, SURE_FROM = -0.5, 3.0  # log odds, at an area's edge and in its middle
ONE_MARK = 0.8  # a region that fills so much of its hull is one mark, whose notches are given up too
ONE_TURN = 1.15  # a ring's line over its hull's; hatching has more
BULGE_MM = 4.0  # of a ring between its dots
ALLOWANCE_MM = 2.5  # so closely the network follows a line
LEAST_ADDED_MM2 = 8.0
TRACING_PX = 0.6
LARGEST_DOT_MM2, LONGEST_DOT_MM, DOT_GAP_MM = 100.0, 16.0, 48.0
SMALL_MARK_MM, SHORTEST_PART_MM = 150.0, 60.0  # across one that needs no shrinking, and across a part of one that does

Graded = Sequence[tuple[int, shapely.Geometry]]


@dataclass(frozen=True)
class View:
    """The network knows marks of up to 400 mm, so it sees larger ones shrunk."""

    zoom: float
    smallest_mm: float  # across an area
    likely_from: float  # its highest log odds; shrunk, unrelated marks come close together


VIEWS = View(1, 0, 0.5), View(0.5, 200, 4), View(0.25, 600, 6)


def coarse(sketch: np.ndarray) -> np.ndarray:
    return cv2.resize(sketch, None, fx=1 / NETWORK_MM, fy=1 / NETWORK_MM, interpolation=cv2.INTER_AREA)


def planes(sketches: np.ndarray) -> np.ndarray:
    """From uint8 (pictures, rows, columns, 2): one pen's ink, and the others'."""
    return np.minimum(sketches * np.float32(1 / 100), 1)  # a tiny dot counts nearly as much as a large one


def habit_areas(blots: Graded, known: Sequence[Area]) -> list[Area]:
    """What is given up beyond the blots and the `known` areas, which are traced more closely."""
    areas: list[Area] = []
    ink = shapely.STRtree([blot for _, blot in blots])
    for view in VIEWS if blots else ():
        seen = blots if view.zoom == 1 else _perhaps_large(blots, known, areas, view.zoom)
        for grade, region, peak in _regions(seen, view) if seen else ():
            near = ink.query(region, "dwithin", NETWORK_MM / view.zoom)
            hull = shapely.geometrycollections(ink.geometries[near]).convex_hull if len(near) else shapely.Polygon()
            taken = _union(
                area.shape for area in (*known, *areas) if area.grade == grade and area.shape.intersects(region)
            )
            inked = [blots[number][1] for number in near if blots[number][0] == grade]
            if _adds(region & hull, taken, inked):
                added = _union(polygons(region & hull.buffer(BULGE_MM, quad_segs=2))) - taken
                areas += [Area(shape, grade, "ring", peak < SURE_FROM) for shape in polygons(added)]
    return areas


def _adds(region: shapely.Geometry, taken: shapely.Geometry, inked: list[shapely.Geometry]) -> bool:
    region = _union(polygons(region))
    # Of a single ring that was read whole, the network would only fill the bays.
    single = shapely.length(inked).sum() / 2 < ONE_TURN * region.length
    whole = single and shapely.contains(taken.buffer(THICKEST_MM / 2, quad_segs=2), inked).all()
    if whole and (taken & region).area > ONE_MARK * region.area:
        return False
    anyway = _union(shapely.buffer([taken, *inked], ALLOWANCE_MM, quad_segs=2))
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


def _union(shapes: Iterable[shapely.Geometry]) -> shapely.Geometry:
    return shapely.union_all([shapely.Polygon(), *shapes])


def _regions(blots: Graded, view: View) -> Iterator[tuple[int, shapely.Geometry, float]]:
    """The grade, the shape and the highest odds of each that the network finds likely."""
    low, high = shapely.total_bounds([blot for _, blot in blots]).reshape(2, 2) * view.zoom
    if not view.smallest_mm * view.zoom <= np.hypot(*(high - low)) or max(high - low) > LARGEST_SKETCH_MM:
        return
    origin, size = np.floor(low - BORDER_MM), ((high - low + 2 * BORDER_MM) // STEP_MM + 1).astype(int) * STEP_MM
    sketches = {}
    for grade in {grade for grade, _ in blots}:
        sketch = np.zeros(size[::-1], np.uint8)
        for part in shapely.get_parts([blot for pen, blot in blots if pen == grade]):  # none has a hole
            cv2.fillPoly(sketch, [np.rint(shapely.get_coordinates(part) * view.zoom - origin).astype(np.int32)], (255,))
        sketches[grade] = coarse(sketch)
    for grade, own in sketches.items():
        others = np.max([sketch * (pen != grade) for pen, sketch in sketches.items()], 0)
        kept, given_up = load_network(WEIGHTS).logits(planes(np.dstack([own, others])[None]))[0]
        for border, peak in _borders(given_up - kept, own | others):
            region = enclosed((origin + NETWORK_MM * (border + 0.5) - 0.5) / view.zoom)
            if peak > view.likely_from and _across(region) > view.smallest_mm:
                yield grade, region, peak


def _borders(odds: np.ndarray, ink: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Each with the highest odds inside it, off the ink."""
    for border in cv2.findContours((odds > GIVEN_UP_FROM).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]:
        if cv2.contourArea(border) > ONE_MARK * cv2.contourArea(hull := cv2.convexHull(border)):
            border = hull
        left, top, width, height = cv2.boundingRect(border)
        window = np.s_[top : top + height, left : left + width]
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [border - (left, top)], (1,))
        yield (
            cv2.approxPolyDP(border, TRACING_PX, True)[:, 0],
            cv2.minMaxLoc(odds[window], inside * (ink[window] == 0))[1],
        )
