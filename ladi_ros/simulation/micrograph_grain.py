"""Grain as a relief with hollows, and the light that it sends to the microscope."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.simulation.micrograph_looks import Look

FAR = 3.0  # radii from a pore's centre, where nothing of it is left


@dataclass(frozen=True)
class Canvas:
    """Draws in micrometres, so that a seed gives the same grain at every scale."""

    field_um: np.ndarray  # width and height
    um_per_px: float
    lie: float  # the hairs' direction, in radians
    rng: np.random.Generator

    @property
    def shape(self) -> tuple[int, int]:
        width, height = (round(side / self.um_per_px) for side in self.field_um)
        return height, width

    def blur(self, picture: np.ndarray, sigma_um: float) -> np.ndarray:
        return cv2.GaussianBlur(picture, (0, 0), max(sigma_um / self.um_per_px, 0.1))

    def noise(self, size_um: float, stretch: float = 1, turn: float = 0) -> np.ndarray:
        """Smooth noise with a deviation near 1, whose blobs are `stretch` times longer at `turn` from the hairs."""
        side_um = np.hypot(*self.field_um)
        cells = np.ceil(side_um / size_um / np.array([1, stretch])).astype(int) + 1
        side = round(side_um / self.um_per_px) + 2
        coarse = self.rng.standard_normal(cells, np.float32)
        square = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
        height, width = self.shape
        place = cv2.getRotationMatrix2D((side / 2, side / 2), -np.degrees(self.lie + turn), 1)
        place[:, 2] += (width - side) / 2, (height - side) / 2
        return cv2.warpAffine(square, place, (width, height), borderMode=cv2.BORDER_REFLECT)


@dataclass(frozen=True)
class Mouths:
    """For each pixel, its place in the nearest pore."""

    pore: np.ndarray  # the row in the list of pores, from 1
    away: np.ndarray  # 0 at the centre and 1 on the edge
    along: np.ndarray  # -1 at the head, where the hair went in, and 1 at the tail


def lay_mouths(pores: np.ndarray, look: Look, canvas: Canvas) -> Mouths:
    """From rows of x, y and diameter in µm."""
    rng = canvas.rng
    pore, away, along = np.zeros(canvas.shape, np.int32), *np.full((2, *canvas.shape), FAR, np.float32)
    ys, xs = ((np.arange(side, dtype=np.float32) + 0.5) * canvas.um_per_px for side in canvas.shape)
    taper, lean, disorder = rng.uniform(-0.1, 0.3), rng.normal(0, 0.3), rng.uniform(0.05, 0.35) / look.length
    for number, (x, y, diameter) in enumerate(pores.tolist(), 1):
        stretch, turn = float(np.sqrt(look.length * rng.lognormal(0, 0.12))), canvas.lie + rng.normal(0, disorder)
        reach, cos, sin = 0.5 * FAR * diameter * stretch, float(np.cos(turn)), float(np.sin(turn))
        window = slice(*ys.searchsorted((y - reach, y + reach))), slice(*xs.searchsorted((x - reach, x + reach)))
        right, down = (xs[window[1]] - x) * (2 / diameter), (ys[window[0], None] - y) * (2 / diameter)
        u, v = (right * cos + down * sin) / stretch, (down * cos - right * sin) * stretch
        own = np.hypot(u, v * (1 + taper * np.clip(u, -1, 1)))
        nearer = own < away[window]
        pore[window][nearer], away[window][nearer] = number, own[nearer]
        along[window][nearer] = (u + rng.normal(lean, 0.25) * v)[nearer]
    typical_um = np.median(pores[:, 2]) if len(pores) else 80
    return Mouths(pore, away * np.exp(look.ragged * canvas.noise(max(0.35 * typical_um, 14))), along)


def light_grain(pores: np.ndarray, mouths: Mouths, look: Look, canvas: Canvas) -> np.ndarray:
    """The brightness of each pixel, with a median of 1."""
    hollow_um, hollow_dark = _hollows(pores, mouths, look, canvas)
    rough_um, rough_dark = _surface(pores, mouths, look, canvas)
    height_um = canvas.blur(hollow_um + rough_um, 3)
    shade, glints = _shade(height_um, look, canvas)
    light = np.exp(-hollow_dark - rough_dark) * shade
    light = 0.3 * light + 0.7 * canvas.blur(light, look.haze_um) + glints * np.exp(-2 * hollow_dark)
    return light / np.median(light[::3, ::3])


def _step(values: np.ndarray) -> np.ndarray:
    share = np.clip(values, 0, 1)
    return share * share * (3 - 2 * share)


def _hollows(pores: np.ndarray, mouths: Mouths, look: Look, canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """The pores' height in µm, and their darkening."""
    rng, away = canvas.rng, mouths.away
    diameter = np.array([80, *pores[:, 2]], np.float32)[mouths.pore]
    strength = rng.lognormal(0, rng.uniform(0.1, 0.35), len(pores) + 1).astype(np.float32)[mouths.pore]
    ramp = 1 - look.slant * _step((mouths.along + 0.8) / look.reach)
    wall = np.maximum(look.wall, 12 / diameter)
    bowl = _step((1 + 0.25 * wall - away) / (1.25 * wall))
    lip = np.exp(-(((away - 1.25) / 0.3) ** 2))
    height_um = look.depth * diameter * strength * ramp * (look.lip * lip - bowl) * (0.35 + 0.65 * look.wall)
    edge = np.maximum(rng.uniform(0.1, 0.45), 10 / diameter)
    floor = _step(0.5 + (1 - away) / edge) * (1 + rng.uniform(0, 0.6) * np.clip(0.6 - away, -0.5, 1))
    rim_width = np.maximum(rng.uniform(0.1, 0.33), 8 / diameter)
    rim = np.exp(-(((away - 1 + 0.7 * rim_width) / rim_width) ** 2))
    dark = (look.floor_dark * floor * (0.15 + 0.85 * ramp) + look.rim_dark * rim * ramp) * strength
    dark *= np.maximum(1 + look.debris * canvas.noise(rng.uniform(10, 28), rng.uniform(1, 2.5)), 0)
    return height_um, dark - look.lip * rng.uniform(-0.2, 0.6) * lip * ramp


