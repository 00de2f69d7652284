"""Marks that give up an area without closing around it: dotted and broken rings, brackets, corners and hatching.

A small network reads them from a sketch of the ink, also where creases, specks or gaps spoil them.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import shapely

from ladi_ros.contours.rings import Area
from ladi_ros.contours.shapes import enclosed, polygons
from ladi_ros.network import load_network

WEIGHTS = Path(__file__).with_name("habits.npz")
NETWORK_MM = 2  # the size of its pixels. The sketch has one a millimetre
STEP_MM, BORDER_MM = 128, 16  # the sketch's sides are multiples of the first
GIVEN_UP_FROM, LIKELY_FROM, SURE_FROM = -0.5, 0.5, 3.0  # log odds: of an area's edge, and of its middle
TRACING_PX = 0.6
ONE_MARK = 0.8  # a region that fills so much of its hull is one mark, whose notches are given up too
BULGE_MM = 4.0  # of a ring between its dots
TRACED_MM, LEAST_ADDED_MM2 = 2.5, 8.0  # the first is how closely the network traces an area

Blots = Sequence[tuple[int, shapely.Geometry]]  # by grade


def coarse(sketch: np.ndarray) -> np.ndarray:
    return cv2.resize(sketch, None, fx=1 / NETWORK_MM, fy=1 / NETWORK_MM, interpolation=cv2.INTER_AREA)


def planes(sketches: np.ndarray) -> np.ndarray:
    """From uint8 (pictures, rows, columns, 2): one pen's ink, and the others'."""
    return np.minimum(sketches * np.float32(1 / 100), 1)  # a tiny dot counts nearly as much as a large one


def habit_areas(blots: Blots, known: Blots) -> list[Area]:
    """Those that add to the blots and to the `known` areas, which are traced more closely."""
    if not blots:
        return []
    origin, sketches = _sketches(blots)
    tree, grades = (
        shapely.STRtree([shape for _, shape in (*blots, *known)]),
        np.array([pen for pen, _ in (*blots, *known)]),
    )
    areas = []
    for grade, own in sketches.items():
        others = np.max([sketch * (pen != grade) for pen, sketch in sketches.items()], 0)
        kept, given_up = load_network(WEIGHTS).logits(planes(np.dstack([own, others])[None]))[0]
        for border, ink, peak in _regions(given_up - kept, own | others):
            region, hull = (
                enclosed(origin + NETWORK_MM * border),
                shapely.multipoints(origin + NETWORK_MM * ink).convex_hull,
            )
            near = tree.query(region, "intersects")
            near = near[grades[near] == grade]
            anyway = shapely.buffer(tree.geometries[near], TRACED_MM, quad_segs=2)
            if ((region & hull) - shapely.union_all(anyway)).area > LEAST_ADDED_MM2:
                shapes = polygons(
                    (region & hull.buffer(BULGE_MM, quad_segs=2))
                    - shapely.union_all([shapely.Polygon(), *tree.geometries[near[near >= len(blots)]]])
                )
                areas += [Area(shape, grade, "ring", peak < SURE_FROM) for shape in shapes]
    return areas


def _sketches(blots: Blots) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The place of their first pixel, and one for each grade."""
    low, high = shapely.total_bounds([blot for _, blot in blots]).reshape(2, 2)
    origin, size = np.floor(low - BORDER_MM), ((high - low + 2 * BORDER_MM) // STEP_MM + 1).astype(int) * STEP_MM
    sketches = {grade: np.zeros(size[::-1], np.uint8) for grade in {grade for grade, _ in blots}}
    for grade, blot in blots:
        for part in shapely.get_parts(blot):
            cv2.fillPoly(sketches[grade], [np.rint(shapely.get_coordinates(part) - origin).astype(np.int32)], (255,))
    return origin + (NETWORK_MM - 1) / 2, {grade: coarse(sketch) for grade, sketch in sketches.items()}


def _regions(odds: np.ndarray, ink: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Of each likely region: its border, the corners of the ink in it, and its highest odds off that ink."""
    for border in cv2.findContours((odds > GIVEN_UP_FROM).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]:
        if cv2.contourArea(border) > ONE_MARK * cv2.contourArea(hull := cv2.convexHull(border)):
            border = hull
        left, top, width, height = cv2.boundingRect(border)
        window = np.s_[top : top + height, left : left + width]
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [border - (left, top)], (255,))
        peak, inked = cv2.minMaxLoc(odds[window], inside * (ink[window] == 0))[1], cv2.findNonZero(ink[window] & inside)
        if peak > LIKELY_FROM and inked is not None:
            yield cv2.approxPolyDP(border, TRACING_PX, True)[:, 0], cv2.convexHull(inked)[:, 0] + (left, top), peak
