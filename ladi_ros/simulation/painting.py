"""The picture of a hide on a table: leather, ink, rim, light and camera."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ladi_ros.hide import FIRST_PEN, LEATHER
from ladi_ros.simulation import shapes
from ladi_ros.simulation.blemishes import Blemish, inflict
from ladi_ros.simulation.canvas import TILE, Canvas, blend, tiles
from ladi_ros.simulation.inks import MEDIA, Pen, draw
from ladi_ros.simulation.layers import Layer
from ladi_ros.simulation.looks import Look
from ladi_ros.simulation.marks import Mark
from ladi_ros.simulation.shapes import Rng
from ladi_ros.simulation.surface import Surface, lit_surface
from ladi_ros.simulation.table import paint_table


def paint(
    rng: Rng,
    canvas: Canvas,
    look: Look,
    leather: shapely.Geometry,
    marks: Sequence[Mark],
    blemishes: Sequence[Blemish] = (),
    upper: Layer | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the class that covers most of each pixel."""
    image, mask = paint_table(canvas, look)
    if not leather.is_empty:
        cover = canvas.fill(leather)
        mask[cover > 127] = LEATHER
        surface = lit_surface(rng, canvas, look)
        for blemish in blemishes:
            inflict(rng, canvas, surface, look.leather, blemish)
        for mark in marks:
            medium = MEDIA["sticker" if mark.kind == "sticker" else look.media[(mark.pen - 1) % len(look.media)]]
            pen = Pen(look.pens[mark.pen - 1], medium, mark.width_mm, look.faintest)
            for line in mark.strokes:
                pixels, inside = draw(rng, canvas, surface, look.leather, pen, line)
                mask[pixels] = np.where((inside >= 0) & (cover[pixels] > 127), FIRST_PEN + mark.pen - 1, mask[pixels])
        curl_rim(rng, canvas, look, leather, surface, image)
        lay(surface.seen(look), cover, image)
        del surface, cover
    if upper:
        cover, surface = canvas.fill(upper.shape), lit_surface(rng, canvas, upper.look)
        mask[cover > 127] = LEATHER
        curl_rim(rng, canvas, upper.look, upper.shape, surface, image)
        lay(surface.seen(upper.look), cover, image)
    _light(rng, canvas, look, image)
    photograph(rng, look, image)
    return image, mask


def curl_rim(
    rng: Rng, canvas: Canvas, look: Look, leather: shapely.Geometry, surface: Surface, table: np.ndarray
) -> None:
    """The rim lifts and ripples here and there. That shades it, shows its cut edge and casts a shadow on the table."""
    soft = 0.6 * 4.7 ** rng.random()
    lift, crisp = rng.uniform(0, 0.8) * soft * shapes.heading(rng.uniform(0, 7)), rng.uniform(2, 4)
    cut_mm, cut_tone, ripple_mm = rng.uniform(0.3, 1.3), rng.uniform(-1, 1.5), rng.uniform(1.5, 6)
    for ring in shapely.get_rings(shapely.get_parts(leather)):
        points, count = shapely.get_coordinates(ring), int(ring.length) + 8

        def along_rim(along: np.ndarray, span_mm: float, count: int = count) -> np.ndarray:
            return np.interp(along, np.linspace(0, 1, count), shapes.wander(rng, count, min(span_mm, count / 4)))

        pixels, distance, along = canvas.near(points + lift, 2.2 * soft, 1)
        lifted = np.clip(0.75 + 0.3 * along_rim(along, 25), 0, 1)
        blend(table, pixels, (0, 0, 0), look.shadows * lifted * np.exp(-((distance / soft) ** crisp)))
        if look.curl:
            reach = min(8.0, ring.length / 10)
            pixels, distance, along = canvas.near(points, reach, 1)
            near = np.maximum(1 - distance / reach, 0) ** 2
            ripples = near * (0.5 * along_rim(along, 15) + 0.4 * along_rim(along, ripple_mm) - 0.2)
            edge = np.exp(-((distance / cut_mm) ** 2)) * np.clip(0.6 + 0.5 * along_rim(along, 8), 0, 1.5)
            blend(surface.shade[..., None], pixels, (0,), -np.expm1(look.curl * (ripples + cut_tone * edge)))
            blend(surface.colour, pixels, (170, 175, 180), look.curl * max(cut_tone - 0.7, 0) * edge)  # bare fibre


def lay(leather: np.ndarray, cover: np.ndarray, table: np.ndarray) -> None:
    cv2.copyTo(leather, (cover == 255).view(np.uint8), table)
    rows, columns = np.divmod(np.flatnonzero((cover > 0) & (cover < 255)), cover.shape[1])
    blend(table, (rows, columns), leather[rows, columns], cover[rows, columns] / 255)


def _light(rng: Rng, canvas: Canvas, look: Look, image: np.ndarray) -> None:
    x, y = canvas.coarse_grid()
    falloff = ((x - rng.uniform(-0.2, 0.2)) ** 2 + (y - rng.uniform(-0.2, 0.2)) ** 2) / 2
    light = 1 - look.uneven_light * (falloff + 0.08 * canvas.clouds(rng, 500))
    across = np.dstack([x, y]) @ shapes.heading(rng.uniform(0, 7)) + rng.uniform(-0.5, 0.5)
    light *= 1 - look.shadows / 2 * np.exp(-(((across + 0.03 * canvas.clouds(rng, 300)) / 0.12) ** 2))  # the gantry's
    cv2.multiply(image, canvas.enlarged(np.dstack([200 * light] * 3)), image, 1 / 200)
    right = image[:, canvas.width // 2 :]
    right[:] = cv2.convertScaleAbs(right, alpha=1 + look.seam)


def photograph(rng: Rng, look: Look, image: np.ndarray) -> None:
    if look.blur_px:
        cv2.GaussianBlur(image, (0, 0), look.blur_px, image)
    side = min(max(image.shape), TILE) + 16
    noise = np.rint(look.noise * rng.standard_normal((side, side, 3), np.float32)).astype(np.int16)
    for tile, part in tiles(rng, image, noise):
        tile[:] = cv2.add(tile, part, dtype=cv2.CV_8U)