def _surface(pores: np.ndarray, mouths: Mouths, look: Look, canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """The height in µm and the darkening of all that is no pore."""
    rng, noise = canvas.rng, canvas.noise
    typical_um = np.median(pores[:, 2]) if len(pores) else rng.uniform(60, 200)
    fibre_um, swell_um = rng.uniform(7, 22), rng.uniform(120, 400)
    pebble_um = max(10, typical_um * rng.uniform(0.15, 0.6))
    patchy = np.exp(rng.uniform(0, 0.45) * noise(rng.uniform(150, 500)))
    fibres = noise(fibre_um, rng.uniform(1.5, 8), rng.normal(0, 0.6))
    pebbles = _pebbles(pebble_um, canvas)
    rough_um = patchy * (look.fibres * fibre_um * fibres + look.pebbles * pebble_um * pebbles)
    creases = _creases(pores, canvas) * np.clip(1 + 0.4 * noise(35), 0, 2)
    furrows = canvas.blur((mouths.away < 1.8).astype(np.float32), rng.uniform(20, 45))
    height_um = rough_um + look.swell * swell_um * noise(swell_um, rng.uniform(1, 2), np.pi / 2)
    height_um -= 25 * look.creases * creases + 60 * look.furrows * furrows
    mottle = noise(rng.uniform(40, 110), rng.uniform(1, 2)) + noise(rng.uniform(120, 350))
    speckle = noise(rng.uniform(7, 15), rng.uniform(1, 2))
    stains = _step(noise(rng.uniform(200, 500)) + 0.4 * mottle + 0.25 * speckle - 1.3)
    dark = 0.7 * look.mottle * mottle + look.speckle * patchy * speckle + look.stains * stains
    flecks = _step(noise(rng.uniform(20, 50), rng.uniform(1, 1.6)) - rng.uniform(1.1, 1.9))
    dark += look.flecks * (look.floor_dark + 0.3 * look.rim_dark) * flecks
    dark += look.creases * creases + look.furrows * furrows
    dark -= rng.uniform(0.1, 0.35) * patchy * (look.fibres * fibres + look.pebbles * pebbles)  # valleys get less light
    return height_um, dark + _dust(canvas)


def _pebbles(size_um: float, canvas: Canvas) -> np.ndarray:
    """Heights with a deviation near 1: hillocks, winding ridges or cobbles."""
    rng = canvas.rng
    kind, hillocks = rng.integers(3), canvas.noise(size_um, rng.uniform(1, 1.8), rng.uniform(0, np.pi))
    if kind == 0:
        return hillocks
    if kind == 1:
        return 1.3 * (np.sqrt(hillocks**2 + 0.05) - 0.75)
    tops = rng.random((1 + round(canvas.field_um.prod() / (1.7 * size_um) ** 2), 2))
    elsewhere = np.ones(canvas.shape, np.uint8)
    elsewhere[tuple((tops * canvas.shape).astype(int).T)] = 0
    away = cv2.distanceTransform(elsewhere, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * (canvas.um_per_px / size_um)
    return 0.9 - 3 * np.tanh(0.4 * away**2) + 0.3 * hillocks


def _creases(pores: np.ndarray, canvas: Canvas) -> np.ndarray:
    """From 0 to 1: hairlines, some of them from pores, and a few wide folds."""
    rng, layers = canvas.rng, np.zeros((2, *canvas.shape), np.uint8)
    area_mm2, from_pores = canvas.field_um.prod() / 1e6, rng.uniform(0, 0.7) * bool(len(pores))
    heading, disorder = canvas.lie + rng.normal(0, 0.5), rng.uniform(0.1, 1)
    kinds = ((rng.uniform(3, 70), (5, 12), (8, 35)), (rng.uniform(0, 2.5), (15, 45), (30, 90)))
    for layer, (per_mm2, widths_um, steps_um) in zip(layers, kinds, strict=True):
        for _ in range(rng.poisson(per_mm2 * area_mm2)):
            start = (
                pores[rng.integers(len(pores)), :2] if rng.random() < from_pores else rng.uniform(0, canvas.field_um)
            )
            turns = heading + np.pi * rng.integers(2) + rng.normal(0, disorder) + np.cumsum(rng.normal(0, 0.25, 12))
            path = start + np.cumsum(rng.uniform(*steps_um) * np.column_stack([np.cos(turns), np.sin(turns)]), axis=0)
            width = max(1, round(rng.uniform(*widths_um) / canvas.um_per_px - 0.5))
            points = (16 * path / canvas.um_per_px).astype(np.int32)
            cv2.polylines(layer, [points], False, int(rng.uniform(60, 255)), width, cv2.LINE_AA, 4)
    hairlines, folds = layers.astype(np.float32) / 255
    return np.maximum(canvas.blur(hairlines, 2.5), 0.8 * canvas.blur(folds, 9))


def _dust(canvas: Canvas) -> np.ndarray:
    """Darkening by specks smaller than any pore, and lightening by flakes and dried drops."""
    rng, layer = canvas.rng, np.zeros(canvas.shape, np.float32)
    area_mm2 = canvas.field_um.prod() / 1e6
    kinds = ((6, (2, 6), (-0.6, 0.5), -1), (0.5, (15, 90), (-0.3, -0.05), -1), (0.7, (50, 200), (-0.25, -0.05), 2))
    for per_mm2, radii_um, darkening, thickness in kinds:
        for _ in range(rng.poisson(per_mm2 * rng.exponential() * area_mm2)):
            x, y, radius = np.array([*rng.uniform(0, canvas.field_um), rng.uniform(*radii_um)]) / canvas.um_per_px
            cv2.circle(layer, (int(x), int(y)), int(radius), rng.uniform(*darkening), thickness)
    return canvas.blur(layer, 4)


def _shade(height_um: np.ndarray, look: Look, canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """The matt light, which is 1 on level leather, and the glints."""
    azimuth, elevation = canvas.rng.uniform(0, 2 * np.pi), np.radians(look.elevation_deg)
    east, south, rise = float(np.cos(azimuth)), float(np.sin(azimuth)), float(np.tan(elevation))
    dx, dy = (cv2.Sobel(height_um, -1, *order, ksize=1, scale=0.5 / canvas.um_per_px) for order in ((1, 0), (0, 1)))
    upright = 1 / np.sqrt(1 + dx * dx + dy * dy)
    facing = -(dx * east + dy * south)
    horizon_um = np.zeros_like(height_um)
    for distance_um in (12, 28, 55):
        shift = np.array(
            [[1, 0, -east * distance_um / canvas.um_per_px], [0, 1, -south * distance_um / canvas.um_per_px]]
        )
        toward_lamp = cv2.warpAffine(height_um, shift, canvas.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        horizon_um = np.maximum(horizon_um, toward_lamp - height_um - distance_um * rise)
    lit = np.exp(-horizon_um / 6)
    matt = (1 - look.side_light) * upright ** canvas.rng.uniform(0, 0.7)
    matt += look.side_light * lit * np.maximum(upright * (1 + facing / rise), 0)
    halfway = (np.pi / 2 - elevation) / 2
    mirroring = np.maximum(upright * (float(np.cos(halfway)) + facing * float(np.sin(halfway))), 0.1)
    return matt, 3 * look.gloss * lit * mirroring ** canvas.rng.uniform(12, 70)
