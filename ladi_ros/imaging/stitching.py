"""Cameras' frames to one metric, evenly lit picture of the table.

Each part of the table comes from the camera that looks most straight at it. Neighbours fade into each other across
the seam: with a hard cut, a thin mark on a raised fold could fall between the two views.
"""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import Calibration, CameraCalibration

SEAM_MM = 20.0
CELL = 8  # pixels between the nodes, the points that are projected exactly
BAND = 64  # rows that one thread takes at a time
# Two cameras disagree where their pixels differ by more than this many levels plus this share of the brighter.
DISAGREEMENT = (12, 0.25)


class Stitcher:
    """Building one takes a while, so keep it for all frames."""

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        columns, rows = (np.arange(-(-length // CELL) + 1) * CELL - 0.5 for length in calibration.size)
        points = calibration.placement.to_mm(np.stack(np.meshgrid(columns, rows), axis=-1), calibration.size[1])
        cameras = calibration.cameras
        pixels = {name: camera.to_pixels(points, calibration.leather_thickness_mm) for name, camera in cameras.items()}
        gains = {name: _flat_field_at(camera, pixels[name]) for name, camera in cameras.items()}
        inside_px = {
            name: np.minimum(pixels[name], np.array(camera.lens.size) - 1 - pixels[name]).min(axis=-1) + 1
            for name, camera in cameras.items()
        }
        weights = _seam_weights(calibration, points, inside_px)
        self._grids = {
            name: (pixels[name].astype(np.float32), (gains[name] * weights[name][..., None]).astype(np.float32))
            for name in cameras
        }
        self._overlaps = []
        for pair in combinations(cameras, 2):
            shared = np.flatnonzero(np.minimum(*(inside_px[name] for name in pair)) > 1)
            if len(shared) >= 20:
                spots = np.unravel_index(shared[:: 1 + len(shared) // 2000], points.shape[:2])
                self._overlaps.append(
                    {name: (pixels[name][spots].round().astype(int), gains[name][spots]) for name in pair}
                )

    def check(self, frames: Mapping[str, np.ndarray]) -> None:
        """Refuse frames (rows, columns, BGR) that cannot be those of the calibrated cameras."""
        for name, camera in self.calibration.cameras.items():
            if name not in frames:
                raise LadiError(f"no frame from camera {name}")
            _check_size(name, camera, frames[name])
        self._check_overlaps(frames)

    def stitch(self, frames: Mapping[str, np.ndarray]) -> np.ndarray:
        """The table image from each camera's frame. All are (rows, columns, BGR) of uint8."""
        self.check(frames)
        whole = {name: np.ascontiguousarray(frames[name]) for name in self._grids}
        table = np.empty((*self.calibration.size[::-1], 3), np.uint8)

        def fill(top: int) -> None:
            table[top : top + BAND] = 0
            nodes = slice(top // CELL, (top + BAND) // CELL + 1)
            for name, (places, gains) in self._grids.items():
                _add_warped(whole[name], places[nodes], gains[nodes], table[top : top + BAND])

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(fill, range(0, len(table), BAND)))
        return table

    def _check_overlaps(self, frames: Mapping[str, np.ndarray]) -> None:
        """A dark, covered or swapped camera would leave half a hide that looks like a whole one."""
        levels, share = DISAGREEMENT
        for overlap in self._overlaps:
            one, other = (
                np.minimum(frames[name][at[:, 1], at[:, 0]] * gain, 255) for name, (at, gain) in overlap.items()
            )
            if (np.abs(one - other) > levels + share * np.maximum(one, other)).any(axis=1).mean() > 0.5:
                raise LadiError(
                    f"cameras {' and '.join(overlap)} show different things where they overlap: "
                    "one is dark, covered, swapped or set otherwise than when it was calibrated"
                )


def _add_warped(frame: np.ndarray, places: np.ndarray, gains: np.ndarray, band: np.ndarray) -> None:
    """Add a frame's share to a band of the table image. Each node has an x and y in the frame, and three gains."""
    used = np.flatnonzero(gains.any(axis=0)) // 3
    if len(used):
        first, last = max(used[0] - 1, 0), used[-1] + 1
        part = band[:, first * CELL : last * CELL]
        # Resizing puts each node in the middle of a cell, and ours lie on the cells' corners.
        places, gains = (
            cv2.resize(grid[:, first : last + 1], None, fx=CELL, fy=CELL)[CELL // 2 :, CELL // 2 :]
            for grid in (places, gains)
        )
        within = np.s_[: len(part), : part.shape[1]]
        seen = cv2.remap(frame, places[within], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        cv2.add(part, cv2.multiply(seen, gains[within], dtype=cv2.CV_8U), part)


def _check_size(name: str, camera: CameraCalibration, frame: np.ndarray) -> None:
    if frame.shape != (*camera.lens.size[::-1], 3) or frame.dtype != np.uint8:
        raise LadiError(
            f"camera {name} gives {frame.shape[1]} x {frame.shape[0]} pixels, "
            f"but was calibrated at {camera.lens.size[0]} x {camera.lens.size[1]}"
        )


def _seam_weights(
    calibration: Calibration, points: np.ndarray, inside_px: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    # The last nodes lie beyond the table image.
    unseen = np.max(list(inside_px.values()), axis=0)[:-1, :-1] < 0
    if unseen.any():
        x, y = points[:-1, :-1][unseen][0]
        raise LadiError(f"no camera sees the table at x = {x:.0f}, y = {y:.0f} mm; calibrate a smaller area")
    costs = []
    for name, camera in calibration.cameras.items():
        # The seam keeps clear of a picture's edge wherever another camera allows.
        near_edge = np.maximum(0, 2 * CELL - inside_px[name]) * SEAM_MM + 1e5 * (inside_px[name] < 0)
        costs.append(np.linalg.norm(points - camera.position[:2], axis=-1) + near_edge)
    weights = np.maximum(0, 1 - (costs - np.min(costs, axis=0)) / SEAM_MM)
    return dict(zip(calibration.cameras, weights / weights.sum(axis=0), strict=True))


def _flat_field_at(camera: CameraCalibration, pixels: np.ndarray) -> np.ndarray:
    grid = np.ones((2, 2, 3)) if camera.flat_field is None else camera.flat_field
    x, y = cv2.split((pixels * (np.array(grid.shape[1::-1]) - 1) / (np.array(camera.lens.size) - 1)).astype(np.float32))
    return cv2.remap(grid.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
