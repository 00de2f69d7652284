"""Ink as an inspection finds it, with gaps, creases and specks, for the network that reads what it gives up."""

import cv2
import numpy as np

from ladi_ros.simulation.habits import any_drawing, between, line_of
from ladi_ros.simulation.shapes import Rng, resampled, turned, wander

SIDE_MM = 512  # and as many pixels
KEPT, UNCLEAR, GIVEN_UP = range(3)
FEWEST_SPECKS = 6  # so many may hide a dotted ring, so the network is free to give up the leather between them
SHOWING = 0.2  # of the areas have a defect inside that was taken for ink too
CLEARANCE_MM, CROSSING = (8, 50), 0.04  # between marks, and the share that lie on others all the same


def render_habits(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The ink of one pen and that of the others, as (2, rows, columns) of 0 and 255, and what the first gives up."""
    rng = np.random.default_rng([seed, 8])
    ink, (classes, taken) = np.zeros((2, SIDE_MM, SIDE_MM), np.uint8), np.zeros((2, SIDE_MM, SIDE_MM), np.uint8)
    others, clutter = rng.choice([0, 0.35]), rng.choice([0, 0.25, 0.7])
    for _ in range(int(between(rng, 4, 40))):
        drawing, angle, pen = any_drawing(rng), rng.uniform(0, 7), int(rng.random() < others)
        points = turned(np.vstack([*drawing.strokes, drawing.fair]), angle)
        low, high = -points.min(0), SIDE_MM - points.max(0)
        centre = low + (high - low) * rng.random(2)
        hull = cv2.convexHull(_rounded(points + centre))
        own = cv2.fillConvexPoly(np.zeros_like(taken), hull, (1,))
        if (high < low).any() or (taken & own).any() and rng.random() > CROSSING:
            continue
        taken |= cv2.polylines(own, [hull], True, (1,), 2 * int(rng.uniform(*CLEARANCE_MM)))
        before = ink[0].copy()
        _draw(rng, ink[::-1] if pen else ink, [turned(line, angle) + centre for line in drawing.strokes], others)
        if len(drawing.area) and not pen:
            area = np.zeros_like(classes)
            for corners, label in ((drawing.fair, UNCLEAR), (drawing.area, GIVEN_UP)):
                cv2.fillConvexPoly(area, cv2.convexHull(_rounded(turned(corners, angle) + centre)), (label,))
            area[(ink[0] > before) & (area == KEPT)] = UNCLEAR
            np.maximum(classes, area, out=classes)
        if rng.random() < clutter:
            _add_clutter(rng, ink, classes, rng.choice(points) + centre, others)
        if len(drawing.area) and rng.random() < SHOWING:
            _add_clutter(rng, ink, classes, points.mean(0) + centre, others, np.ptp(points, axis=0).min() / 2)
    for _ in range(rng.poisson(6 * clutter)):
        _add_clutter(rng, ink, classes, rng.uniform(0, SIDE_MM, 2), others)
    for own in ink:  # as an inspection's blots are, with all that they surround
        cv2.drawContours(own, cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, (255,), -1)
    return ink, classes


def _rounded(points: np.ndarray) -> np.ndarray:
    return np.rint(points).astype(np.int32)


def _draw(rng: Rng, ink: np.ndarray, strokes: list[np.ndarray], others: float) -> None:
    """The pen of a small dot is unsure."""
    width, gaps = between(rng, 0.7, 7), rng.uniform(0.5, 2) if rng.random() < 0.25 else 9
    ragged, mistaken = rng.uniform(0, 0.5) * (rng.random() < 0.4), others * (rng.random() < 0.3)
    swollen = max(rng.uniform(-1.5, 3), 0)
    for stroke in strokes:
        line = resampled(stroke, 1)
        sway = np.column_stack([wander(rng, len(line) + 40, span)[: len(line)] for span in (8, 8, 3, 2)])
        line, short = line + 0.5 * sway[:, :2], len(line) < 8
        seen = (sway[:, 2] < gaps) | short
        widths = (width + short * swollen * rng.uniform(0.5, 1)) * (1 + ragged * sway[:, 3])
        _trail(ink[int(short and rng.random() < mistaken)], line[seen], widths[seen])


def _trail(ink: np.ndarray, points: np.ndarray, widths: np.ndarray) -> None:
    """A disc at each point."""
    for point, width in zip(_rounded(4 * points).tolist(), _rounded(2 * widths.clip(1, 30)).tolist(), strict=True):
        cv2.circle(ink, point, width, (255,), cv2.FILLED, shift=2)


def _add_clutter(
    rng: Rng, ink: np.ndarray, classes: np.ndarray, place: np.ndarray, others: float, size: float = 110
) -> None:
    """A crease or a cloud of specks that was taken for ink."""
    own = ink[int(rng.random() < others)]
    if rng.random() < 0.6:
        line = turned(line_of(rng, between(rng, 6, size), rng.normal(0, 0.4)), rng.uniform(0, 7))
        swell = wander(rng, len(line) + 20, 4)[: len(line)]
        seen = swell > rng.uniform(-3, -0.3)
        _trail(
            own,
            (line - rng.choice(line) + place + rng.normal(0, 4, 2))[seen],
            between(rng, 1, 6) * (1 + 0.3 * swell[seen]),
        )
    else:
        count = int(between(rng, 1, size))
        points = place + rng.normal(0, between(rng, 6, 30) * np.sqrt((count + 3) * size / 440), (count, 2))
        _trail(own, points, between(rng, 1, 5) * np.exp(rng.normal(0, 0.35, count)))
        if count >= FEWEST_SPECKS:
            cloud = cv2.fillConvexPoly(np.zeros_like(classes), cv2.convexHull(_rounded(points)), (UNCLEAR,))
            np.maximum(classes, cloud, out=classes)
