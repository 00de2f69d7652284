"""A camera's lens, in the terms of ROS's camera_info: a pinhole with plumb_bob distortion."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

LARGEST_PIXELS = 200_000_000
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-8)


@dataclass(frozen=True, eq=False)
class Lens:
    size: tuple[int, int]  # width, height
    matrix: np.ndarray
    distortion: np.ndarray  # k1, k2, p1, p2, k3

    def project(self, points: np.ndarray) -> np.ndarray:
        """The pixels of points (..., 3) in the camera's frame."""
        x, y = points[..., 0] / points[..., 2], points[..., 1] / points[..., 2]
        k1, k2, p1, p2, k3 = self.distortion
        r2 = x * x + y * y
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        u = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        v = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return np.stack([u, v], axis=-1) * self.matrix.diagonal()[:2] + self.matrix[:2, 2]

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """The directions (..., 3), with z = 1, in which pixels (..., 2) look."""
        listed = np.asarray(pixels, float).reshape(-1, 1, 2)
        if hasattr(cv2, "undistortPointsIter"):
            ideal = cv2.undistortPointsIter(listed, self.matrix, self.distortion, np.eye(3), np.eye(3), _UNTIL_EXACT)
        else:  # OpenCV 5
            ideal = cv2.undistortPoints(listed, self.matrix, self.distortion, criteria=_UNTIL_EXACT)  # type: ignore
        return np.append(ideal.reshape(-1, 2), np.ones((len(ideal), 1)), axis=1).reshape(*np.shape(pixels)[:-1], 3)

    def border(self) -> np.ndarray:
        """Pixels (64, 2) of x and y all round the edge of the picture, in order."""
        along, ones = np.linspace(0, 1, 16, endpoint=False), np.ones(16)
        sides = [(along, 0 * ones), (ones, along), (1 - along, ones), (0 * ones, 1 - along)]
        return np.concatenate([np.column_stack(side) for side in sides]) * (np.array(self.size) - 1)


def to_camera_info(name: str, lens: Lens) -> dict[str, Any]:
    """The mapping that ROS's camera_calibration_parsers read from YAML."""

    def matrix(values: np.ndarray) -> dict[str, Any]:
        return {"rows": values.shape[0], "cols": values.shape[1], "data": values.ravel().tolist()}

    return {
        "image_width": lens.size[0],
        "image_height": lens.size[1],
        "camera_name": name,
        "camera_matrix": matrix(lens.matrix),
        "distortion_model": "plumb_bob",
        "distortion_coefficients": matrix(lens.distortion[None]),
        "rectification_matrix": matrix(np.eye(3)),
        "projection_matrix": matrix(lens.matrix @ np.eye(3, 4)),
    }


def from_camera_info(info: dict[str, Any]) -> Lens:
    if info["distortion_model"] != "plumb_bob":
        raise ValueError(f"distortion_model is {info['distortion_model']}, not plumb_bob")
    matrix = numbers(info["camera_matrix"]["data"], "camera_matrix", 9).reshape(3, 3)
    if matrix.diagonal().min() <= 0:
        raise ValueError("camera_matrix has a focal length that is not positive")
    distortion = numbers(info["distortion_coefficients"]["data"], "distortion_coefficients", 5)
    return Lens(image_size([info["image_width"], info["image_height"]], "the image size"), matrix, distortion)


def numbers(values: Any, name: str, count: int) -> np.ndarray:
    """`count` finite numbers from a file, or a ValueError that names them."""
    try:
        array = np.array(values, float).reshape(count)
    except (TypeError, ValueError):
        array = np.array([np.nan])
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be {'a number' if count == 1 else f'{count} numbers'}")
    return array


def image_size(values: Any, name: str) -> tuple[int, int]:
    width, height = (int(value) for value in numbers(values, name, 2))
    if min(width, height) < 16 or max(width, height) > 32_000 or width * height > LARGEST_PIXELS:
        raise ValueError(f"{name} is {width} x {height}; the limits are 16 to 32,000 a side and 200 megapixels")
    return width, height
