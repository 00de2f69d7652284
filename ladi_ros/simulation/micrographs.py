"""Micrographs of grain with known pores."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.simulation.micrograph_coats import COATS, Coat, scatter, specimen_of
from ladi_ros.simulation.micrograph_grain import Canvas, lay_mouths, light_grain
from ladi_ros.simulation.micrograph_looks import LOOKS, Look, draw_look
from ladi_ros.simulation.micrograph_overlays import add_overlays


@dataclass(frozen=True)
class Micrograph:
    """All arrays have the image's height and width."""

    image: np.ndarray  # BGR, 8 bits
    labels: np.ndarray  # 0 for the surface, and a number for each pore
    away: np.ndarray  # from the nearest pore's centre, in its radii
    hidden: np.ndarray  # true where an overlay hides the leather

    @property
    def mask(self) -> np.ndarray:
        """True in pores, with a line of surface between two that touch."""
        highest = cv2.dilate(self.labels.astype(np.float32), np.ones((3, 3)))
        return (self.labels > 0) & (self.labels == highest)

    @property
    def pores(self) -> int:
        """How many have their centre in view."""
        return len(np.unique(self.labels[(self.labels > 0) & (self.away < 0.4)]))


def render_micrograph(
    species: str,
    seed: int,
    um_per_px: float = 4.0,
    size_mm: tuple[float, float] = (4.0, 3.0),
    *,
    looks: Sequence[str] = (),
    spot: int = 0,
    overlays: bool = False,
) -> Micrograph:
    """One spot on the specimen that the seed chooses, with the same pores at every scale.

    `looks` are names in LOOKS. Without any, the seed chooses one.
    """
    key = [seed, list(COATS).index(species)]
    rng = np.random.default_rng(key)
    coat = specimen_of(COATS[species], rng)
    look = draw_look(looks or [rng.choice(list(LOOKS))], rng)
    return photograph(coat, look, um_per_px, size_mm, np.random.default_rng([*key, spot + 1]), overlays)


def photograph(
    coat: Coat, look: Look, um_per_px: float, size_mm: tuple[float, float], rng: np.random.Generator, overlays: bool
) -> Micrograph:
    canvas = Canvas(np.array(size_mm) * 1000, um_per_px, rng.uniform(0, 2 * np.pi), rng)
    pores = scatter(coat, canvas.field_um, canvas.lie, look.length, rng)
    mouths = lay_mouths(pores, look, canvas)
    grey = _expose(light_grain(pores, mouths, look, canvas), look, canvas)
    grey, hidden = add_overlays(grey, rng) if overlays else (grey, np.zeros(grey.shape, bool))
    image = cv2.cvtColor(np.clip(grey, 0, 255).round().astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return Micrograph(image, mouths.pore * ((mouths.away < 1) & ~hidden), mouths.away, hidden)


def _expose(light: np.ndarray, look: Look, canvas: Canvas) -> np.ndarray:
    """Grey values, through a lens that is softer on one side and darker in the corners."""
    rng, (height, width) = canvas.rng, canvas.shape
    x, y = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    sharp, soft = canvas.blur(light, look.blur_um), canvas.blur(light, look.blur_um * rng.uniform(1, 1.8))
    light = np.maximum(sharp + (soft - sharp) * (x + 1) / 2, 1e-3) ** look.contrast
    slope_x, slope_y = rng.uniform(-0.15, 0.15, 2).tolist()
    light *= (1 + slope_x * x + slope_y * y) * (1 - rng.uniform(0, 0.15) * (x**2 + y**2))
    return np.clip(look.level * light + look.noise * rng.standard_normal(canvas.shape, np.float32), 0, 255)
