"""Bundle adjustment: all lenses, cameras and boards at once, tied to points that the cutter measured.

The print's scale is fitted too, each way: an error of 0.1 % is usual, and would be 3 mm over the table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.imaging.calibrating.detection import View
from ladi_ros.imaging.calibrating.lens_fit import fit_lens
from ladi_ros.imaging.calibration import CameraCalibration
from ladi_ros.imaging.lens import Lens

# How far each kind of measurement is off at best. They weigh the measurements against each other.
CORNER_PX, POINT_MM, PRINT_SCALE = 0.1, 0.2, 0.005
PER_CAMERA = 15


@dataclass(frozen=True)
class Views:
    """One camera's views: the board held at a tilt, and the board lying on the table."""

    tilted: Sequence[View]
    lying: Sequence[View]


def lay(corners: np.ndarray, b: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Where corners (n, 2) lie on the table, in mm, if A and B are as near as can be to the measured pair (2, 2)."""
    return _laid(corners, _lying_pose(b, measured))


class Adjustment:
    """`points` has, for each name of a lying view, the cutter's coordinates of A and B. `z` is the board's top."""

    def __init__(self, board: Board, views: Mapping[str, Views], points: Mapping[str, np.ndarray], z: float) -> None:
        self._board, self._views, self._z = board, views, z
        self._lying_names, self._points = list(points), np.array(list(points.values()))
        fits = {name: fit_lens(name, board, [*seen.tilted, *seen.lying]) for name, seen in views.items()}
        cameras = [_to_vector(self._first_pose(fits[name].lens, views[name].lying, points)) for name in views]
        lying = [_lying_pose(board.b, pair) for pair in self._points]
        tilted = [fits[name].poses[: len(views[name].tilted)].ravel() for name in views]
        self._corner_px = max(CORNER_PX, *(fit.error_px for fit in fits.values()))
        self._sizes = [fit.lens.size for fit in fits.values()]
        self._tilted = [_joined(seen.tilted) for seen in views.values()]
        self._lying = [_joined(seen.lying, self._lying_names) for seen in views.values()]
        start = [np.concatenate(cameras), np.ones(2), np.concatenate(lying), *tilted]
        self._cuts = np.cumsum([len(part) for part in start])[:-1]

        with threadpool_limits(1):  # on matrices this small, threads only wait for each other
            fit = least_squares(
                self._residuals, np.concatenate(start), x_scale="jac", loss="soft_l1", f_scale=3, ftol=1e-6, max_nfev=30
            )
        self._vectors = fit.x[: self._cuts[0]].reshape(-1, PER_CAMERA)
        self.cameras = dict(zip(views, map(_from_vector, self._sizes, self._vectors), strict=True))
        self.print_scale: np.ndarray = np.split(fit.x, self._cuts)[1]
        norms = np.linalg.norm(fit.jac, axis=0)
        inverse = np.linalg.pinv((fit.jac / norms).T @ (fit.jac / norms), hermitian=True) / np.outer(norms, norms)
        self._covariance = inverse * max(1.0, float(np.mean(fit.fun**2)))

    def doubt_px(self, name: str, points: np.ndarray) -> np.ndarray:
        """The standard deviations (n,) of where the camera is thought to see points (n, 2) of the table, in mm."""
        index = list(self.cameras).index(name)
        own = slice(index * PER_CAMERA, (index + 1) * PER_CAMERA)
        covariance, vector, size = self._covariance[own, own], self._vectors[index], self._sizes[index]
        steps = 1e-3 * np.sqrt(covariance.diagonal())
        here, *moved = (self._seen(_from_vector(size, vector + step), points) for step in (0, *np.diag(steps)))
        slopes = (np.array(moved) - here) / steps[:, None, None]
        return np.sqrt(np.einsum("inx,ij,jnx->n", slopes, covariance, slopes))

    def _first_pose(self, lens: Lens, lying: Sequence[View], points: Mapping[str, np.ndarray]) -> CameraCalibration:
        """Each view alone says roughly where the camera is. One that is far from the rest has wrong points."""
        table = [lay(self._board.corners[view.ids], self._board.b, points[view.name]) for view in lying]
        alone = np.array([self._pose(lens, at, view.pixels).position for at, view in zip(table, lying, strict=True)])
        middle = np.median(alone, axis=0)
        apart = np.linalg.norm(alone - middle, axis=1)
        if apart.max() > 0.1 * abs(middle[2]):
            raise LadiError(
                f"{lying[apart.argmax()].name} does not fit the other views. Check that its A and B are not swapped, "
                "and that x points right when y points up, seen from above"
            )
        return self._pose(lens, np.concatenate(table), np.concatenate([view.pixels for view in lying]))

    def _pose(self, lens: Lens, table: np.ndarray, pixels: np.ndarray) -> CameraCalibration:
        _, rotation, shift = cv2.solvePnP(np.pad(table, ((0, 0), (0, 1))), pixels, lens.matrix, lens.distortion)
        return CameraCalibration(lens, rotation.ravel(), (0, 0, self._z) - cv2.Rodrigues(rotation)[0].T @ shift.ravel())

    def _residuals(self, unknowns: np.ndarray) -> np.ndarray:
        vectors, scale, lying, *tilted = np.split(unknowns, self._cuts)
        corners, lying = self._board.corners * scale, lying.reshape(-1, 3)
        ends = np.stack([lying[:, :2], _laid(self._board.b * scale, lying)], axis=1)
        parts = [(scale - 1) / PRINT_SCALE, (ends - self._points) / POINT_MM]
        for index, vector in enumerate(vectors.reshape(-1, PER_CAMERA)):
            camera = _from_vector(self._sizes[index], vector)
            view, ids, pixels = self._lying[index]
            parts.append((self._seen(camera, _laid(corners[ids], lying[view])) - pixels) / self._corner_px)
            view, ids, pixels = self._tilted[index]
            poses = tilted[index].reshape(-1, 6)
            axes = Rotation.from_rotvec(poses[:, :3]).as_matrix()[view, :, :2]
            held = np.einsum("nij,nj->ni", axes, corners[ids]) + poses[view, 3:]
            parts.append((camera.lens.project(held) - pixels) / self._corner_px)
        return np.concatenate([part.ravel() for part in parts])

    def _seen(self, camera: CameraCalibration, points: np.ndarray) -> np.ndarray:
        return camera.lens.project(camera.to_own_frame(points, self._z))


def _joined(views: Sequence[View], names: list[str] | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every corner of every view: the view's number (its place in `names`, if given), its id and its pixel."""
    numbers = [names.index(view.name) for view in views] if names else range(len(views))
    return (
        np.repeat(numbers, [len(view.ids) for view in views]),
        np.concatenate([view.ids for view in views]),
        np.concatenate([view.pixels for view in views]),
    )


def _lying_pose(b: np.ndarray, measured: np.ndarray) -> np.ndarray:
    across = measured[1] - measured[0]
    angle = np.arctan2(across[1], across[0]) - np.arctan2(b[1], b[0])
    return np.append(measured.mean(axis=0) - _laid(b / 2, np.array([0, 0, angle])), angle)


def _laid(corners: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Poses are x, y and angle."""
    turned = (corners @ (1, 1j)) * np.exp(1j * poses[..., 2])
    return np.stack([turned.real, turned.imag], axis=-1) + poses[..., :2]


def _to_vector(camera: CameraCalibration) -> np.ndarray:
    matrix = camera.lens.matrix
    return np.concatenate(
        [matrix.diagonal()[:2], matrix[:2, 2], camera.lens.distortion, camera.rotation, camera.position]
    )


def _from_vector(size: tuple[int, int], vector: np.ndarray) -> CameraCalibration:
    fx, fy, cx, cy = vector[:4]
    lens = Lens(size, np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), vector[4:9])
    return CameraCalibration(lens, vector[9:12], vector[12:])
