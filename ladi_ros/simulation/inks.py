"""What pens, chalk and stickers leave on leather."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.simulation import noise, shapes
from ladi_ros.simulation.canvas import Canvas, Pixels, blend
from ladi_ros.simulation.looks import Colour
from ladi_ros.simulation.shapes import Rng
from ladi_ros.simulation.surface import EVEN, Surface

PATTERN_PX = 64


@dataclass(frozen=True)
class Medium:
    dye: bool = False  # it darkens the leather's colour, where a pigment covers it
    body: float = 0.0  # from 0 to 1: how far it fills the grain and dulls the sheen
    soft_mm: float = 0.0  # over which its edge fades
    ragged: float = 0.0  # of its edge, in half widths
    swell: float = 0.0  # relative change of its width along the line
    speckle: float = 0.0  # the share that stays bare, in specks
    skips: float = 0.0  # the same, in stretches
    smear: float = 0.0  # the opacity of what is rubbed beside the line


MEDIA = {
    "pigment": Medium(body=0.5),
    "dye": Medium(dye=True, soft_mm=0.4, ragged=0.12, swell=0.15),
    "chalk": Medium(body=0.7, ragged=0.15, speckle=0.45),
    "dry": Medium(body=0.3, speckle=0.1, skips=0.35),
    "smeared": Medium(body=0.3, soft_mm=1.8, smear=0.25),
    "dab": Medium(dye=True, soft_mm=1.2, ragged=0.3, swell=0.35, smear=0.15),
    "sticker": Medium(body=1.0),
}


@dataclass(frozen=True)
class Pen:
    colour: Colour  # as it shows on the leather at full strength; a dye cannot be brighter than the leather
    medium: Medium
    width_mm: float
    faintest: float = 1.0  # the opacity of its faint stretches


def draw(
    rng: Rng, canvas: Canvas, surface: Surface, leather: Colour, pen: Pen, line: np.ndarray
) -> tuple[Pixels, np.ndarray]:
    """Draw along a line of points in mm. Returns the pixels around it, and how far each lies inside its edge, in mm."""
    medium, mm, half = pen.medium, canvas.placement.mm_per_px, pen.width_mm / 2
    reach = half * (1 + 2 * medium.swell + 2 * medium.ragged) + medium.soft_mm + 4 * bool(medium.smear)
    pixels, distance, along = canvas.near(line, reach, 0.5)
    length = float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())

    def on_the_way(span_mm: float) -> np.ndarray:
        knots = shapes.wander(rng, int(3 * length / span_mm) + 12, 1.5)
        return np.interp(along * 3 * length / span_mm, np.arange(len(knots)), knots)

    def specks(span_mm: float) -> np.ndarray:
        pattern = noise.noise(rng, (PATTERN_PX, PATTERN_PX), max(span_mm / mm, 1))
        return pattern[pixels[0] % PATTERN_PX, pixels[1] % PATTERN_PX]

    width = np.ones(len(distance))
    if medium.swell:  # a felt tip also tapers as it lands and lifts
        taper = np.minimum(np.minimum(along, 1 - along) * length / 8, 1) if length > 4 * half else 1
        width = np.clip(1 + medium.swell * (on_the_way(14) + 2 * taper - 2), 0.35, 1.8)
    if medium.ragged:
        width += medium.ragged * specks(max(1.2, half)).clip(-2, 2)
    inside = half * width - distance
    opacity = np.clip(0.5 + inside / np.hypot(mm, medium.soft_mm), 0, 1)
    if medium.smear:
        opacity = np.maximum(opacity, medium.smear * np.clip((1 + inside / 4) * (0.8 + 0.4 * specks(8)), 0, 1))
    opacity *= pen.faintest + (1 - pen.faintest) * np.clip(1.15 + 0.55 * on_the_way(25), 0, 1)
    if medium.speckle:
        opacity *= np.clip(0.5 + 0.8 * (specks(rng.uniform(0.5, 1.2)) + 3 * (0.5 - medium.speckle)), 0, 1)
    if medium.skips:
        opacity *= np.clip(0.6 + 0.45 * (on_the_way(rng.uniform(3, 10)) + 3 * (0.5 - medium.skips)), 0.3, 1)
    opacity *= rng.uniform(0.9, 1, len(opacity))
    colour = np.array(pen.colour, np.float32)
    if medium.dye:
        colour = surface.colour[pixels] * np.minimum(colour / np.maximum(leather, 1), 1)
    blend(surface.colour, pixels, colour, opacity)
    blend(surface.shade[..., None], pixels, (EVEN,), medium.body * opacity)
    blend(surface.sheen[..., None], pixels, (0,), medium.body * opacity)
    return pixels, inside
