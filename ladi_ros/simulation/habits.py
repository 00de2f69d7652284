"""The many ways in which a hand marks an area without closing a line around it, and what only looks so."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ladi_ros.simulation.shapes import Rng, heading, resampled, turned, wander

NO_AREA = np.empty((0, 2))


@dataclass(frozen=True)
class Drawing:
    """Points in mm, about the origin."""

    strokes: list[np.ndarray]
    area: np.ndarray  # the convex hull of these is given up
    fair: np.ndarray  # and that of these may be


def between(rng: Rng, low: float, high: float) -> float:
    """Small values are as common as large ones."""
    return float(low * (high / low) ** rng.random())


def _figure(rng: Rng, radius: float, flattest: float = 0.45) -> np.ndarray:
    """A lumpy oval, with a point every millimetre. It starts at one end of its long axis."""
    angle = np.linspace(0, 2 * np.pi, 100)
    lumps = sum(rng.uniform(0, 0.25 / order) * np.cos(order * angle + rng.uniform(0, 7)) for order in (2, 3, 4))
    return resampled(
        (radius * np.add(1, lumps * rng.random() ** 0.5))[:, None] * heading(angle) * (1, rng.uniform(flattest, 1)), 1
    )


def _stretch(line: np.ndarray, start: float, share: float) -> np.ndarray:
    return np.roll(line, -int(start * len(line)), 0)[: max(2, int(share * len(line)))]


def _dotted_ring(rng: Rng) -> Drawing:
    few = rng.random() < 0.6  # those are the hardest to read
    line = _figure(rng, between(rng, 13, 55) if few else between(rng, 11, 170))
    count = max(int(rng.integers(5, 10)), len(line) // 48) if few else max(5, round(len(line) / between(rng, 6, 48)))
    starts = rng.random() + (np.arange(count) + rng.uniform(0, rng.uniform(0, 0.5), count)) / count
    dash = rng.uniform(0, 0.65) / count if rng.random() < (0.1 if few else 0.4) else rng.uniform(0, 4) / len(line)
    seen = rng.permutation(starts)[: max(5, round(count * min(rng.uniform(0.65, 1.4), 1)))]
    return Drawing(
        [_stretch(line, start, dash) + rng.normal(0, len(line) / count / 40, 2) for start in seen], line, line
    )


def _broken_ring(rng: Rng) -> Drawing:
    line, count = _figure(rng, between(rng, 9, 170)), int(rng.choice([1, 1, 2, 3, 3, 4, 5, 6]))
    inked = min(rng.uniform(0.58 if count < 3 else 0.42, 1.1), 1)
    shares = inked * rng.dirichlet(np.full(count, 12))
    starts = rng.random() + np.cumsum(shares + (1 - inked) * rng.dirichlet(np.full(count, 8))) - shares
    strokes = [_stretch(line, start, share) for start, share in zip(starts, shares, strict=True)]
    area = line if count > 2 else np.vstack(strokes)
    if rng.random() < 0.2:  # a tail
        strokes.append(strokes[0][-1] + np.outer([0, between(rng, 8, 70)], heading(rng.uniform(0, 7))))
    return Drawing(strokes, area, line)


def _brackets(rng: Rng) -> Drawing:
    line, share = _figure(rng, between(rng, 12, 110), 0.55), rng.uniform(0.17, 0.4)
    start = rng.random() if rng.random() < 0.5 else -share / 2
    bows = [_stretch(line, start + half + rng.normal(0, 0.015), share * rng.uniform(0.8, 1.2)) for half in (0, 0.5)]
    if rng.random() < 0.12:  # one came out all but straight
        bows[0] += rng.uniform(0.4, 0.9) * (np.linspace(bows[0][0], bows[0][-1], len(bows[0])) - bows[0])
    elif rng.random() < 0.3:  # around something long
        way = bows[0].mean(0) - bows[1].mean(0)
        gap = float(np.hypot(*way))
        shift = way / gap * max(min(rng.uniform(1, 4.6) * len(bows[0]), 380) - gap, 0) / 2
        bows = [bows[0] + shift, bows[1] - shift]
        return Drawing(bows, np.vstack(bows), np.vstack([line + shift, line - shift]))
    return Drawing(bows, np.vstack(bows), line)


def _box(rng: Rng) -> Drawing:
    """Its sides, its corners or its two ends."""
    half = between(rng, 14, 140) * np.array([1, rng.uniform(0.35, 1)])
    corners = half * [(-1, -1), (1, -1), (1, 1), (-1, 1)] + rng.normal(0, 0.04 * half[1], (4, 2))
    ahead, behind = (np.roll(corners, by, 0) - corners for by in (-1, 1))
    arm, style = rng.uniform(0.2, 0.7) * half[1] + 3, rng.integers(3)
    if style == 0:
        strokes = [
            start + np.outer((0, 1) + rng.uniform(-0.12, 0.12, 2), way)
            for start, way in zip(corners, ahead, strict=True)
        ]
        return Drawing(strokes, corners, np.vstack(strokes))
    after, before = (corners + arm * way / np.hypot(*way.T)[:, None] for way in (ahead, behind))
    if style == 1:
        strokes = list(np.stack([before, corners, after], 1))[rng.random() < 0.15 :]
    else:
        strokes = [np.array([before[n], corners[n], corners[n - 3], after[n - 3]]) for n in (1, 3)]
    return Drawing(strokes, np.vstack(strokes), corners)


def _hatching(rng: Rng) -> Drawing:
    """A zigzag, loops or loose lines, at times crossed."""
    half, count = between(rng, 7, 90), int(between(rng, 3, 16))
    pitch, style = between(rng, 2.5, min(1.25 * half, 31)), rng.choice(["zigzag", "loose", "loops"], p=[0.5, 0.4, 0.1])
    count = min(count + 2 * (style != "loose"), int(300 / pitch))
    along = (np.arange(count) - (count - 1) / 2 + rng.normal(0, 0.1, count)) * pitch
    heights = half * np.sqrt(1 - rng.uniform(0, 0.9) * (rng.random() < 0.5) * np.linspace(-1, 1, count) ** 2)
    tops, bottoms = (np.c_[along, side * heights * rng.uniform(0.8, 1, count)] for side in (1, -1))
    if style == "loose":
        strokes = list(np.stack([tops, bottoms], 1))
    elif style == "zigzag":
        strokes = [np.where(np.arange(count)[:, None] % 2, tops, bottoms)]
    else:
        turns = np.linspace(0, count - 1, 20 * count)
        strokes = [
            np.c_[(turns - count / 2) * pitch, 0 * turns]
            + heading(2 * np.pi * turns) * (rng.uniform(0, 1.2) * pitch, half)
        ]
    slant = np.array([[1, 0], [rng.normal(0, 0.35), 1]])
    strokes = [stroke @ slant for stroke in strokes]
    if rng.random() < 0.12:
        angle = rng.uniform(0.9, 2.2)
        strokes += [turned(stroke, angle) for stroke in strokes]
    return Drawing(strokes, np.vstack(strokes), np.vstack(strokes))


def line_of(rng: Rng, length: float, bend: float) -> np.ndarray:
    """It turns by about `bend` radians from end to end."""
    count = int(length) + 2
    line = heading(np.linspace(0, bend, count) + rng.uniform(0, 0.3) * wander(rng, count + 60, 12)[:count]).cumsum(0)
    return line - line.mean(0)


def _scar(rng: Rng) -> Drawing:
    line = line_of(rng, between(rng, 12, 350), float(np.clip(rng.normal(0, 0.8), -2.3, 2.3)))
    strokes, style = [line], rng.random()
    if style < 0.12:  # dotted
        dash, gap = int(rng.integers(2, 8)), int(between(rng, 5, 35))
        strokes = [line[start : start + dash] for start in range(0, len(line) - 1, dash + gap)]
    elif style < 0.2:  # two side by side
        strokes = [line_of(rng, len(line), 0) + (0, side * between(rng, 12, 40)) for side in (-1, 1)]
    return Drawing(strokes, NO_AREA, NO_AREA)


def _cross(rng: Rng) -> Drawing:
    arms = [
        np.outer(between(rng, 6, 40) * rng.uniform(0.7, 1.3, 2) * (-1, 1), heading(turn))
        for turn in (0, rng.uniform(0.7, 1.6))
    ]
    return Drawing(arms, NO_AREA, NO_AREA)


def _dot(rng: Rng) -> Drawing:
    return Drawing([np.array([(0, 0), (rng.uniform(0, 3), 0)])], NO_AREA, NO_AREA)


def _ring(rng: Rng) -> Drawing:
    line = _figure(rng, between(rng, 4, 90))
    return Drawing([line], line, line)


SHARES: dict[Callable[[Rng], Drawing], float] = {
    _dotted_ring: 0.22,
    _broken_ring: 0.12,
    _brackets: 0.12,
    _box: 0.06,
    _hatching: 0.11,
    _scar: 0.2,
    _cross: 0.05,
    _dot: 0.07,
    _ring: 0.05,
}


def any_drawing(rng: Rng) -> Drawing:
    return list(SHARES)[rng.choice(len(SHARES), p=list(SHARES.values()))](rng)
