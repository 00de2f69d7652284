"""Leather that lies on leather: a second hide of the lot, a small piece, or a flap that is folded over."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely import affinity

from ladi_ros.simulation import shapes
from ladi_ros.simulation.looks import Look
from ladi_ros.simulation.shapes import Rng, heading


@dataclass(frozen=True)
class Layer:
    shape: shapely.Polygon
    look: Look


def two_hides(rng: Rng, outline: shapely.Polygon, look: Look) -> tuple[shapely.Polygon, Layer]:
    """The lower hide and the upper one, which together take about this outline's room."""
    low, high = np.reshape(outline.bounds, (2, 2))
    size, corner = (high - low) * rng.uniform(0.6, 0.8, 2), rng.integers(2, size=2)
    starts = (low + (high - low - size) * own for own in (corner, 1 - corner))
    lower, upper = (shapes.frayed(rng, shapes.hide_outline(rng, (*at, *(at + size))), look.frayed) for at in starts)
    return lower, Layer(upper, of_the_lot(rng, look))


def folded(rng: Rng, outline: shapely.Polygon, look: Look) -> tuple[shapely.Polygon, Layer]:
    """What still lies on the table, and the flap with its flesh side up, which may be paler."""
    way, points = heading(rng.uniform(0, 7)), shapely.get_coordinates(outline)
    fold = points[(points @ way).argmax()] - way * rng.uniform(0.08, 0.25) * np.sqrt(outline.area)
    along = way[::-1] * (-1, 1)
    flap = shapes.largest(outline & shapely.Polygon(fold + 1e4 * np.array([along, way, -along])))
    mirror = np.eye(2) - 2 * np.outer(way, way)
    turned = affinity.affine_transform(flap, [*mirror.ravel(), *(fold - mirror @ fold)])
    return shapes.largest(outline - flap.buffer(0.01)), Layer(turned, flesh_side(rng, look))


def offcut(rng: Rng, outline: shapely.Polygon, look: Look) -> tuple[shapely.Polygon, Layer]:
    """A smaller piece that lies wholly on the hide, and so leaves its outline as it is."""
    size = np.sqrt(outline.area) * rng.uniform(0.2, 0.45, 2)
    start = outline.centroid.coords[0] - size * rng.uniform(0.2, 0.8, 2)
    return outline, Layer(shapes.hide_outline(rng, (*start, *(start + size))), of_the_lot(rng, look))


def of_the_lot(rng: Rng, look: Look) -> Look:
    return _tinted(look, np.multiply(look.leather, np.exp(rng.normal(0, 0.03))))


def flesh_side(rng: Rng, look: Look) -> Look:
    flesh = _tinted(look, np.add(look.leather, max(rng.uniform(-0.1, 0.35), 0) * np.subtract(190, look.leather)))
    return replace(flesh, glare=0, embossing=0, nap=0.04)


def _tinted(look: Look, colour: np.ndarray) -> Look:
    blue, green, red = colour.round().astype(int).tolist()
    return replace(look, leather=(blue, green, red))


OVERLAPS = {"hide": two_hides, "flap": folded, "piece": offcut}
