"""The picture of a hide on a table: materials, ink, light and camera."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ladi_ros.hide import BACKGROUND, FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.simulation import shapes
from ladi_ros.simulation.canvas import TILE, Canvas, blend, tiles
from ladi_ros.simulation.looks import Colour, Look
from ladi_ros.simulation.marks import Mark
from ladi_ros.simulation.shapes import Rng

PATTERN = TILE + 64
RIM_SHARE = 0.025  # of the picture's shorter side: half floor, half frame


def paint(
    rng: Rng, canvas: Canvas, look: Look, leather: shapely.Geometry, marks: Sequence[Mark]
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the class that covers most of each pixel."""
    image, mask = _table(rng, canvas, look, leather)
    if not leather.is_empty:
        cover = canvas.fill(leather)
        mask[cover > 127] = LEATHER
        surface = _leather(rng, canvas, look)
        for mark in marks:
            _draw(rng, canvas, look, mark, surface, mask)
        _add_glare(rng, canvas, look, surface)
        cv2.copyTo(surface, (cover == 255).view(np.uint8), image)
        rows, columns = np.divmod(np.flatnonzero((cover > 0) & (cover < 255)), canvas.width)
        blend(image, (rows, columns), surface[rows, columns], cover[rows, columns] / 255)
        del surface, cover
    _photograph(rng, canvas, look, image)
    return image, mask


def _material(rng: Rng, canvas: Canvas, colour: Colour, mottling: float, grain: float, grain_mm: float) -> np.ndarray:
    shade = 1 + mottling * (0.8 * canvas.clouds(rng, 220) + 0.5 * canvas.clouds(rng, 45) + 0.3 * canvas.clouds(rng, 12))
    tint = np.dstack([1 + mottling / 4 * canvas.clouds(rng, 150) for _ in colour])
    image = canvas.enlarged(shade[..., None] * tint * colour)
    white = rng.standard_normal((PATTERN, PATTERN), np.float32)
    cells = cv2.GaussianBlur(white, (0, 0), max(grain_mm / canvas.placement.mm_per_px, 0.4))
    pebbles = np.sqrt(np.abs(cells))  # plateaus between thin dark furrows
    gain = cv2.merge([1 + grain * (pebbles - pebbles.mean()) / pebbles.std()] * 3)
    for tile, part in tiles(rng, image, gain):
        tile[:] = cv2.multiply(tile, part, dtype=cv2.CV_8U)
    return image


def _scribble(rng: Rng, canvas: Canvas, length_mm: float, bend: float) -> np.ndarray:
    direction = rng.uniform(0, 7) + bend * shapes.wander(rng, 40, 5)
    return rng.uniform(0, canvas.size_mm) + np.cumsum(shapes.heading(direction), axis=0) * length_mm / 40


