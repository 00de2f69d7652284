"""Micrographs of grain with known pores, at the densities and porosities that Jawahar et al. measured."""

from dataclasses import dataclass

import cv2
import numpy as np

SUBPIXELS = 3
GAP_UM = 16  # the least leather between two pores


@dataclass(frozen=True)
class Coat:
    """Pores as (number per cm², mean area in µm²) for each size, the largest first."""

    sizes: tuple[tuple[float, float], ...]
    in_rows: bool = False  # the largest lie in rows, with the others gathered beside them


COATS = {
    "buffalo": Coat(((76, 23500), (76, 2700), (152, 700))),
    "cow": Coat(((2263, 2030),)),
    "goat": Coat(((936, 2100), (1248, 590)), in_rows=True),
    "sheep": Coat(((1099, 455),)),
}


@dataclass(frozen=True)
class Micrograph:
    image: np.ndarray
    mask: np.ndarray  # true in pores
    pores: int


def render_micrograph(
    species: str, seed: int, um_per_px: float = 4.0, size_mm: tuple[float, float] = (3.2, 2.56)
) -> Micrograph:
    """One specimen, with noise, creases and uneven light. A seed gives the same pores at every scale."""
    rng = np.random.default_rng([seed, list(COATS).index(species)])
    field_um = np.array(size_mm) * 1000
    pores = _scatter(COATS[species], field_um, rng)
    width, height = (round(side / um_per_px) for side in field_um)
    fine_um = um_per_px / SUBPIXELS
    cover, depth, creases = np.zeros((3, height * SUBPIXELS, width * SUBPIXELS), np.uint8)
    lie = rng.uniform(0, 180)
    for x, y, radius in pores / fine_um:
        stretch = np.sqrt(rng.uniform(1, 1.5))
        # OpenCV's outline adds about half a pixel all round.
        box = ((x, y), (2 * radius * stretch - 1, 2 * radius / stretch - 1), lie + rng.normal(0, 15))
        cv2.ellipse(cover, box, 255, cv2.FILLED)
        cv2.ellipse(depth, box, int(255 * rng.uniform(0.4, 0.6)), cv2.FILLED)
    for _ in range(round(3 * size_mm[0] * size_mm[1])):
        heading = np.radians(lie + rng.normal(0, 30)) + np.cumsum(rng.normal(0, 0.25, 16))
        path = rng.uniform(0, field_um) + np.cumsum(40 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
        thickness = max(1, round(rng.uniform(5, 11) / fine_um))
        cv2.polylines(creases, [np.int32(path / fine_um)], False, int(255 * rng.uniform(0.15, 0.35)), thickness)
    cover, shade = (
        cv2.resize(layer, (width, height), interpolation=cv2.INTER_AREA)
        for layer in (cover, np.maximum(depth, creases))
    )
    grain = cv2.resize(
        rng.normal(1, 0.03, np.int32(field_um[::-1] / 20)), (width, height), interpolation=cv2.INTER_CUBIC
    )
    surface = cv2.GaussianBlur(grain * (1 - shade / 255), (0, 0), 2.5 / um_per_px)
    grey = surface * _lighting(width, height, rng) + rng.normal(0, 4, surface.shape)
    image = cv2.cvtColor(np.clip(grey, 0, 255).round().astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return Micrograph(image, cover > 127, len(pores))


def _scatter(coat: Coat, field_um: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of x, y and radius in µm. Specimens differ by about a tenth in density and in pore area."""
    crowding, coarseness = rng.lognormal(0, 0.08, 2)
    turn, row_um = rng.uniform(0, np.pi), rng.uniform(550, 700)
    across = np.array([np.cos(turn), np.sin(turn)])
    pores = np.empty((0, 3))
    for rank, (per_cm2, area) in enumerate(coat.sizes):
        larger = pores
        wanted = len(pores) + round(per_cm2 * crowding * field_um.prod() / 1e8)
        while len(pores) < wanted:
            radius = np.sqrt(area * coarseness * rng.lognormal(0, 0.15) / np.pi)
            place = rng.uniform(0, field_um)
            if coat.in_rows and rank == 0:
                place += across * (rng.normal(0, 30) - place @ across % row_um + row_um / 2)
            elif coat.in_rows:
                place = rng.choice(larger)[:2] + 70 * across + rng.normal(0, 35, 2)
            clear = np.hypot(*(pores[:, :2] - place).T) > 1.25 * (pores[:, 2] + radius) + GAP_UM
            if clear.all() and (place > 0).all() and (place < field_um).all():
                pores = np.vstack([pores, [*place, radius]])
    return pores


def _lighting(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """An exposure, a slope across the field and dark corners."""
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    slope_x, slope_y = rng.uniform(-0.2, 0.2, 2)
    return rng.uniform(110, 190) * (1 + slope_x * x + slope_y * y) * (1 - rng.uniform(0.05, 0.15) * (x**2 + y**2))
