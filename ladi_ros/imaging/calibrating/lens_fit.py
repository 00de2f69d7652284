"""One camera's lens, from views of a board at different tilts."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.imaging.calibrating.detection import View
from ladi_ros.imaging.lens import Lens

FEWEST_VIEWS = 6
LARGEST_ERROR_PX = 1.0
LARGEST_FOCAL_DOUBT = 0.01
LEAST_TILT_DEGREES = 15.0
LEAST_COVERAGE = 0.4


@dataclass(frozen=True, eq=False)
class LensFit:
    lens: Lens
    poses: np.ndarray  # for each view, the board's Rodrigues vector and position in the camera's frame
    error_px: float  # root mean square
    error_mm: float  # the same, on the board


def fit_lens(name: str, board: Board, views: Sequence[View]) -> LensFit:
    if len(views) < FEWEST_VIEWS:
        raise LadiError(f"camera {name} has the board in {len(views)} pictures, and needs it in {FEWEST_VIEWS}")
    size = views[0].size
    if odd := next((view for view in views if view.size != size), None):
        raise LadiError(f"camera {name}: {odd.name} is not of the same size as {views[0].name}")
    points = [np.pad(board.corners[view.ids], ((0, 0), (0, 1))).astype(np.float32) for view in views]
    pixels = [view.pixels.astype(np.float32) for view in views]
    try:
        fit = cv2.calibrateCameraExtended(points, pixels, size, np.eye(3), np.zeros(5))
    except cv2.error:
        raise LadiError(f"camera {name}: no lens fits these views; is the board the one that was named?") from None
    error_px, matrix, distortion, rotations, positions, doubts, _, view_errors = fit
    poses = np.hstack([np.reshape(rotations, (-1, 3)), np.reshape(positions, (-1, 3))])

    if error_px > LARGEST_ERROR_PX:
        raise LadiError(
            f"camera {name}: the lens fits to {error_px:.1f} px, not {LARGEST_ERROR_PX:g}; the worst view is "
            f"{views[int(np.argmax(view_errors))].name}. The board must be rigid, sharp and still"
        )
    normals = np.array([cv2.Rodrigues(pose[:3])[0][:, 2] for pose in poses])
    tilt = np.degrees(np.arccos(np.abs(normals @ normals.T).min().clip(0, 1)))
    if tilt < LEAST_TILT_DEGREES or not doubts.ravel()[0] <= LARGEST_FOCAL_DOUBT * matrix[0, 0]:
        raise LadiError(f"camera {name}: the focal length is not certain; add views with the board tilted by 20 to 40°")
    coverage = cv2.contourArea(cv2.convexHull(np.concatenate(pixels))) / np.prod(size)
    if coverage < LEAST_COVERAGE:
        raise LadiError(f"camera {name}: the views cover {coverage:.0%} of the picture; add some near its corners")
    error_mm = np.sqrt(np.mean((view_errors.ravel() * poses[:, 5] / matrix[0, 0]) ** 2))
    return LensFit(Lens(size, matrix, distortion.ravel()), poses, error_px, float(error_mm))
