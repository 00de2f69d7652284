"""The cutter's table: felt or a mat, with knife tracks, pen stains, a printed grid and a frame."""

import cv2
import numpy as np

from ladi_ros.hide import BACKGROUND, WORKBENCH
from ladi_ros.simulation import noise, shapes
from ladi_ros.simulation.canvas import TILE, Canvas, blend, tiles
from ladi_ros.simulation.looks import Look

RIM_SHARE = 0.025  # of the picture's shorter side: half floor, half frame


def paint_table(canvas: Canvas, look: Look) -> tuple[np.ndarray, np.ndarray]:
    """The picture and its classes. A look's table stays the same from hide to hide."""
    rng, mm = np.random.default_rng([look.table_seed, 3]), canvas.placement.mm_per_px
    clouds = 0.8 * canvas.clouds(rng, 220) + 0.5 * canvas.clouds(rng, 45) + 0.3 * canvas.clouds(rng, 12)
    tint = np.dstack([1 + look.table_grain / 4 * canvas.clouds(rng, 150) for _ in look.table])
    image = canvas.enlarged((1 + look.table_grain * clouds)[..., None] * tint * look.table)
    shape = (min(max(canvas.width, canvas.height), TILE) + 16,) * 2
    felt = 1 + look.table_grain * noise.noise(rng, shape, max(rng.uniform(0.4, 1.5) / mm, 1))
    if look.knife_tracks:
        felt -= look.knife_tracks * noise.lines(rng, shape, int(shape[0] * mm / 12), 150 / mm, 0.2 / mm, 0.1, 2)
    for tile, part in tiles(rng, image, cv2.merge([felt] * 3)):
        tile[:] = cv2.multiply(tile, part, dtype=cv2.CV_8U)
    if look.grid is not None:
        _print_grid(rng, canvas, look.grid, image)
    for _ in range(look.stains):
        turns = rng.uniform(0, 7) + 0.4 * shapes.wander(rng, 40, 5)
        line = rng.uniform(0, canvas.size_mm) + shapes.heading(turns).cumsum(0) * rng.uniform(8, 50) / 40
        pixels, cover, _ = canvas.stroke(line, rng.uniform(*look.pen_mm))
        blend(image, pixels, look.pens[rng.integers(len(look.pens))], cover * rng.uniform(0.3, 0.9))
    mask = np.full(image.shape[:2], WORKBENCH, np.uint8)
    if look.frame is not None:
        rim = max(round(RIM_SHARE * min(mask.shape)), 2)
        for depth, colour in ((rim, look.frame), (rim // 2, look.floor)):
            for side in (np.s_[:depth], np.s_[-depth:], np.s_[:, :depth], np.s_[:, -depth:]):
                image[side], mask[side] = colour, BACKGROUND
    return image, mask


def _print_grid(rng: shapes.Rng, canvas: Canvas, colour: tuple[int, ...], image: np.ndarray) -> None:
    mm, pitch, width = canvas.placement.mm_per_px, rng.choice([10, 20, 25, 50]), rng.uniform(0.5, 2.2)
    for view in (image, image.swapaxes(0, 1)):
        away = np.abs((np.arange(len(view)) * mm + rng.uniform(0, pitch)) % pitch - pitch / 2)
        cover = np.clip(0.5 + (width / 2 - away) / mm, 0, 1)
        rows = np.flatnonzero(cover)
        view[rows] = view[rows] + cover[rows, None, None] * (np.array(colour, np.float32) - view[rows])
