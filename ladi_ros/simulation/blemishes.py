"""Defects that nobody marked."""

from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.simulation import shapes
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.inks import Medium, Pen, draw
from ladi_ros.simulation.looks import Colour
from ladi_ros.simulation.shapes import Rng
from ladi_ros.simulation.surface import Surface

CLEARANCE_MM = 25


@dataclass(frozen=True)
class Kind:
    length_mm: tuple[float, float]
    width_mm: tuple[float, float]
    tone: tuple[float, float]  # its brightness over the leather's
    lip: float  # the same for its lit side
    medium: Medium


KINDS = {
    "cut": Kind((10, 30), (0.15, 0.5), (0.25, 0.6), 1.3, Medium(swell=0.3, skips=0.15)),
    "poke": Kind((1, 4), (2.5, 6), (0.4, 0.7), 1.8, Medium(soft_mm=1, ragged=0.25)),
    "pinhole": Kind((0.1, 0.5), (0.8, 2), (0.3, 0.7), 1.2, Medium(soft_mm=0.4, ragged=0.2)),
    "scuff": Kind((10, 40), (1.5, 5), (1.2, 1.7), 1.0, Medium(soft_mm=1, ragged=0.3, swell=0.3, speckle=0.5)),
    "glue": Kind((1, 15), (4, 10), (0.8, 0.95), 1.5, Medium(body=1, soft_mm=0.5, swell=0.2)),
    "fold": Kind((20, 35), (4, 7), (0.6, 0.8), 1.3, Medium(dye=True, soft_mm=4, swell=0.2)),
}


@dataclass(frozen=True, eq=False)
class Blemish:
    kind: str
    line: np.ndarray
    width_mm: float

    @property
    def shape(self) -> shapely.Polygon:
        return shapely.LineString(self.line).buffer(max(self.width_mm / 2, 0.5))


def scatter(rng: Rng, leather: shapely.Geometry, taken: list[shapely.Geometry], count: int) -> list[Blemish]:
    """Each kind in turn, well inside `leather` and clear of what is `taken`. What finds no room is left out."""
    found, (low, high) = [], np.reshape(leather.bounds, (2, 2))
    for name in (list(KINDS) * count)[:count]:
        kind, room = (
            KINDS[name],
            shapely.difference(leather, shapely.union_all([shapely.Polygon(), *taken])).buffer(-CLEARANCE_MM, 2),
        )
        way = rng.uniform(*kind.length_mm) * shapes.heading(rng.uniform(0, 7))
        lines = (shapes.arc(start, start + way, rng.normal(0, 0.04)) for start in rng.uniform(low, high, (100, 2)))
        if (line := next((line for line in lines if room.contains(shapely.LineString(line))), None)) is not None:
            found.append(Blemish(name, line, rng.uniform(*kind.width_mm)))
            taken = [*taken, found[-1].shape]
    return found


def inflict(rng: Rng, canvas: Canvas, surface: Surface, leather: Colour, blemish: Blemish) -> None:
    kind, width = KINDS[blemish.kind], blemish.width_mm
    beside = (0.5 * width + 0.3) * shapes.heading(rng.uniform(0, 7))
    for tone, share, line in ((rng.uniform(*kind.tone), 1, blemish.line), (kind.lip, 0.3, blemish.line + beside)):
        if tone != 1:
            blue, green, red = np.minimum(np.multiply(leather, tone), 255).tolist()
            draw(rng, canvas, surface, leather, Pen((blue, green, red), kind.medium, share * width), line)
