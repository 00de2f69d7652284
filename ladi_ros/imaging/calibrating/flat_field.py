"""Gains that make the empty table look the same everywhere, and through every camera.

They follow a smooth surface, so that the table's stains and cut marks are not printed on every hide.
"""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.polynomial.chebyshev import chebvander2d

from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import LARGEST_GAIN, CameraCalibration

DEGREE = 6
SAMPLES, NODES = 96, 25  # each way
DARKEST, BRIGHTEST = 10, 250
OUTLIER = 0.12  # a patch this much brighter or darker than the surface is not plain table
MOST_OUTLIERS = 0.04


def flat_fields(
    cameras: Mapping[str, CameraCalibration], empty: Mapping[str, np.ndarray], area: np.ndarray
) -> dict[str, np.ndarray]:
    """Gains (NODES, NODES, BGR) from each camera's frame, within `area` (2, 2): bottom left and top right, in mm."""
    fits = {name: _fit(name, camera, empty[name], area) for name, camera in cameras.items()}
    mean_colour = np.mean([colour for _, colour in fits.values()], axis=0)
    nodes = _terms(*np.meshgrid(*[np.linspace(-1, 1, NODES)] * 2))
    return {
        name: np.exp(mean_colour - nodes @ surface).clip(1 / LARGEST_GAIN, LARGEST_GAIN)
        for name, (surface, _) in fits.items()
    }


def _fit(name: str, camera: CameraCalibration, image: np.ndarray, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The surface's coefficients and the mean colour, both of the logarithm of brightness."""
    if image.shape[1::-1] != camera.lens.size:
        raise LadiError(f"camera {name}: the empty table's picture is not of the same size as the board's")
    where = np.stack(np.meshgrid(*[(np.arange(SAMPLES) + 0.5) / SAMPLES] * 2), axis=-1)
    points = camera.to_table(where * camera.lens.size - 0.5, 0)
    sample_mm = np.linalg.norm(points[1, 1] - points[0, 0])
    on_table = ((points > area[0] + sample_mm / 2) & (points < area[1] - sample_mm / 2)).all(axis=-1)
    if on_table.mean() < 0.05:
        raise LadiError(f"camera {name} sees almost nothing of the table's area")
    colours = cv2.resize(image.astype(np.float32), (SAMPLES, SAMPLES), interpolation=cv2.INTER_AREA)[on_table]
    if np.median(colours, axis=0).min() < DARKEST or (colours > BRIGHTEST).any(axis=1).mean() > MOST_OUTLIERS:
        raise LadiError(
            f"camera {name}: the empty table is too dark or too bright to measure; "
            "change the exposure, or cover the table with plain grey paper for this picture"
        )
    terms, wanted = _terms(*(2 * where[on_table].T - 1)), np.log(colours.clip(1))
    # Damping the high orders keeps the surface tame where it runs on beyond the table.
    damping = 1e-4 * np.diag(np.add.outer(*[np.arange(DEGREE + 1.0) ** 4] * 2).ravel())
    plain = np.ones(len(terms), bool)
    for _ in range(4):
        surface = np.linalg.solve(terms[plain].T @ terms[plain] + damping, terms[plain].T @ wanted[plain])
        plain = np.abs(terms @ surface - wanted).max(axis=1) < OUTLIER
        if plain.mean() < 1 - MOST_OUTLIERS:
            x, y = points[on_table][np.abs(terms @ surface - wanted).max(axis=1).argmax()]
            raise LadiError(
                f"camera {name}: the table is not empty or not plain, most of all at x = {x:.0f}, y = {y:.0f} mm; "
                "clear it, or cover it with plain grey paper for this picture"
            )
    return surface, wanted.mean(axis=0)


def _terms(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return chebvander2d(x, y, [DEGREE, DEGREE])
