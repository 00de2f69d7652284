"""What appeared, vanished or moved between two maps of one hide, in words and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from ladi_ros.export.overlay import reduced
from ladi_ros.hide import HideMap, Placement

STEP_MM = 0.05  # edges are compared at points this far apart
BEFORE, NOW, SAME, WHITE = (255, 80, 255), (60, 255, 60), (170, 170, 170), (255, 255, 255)  # BGR


@dataclass(frozen=True)
class Difference:
    text: str
    before: shapely.Polygon | None = None
    now: shapely.Polygon | None = None


@dataclass(frozen=True)
class _Thing:
    name: str
    shape: shapely.Polygon
    grade: int = 0


def compare(before: HideMap, now: HideMap, tolerance_mm: float) -> list[Difference]:
    """An edge has moved if any point of it is further than the tolerance from the other map's edge."""
    found = []
    if before.status != now.status:
        why = " ".join(reason.text for reason in (*before.reasons, *now.reasons))
        found.append(Difference(f"was {before.status}, and is now {now.status}. {why}".strip()))
    for olds, news in zip(_things(before), _things(now), strict=True):
        for old, new in _pairs(olds, news, tolerance_mm):
            if old and new:
                if old.grade != new.grade:
                    found.append(Difference(f"{old.name} is now grade {new.grade}", old.shape, new.shape))
                distance, (x, y) = _furthest(old.shape, new.shape)
                if distance > tolerance_mm:
                    text = f"{old.name} moved by up to {distance:.2f} mm, near x {x:.0f}, y {y:.0f} mm"
                    found.append(Difference(text, old.shape, new.shape))
            elif old:
                found.append(Difference(f"{old.name} vanished", before=old.shape))
            elif new:
                found.append(Difference(f"{new.name} appeared", now=new.shape))
    return found


def draw(differences: Sequence[Difference], now: HideMap, image: np.ndarray, placement: Placement) -> np.ndarray:
    """Over the image (rows, columns, BGR), dimmed: earlier shapes magenta, new ones green, numbered as in the text."""
    canvas = reduced(image) // 2
    scale = np.array(canvas.shape[1::-1]) / image.shape[1::-1]

    def trace(shape: shapely.Polygon, colour: tuple[int, ...], width: int) -> np.ndarray:
        points = (placement.to_pixels(shapely.get_coordinates(ring), len(image)) for ring in shapely.get_rings(shape))
        rings = [np.rint((ring + 0.5) * scale - 0.5).astype(np.int32) for ring in points]
        cv2.polylines(canvas, rings, True, colour, width, cv2.LINE_AA)
        return rings[0][rings[0][:, 1].argmin()]

    def write(text: str, place: np.ndarray, colour: tuple[int, ...]) -> None:
        x, y = np.clip(place, (4, 18), (max(4, canvas.shape[1] - 30), max(18, len(canvas) - 4))).tolist()
        for ink, width in (((0, 0, 0), 4), (colour, 1)):
            cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, ink, width, cv2.LINE_AA)

    for things in _things(now):
        for thing in things:
            trace(thing.shape, SAME, 1)
    for number, difference in enumerate(differences, 1):
        drawn = ((difference.before, BEFORE, 4), (difference.now, NOW, 1))
        if tops := [trace(shape, colour, width) for shape, colour, width in drawn if shape]:
            write(str(number), tops[0] - (5, 8), WHITE)
    write("expected", np.array((4, 18)), BEFORE)
    write("now", np.array((4, 38)), NOW)
    return canvas


def _things(hide_map: HideMap) -> tuple[list[_Thing], ...]:
    zones = [
        _Thing(f"the grade {zone.grade} {zone.kind} zone {_where(zone.shape)}", zone.shape, zone.grade)
        for zone in hide_map.zones
        if zone.shape
    ]
    holes = [_Thing(f"the hole {_where(hole)}", hole) for hole in hide_map.holes if hole]
    return zones, holes, [_Thing("the outline", hide_map.outline)] if hide_map.outline else []


def _where(shape: shapely.Polygon) -> str:
    left, bottom, right, top = shape.bounds
    return (
        f"of {right - left:.0f} by {top - bottom:.0f} mm at x {(left + right) / 2:.0f}, y {(bottom + top) / 2:.0f} mm"
    )


def _pairs(olds: list[_Thing], news: list[_Thing], reach: float) -> Iterator[tuple[_Thing | None, _Thing | None]]:
    """Those that overlap most are paired first, so that a mark inside another is not taken for it."""

    def likeness(pair: list[int]) -> tuple[float, bool]:
        old, new = olds[pair[0]], news[pair[1]]
        return (old.shape & new.shape).area / (old.shape | new.shape).area, old.grade == new.grade

    tree = shapely.STRtree([new.shape for new in news])
    near = tree.query(np.array([old.shape for old in olds], object), "dwithin", reach).T.tolist()
    partners: dict[int, int] = {}
    for old, new in sorted(near, key=likeness, reverse=True):
        if old not in partners and new not in partners.values():
            partners[old] = new
    yield from ((old, news[partners[index]] if index in partners else None) for index, old in enumerate(olds))
    yield from ((None, new) for index, new in enumerate(news) if index not in partners.values())


def _furthest(one: shapely.Polygon, other: shapely.Polygon) -> tuple[float, Sequence[float]]:
    """The Hausdorff distance between their edges, and where it is."""
    if shapely.equals_exact(one, other, 0):
        return 0.0, (0.0, 0.0)
    edges = [shapely.get_coordinates(shape.boundary.segmentize(STEP_MM)) for shape in (one, other)]
    distances = np.concatenate([KDTree(target, 64, False).query(points)[0] for points, target in (edges, edges[::-1])])
    return distances.max(), np.concatenate(edges)[distances.argmax()].tolist()
