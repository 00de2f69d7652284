"""Marks that give up an area without closing around it: dotted and broken rings, brackets, corners and hatching.

A small network reads them from a sketch of the ink, also where creases, specks or gaps spoil them.
"""

from collections.abc import Sequence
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
TRACED_MM, LEAST_ADDED_MM2 = 3.0, 10.0  # the first is how closely the network traces an area

Blots = Sequence[tuple[int, shapely.Geometry]]  # by grade


def coarse(sketch: np.ndarray) -> np.ndarray:
    return cv2.resize(sketch, None, fx=1 / NETWORK_MM, fy=1 / NETWORK_MM, interpolation=cv2.INTER_AREA)


def planes(sketches: np.ndarray) -> np.ndarray:
    """From uint8 (pictures, rows, columns, 2): one pen's ink, and the others'."""
    return np.minimum(sketches * np.float32(1 / 100), 1)  # a tiny dot counts nearly as much as a large one


def habit_areas(blots: Blots) -> list[Area]:
    if not blots:
        return []
    low, high = shapely.total_bounds([blot for _, blot in blots]).reshape(2, 2)
    origin, size = np.floor(low - BORDER_MM), ((high - low + 2 * BORDER_MM) // STEP_MM + 1).astype(int) * STEP_MM
    sketches = {grade: np.zeros(size[::-1], np.uint8) for grade, _ in blots}
    for grade, blot in blots:
        for part in shapely.get_parts(blot):
            cv2.fillPoly(sketches[grade], [np.rint(shapely.get_coordinates(part) - origin).astype(np.int32)], (255,))
    sketches = {grade: coarse(sketch) for grade, sketch in sketches.items()}
    areas = []
    for grade, own in sketches.items():
        others = np.max([sketch * (pen != grade) for pen, sketch in sketches.items()], 0)
        kept, given_up = load_network(WEIGHTS).logits(planes(np.dstack([own, others])[None]))[0]
        for border, peak in _regions(given_up - kept):
            areas += [
                Area(shape, grade, "ring", peak < SURE_FROM)
                for shape in polygons(enclosed(origin + NETWORK_MM * border))
            ]
    return areas


def beyond(areas: Sequence[Area], known: Blots) -> list[Area]:
    """Those that add to what is given up anyway, which is traced more closely."""
    tree, grades = shapely.STRtree([shape for _, shape in known]), np.array([grade for grade, _ in known])

    def added(area: Area) -> float:
        near = tree.query(area.shape, "intersects")
        shapes = shapely.buffer(tree.geometries[near[grades[near] == area.grade]], TRACED_MM, quad_segs=2)
        return (area.shape - shapely.union_all(shapes)).area

    return [area for area in areas if added(area) > LEAST_ADDED_MM2]


def _regions(odds: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The border of each likely region, and its highest odds."""
    regions = []
    for border in cv2.findContours((odds > GIVEN_UP_FROM).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]:
        left, top, width, height = cv2.boundingRect(border)
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [border - (left, top)], (1,))
        if (peak := cv2.minMaxLoc(odds[top : top + height, left : left + width], inside)[1]) > LIKELY_FROM:
            hull = cv2.convexHull(border)
            whole = hull if cv2.contourArea(border) > ONE_MARK * cv2.contourArea(hull) else border
            regions.append((cv2.approxPolyDP(whole, TRACING_PX, True)[:, 0], peak))
    return regions