def _table(rng: Rng, canvas: Canvas, look: Look, leather: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    image = _material(rng, canvas, look.table, look.mottling * 0.7, look.grain * 0.6, 0.4)
    for _ in range(look.stains):
        pixels, cover, _ = canvas.stroke(_scribble(rng, canvas, rng.uniform(8, 50), 0.4), rng.uniform(*look.pen_mm))
        blend(image, pixels, look.pens[rng.integers(len(look.pens))], cover * rng.uniform(0.3, 0.9))
    lift = rng.uniform(0.5, 1.5) * shapes.heading(rng.uniform(0, 7))
    for ring in shapely.get_rings(shapely.get_parts(leather)):  # the rim curls up here and there, and casts a shadow
        pixels, distance, along = canvas.near(shapely.get_coordinates(ring) + lift, 4)
        curl = np.interp(along, np.linspace(0, 1, 200), 0.6 + 0.3 * shapes.wander(rng, 200, 3)).clip(0, 1)
        blend(image, pixels, (0, 0, 0), look.shadows * curl * np.exp(-((distance / 2) ** 2)))
    mask = np.full(image.shape[:2], WORKBENCH, np.uint8)
    if look.frame is not None:
        rim = max(round(RIM_SHARE * min(mask.shape)), 2)
        for depth, colour in ((rim, look.frame), (rim // 2, look.floor)):
            for side in (np.s_[:depth], np.s_[-depth:], np.s_[:, :depth], np.s_[:, -depth:]):
                image[side], mask[side] = colour, BACKGROUND
    return image, mask


def _leather(rng: Rng, canvas: Canvas, look: Look) -> np.ndarray:
    image = _material(rng, canvas, look.leather, look.mottling, look.grain, look.grain_mm)
    for _ in range(int(4 + 6e-6 * canvas.size_mm.prod())):  # a crease is a dark valley beside a lit ridge
        line, width = _scribble(rng, canvas, rng.uniform(60, 400), 0.15), rng.uniform(0.8, 3)
        depth, beside = look.creases * rng.uniform(0.3, 1), 1.5 * width * shapes.heading(rng.uniform(0, 7))
        for offset, strength in ((0, depth), (beside, -depth / 2)):
            pixels, distance, along = canvas.near(line + offset, 2 * width)
            blend(image, pixels, (0, 0, 0), strength * np.sin(np.pi * along) * np.exp(-((distance / width) ** 2)))
    return image


def _draw(rng: Rng, canvas: Canvas, look: Look, mark: Mark, image: np.ndarray, mask: np.ndarray) -> None:
    for line in mark.strokes:
        pixels, cover, along = canvas.stroke(line, mark.width_mm)
        pressure = np.clip(1.15 + 0.55 * shapes.wander(rng, len(line), 25), 0, 1)
        opacity = look.faintest + (1 - look.faintest) * np.interp(along, np.linspace(0, 1, len(line)), pressure)
        blend(image, pixels, look.pens[mark.pen - 1], cover * opacity * rng.uniform(0.88, 1, len(cover)))
        mask[pixels] = np.where((cover >= 0.5) & (mask[pixels] >= LEATHER), FIRST_PEN + mark.pen - 1, mask[pixels])


def _band(rng: Rng, canvas: Canvas, width: float) -> np.ndarray:
    """A soft, wavy stripe across the coarse grid, from 0 to 1."""
    x, y = canvas.coarse_grid()
    across = np.dstack([x, y]) @ shapes.heading(rng.uniform(0, 7)) + rng.uniform(-0.5, 0.5)
    return np.exp(-(((across + 0.03 * canvas.clouds(rng, 300)) / width) ** 2))


def _add_glare(rng: Rng, canvas: Canvas, look: Look, image: np.ndarray) -> None:
    stripes = np.maximum(_band(rng, canvas, rng.uniform(0.03, 0.1)), 0.6 * _band(rng, canvas, 0.2))
    sheen = look.glare * stripes * (0.7 + 0.15 * canvas.clouds(rng, 60) + 0.1 * canvas.clouds(rng, 10)).clip(0, 1)
    glare = canvas.enlarged(sheen)
    facets = cv2.GaussianBlur(rng.standard_normal((PATTERN, PATTERN), np.float32), (0, 0), 1)
    for tile, part in tiles(rng, glare, 1 + 0.3 * facets / facets.std()):  # the grain makes it sparkle
        tile[:] = cv2.multiply(tile, part, dtype=cv2.CV_8U)
    cv2.add(image, cv2.merge([glare] * 3), image)


def _photograph(rng: Rng, canvas: Canvas, look: Look, image: np.ndarray) -> None:
    x, y = canvas.coarse_grid()
    falloff = ((x - rng.uniform(-0.2, 0.2)) ** 2 + (y - rng.uniform(-0.2, 0.2)) ** 2) / 2
    light = 1 - look.uneven_light * (falloff + 0.08 * canvas.clouds(rng, 500))
    light *= 1 - look.shadows / 2 * _band(rng, canvas, 0.12)  # the gantry's
    cv2.multiply(image, canvas.enlarged(np.dstack([200 * light] * 3)), image, 1 / 200)
    right = image[:, canvas.width // 2 :]
    right[:] = cv2.convertScaleAbs(right, alpha=1 + look.seam)
    if look.blur_px:
        cv2.GaussianBlur(image, (0, 0), look.blur_px, image)
    noise = np.rint(look.noise * rng.standard_normal((PATTERN, PATTERN, 3), np.float32)).astype(np.int16)
    for tile, part in tiles(rng, image, noise):
        tile[:] = cv2.add(tile, part, dtype=cv2.CV_8U)
