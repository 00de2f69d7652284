"""The ink on a hide, as blots that cover it and as pieces of centre line."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ladi_ros.contours.shapes import enclosed
from ladi_ros.contours.skeleton import centre_lines
from ladi_ros.contours.strokes import Stroke
from ladi_ros.hide import FIRST_PEN, Placement

CRUMB_MM2 = 15.0  # of one pen inside another's stroke: a blend of colours, not a mark
THICKEST_MM = 8.0
PINHOLE_MM = 2.5
SPUR_MM = 4.0
MOST_BLOTS = 3000
TRACING_PX = 0.7
BLOT_ALLOWANCE_PX = TRACING_PX + 0.71  # a blot runs through pixel centres and may cut corners


@dataclass(frozen=True)
class Ink:
    blots: list[tuple[int, shapely.Geometry]]  # by grade, with all that each surrounds
    pieces: list[Stroke]
    half_width: float  # of a usual stroke
    too_much: bool


def trace_ink(mask: np.ndarray, placement: Placement, outline: shapely.Polygon) -> Ink:
    scale = placement.mm_per_px
    corners = placement.to_pixels(np.reshape(outline.bounds, (2, 2)), len(mask))
    (left, top), (right, bottom) = np.maximum(corners.min(0) - 2, 0).astype(int), (corners.max(0) + 3).astype(int)
    ink = cv2.copyMakeBorder(mask[top:bottom, left:right], 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    cv2.threshold(ink, FIRST_PEN - 1, 0, cv2.THRESH_TOZERO, ink)
    # Chalk and a dry pen leave pinholes, each of which would split the centre line.
    side = 2 * max(1, round(PINHOLE_MM / 2 / scale)) + 1
    closed = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((side, side)), borderValue=(0,))
    cv2.copyTo(ink, ink, closed)
    ink = closed

    def to_mm(points: np.ndarray) -> np.ndarray:
        return placement.to_mm(points + (left - 1, top - 1), len(mask))

    contours, hierarchy = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    patches = [contour for number, contour in enumerate(contours) if hierarchy[0, number, 3] < 0]
    patches.sort(key=cv2.contourArea, reverse=True)
    shapely.prepare(outline)
    blots, kept, area = [], np.zeros_like(ink), 0
    for contour in patches[:MOST_BLOTS]:
        x, y, width, height = cv2.boundingRect(contour)
        window = np.s_[y : y + height, x : x + width]
        patch = _patch(ink[window], contour[0, 0] - (x, y))
        if not shapely.intersects_xy(outline, *to_mm(contour[:, 0]).T).any():
            continue
        area += cv2.countNonZero(patch)
        for label, own in _by_pen(patch, scale):
            kept[window] |= own * np.uint8(label)
            for border in cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))[0]:
                blots.append((label - FIRST_PEN + 1, _blot(to_mm(cv2.approxPolyDP(border, TRACING_PX, True)[:, 0]))))

    pieces = []
    for label, points, free in centre_lines(kept, round(THICKEST_MM / scale) + 1):
        if len(points) * scale > SPUR_MM or all(free):
            pieces.append(Stroke.through(to_mm(points), label - FIRST_PEN + 1, scale))
    length = sum(piece.length for piece in pieces)
    half_width = min(area * scale**2 / max(2 * length, 1), THICKEST_MM / 3)
    return Ink(blots, pieces, half_width, len(patches) > MOST_BLOTS or len(pieces) > MOST_BLOTS)


def _patch(window: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The connected ink at `start`, without the other ink that reaches into its window."""
    reached = np.zeros((window.shape[0] + 2, window.shape[1] + 2), np.uint8)
    seed, flags = (int(start[0]), int(start[1])), 8 | 1 << 8 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
    cv2.floodFill(window.copy(), reached, seed, (0,), (int(window[seed[::-1]]) - 1,), (255,), flags)
    return window * reached[1:-1, 1:-1]


def _by_pen(patch: np.ndarray, scale: float) -> list[tuple[int, np.ndarray]]:
    """Give each pixel the pen that prevails around it. A stroke's core counts most, as its rim is a blend."""
    inked = (patch > 0).view(np.uint8)
    counts = np.bincount(patch[inked.view(bool)])
    main, pens = int(counts.argmax()), np.flatnonzero(counts * scale**2 > CRUMB_MM2)
    if len(pens) < 2:
        return [(main, inked)]
    weight, side = inked * 20 + cv2.erode(inked, np.ones((3, 3))) * 200, 2 * round(1.5 / scale) + 1
    votes = [cv2.blur(weight * (patch == pen), (side, side))[inked.view(bool)] for pen in pens]
    patch[inked.view(bool)] = pens[np.argmax(votes, 0)]
    for pen in pens[pens != main]:
        _, parts, stats, _ = cv2.connectedComponentsWithStats(own := (patch == pen).view(np.uint8))
        crumbs = stats[:, cv2.CC_STAT_AREA] * scale**2 < CRUMB_MM2 / 2
        patch[own.view(bool)] = np.where(crumbs[parts[own.view(bool)]], main, pen)
    return [(int(pen), (patch == pen).view(np.uint8)) for pen in pens]


def _blot(border: np.ndarray) -> shapely.Geometry:
    if len(border) < 3:
        return shapely.MultiPoint(border).convex_hull
    if (polygon := shapely.polygons(border)).is_valid:
        return polygon
    return shapely.union(enclosed(border), polygon.exterior)  # ink one pixel wide has a border, but no area
