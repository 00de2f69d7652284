"""The hide map drawn over a reduced copy of its picture."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
import shapely

from ladi_ros.export.style import HOLD, HOLE, OUTLINE, SUSPECT, Colour, grade_colour, grade_hatch
from ladi_ros.hide import HideMap, Placement

LONGEST_SIDE = 1440  # encoding the PNG is most of the cost of a result, and grows with its area
HATCH_PERIOD = 10
DASH = 7
SUSPECT_GAP_MM = 3
TAG_HEIGHT, FONT_SCALE = 20, 0.6
SHIFT = 4  # OpenCV draws between pixels when coordinates carry this many binary places
FONT = cv2.FONT_HERSHEY_SIMPLEX
BLACK: Colour = (0, 0, 0)

ToPixels = Callable[[np.ndarray], np.ndarray]


def draw_overlay(hide_map: HideMap, image: np.ndarray, placement: Placement, for_print: bool = False) -> np.ndarray:
    """Zones carry their grade as colour, hatching and a tag; uncertain ones are dashed and have a question mark.

    For print the picture is paler, the hatching black, and the tags count the zones and then the holes.
    """
    canvas = reduced(image) // 2 + 127 if for_print else reduced(image)
    scale = np.array(canvas.shape[1::-1]) / image.shape[1::-1]

    def to_pixels(points: np.ndarray) -> np.ndarray:
        return (placement.to_pixels(points, len(image)) + 0.5) * scale - 0.5

    def rings(shape: shapely.Polygon) -> list[np.ndarray]:
        return [to_pixels(shapely.get_coordinates(ring)) for ring in shapely.get_rings(shape)]

    worst_last = sorted(hide_map.zones, key=lambda zone: -zone.grade)
    for zone in worst_last:
        _hatch(canvas, rings(zone.shape), zone.grade, BLACK if for_print else grade_colour(zone.grade))
    if hide_map.outline is not None:
        _lines(canvas, rings(hide_map.outline), OUTLINE)
    _lines(canvas, [ring for hole in hide_map.holes for ring in rings(hole)], HOLE)
    for zone in worst_last:
        edges = rings(zone.shape)
        _lines(canvas, _dashes(edges) if zone.uncertain else edges, grade_colour(zone.grade))
    for number, zone in enumerate(hide_map.zones, 1):
        text = f"{number if for_print else zone.grade}{'?' * zone.uncertain}"
        _label(canvas, rings(zone.shape), text, grade_colour(zone.grade))
    for number, hole in enumerate(hide_map.holes if for_print else (), len(hide_map.zones) + 1):
        _label(canvas, rings(hole), str(number), HOLE)
    for number, suspect in enumerate(() if for_print else hide_map.suspects, 1):
        around = rings(suspect.shape.buffer(SUSPECT_GAP_MM).envelope)  # a box, which hides none of what it points at
        _lines(canvas, around, SUSPECT)
        _label(canvas, around, f"S{number}", SUSPECT)
    _status(canvas, hide_map, to_pixels)
    return canvas


def reduced(image: np.ndarray) -> np.ndarray:
    """A copy of at most LONGEST_SIDE. Exact halving is several times faster than any other averaging."""
    while max(image.shape[:2]) >= 1.8 * LONGEST_SIDE and min(image.shape[:2]) >= 2:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    if (shrink := LONGEST_SIDE / max(image.shape[:2])) >= 1:
        return image.copy()
    return cv2.resize(image, (max(1, round(image.shape[1] * shrink)), max(1, round(image.shape[0] * shrink))))


def _fixed(lines: list[np.ndarray]) -> list[np.ndarray]:
    return [np.rint(line * 2**SHIFT).astype(np.int32) for line in lines]


def _lines(canvas: np.ndarray, lines: list[np.ndarray], colour: Colour) -> None:
    """On a dark bed, to show on leather of any colour."""
    cv2.polylines(canvas, _fixed(lines), False, BLACK, 3, cv2.LINE_8, SHIFT)
    cv2.polylines(canvas, _fixed(lines), False, colour[::-1], 1, cv2.LINE_AA, SHIFT)


def _dashes(rings: list[np.ndarray]) -> list[np.ndarray]:
    dashes: list[np.ndarray] = []
    for ring in map(shapely.LineString, rings):
        steps = np.linspace(0, ring.length, 2 * max(3, round(ring.length / (2 * DASH))), endpoint=False)
        dashes += list(shapely.get_coordinates(shapely.line_interpolate_point(ring, steps)).reshape(-1, 2, 2))
    return dashes


@cache
def _pattern(angles: tuple[int, ...]) -> np.ndarray:
    rows, columns = np.mgrid[:HATCH_PERIOD, :HATCH_PERIOD]
    across = {0: rows, 45: rows + columns, 90: columns, 135: rows - columns}
    tile = np.logical_or.reduce([across[angle] % HATCH_PERIOD == 0 for angle in angles]).astype(np.uint8)
    return np.tile(tile, (LONGEST_SIDE // HATCH_PERIOD + 1,) * 2)


def _hatch(canvas: np.ndarray, rings: list[np.ndarray], grade: int, colour: Colour) -> None:
    if not rings:
        return
    left, top = np.clip(rings[0].min(0), 0, canvas.shape[1::-1]).astype(int)
    right, bottom = np.clip(rings[0].max(0) + 2, 0, canvas.shape[1::-1]).astype(int)
    if left < right and top < bottom:
        inside = np.zeros((bottom - top, right - left), np.uint8)
        cv2.fillPoly(inside, _fixed([ring - (left, top) for ring in rings]), (1,), cv2.LINE_8, SHIFT)
        hatched = inside & _pattern(grade_hatch(grade))[top:bottom, left:right]
        canvas[top:bottom, left:right][np.nonzero(hatched.view(bool))] = colour[::-1]


def _label(canvas: np.ndarray, rings: list[np.ndarray], text: str, colour: Colour) -> None:
    """Just above the shape's highest corner, so that it hides no ink."""
    if rings:
        x, y = rings[0][rings[0][:, 1].argmin()]
        _tag(canvas, text, x - 6, y - TAG_HEIGHT - 3, colour)


