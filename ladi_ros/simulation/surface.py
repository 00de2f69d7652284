"""Leather as a lit surface: a height field of grain, embossing, wrinkles, creases and folds, under a finish."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.simulation import noise
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.looks import Look
from ladi_ros.simulation.shapes import Rng, heading

LARGEST_PX = 1200  # a larger surface repeats, mirrored
EVEN = 128  # the shade of level leather


@dataclass(frozen=True)
class Surface:
    """Pictures of uint8. Ink changes the colour, and so lies under the shading."""

    colour: np.ndarray
    shade: np.ndarray
    sheen: np.ndarray  # grey levels of reflected light

    def seen(self, look: Look) -> np.ndarray:
        image = cv2.multiply(self.colour, cv2.merge([self.shade] * 3), scale=1 / EVEN)
        sheen = cv2.merge([cv2.convertScaleAbs(self.sheen, alpha=part) for part in look.light_colour])
        if not look.gamma:
            return cv2.add(image, sheen, image)
        return cv2.convertScaleAbs(np.hypot(image, np.float32(1.5) * sheen, dtype=np.float32))


def lit_surface(rng: Rng, canvas: Canvas, look: Look) -> Surface:
    shape, mm = (min(canvas.height, LARGEST_PX), min(canvas.width, LARGEST_PX)), canvas.placement.mm_per_px
    fine, fine_tone = _grain(rng, shape, mm, look)
    broad, broad_tone = _wrinkles(rng, shape, mm, look)
    # Slopes are in units of relative brightness, under a light from the side.
    slopes = [[cv2.Sobel(height, -1, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0)] for height in (fine, broad)]
    across, down = (a + b for a, b in zip(*slopes, strict=True))
    x, y = (look.side_light * heading(rng.uniform(0, 7))).tolist()
    shade = np.exp(np.clip(x * across + y * down - (across**2 + down**2) + fine_tone + broad_tone, -1.6, 0.65))

    x, y = rng.normal(0, 0.7, 2).tolist()  # the slope that mirrors a lamp, in widths of its highlight
    mirrored = np.exp(-np.minimum((across / look.highlight - x) ** 2 + (down / look.highlight - y) ** 2, 30))
    glossy = noise.patchy(rng, shape, 90 / mm, 0.35)
    if look.blotches:  # an uneven top coat
        blotches = noise.clouds(rng, shape, look.blotches / mm, rng.uniform(0.5, 0.9))
        glossy *= np.clip(rng.uniform(0.4, 0.9) * blotches + rng.uniform(-0.9, 0.4), 0, 1.5)
        mirrored = 0.4 + 0.6 * mirrored
    sheen = (1 - look.veil) * mirrored * glossy
    if look.veil:  # a wide, dull reflection, which a dent or the lee of a fold lacks
        tilt = x * slopes[1][0] + y * slopes[1][1] - 3 * (slopes[1][0] ** 2 + slopes[1][1] ** 2)
        sheen += look.veil * np.clip(0.8 + 3 * tilt + 1.5 * broad_tone + 2 * fine_tone, 0, 1.4)
    sheen *= look.glare
    for _ in range(2):
        if count := rng.poisson(look.streaks / 2 * shape[0] * shape[1] * mm**2 / 70**2):
            _add_streaks(rng, count, mm, fine_tone, shade, sheen)
    layers = _finish(rng, shape, mm, look), EVEN * shade, sheen
    more = 0, canvas.height - shape[0], 0, canvas.width - shape[1]
    return Surface(*(cv2.copyMakeBorder(cv2.convertScaleAbs(layer), *more, cv2.BORDER_REFLECT) for layer in layers))


def _add_streaks(rng: Rng, count: int, mm: float, grain: np.ndarray, shade: np.ndarray, sheen: np.ndarray) -> None:
    """An old fold catches the light or loses it. Unlike a pen line, it has no edge."""
    width, length = np.exp(rng.uniform(np.log(0.5), np.log(6))) / mm, np.exp(rng.uniform(np.log(12), np.log(300))) / mm
    streaks = noise.lines(
        rng, (len(shade), shade.shape[1]), count, length, width, rng.uniform(0, 0.1), rng.uniform(0, 1.6)
    )
    if rng.random() < 0.55:
        sheen += rng.uniform(10, 60) * streaks * np.clip(1 + rng.uniform(0, 8) * grain, 0, 2)
    else:
        sheen *= 1 - np.minimum(streaks, 1)
        shade *= np.exp(rng.uniform(-0.5, 0.3) * streaks)
    if rng.random() < 0.5:  # its far side
        shade *= np.exp(
            -rng.uniform(0, 0.2) * np.roll(streaks, np.rint(2 * width * heading(rng.uniform(0, 7))).astype(int), (0, 1))
        )


def _sloped(height: np.ndarray, slope: float) -> np.ndarray:
    """Scaled so that its slopes have that spread."""
    corner = height[:256, :256]
    return height * float(slope / max(np.sqrt((np.diff(corner).var() + np.diff(corner.T).var()) / 2), 1e-6))


def _grain(rng: Rng, shape: noise.Shape, mm: float, look: Look) -> tuple[np.ndarray, np.ndarray]:
    """The height, and the change of log brightness that does not hang on the light."""
    span = look.grain_mm / mm
    pebbles = np.sqrt(np.abs(noise.noise(rng, shape, 2 * span, rng.uniform(1, 1.6))) + 0.05) - 0.85
    strength = look.grain * min(span, 1) * np.exp(0.25 * noise.noise(rng, shape, 50 / mm))
    height, tone = _sloped(pebbles, 0.8) * strength, 1.6 * pebbles * strength
    if look.embossing:
        span, width = look.embossing_mm / mm, look.embossing_mm / mm * rng.uniform(0.04, 0.14)
        walls = noise.cell_walls(rng, shape, span, width) * np.clip(1 + 0.35 * noise.noise(rng, shape, span), 0, 2)
        walls += rng.uniform(0, 0.5) * noise.cell_walls(rng, shape, span / 2, width / 1.5)
        height -= _sloped(walls, look.embossing)
        tone += (walls - walls.mean()) * look.embossing * rng.uniform(-3, 1.5)
    return height, tone


def _wrinkles(rng: Rng, shape: noise.Shape, mm: float, look: Look) -> tuple[np.ndarray, np.ndarray]:
    height, tone = np.zeros((2, *shape), np.float32)
    if look.folds:
        span = rng.uniform(10, 45) / mm
        height += noise.noise(rng, shape, span, rng.uniform(1.5, 6)) * (0.6 * span * look.folds)
    if look.wrinkles:
        span = look.wrinkle_mm / mm
        waves = noise.warped(rng, noise.noise(rng, shape, span, rng.uniform(3, 14)), 8 * span, rng.uniform(0, 2) * span)
        if rng.random() < 0.6:  # rounded ridges between sharp furrows
            waves = np.sqrt(waves**2 + rng.uniform(0.01, 0.2)) - 0.9
        where = noise.patchy(rng, shape, 35 / mm, rng.uniform(0.15, 0.6))
        height += _sloped(waves, look.wrinkles) * where
        tone += waves * where * (look.wrinkles * rng.uniform(0, 0.9))
    patches = shape[0] * shape[1] * mm**2 / 70**2
    for narrowest, widest, length, each in ((0.3, 0.8, 60.0, 1.5), (0.8, 2, 130, 0.5), (2, 5, 250, 0.25)):
        if count := rng.poisson(look.crease_density * each * patches * bool(look.creases)):
            width, bend, fan = rng.uniform(narrowest, widest) / mm, rng.uniform(0.01, 0.2), rng.uniform(0.1, 1.6)
            creases = noise.lines(rng, shape, count, length / mm, width, bend, fan) * look.creases
            height += creases * (max(width, 1) * rng.choice([-1, -1, 1]) * rng.uniform(0.5, 2.2))
            tone += creases * rng.uniform(-1, 0.4)  # dirt darkens a crease, and stretching pales it
    if count := rng.poisson(look.pleats * patches):
        width, length = np.exp(rng.uniform(np.log(1.2), np.log(7))) / mm, rng.uniform(20, 110) / mm
        ridges = noise.lines(rng, shape, count, length, width, rng.uniform(0.02, 0.12), rng.uniform(0.1, 1))
        height += ridges * (width * rng.uniform(0.4, 1.6) * rng.choice([-1, 1, 1]))
        # Where a ridge leans over, its foot lies in a deep shadow with one sharp side.
        steep = np.minimum(ridges / rng.uniform(0.2, 0.5), 1) ** rng.uniform(1, 3)
        foot = np.maximum(cv2.Sobel(steep, -1, *rng.permutation(2).tolist(), scale=rng.choice([-1, 1]) * width / 8), 0)
        tone -= np.minimum(foot * ridges * rng.uniform(0, 4), 1.3)
    return height, tone


def _finish(rng: Rng, shape: noise.Shape, mm: float, look: Look) -> np.ndarray:
    span = np.exp(rng.uniform(np.log(12), np.log(90))) / mm
    cloud = look.mottling * noise.clouds(rng, shape, span, rng.uniform(0.45, 0.9))
    if look.nap:  # fibres that were brushed one way or the other
        cloud += look.nap * np.tanh(1.5 * noise.clouds(rng, shape, rng.uniform(6, 25) / mm, 0.7, rng.uniform(1, 5)))
        cloud += look.nap * 0.6 * noise.noise(rng, shape, 0.6 / mm, 2)
    # Where a dye is thicker, it darkens most what it absorbs most.
    depth = 1 + rng.uniform(0, 0.7) * (np.log(np.mean(look.leather) + 20) - np.log(np.add(look.leather, 20)))
    tint = look.mottling * noise.noise(rng, shape, 2 * span)
    logs = cv2.transform(cv2.merge([cloud, tint]), np.c_[depth, rng.normal(0, 0.15, 3)])
    colour = cv2.exp(logs) * np.array(look.leather, np.float32)
    if look.dust:
        count = rng.poisson(look.dust * shape[0] * shape[1] * mm**2 / 70**2)
        dust = noise.lines(rng, shape, count, rng.uniform(0.3, 2) / mm, 0.2 / mm, 0.5, 2) * min(0.3 / mm, 0.7)
        dust += noise.lines(rng, shape, count // 8, 25 / mm, 0.15 / mm, 0.1, 2) * min(0.06 / mm, 0.15)  # scratches
        colour += np.minimum(dust, 1)[..., None] * (rng.choice([20, 150, 220]) - colour)
    return colour
