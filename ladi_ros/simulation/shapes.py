"""Random curves in millimetres: hides, holes, and what a hand draws."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

Rng = np.random.Generator
STEP_MM = 0.5  # between the points of a drawn line


def wander(rng: Rng, count: int, smoothness: float) -> np.ndarray:
    """Periodic noise of unit variance that changes over about `smoothness` samples."""
    white = rng.standard_normal(count)
    return gaussian_filter1d(white, smoothness, mode="wrap") * np.sqrt(2 * np.sqrt(np.pi) * smoothness)


def heading(angle: float | np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def turned(points: np.ndarray, angle: float) -> np.ndarray:
    return points @ np.array([heading(angle), heading(angle + np.pi / 2)])


def resampled(points: np.ndarray, step: float) -> np.ndarray:
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    stations = np.linspace(0, along[-1], int(along[-1] / step) + 2)
    return np.column_stack([np.interp(stations, along, axis) for axis in points.T])


def by_hand(rng: Rng, points: np.ndarray) -> np.ndarray:
    """The same line with the sway of an arm and the tremor of a hand."""
    points = resampled(points, STEP_MM)
    sway = [0.5 * wander(rng, len(points), 30) + 0.1 * wander(rng, len(points), 5) for _ in "xy"]
    return points + np.column_stack(sway)


def largest(geometry: shapely.Geometry) -> shapely.Polygon:
    """The biggest part, with its holes filled."""
    return shapely.Polygon(max(shapely.get_parts(geometry), key=lambda part: part.area).exterior)


def hide_outline(rng: Rng, bounds: tuple[float, float, float, float]) -> shapely.Polygon:
    """A body with four shanks, a neck, a tail and a ragged rim, stretched to fill the bounds."""
    angle = np.linspace(0, 2 * np.pi, 1500, endpoint=False)
    radius = (np.abs(np.cos(angle)) ** 3 + np.abs(np.sin(angle)) ** 3) ** (-1 / 3)
    shanks = [(at, 0.22, 0.09) for at in (0.8, 2.35, 3.95, 5.5)]
    for at, length, width in [*shanks, (0, 0.16, 0.25), (np.pi, 0.08, 0.07)]:
        away = (angle - at - rng.normal(0, 0.07) + np.pi) % (2 * np.pi) - np.pi
        radius += length * rng.uniform(0.5, 1.4) * np.exp(-0.5 * np.abs(away / (width * rng.uniform(0.8, 1.3))) ** 2.5)
    radius += sum(depth * wander(rng, len(angle), span) for depth, span in ((0.03, 50), (0.014, 12), (0.003, 3)))
    points = radius[:, None] * heading(angle + 0.35 * (radius - 1) * wander(rng, len(angle), 60).clip(-1, 1))
    points = turned(points, rng.normal(0, 0.12) + np.pi * rng.integers(2))
    low, high = np.reshape(bounds, (2, 2))
    points = low + (points - points.min(0)) / np.ptp(points, axis=0) * (high - low)
    return largest(shapely.Polygon(points).buffer(0).buffer(3).buffer(-6).buffer(3)).simplify(0.02)


def frayed(rng: Rng, shape: shapely.Polygon, depth_mm: float) -> shapely.Polygon:
    """The same shape with stretches of its rim torn, and shreds that stick out."""
    if not depth_mm:
        return shape
    points = resampled(shapely.get_coordinates(shape.exterior), 1)[:-1]
    torn = depth_mm * np.clip(0.5 + wander(rng, len(points), 40), 0, 2)[:, None]
    points += torn * np.column_stack([wander(rng, len(points), 1.5) ** 3 / 3 for _ in "xy"]).clip(-4, 4)
    return largest(shapely.Polygon(points).buffer(0.3, 2))


def oval(rng: Rng, radius: float, turns: np.ndarray, drift: float = 0.0) -> np.ndarray:
    """A lumpy oval about the origin, at most about `radius` long, that widens by `drift` with each turn."""
    angle = 2 * np.pi * turns
    lumps = sum(rng.uniform(0, 0.2 / order) * np.cos(order * angle + rng.uniform(0, 7)) for order in (2, 3, 4))
    points = (radius * (1 + lumps + drift * turns))[:, None] * heading(angle * rng.choice([-1, 1]) + rng.uniform(0, 7))
    return turned(points * (1, rng.uniform(0.6, 1)), rng.uniform(0, np.pi))


def hole(rng: Rng, centre: np.ndarray, diameter: float) -> shapely.Polygon:
    """A hole with the area of a circle of that diameter."""
    points = oval(rng, 1, np.linspace(0, 1, 64, endpoint=False))
    return shapely.Polygon(centre + points * diameter / 2 * np.sqrt(np.pi / shapely.Polygon(points).area))


def tear(rng: Rng, centre: np.ndarray, length: float) -> shapely.Polygon:
    """A hole with corners, from a round one to a slit."""
    count = rng.integers(4, 11)
    angles = 2 * np.pi * (np.arange(count) + rng.uniform(0, 0.8, count)) / count
    points = heading(angles) * rng.uniform(0.35, 1, (count, 1)) * (1, rng.uniform(0.15, 1)) * length / 2
    return largest(shapely.Polygon(centre + turned(points, rng.uniform(0, 7))).buffer(0.3, 2))


def arc(start: np.ndarray, end: np.ndarray, bulge: float, skew: float = 0.0) -> np.ndarray:
    """A bow from start to end whose height, to the left, is `bulge` times its chord."""
    angle = np.linspace(0, np.pi, 80)[:, None]
    along, chord = (1 - np.cos(angle)) / 4 + angle / np.pi / 2, end - start
    return start + along * chord + bulge * np.sin(angle) * (1 + skew * np.cos(angle)) * (-chord[1], chord[0])
