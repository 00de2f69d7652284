"""Where each camera is over the table, and the file that keeps it.

The table's frame is the cutter's: millimetres, x to the right, y up, and z from the table's surface to the cameras.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from ladi_ros.config.yaml_files import line_of, parse_yaml
from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.hide import Placement
from ladi_ros.imaging.lens import Lens, from_camera_info, image_size, numbers, to_camera_info

FORMAT, VERSION = "ladi_calibration", 1
LARGEST_GAIN = 4.0
THICKEST_LEATHER_MM = 20.0
LARGEST_FILE_BYTES = 4_000_000


@dataclass(frozen=True, eq=False)
class CameraCalibration:
    lens: Lens
    rotation: np.ndarray  # Rodrigues vector that turns the table's axes into the camera's
    position: np.ndarray  # of the lens, over the table
    flat_field: np.ndarray | None = None  # (rows, columns, BGR) gains, on a grid from corner to corner of the picture

    @property
    def mm_per_px(self) -> float:
        """The size of its pixels on the table, straight below it."""
        return float(abs(self.position[2]) / self.lens.matrix[0, 0])

    @cached_property
    def _turn(self) -> np.ndarray:
        return cv2.Rodrigues(self.rotation)[0]

    def to_own_frame(self, points: np.ndarray, z: float) -> np.ndarray:
        """Points (..., 2) of the table at height z, along the camera's axes (..., 3). All in millimetres."""
        return (np.concatenate([points, np.full((*points.shape[:-1], 1), z)], axis=-1) - self.position) @ self._turn.T

    def to_pixels(self, points: np.ndarray, z: float) -> np.ndarray:
        """The x and y at which points (..., 2) at height z, in mm, appear. Far outside the view, both are -1e4."""
        local = self.to_own_frame(points, z)
        # Well beyond the picture the distortion polynomial folds back into it.
        widest = 1.05 * np.linalg.norm(self.lens.rays(self.lens.border())[:, :2], axis=1).max()
        in_view = np.linalg.norm(local[..., :2], axis=-1) < widest * local[..., 2]
        return np.where(in_view[..., None], np.nan_to_num(self.lens.project(local)).clip(-1e4, 1e5), -1e4)

    def to_table(self, pixels: np.ndarray, z: float) -> np.ndarray:
        """The points (..., 2) at height z, in mm, that pixels (..., 2) of x and y show."""
        rays = self.lens.rays(pixels) @ self._turn
        return self.position[:2] + rays[..., :2] * (z - self.position[2]) / rays[..., 2:]


@dataclass(frozen=True, eq=False)
class Calibration:
    cameras: dict[str, CameraCalibration]
    placement: Placement
    size: tuple[int, int]  # width and height of the table image
    leather_thickness_mm: float

    def check_lens(
        self, name: str, matrix: np.ndarray, offset: tuple[int, int] = (0, 0), binning: tuple[int, int] = (1, 1)
    ) -> None:
        """Refuse a camera that describes itself otherwise in camera_info. A matrix (3, 3) of zeros says nothing.

        The matrix is that of the whole sensor, though some drivers scale it by the binning themselves.
        """
        ours, cropped = self.cameras[name].lens.matrix[:2], matrix[:2] - np.outer(offset, (0, 0, 1))
        apart = min(np.abs(one - ours).max() for one in (cropped, cropped / np.maximum(binning, 1)[:, None]))
        if matrix.any() and apart > 0.02 * ours[0, 0]:
            raise LadiError(f"the camera_info of {name} describes another lens or crop than was calibrated")

    def check_topic(self, name: str, topic: str) -> None:
        """Only its name tells that a topic is rectified: ROS gives both kinds the same camera_info."""
        lens = self.cameras[name].lens
        bent = np.abs(lens.rays(lens.border()) @ lens.matrix[:2].T - lens.border()).max()
        if bent > 1 and re.search(r"(^|[/_])(rect|rectified|undistorted)($|[/_])", topic):
            raise LadiError(
                f"{topic} is already rectified, and the calibration would correct the lens of {name} a second time; "
                "use the raw topic, or a calibration that was made from this one"
            )


