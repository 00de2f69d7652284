"""Rings whose ink is too faint or patchy to be believed by its looks. Creases and glare do not run in circles."""

import cv2
import numpy as np

from ladi_ros.segmentation.ink.pixels import Pixels
from ladi_ros.segmentation.scene.survey import Survey

GAP_MM = 9.0
SMALLEST_MM2 = 45.0
SMALLEST_RADIUS_MM = 8.0  # the shadow in a small hole is a ring too
SECTORS, LEAST_SECTORS = 24, 18
THINNEST_MM = 0.6  # a sector with less ink than such a line has only grain
OFF_THE_LINE = 0.25  # in radii
CLOSES_ANYWAY = 0.75  # with such a share known to be ink, the rest is more likely grain beside it
ON_THE_LINE = 0.8  # the least share of a ring's pixels


def on_rings(survey: Survey, pixels: Pixels, ink: np.ndarray) -> np.ndarray:
    """Which of these pixels lie on an ellipse, with their neighbours that are brighter or darker as they are.

    `ink` marks those that are known to be ink.
    """
    found = np.zeros(len(pixels), bool)
    fewest = max(SMALLEST_MM2 / survey.mm_per_px**2, SECTORS)
    for side in (np.flatnonzero(pixels.contrast[:, 0] > 0), np.flatnonzero(pixels.contrast[:, 0] <= 0)):
        group = pixels.chains(survey, side, GAP_MM)[side]
        for members in np.split(side[np.argsort(group)], np.bincount(group).cumsum()[:-1]):
            if len(members) > fewest and ink[members].mean() < CLOSES_ANYWAY:
                points = np.stack(np.divmod(pixels.index[members], survey.image.shape[1]), 1) * survey.mm_per_px
                found[members] = _on_ellipse(points, survey.mm_per_px**2)
    return found


def _on_ellipse(points: np.ndarray, pixel_mm2: float) -> np.ndarray | bool:
    sample = points[:: len(points) // 300 + 1].astype(np.float32)
    centre, diameters, degrees = cv2.fitEllipseDirect(sample)
    if not min(diameters) > max(2 * SMALLEST_RADIUS_MM, max(diameters) / 2.5):
        return False
    turned = ((points - centre) @ (1, 1j)) * np.exp(-1j * np.radians(degrees))
    unit = 2 * turned.real / diameters[0] + 2j * turned.imag / diameters[1]
    on_line = np.abs(np.abs(unit) - 1) < OFF_THE_LINE
    ink_mm2 = np.histogram(np.angle(unit[on_line]), SECTORS, (-np.pi, np.pi))[0] * pixel_mm2
    drawn = np.count_nonzero(ink_mm2 > THINNEST_MM * np.pi * np.mean(diameters) / SECTORS)
    return on_line & (on_line.mean() > ON_THE_LINE and drawn >= LEAST_SECTORS)
