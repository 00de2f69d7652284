"""Small pictures in which leather may lie on leather, for the network that finds the upper layer's rim."""

from dataclasses import replace

import cv2
import numpy as np
import shapely
from shapely import affinity

from ladi_ros.hide import Placement
from ladi_ros.simulation import patches
from ladi_ros.simulation.canvas import Canvas, blend
from ladi_ros.simulation.inks import MEDIA, Pen, draw
from ladi_ros.simulation.layers import flesh_side, of_the_lot
from ladi_ros.simulation.looks import Look, random_look
from ladi_ros.simulation.painting import curl_rim, lay
from ladi_ros.simulation.patches import SIDE_PX
from ladi_ros.simulation.shapes import Rng, heading, wander
from ladi_ros.simulation.surface import Surface, lit_surface
from ladi_ros.simulation.table import paint_table

FIRST_SEED = 3_000_000  # no test or benchmark draws these looks
PLAIN, RIM, UNCLEAR = range(3)  # the last is beside a rim, or where it lies on the table


def render_layers(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A picture at 0.75 to 1.65 mm a pixel, and its classes."""
    rng = np.random.default_rng([seed, 7])
    zoom, mm = 1 + (rng.random() < 0.2), rng.uniform(0.75, 1.65)
    canvas = Canvas(SIDE_PX * zoom, SIDE_PX * zoom, Placement(mm / zoom))
    look = (
        patches.any_look(rng) if rng.random() < 0.7 else replace(random_look(FIRST_SEED + seed), frame=None, stains=0)
    )
    lower = patches.leather_shape(rng, canvas, look) or shapely.box(-30, -30, *(canvas.size_mm + 30))
    image, rim = paint_table(canvas, look)[0], np.zeros((canvas.height, canvas.width), np.uint8)
    below = _lay(rng, canvas, look, lower, image)
    if rng.random() < 0.55:
        side = canvas.size_mm[0] * 2 ** rng.uniform(-1, 1)
        upper = affinity.translate(patches.lobe_of_hide(rng, side, look), *(canvas.size_mm - side) / 2)
        whole = shapely.box(-12, -12, *(canvas.size_mm + 12))
        upper = patches.without_crumbs(whole & upper if rng.random() < 0.7 else whole - upper)
        up = flesh_side if rng.random() < 0.35 else of_the_lot
        rim = _border(_lay(rng, canvas, up(rng, look), upper, image), 2 * zoom + 1)
    if rng.random() < 0.15:
        patches.add_seam(rng, image, zoom)
    image = cv2.resize(patches.through_camera(rng, look, image), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    classes = np.where(
        rim & below, RIM, UNCLEAR * (cv2.dilate(rim, np.ones((3 * zoom,) * 2)) | _border(below, 5 * zoom))
    )
    return image, classes[::zoom, ::zoom].astype(np.uint8)


def _lay(rng: Rng, canvas: Canvas, look: Look, leather: shapely.Geometry, image: np.ndarray) -> np.ndarray:
    """Returns where it lies, as 0 and 1."""
    surface, cover = lit_surface(rng, canvas, look), canvas.fill(leather)
    for _ in range(rng.choice([0, 1, 2], p=[0.7, 0.22, 0.08])):
        _long_line(rng, canvas, look, surface)
    if rng.random() < 0.45:
        patches.draw_marks(rng, canvas, look, surface, surface.seen(look))
    if cover.min() < 255:
        curl_rim(rng, canvas, look, leather, surface, image)
    lay(surface.seen(look), cover, image)
    return (cover > 127).view(np.uint8)


def _long_line(rng: Rng, canvas: Canvas, look: Look, surface: Surface) -> None:
    """A pen line, or the ridge where a hide was folded or hung. They run more smoothly than a rim does."""
    count, inked = int(1.5 * canvas.size_mm[0]), rng.random() < 0.4
    bend = np.arange(count) * rng.normal(0, 0.002 + 0.006 * inked) + rng.uniform(0, 0.08) * wander(rng, count, 20)
    line = heading(rng.uniform(0, 7) + bend).cumsum(0)
    line += canvas.size_mm * rng.uniform(0.1, 0.9, 2) - line[count // 2]
    if inked:
        pen = Pen(look.pens[0], MEDIA["pigment"], rng.uniform(0.8, 3), rng.uniform(0.3, 0.8))
        draw(rng, canvas, surface, look.leather, pen, line)
        return
    width, strength = 0.6 * 5 ** rng.random(), 0.04 * 10 ** rng.random()
    for shift, tone in ((0, rng.uniform(-0.3, 1)), (rng.normal(0, width, 2), rng.uniform(-1, 0.2))):
        pixels, distance, along = canvas.near(line + shift, 2.5 * width, 1)
        depth = strength * tone * np.interp(along, np.linspace(0, 1, count), 1 + 0.35 * wander(rng, count, 10))
        blend(surface.shade[..., None], pixels, (0,), -np.expm1(-depth * np.exp(-((distance / width) ** 2))))


def _border(mask: np.ndarray, size: int) -> np.ndarray:
    return cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((size, size)))