def save_calibration(calibration: Calibration, path: Path | str) -> None:
    cameras = {
        name: {
            "position_mm": camera.position.tolist(),
            "rotation": camera.rotation.tolist(),
            "camera_info": to_camera_info(name, camera.lens),
            "flat_field": None if camera.flat_field is None else _grid_entry(camera.flat_field),
        }
        for name, camera in calibration.cameras.items()
    }
    content = {
        "format": FORMAT,
        "version": VERSION,
        "leather_thickness_mm": float(calibration.leather_thickness_mm),
        "mm_per_px": float(calibration.placement.mm_per_px),
        "origin_mm": [float(value) for value in calibration.placement.origin],
        "size_px": [int(value) for value in calibration.size],
        "cameras": cameras,
    }
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)
    write_whole(Path(path), text.encode())


def parse_calibration(text: str | bytes, source: str = "the calibration") -> Calibration:
    content = parse_yaml(text, source)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise LadiError(f"{source} is not a calibration; make one with `ladi calibrate solve`")
    if content.get("version") == str(VERSION):
        raise LadiError(f"{source}, line {line_of('version', text)}: version must be a number; remove the quotes")
    if content.get("version") != VERSION:
        raise LadiError(f"{source} has format version {content.get('version')!r}; this release reads version {VERSION}")
    try:
        return _from_mapping(content)
    except KeyError as error:
        raise LadiError(f"{source} lacks {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise LadiError(f"{source}: {error}") from None


def load_calibration(path: Path | str, camera: str = "") -> Calibration:
    """With `camera`, a file that lacks that camera is refused."""
    try:
        if Path(path).stat().st_size > LARGEST_FILE_BYTES:
            raise LadiError(f"{path} is not a calibration: it is larger than 4 MB")
        calibration = parse_calibration(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise LadiError(f"cannot read the calibration {path}: {error.strerror}") from None
    if camera and camera not in calibration.cameras:
        raise LadiError(f"{path} has no camera {camera}, only {', '.join(calibration.cameras)}")
    return calibration


def _grid_entry(gains: np.ndarray) -> dict[str, Any]:
    return {"rows": gains.shape[0], "cols": gains.shape[1], "data": gains.astype(float).round(4).ravel().tolist()}


def _from_mapping(content: dict[str, Any]) -> Calibration:
    (mm_per_px,) = numbers(content["mm_per_px"], "mm_per_px", 1).tolist()
    (thickness,) = numbers(content["leather_thickness_mm"], "leather_thickness_mm", 1).tolist()
    x, y = numbers(content["origin_mm"], "origin_mm", 2).tolist()
    if mm_per_px <= 0:
        raise ValueError("mm_per_px must be above 0")
    if not 0 <= thickness <= THICKEST_LEATHER_MM:
        raise ValueError(f"leather_thickness_mm must be from 0 to {THICKEST_LEATHER_MM:g}")
    if not content["cameras"]:
        raise ValueError("it has no cameras")
    cameras = {str(name): _camera(entry) for name, entry in content["cameras"].items()}
    return Calibration(cameras, Placement(mm_per_px, (x, y)), image_size(content["size_px"], "size_px"), thickness)


def _camera(entry: dict[str, Any]) -> CameraCalibration:
    gains = None
    if grid := entry["flat_field"]:
        shape = (int(grid["rows"]), int(grid["cols"]), 3)
        gains = numbers(grid["data"], "flat_field", shape[0] * shape[1] * 3).reshape(shape)
        if gains.min() <= 0 or gains.max() > LARGEST_GAIN:
            raise ValueError(f"flat_field gains must be above 0 and at most {LARGEST_GAIN:g}")
    lens = from_camera_info(entry["camera_info"])
    rotation, position = numbers(entry["rotation"], "rotation", 3), numbers(entry["position_mm"], "position_mm", 3)
    return CameraCalibration(lens, rotation, position, gains)
