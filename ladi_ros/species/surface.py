"""A micrograph on one physical grid, free of its exposure, its lighting and any periodic pattern of the camera."""

import math

import cv2
import numpy as np
from scipy import fft, ndimage

from ladi_ros.errors import LadiError

UM_PER_PX = 4.0  # of the working grid: the finest pores, a sheep's, are six pixels across
SCALES_UM_PER_PX = (0.1, 15.0)
SIDES_MM = (1.0, 16.0)
LIGHT_UM = 700  # wider than any pore, so that what varies more slowly is light
TONE_UM = 100
PATTERN_UM = 40  # pores never repeat this closely


def check_scale(um_per_px: float) -> None:
    least, most = SCALES_UM_PER_PX
    if not least <= um_per_px <= most:
        raise LadiError(f"the scale must be {least:g} to {most:g} µm per pixel to show hair pores, not {um_per_px:g}")


def working_grey(image: np.ndarray, um_per_px: float) -> np.ndarray:
    """From 8-bit BGR to float32 grey values, about 0 to 255, on the working grid."""
    check_scale(um_per_px)
    height, width = (side * um_per_px / 1000 for side in image.shape[:2])
    if min(height, width) < SIDES_MM[0] or max(height, width) > SIDES_MM[1]:
        raise LadiError(
            f"at {um_per_px:g} µm per pixel the image shows {width:.2f} × {height:.2f} mm, "
            f"but each side must be {SIDES_MM[0]:g} to {SIDES_MM[1]:g} mm"
        )
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    size = (round(width * 1000 / UM_PER_PX), round(height * 1000 / UM_PER_PX))
    if um_per_px > UM_PER_PX:
        return cv2.resize(_without_pattern(grey, um_per_px), size, interpolation=cv2.INTER_CUBIC)
    return _without_pattern(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), UM_PER_PX)


def resized_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A boolean mask with the rows and columns that `shape` begins with."""
    return cv2.resize(mask.astype(np.float32), (shape[1], shape[0]), interpolation=cv2.INTER_AREA) > 0.5


def painted_out(image: np.ndarray, hidden: np.ndarray, um_per_px: float) -> np.ndarray:
    """The BGR image, with the tone of the leather around them in place of the pixels that a mask of any size hides."""
    hidden, (height, width) = resized_mask(hidden, image.shape), image.shape[:2]
    cells = tuple(math.ceil(side * um_per_px / TONE_UM) for side in (width, height))
    spoilt = cv2.resize(hidden.astype(np.float32), cells, interpolation=cv2.INTER_AREA) > 0
    tone = cv2.inpaint(cv2.resize(image, cells, interpolation=cv2.INTER_AREA), spoilt.view(np.uint8), 3, cv2.INPAINT_NS)
    return np.where(hidden[..., None], cv2.resize(tone, (width, height)), image)


def darkness(grey: np.ndarray) -> np.ndarray:
    """The share of the surrounding surface's light that each point of the working grid lacks."""
    light = _light(grey)
    return (light - grey) / np.maximum(light, 1)


def smooth(picture: np.ndarray, sigma_um: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma_um / UM_PER_PX, borderType=cv2.BORDER_REFLECT)


def _without_pattern(grey: np.ndarray, um_per_px: float) -> np.ndarray:
    """Cut the spikes that a grid, a mosaic or a fibre bundle leaves in the spectrum. Leather has none."""
    coarse = cv2.GaussianBlur(grey, (0, 0), PATTERN_UM / um_per_px)  # kept apart: a slope of light would ring
    spectrum = fft.fft2(grey - coarse)
    strength = np.abs(spectrum) + 1e-3
    usual = np.exp(ndimage.uniform_filter(np.log(strength), 21, mode="wrap"))
    down, across = fft.fftfreq(grey.shape[0]), fft.fftfreq(grey.shape[1])
    cycles_per_px = np.hypot(down[:, None], across)
    spikes = (strength > 40 * usual) & (cycles_per_px > um_per_px / PATTERN_UM)
    if not spikes.any():
        return grey
    # The pattern's contrast differs inside pores, which widens each spike.
    away = ndimage.distance_transform_edt(~fft.fftshift(spikes), sampling=(down[1], across[1]))
    gain = 1 - np.exp(-((fft.ifftshift(away) / (0.3 * cycles_per_px[spikes].min())) ** 4))
    return coarse + fft.ifft2(spectrum * gain).real.astype(np.float32)


def _light(grey: np.ndarray) -> np.ndarray:
    """The surface's brightness without its pores: a wide median, taken on a coarse grid for speed."""
    cell_um = 32
    height, width = grey.shape
    coarse_size = (math.ceil(width * UM_PER_PX / cell_um), math.ceil(height * UM_PER_PX / cell_um))
    coarse = cv2.resize(grey, coarse_size, interpolation=cv2.INTER_AREA)
    # A median follows a slope of light badly at the border, so the slope is taken out first.
    trend = np.maximum(smooth(coarse, UM_PER_PX * LIGHT_UM / cell_um / 3), 1)
    light = trend * ndimage.median_filter(coarse / trend, footprint=disc(LIGHT_UM / cell_um))
    return cv2.resize(cv2.GaussianBlur(light, (0, 0), 2), (width, height), interpolation=cv2.INTER_LINEAR)


def disc(diameter_px: float) -> np.ndarray:
    reach = int(diameter_px / 2)
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return (np.hypot(x, y) <= diameter_px / 2).astype(np.uint8)


def area_cm2(mask: np.ndarray) -> float:
    """Of the true pixels, on the working grid."""
    return np.count_nonzero(mask) * UM_PER_PX**2 / 1e8
