"""Simulated optics: cameras with distortion, tilt, vignetting and unequal gain, under a row of light panels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ladi_ros.hide import Placement
from ladi_ros.imaging.calibrating.board import Board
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


def knocked(camera: CameraCalibration, shift_mm: tuple[float, float], roll_degrees: float = 0.0) -> CameraCalibration:
    """The camera, swung on its mount so that the middle of its view moves this far on the table, and rolled."""
    swing = np.array([shift_mm[1], -shift_mm[0], 0]) / camera.position[2] + (0, 0, np.radians(roll_degrees))
    turn = cv2.Rodrigues(camera.rotation)[0] @ cv2.Rodrigues(swing)[0].T
    return replace(camera, rotation=cv2.Rodrigues(turn)[0].ravel())


def photograph(camera: CameraCalibration, picture: np.ndarray, placement: Placement, z: float) -> np.ndarray:
    """The frame (rows, columns, BGR) of a picture that lies at height z mm. Its edges carry on beyond it."""
    x, y = _for_each_pixel(camera, lambda pixels: placement.to_pixels(camera.to_table(pixels, z), len(picture)))
    return _as_sensed(camera, cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def photograph_board(
    camera: CameraCalibration, board: Board, axes: np.ndarray, a: np.ndarray, behind: np.ndarray
) -> np.ndarray:
    """The frame `behind`, with the board in it. `axes` (3, 2) are its x and y, and `a` (3,) its corner A in mm."""
    square_px = round(3 * board.square_mm / camera.mm_per_px)
    page = cv2.convertScaleAbs(cv2.GaussianBlur(board.picture(square_px), (0, 0), 2), alpha=0.75, beta=20)
    origin = board.margin_px(square_px) + square_px * np.array([1, board.rows - 1]) - 0.5
    step = square_px / board.square_mm
    to_page = np.array([[step, 0, origin[0]], [0, -step, origin[1]], [0, 0, 1]])
    to_camera = cv2.Rodrigues(camera.rotation)[0] @ np.column_stack([axes, a - camera.position])
    rays = cv2.merge(_for_each_pixel(camera, lambda pixels: camera.lens.rays(pixels)[..., :2]))
    x, y = cv2.split(cv2.perspectiveTransform(rays, to_page @ np.linalg.inv(to_camera)))
    seen = cv2.cvtColor(cv2.remap(page, x, y, cv2.INTER_LINEAR), cv2.COLOR_GRAY2BGR)
    return np.where(seen > 0, _as_sensed(camera, seen), behind)


def lying_board(board: Board, points: np.ndarray, z: float) -> tuple[np.ndarray, np.ndarray]:
    """The axes and corner of a board whose A and B lie at `points` (2, 2), for `photograph_board`."""
    angle = np.angle((points[1] - points[0]) @ (1, 1j) / (board.b @ (1, 1j)))
    axes = cv2.Rodrigues(np.array([0, 0, angle]))[0][:, :2]
    return axes, np.append(points.mean(axis=0), z) - axes @ board.b / 2


def held_board(board: Board, camera: CameraCalibration, number: int) -> tuple[np.ndarray, np.ndarray]:
    """The same for a board that is held under the camera, tilted by 29° in another direction for each number."""
    heading = np.array([np.cos(2.4 * number), np.sin(2.4 * number), 0])
    axes = (cv2.Rodrigues(0.5 * heading)[0] @ cv2.Rodrigues(np.array([0, 0, 1.0 * number]))[0])[:, :2]
    centre = camera.position * (1, 1, 0.2) + 0.1 * camera.position[2] * heading
    return axes, centre - axes @ board.b / 2


def under_lights(picture: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """A picture (rows, columns, BGR) under two rows of panels at levels from 0 to 1, channel 1 at the top left."""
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


def _for_each_pixel(camera: CameraCalibration, smooth: Callable[[np.ndarray], np.ndarray]) -> Sequence[np.ndarray]:
    """The two values of a smooth function of pixels, worked out on a coarse grid."""
    width, height = camera.lens.size
    columns, rows = (np.arange(-1, -(-length // CELL) + 1) * CELL + (CELL - 1) / 2 for length in (width, height))
    coarse = smooth(np.stack(np.meshgrid(columns, rows), axis=-1)).astype(np.float32)
    return cv2.split(cv2.resize(coarse, None, fx=CELL, fy=CELL)[CELL : CELL + height, CELL : CELL + width])


def _as_sensed(camera: CameraCalibration, frame: np.ndarray) -> np.ndarray:
    return frame if camera.flat_field is None else _dimmed(frame, 1 / camera.flat_field)


def _dimmed(picture: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Multiply by factors on a grid that runs from corner to corner."""
    height, width = picture.shape[:2]
    to_grid = np.diag([(grid.shape[1] - 1) / (width - 1), (grid.shape[0] - 1) / (height - 1), 0])[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    factors = cv2.warpAffine(grid.astype(np.float32), to_grid, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return cv2.multiply(picture, factors, dtype=cv2.CV_8U)
