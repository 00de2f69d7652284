"""Simulated optics: cameras with distortion, tilt, vignetting and unequal gain, under a row of light panels."""

from collections.abc import Sequence

import cv2
import numpy as np

from ladi_ros.hide import Placement
from ladi_ros.imaging.calibration import Calibration, CameraCalibration
from ladi_ros.imaging.lens import Lens

CELL = 8


def simulated_calibration(
    names: Sequence[str] = ("left", "right"), size: tuple[int, int] = (1100, 900), mm_per_px: float = 0.8
) -> Calibration:
    """The truth about cameras that hang side by side over a table image of `size` pixels."""
    table = np.array(size) * mm_per_px
    share = table / (len(names), 1)
    height = 1.1 * share.max()
    width_px, height_px = (np.ceil((share + 0.13 * share.max()) / mm_per_px / 4).astype(int) * 4).tolist()
    u, v = np.meshgrid(*[np.linspace(-1, 1, 17)] * 2)
    cameras = {}
    for index, name in enumerate(names):
        side = (-1) ** index
        focal = height / mm_per_px * (1 + 0.01 * side)
        matrix = np.array([[focal, 0, width_px * (0.5 + 0.004 * side)], [0, focal, height_px * 0.497], [0, 0, 1]])
        lens = Lens((width_px, height_px), matrix, np.array([-0.11 + 0.02 * side, 0.04, 4e-4, -3e-4 * side, 0]))
        tilt = cv2.Rodrigues(np.array([0.02, 0.03 * side, 0.012 * side]))[0]
        turn = tilt @ np.diag([1.0, -1, -1])
        position = np.append(share * (index + 0.5, 0.5), 0) - turn[2] * height
        response = (1 - 0.1 * (u * u + v * v))[..., None] * ((0.97, 1, 0.98) if side > 0 else (0.9, 0.86, 0.83))
        cameras[name] = CameraCalibration(lens, cv2.Rodrigues(turn)[0].ravel(), position, 1 / response)
    return Calibration(cameras, Placement(mm_per_px), size, leather_thickness_mm=1.5)


def photograph(camera: CameraCalibration, picture: np.ndarray, placement: Placement, z: float) -> np.ndarray:
    """What the camera makes of a picture that lies at height z. Its edges carry on beyond it."""
    width, height = camera.lens.size
    columns, rows = (np.arange(-1, -(-length // CELL) + 1) * CELL + (CELL - 1) / 2 for length in (width, height))
    points = camera.to_table(np.stack(np.meshgrid(columns, rows), axis=-1), z)
    coarse = placement.to_pixels(points, len(picture)).astype(np.float32)
    x, y = cv2.split(cv2.resize(coarse, None, fx=CELL, fy=CELL)[CELL : CELL + height, CELL : CELL + width])
    frame = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return frame if camera.flat_field is None else _dimmed(frame, 1 / camera.flat_field)


def under_lights(picture: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """The panels hang in two rows, channel 1 at the top left. With all at full, the picture is as it was."""
    if min(levels) >= 1:
        return picture
    per_row = -(-len(levels) // 2)
    x, y = np.meshgrid(*[np.linspace(0, 1, 17)] * 2)
    reach = np.array(
        [
            np.exp(-((x - (channel % per_row + 0.5) / per_row) ** 2 + (y - (channel // per_row + 0.5) / 2) ** 2) / 0.2)
            for channel in range(len(levels))
        ]
    )
    return _dimmed(picture, np.dstack([np.tensordot(np.array(levels), reach, 1) / reach.sum(axis=0)] * 3))


def _dimmed(picture: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Multiply by factors on a grid that runs from corner to corner."""
    height, width = picture.shape[:2]
    to_grid = np.diag([(grid.shape[1] - 1) / (width - 1), (grid.shape[0] - 1) / (height - 1), 0])[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    factors = cv2.warpAffine(grid.astype(np.float32), to_grid, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return cv2.multiply(picture, factors, dtype=cv2.CV_8U)