def _status(canvas: np.ndarray, hide_map: HideMap, to_pixels: ToPixels) -> None:
    if hide_map.status == "ready":
        _tag(canvas, f"READY  {hide_map.areas.usable / 1e6:.3f} m2 usable", 0, 0, OUTLINE)
        return
    _tag(canvas, "HELD", 0, 0, HOLD)
    for number, reason in enumerate(hide_map.reasons):
        letter = chr(ord("A") + number % 26)
        if number < 5:
            _tag(canvas, f"{letter}  {reason.text}", 0, (TAG_HEIGHT + 2) * (number + 1), HOLD)
        if reason.at is not None:
            x, y = np.clip(to_pixels(np.array(reason.at)), 0, canvas.shape[1::-1]).astype(int).tolist()
            cv2.circle(canvas, (x, y), 32, BLACK, 6, cv2.LINE_AA)
            cv2.circle(canvas, (x, y), 32, HOLD[::-1], 2, cv2.LINE_AA)
            _tag(canvas, letter, x + 26, y - 40, HOLD)


def _tag(canvas: np.ndarray, text: str, x: float, y: float, colour: Colour) -> None:
    """Black text on a coloured box, moved into the picture if need be."""
    text = text.encode("ascii", "replace").decode()  # all that OpenCV's font has
    width, height = cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 4, TAG_HEIGHT
    left, top = int(max(0, min(x, canvas.shape[1] - width))), int(max(0, min(y, len(canvas) - height)))
    cv2.rectangle(canvas, (left, top), (left + width, top + height), colour[::-1], cv2.FILLED)
    cv2.putText(canvas, text, (left + 2, top + TAG_HEIGHT - 4), FONT, FONT_SCALE, BLACK, 1, cv2.LINE_AA)
