"""Runs the network that `ladi_ros.training.habits` makes, on a sketch of the ink."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import shapely

from ladi_ros.contours.shapes import enclosed
from ladi_ros.network import load_network

WEIGHTS = Path(__file__).with_name("habits.npz")
NETWORK_MM = 2  # the size of its pixels; a sketch has one a millimetre
STEP_MM, BORDER_MM = 128, 16  # a sketch's sides are multiples of the step
LARGEST_SKETCH_MM = 4500  # more comes of a wrong scale
GIVEN_UP_FROM = -0.5  # log odds
ONE_MARK = 0.8  # a region that fills so much of its hull is one mark, whose notches are given up too
TRACING_PX = 0.6

Graded = Sequence[tuple[int, shapely.Geometry]]


def coarse(sketch: np.ndarray) -> np.ndarray:
    return cv2.resize(sketch, None, fx=1 / NETWORK_MM, fy=1 / NETWORK_MM, interpolation=cv2.INTER_AREA)


def planes(sketches: np.ndarray) -> np.ndarray:
    """From uint8 (pictures, rows, columns, 2): one pen's ink, and the others'."""
    return np.minimum(sketches * np.float32(1 / 100), 1)  # a tiny dot counts nearly as much as a large one


def regions(blots: Graded, zoom: float) -> Iterator[tuple[int, shapely.Geometry, float]]:
    """The grade, the shape and the highest odds of each that is given up, with the ink scaled by `zoom`."""
    if not blots:
        return
    low, high = shapely.total_bounds([blot for _, blot in blots]).reshape(2, 2) * zoom
    if max(high - low) > LARGEST_SKETCH_MM:
        return
    origin, size = np.floor(low - BORDER_MM), ((high - low + 2 * BORDER_MM) // STEP_MM + 1).astype(int) * STEP_MM
    sketches = {}
    for grade in {grade for grade, _ in blots}:
        sketch = np.zeros(size[::-1], np.uint8)
        for part in shapely.get_parts([blot for pen, blot in blots if pen == grade]):  # none has a hole
            cv2.fillPoly(sketch, [np.rint(shapely.get_coordinates(part) * zoom - origin).astype(np.int32)], (255,))
        sketches[grade] = coarse(sketch)
    for grade, own in sketches.items():
        others = np.max([sketch * (pen != grade) for pen, sketch in sketches.items()], 0)
        kept, given_up = load_network(WEIGHTS).logits(planes(np.dstack([own, others])[None]))[0]
        for border, peak in _borders(given_up - kept, own | others):
            yield grade, enclosed((origin + NETWORK_MM * (border + 0.5) - 0.5) / zoom), peak


def _borders(odds: np.ndarray, ink: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Each with the highest odds inside it, off the ink."""
    borders, _ = cv2.findContours((odds > GIVEN_UP_FROM).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for border in borders:
        if cv2.contourArea(border) > ONE_MARK * cv2.contourArea(hull := cv2.convexHull(border)):
            border = hull
        left, top, width, height = cv2.boundingRect(border)
        window = np.s_[top : top + height, left : left + width]
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [border - (left, top)], (1,))
        peak = cv2.minMaxLoc(odds[window], inside * (ink[window] == 0))[1]
        yield cv2.approxPolyDP(border, TRACING_PX, True)[:, 0], peak
