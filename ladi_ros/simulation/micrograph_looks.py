"""How a finish, a lamp and a microscope make grain look, whatever its species."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np


def _between(low: float, high: float) -> Any:
    return field(metadata={"range": (low, high)})


@dataclass(frozen=True)
class Look:
    """Each range is that of plain grain under a ring light. Darkenings are in natural logarithms of brightness."""

    length: float = _between(1, 1.6)  # of a mouth, over its width
    slant: float = _between(0, 0.5)  # 1: the floor rises from the head of the mouth to the surface at its tail
    reach: float = _between(1.3, 2.2)  # the radii over which it rises
    depth: float = _between(0.15, 0.5)  # over the mouth's diameter
    wall: float = _between(0.15, 0.7)  # the share of the radius that slopes
    lip: float = _between(0, 0.25)  # the raised edge, over the depth
    ragged: float = _between(0.02, 0.13)  # how far the edge strays, over the radius
    floor_dark: float = _between(0.25, 0.8)
    rim_dark: float = _between(0, 0.4)
    debris: float = _between(0, 0.4)  # how unevenly a pore is darkened
    fibres: float = _between(0, 0.12)  # this and the next two are typical slopes of the surface
    pebbles: float = _between(0, 0.06)
    swell: float = _between(0, 0.08)
    creases: float = _between(0, 0.2)  # darkening
    furrows: float = _between(0, 0.05)  # darkening along groups of pores
    mottle: float = _between(0.01, 0.06)
    speckle: float = _between(0, 0.04)
    flecks: float = _between(0, 0.4)  # spots of pigment, over the pores' darkening
    stains: float = _between(0, 0.15)
    side_light: float = _between(0, 0.2)  # the share of the light that comes from one side
    elevation_deg: float = _between(25, 60)
    gloss: float = _between(0, 0.05)
    haze_um: float = _between(0, 4)  # how far light spreads within the leather
    blur_um: float = _between(2, 6)
    level: float = _between(110, 190)  # the surface's grey value
    contrast: float = _between(0.7, 1.2)
    noise: float = _between(0.5, 4)  # grey values


LOOKS: dict[str, dict[str, tuple[float, float]]] = {
    "plain": {},
    "side-lit": {"side_light": (0.45, 0.9), "floor_dark": (0, 0.25), "rim_dark": (0, 0.15), "wall": (0.35, 1)},
    "slanted": {
        "length": (1.1, 2.2),
        "slant": (0.7, 1),
        "floor_dark": (0.05, 0.4),
        "rim_dark": (0.25, 0.7),
        "haze_um": (2, 9),
        "mottle": (0.02, 0.08),
    },
    "translucent": {
        "slant": (0.9, 1),
        "reach": (0.9, 1.8),
        "depth": (0.05, 0.3),
        "floor_dark": (-0.05, 0.15),
        "rim_dark": (0.25, 0.7),
        "creases": (0, 0.08),
        "haze_um": (4, 10),
        "mottle": (0.03, 0.09),
    },
    "slits": {
        "length": (2, 4.2),
        "slant": (0.3, 0.9),
        "floor_dark": (0.15, 0.6),
        "furrows": (0, 0.25),
        "creases": (0.05, 0.35),
    },
    "rough": {"fibres": (0.1, 0.4), "pebbles": (0.05, 0.35), "speckle": (0.04, 0.16), "stains": (0, 0.4)},
    "creased": {"creases": (0.2, 0.6), "furrows": (0, 0.4), "ragged": (0.08, 0.2), "debris": (0.2, 0.6)},
    "dark": {
        "level": (35, 100),
        "side_light": (0.4, 0.9),
        "floor_dark": (0, 0.4),
        "rim_dark": (0, 0.15),
        "wall": (0.4, 1),
        "depth": (0.3, 0.6),
        "gloss": (0.05, 0.45),
        "pebbles": (0.04, 0.25),
        "fibres": (0.02, 0.12),
        "swell": (0.03, 0.16),
    },
    "soft": {"haze_um": (5, 12), "blur_um": (4, 9), "mottle": (0.04, 0.1), "noise": (0.5, 2)},
    "pale": {"level": (185, 230), "contrast": (0.25, 0.6), "haze_um": (2, 8), "noise": (0.5, 2.5)},
}


def draw_look(names: Sequence[str], rng: np.random.Generator) -> Look:
    """A look that has all these qualities. Where two set the same range, the later holds."""
    ranges = {one.name: one.metadata["range"] for one in fields(Look)}
    for name in names:
        ranges |= LOOKS[name]
    return Look(**{name: rng.uniform(*limits) for name, limits in ranges.items()})
