"""What an inspector draws on a hide, and what each mark means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import shapely

from ladi_ros.simulation import shapes
from ladi_ros.simulation.shapes import STEP_MM, Rng, by_hand, heading

CLEARANCE_MM = 28  # between unrelated things, so that each mark has one reading
SHORTFALL_MM = 15  # how far short of the rim a line may stop


@dataclass(frozen=True, eq=False)
class Mark:
    kind: str
    pen: int
    width_mm: float
    strokes: tuple[np.ndarray, ...]  # centre lines
    zone: shapely.Geometry  # must be given up: the ink, and what it encloses or cuts off
    allowed: shapely.Geometry  # may be given up, by another fair reading


@dataclass(frozen=True)
class Attempt:
    """One try at placing a mark: where, how large, and with which pens."""

    rng: Rng
    outline: shapely.Polygon
    centre: np.ndarray
    radius: float
    pen: int
    other_pen: int
    width_mm: float
    holes: list[shapely.Polygon] = field(default_factory=list)  # those that the mark brings with it

    def mark(self, kind: str, strokes: Sequence[np.ndarray], area: shapely.Geometry | None = None) -> Mark:
        ink = shapely.MultiLineString(list(strokes)).simplify(0.03).buffer(self.width_mm / 2)
        zone = ink if area is None else ink | area.simplify(0.03)
        allowed = zone if kind == "scar" else zone.convex_hull
        return Mark(kind, self.pen, self.width_mm, tuple(strokes), zone & self.outline, allowed)


def _enclosed(line: np.ndarray) -> shapely.Polygon:
    return shapes.largest(shapely.Polygon(line).buffer(0.01))


def _loop(at: Attempt, turns: float) -> np.ndarray:
    drift = at.rng.uniform(-1, 1) * min(0.12, 4 / at.radius)
    return by_hand(at.rng, at.centre + shapes.oval(at.rng, at.radius, np.linspace(0, turns, 120), drift))


def _ring(at: Attempt, kind: str = "ring") -> list[Mark]:
    turns = at.rng.uniform(1, 1.15)  # the hand overshoots
    line = _loop(at, turns)
    return [at.mark(kind, [line], _enclosed(line[: int(len(line) / turns)]))]


def _open_ring(at: Attempt) -> list[Mark]:
    line = _loop(at, at.rng.uniform(0.76, 0.94))
    return [at.mark("open ring", [line], _enclosed(line))]


def _broken_ring(at: Attempt) -> list[Mark]:
    line = _loop(replace(at, radius=max(at.radius, 16)), 1)
    count = at.rng.integers(2, 5)
    cuts = ((np.arange(1, count) + at.rng.uniform(-0.2, 0.2, count - 1)) / count * len(line)).astype(int)
    gaps = at.width_mm + at.rng.uniform(2, 14, count)
    strokes = [
        part[min(int(gap / STEP_MM), len(part) // 3) :] for part, gap in zip(np.split(line, cuts), gaps, strict=True)
    ]
    return [at.mark("broken ring", strokes, _enclosed(np.vstack(strokes)))]


def _crossing_rings(at: Attempt) -> list[Mark]:
    at = replace(at, radius=max(at.radius, 16))
    beside = replace(at, centre=at.centre + at.radius * heading(at.rng.uniform(0, 7)), pen=at.other_pen)
    pair = _ring(at, "crossing ring") + _ring(beside, "crossing ring")
    return [replace(mark, allowed=pair[0].allowed | pair[1].allowed) for mark in pair]


def _nested_rings(at: Attempt) -> list[Mark]:
    outer = replace(at, radius=max(at.radius, 34), pen=max(at.pen, at.other_pen))
    inner = replace(at, radius=outer.radius * at.rng.uniform(0.25, 0.35), pen=min(at.pen, at.other_pen))
    return _ring(inner, "nested ring") + _ring(outer, "nested ring")


def _scar(at: Attempt) -> list[Mark]:
    along = np.linspace(-1, 1, 60)
    across = at.rng.uniform(0, 0.16) * np.sin(along * at.rng.uniform(1, 3.5) + at.rng.uniform(0, 7))
    line = shapes.turned(np.column_stack([along, across]), at.rng.uniform(0, np.pi)) * 1.4 * at.radius
    return [at.mark("scar", [by_hand(at.rng, at.centre + line)])]


def _cross(at: Attempt) -> list[Mark]:
    angles = at.rng.uniform(0, np.pi) + np.array([0, at.rng.uniform(1.2, 1.9)])
    arms = [np.outer(at.rng.uniform(8, 16, 2) * (-1, 1), heading(angle)) for angle in angles]
    return [at.mark("cross", [by_hand(at.rng, at.centre + arm) for arm in arms])]


def _dot(at: Attempt) -> list[Mark]:
    dab = np.array([at.centre, at.centre + at.rng.uniform(0.3, 1.5) * heading(at.rng.uniform(0, 7))])
    return [replace(at, width_mm=at.width_mm + at.rng.uniform(2.5, 4)).mark("dot", [dab])]


def _dotted_ring(at: Attempt) -> list[Mark]:
    line = _loop(replace(at, radius=max(at.radius, 18)), 1)
    pitch, dash = at.rng.uniform(at.width_mm + 6, 28), at.rng.uniform(1, 4)
    count = max(6, round(len(line) * STEP_MM / pitch))
    starts = ((np.arange(count) + at.rng.uniform(0, 0.3, count)) / count * len(line)).astype(int)
    dots = [line[start : start + int(dash / STEP_MM) + 1] for start in starts]
    return [at.mark("dotted ring", dots, _enclosed(line))]


def _brackets(at: Attempt) -> list[Mark]:
    line, drawn = _loop(replace(at, radius=max(at.radius, 18)), 1), at.rng.uniform(0.22, 0.38, 2)
    bows = [half[: int(share * len(line))] for half, share in zip(np.array_split(line, 2), drawn, strict=True)]
    return [at.mark("brackets", bows, _enclosed(np.vstack(bows)))]


def _box(at: Attempt) -> list[Mark]:
    half = max(at.radius, 18) * np.array([1, at.rng.uniform(0.5, 1)])
    corners = at.centre + shapes.turned(half * [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], at.rng.uniform(0, 7))
    sides = [
        by_hand(at.rng, start + np.outer((0, 1) + at.rng.uniform(-0.08, 0.08, 2), end - start))
        for start, end in pairwise(corners)
    ]
    return [at.mark("box", sides, shapely.Polygon(corners).buffer(-1))]


def _hatching(at: Attempt) -> list[Mark]:
    """A zigzag, or loose lines side by side."""
    count, half = int(at.rng.integers(5, 12)), max(at.radius, 16) * at.rng.uniform(0.6, 1)
    along = (np.arange(count) - count / 2) * at.rng.uniform(at.width_mm + 2, max(at.width_mm + 3, min(0.6 * half, 14)))
    ends = np.column_stack([along, half * (-1) ** np.arange(count) * at.rng.uniform(0.85, 1, count)])
    lines = [ends] if at.rng.random() < 0.6 else list(np.stack([ends, ends * (1, -1)], 1))
    angle = at.rng.uniform(0, 7)
    strokes = [by_hand(at.rng, at.centre + shapes.turned(line, angle)) for line in lines]
    return [at.mark("hatching", strokes, shapely.multipoints(np.vstack(strokes)).convex_hull)]


def _sticker(at: Attempt) -> list[Mark]:
    return [replace(at, width_mm=at.rng.uniform(8, 25)).mark("sticker", [at.centre + [(0, 0), (0.1, 0)]])]


def _lobe(at: Attempt) -> list[Mark]:
    """A ring, enlarged by a bow that starts and ends on it."""
    at = replace(at, radius=max(at.radius, 20))
    (ring,) = _ring(at)
    line = ring.strokes[0]
    ends = line[int(0.25 * len(line))], line[int(0.5 * len(line))]
    bulge = at.rng.uniform(0.7, 1.1)
    bows = (shapes.arc(*ends, side * bulge) for side in (-1, 1))
    bow = by_hand(at.rng, max(bows, key=lambda points: np.linalg.norm(points[40] - at.centre)))
    return [ring, at.mark("lobe", [bow], _enclosed(bow) - ring.zone)]


def _edge(at: Attempt, kind: str = "edge") -> list[Mark]:
    """A bow from rim to rim. It may be drawn in two halves that end at a hole or a ring on its way."""
    rng, rim = at.rng, at.outline.exterior
    first = rng.uniform(0, rim.length)
    stations = np.array([first, first + 70 + at.radius * rng.uniform(3, 7)]) % rim.length
    start, end = shapely.get_coordinates(shapely.line_interpolate_point(rim, stations))
    bow = by_hand(rng, shapes.arc(start, end, rng.uniform(0.15, 0.5) * (1 if rim.is_ccw else -1), rng.normal(0, 0.2)))
    bow += np.linspace(start - bow[0], end - bow[-1], len(bow))
    depth = shapely.distance(shapely.points(bow[::8]), rim) * shapely.contains_xy(at.outline, *bow[::8].T)
    from_end = np.minimum(np.arange(len(depth)), np.arange(len(depth))[::-1]) * 8 * STEP_MM
    if (depth < np.minimum(0.5 * from_end - 2, CLEARANCE_MM)).any():  # it grazes or leaves the rim
        return []
    ink = shapely.LineString(bow).buffer(0.2)
    pieces = sorted(shapely.get_parts(at.outline - ink), key=lambda piece: piece.area)
    if len(pieces) != 2 or not 600 < pieces[0].area < at.outline.area / 8:
        return []
    short = rng.uniform(0, SHORTFALL_MM, 2) * (rng.random(2) < 0.5)
    drawn = bow[int(short[0] / STEP_MM) : len(bow) - int(short[1] / STEP_MM)]
    strokes, companions, middle = [drawn], [], drawn[len(drawn) // 2]
    if kind != "edge":
        if kind == "line to hole":
            at.holes.append(obstacle := shapes.hole(rng, middle, rng.uniform(14, 30)))
        else:
            companions = _ring(replace(at, centre=middle, radius=rng.uniform(13, 22)))
            obstacle = companions[0].zone
        hidden = np.flatnonzero(shapely.contains_xy(obstacle.buffer(rng.uniform(0, 4)), *drawn.T))
        strokes = [drawn[: hidden[0]], drawn[hidden[-1] + 1 :]]
        if obstacle.distance(rim) < CLEARANCE_MM or min(map(len, strokes)) * STEP_MM < 25:
            return []
    # Where the line stops short, any way on to the rim is a fair reading.
    open_ends = shapely.union_all(shapely.buffer(shapely.points(drawn[[0, -1]]), 1.2 * short))
    mark = at.mark(kind, strokes, pieces[0] - open_ends)
    zone = mark.zone - shapely.union_all([shapely.Polygon(), *at.holes])
    return [*companions, replace(mark, zone=zone, allowed=mark.zone | open_ends)]


_FROM_RIM: dict[str, Callable[[Attempt], list[Mark]]] = {
    "line to mark": lambda at: _edge(at, "line to mark"),
    "line to hole": lambda at: _edge(at, "line to hole"),
    "edge": _edge,
}
_DRAW = _FROM_RIM | {
    "nested ring": _nested_rings,
    "crossing ring": _crossing_rings,
    "lobe": _lobe,
    "broken ring": _broken_ring,
    "open ring": _open_ring,
    "ring": _ring,
    "scar": _scar,
    "cross": _cross,
    "dot": _dot,
}
KINDS = tuple(_DRAW)  # those that need most room come first
_HABITS = {"dotted ring": _dotted_ring, "brackets": _brackets, "box": _box, "hatching": _hatching, "sticker": _sticker}
HABITS = tuple(_HABITS)  # rarer kinds, which are drawn only when they are asked for


def lay_out(
    rng: Rng,
    outline: shapely.Polygon,
    kinds: Sequence[str],
    hole_sizes: Sequence[float],
    pens: int,
    pen_mm: tuple[float, float],
) -> tuple[list[Mark], list[shapely.Polygon]]:
    """Marks and holes, clear of each other. What finds no room is left out."""
    marks: list[Mark] = []
    holes: list[shapely.Polygon] = []
    inland, (low, high) = outline.buffer(-CLEARANCE_MM), np.reshape(outline.bounds, (2, 2))
    shapely.prepare([outline, inland])
    taken: list[shapely.Geometry] = []

    def is_free(shape: shapely.Geometry, from_rim: bool = False) -> bool:
        return (from_rim or inland.contains(shape)) and not shapely.dwithin(shape, taken, CLEARANCE_MM).any()

    for diameter in hole_sizes:
        candidates = (shapes.hole(rng, rng.uniform(low, high), diameter) for _ in range(200))
        if hole := next(filter(is_free, candidates), None):
            holes.append(hole)
            taken.append(hole)
    largest = np.clip(np.sqrt(outline.area / max(len(kinds), 8)) / 4, 14, 95)
    for index, kind in enumerate(sorted(kinds, key=(KINDS + HABITS).index)):
        for tries in range(400):
            centre, radius = rng.uniform(low, high), 11 * (largest / 11) ** (rng.random() * (1 - tries / 400))
            if kind not in _FROM_RIM and not is_free(shapely.Point(centre).buffer(5, 2)):
                continue
            at = Attempt(rng, outline, centre, radius, index % pens + 1, (index + 1) % pens + 1, rng.uniform(*pen_mm))
            drawn = (_DRAW | _HABITS)[kind](at)
            extent = shapely.union_all([*(mark.allowed for mark in drawn), *at.holes]).simplify(0.5)
            if drawn and is_free(extent, kind in _FROM_RIM):
                marks += drawn
                holes += at.holes
                taken.append(extent)
                break
    return marks, holes
