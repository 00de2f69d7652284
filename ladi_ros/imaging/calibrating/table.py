"""The whole calibration of a table, how good it is, and whether that is good enough."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.calibrating.adjustment import Adjustment, Views, lay
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.imaging.calibrating.flat_field import flat_fields
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.imaging.lens import image_size
from ladi_ros.imaging.stitching import Stitcher

FEWEST_LYING, FEWEST_TILTED = 3, 3
LARGEST_PRINT_ERROR = 0.01


@dataclass(frozen=True, eq=False)
class Table:
    area: np.ndarray  # bottom-left and top-right corner, in the cutter's coordinates
    board_thickness_mm: float
    leather_thickness_mm: float
    mm_per_px: float | None = None  # by default, the cameras' own


@dataclass(frozen=True, eq=False)
class Result:
    """All errors are in millimetres on the table."""

    calibration: Calibration
    errors: dict[tuple[str, str], np.ndarray]  # by camera and lying view: each corner, against the cutter's points
    seam_errors: dict[tuple[str, str], np.ndarray]  # by pair of cameras: each corner that both saw
    doubt: float  # two standard deviations, where that is largest
    doubt_at: np.ndarray
    print_scale: np.ndarray

    def check(self, limit_mm: float) -> None:
        (camera, view), errors = max(self.errors.items(), key=lambda item: item[1].max())
        if not errors.max() <= limit_mm:
            raise LadiError(
                f"{view} is {errors.max():.2f} mm off for camera {camera}, and the limit is {limit_mm:g} mm. Check its "
                "A and B, and that the board lay flat and still"
            )
        for pair, errors in self.seam_errors.items():
            if errors.max() > limit_mm:
                raise LadiError(f"cameras {' and '.join(pair)} differ by {errors.max():.2f} mm; is the table flat?")
        if not self.doubt <= limit_mm:
            x, y = self.doubt_at
            raise LadiError(
                f"the result may be {self.doubt:.2f} mm off near x = {x:.0f}, y = {y:.0f} mm, and the limit is "
                f"{limit_mm:g} mm; add a view of the board lying there"
            )


def calibrate(board: Board, views: Mapping[str, Views], points: Mapping[str, np.ndarray], table: Table) -> Result:
    """The geometry. `points` has the cutter's coordinates (2, 2) of A and B for each lying view, in mm."""
    _check_views(board, views, points)
    points = {view.name: points[view.name] for seen in views.values() for view in seen.lying}
    fit = Adjustment(board, views, points, table.board_thickness_mm)
    found = {
        (name, view.name): (view.ids, fit.cameras[name].to_table(view.pixels, table.board_thickness_mm))
        for name, seen in views.items()
        for view in seen.lying
    }
    corners, b = board.corners * fit.print_scale, board.b * fit.print_scale
    errors = {
        key: np.linalg.norm(at - lay(corners[ids], b, points[key[1]]), axis=1) for key, (ids, at) in found.items()
    }

    mm_per_px = table.mm_per_px or round(float(np.mean([camera.mm_per_px for camera in fit.cameras.values()])), 3)
    try:
        size = image_size(np.ceil((table.area[1] - table.area[0]) / mm_per_px), "the table image")
    except ValueError as error:
        raise LadiError(str(error)) from None
    placement = Placement(mm_per_px, tuple(table.area[0].tolist()))
    calibration = Calibration(fit.cameras, placement, size, table.leather_thickness_mm)
    return Result(calibration, errors, _seam_errors(found), *_doubt(fit, table), fit.print_scale)


def with_flat_fields(calibration: Calibration, empty: Mapping[str, np.ndarray], table: Table) -> Calibration:
    """From frames (rows, columns, BGR). It also makes sure that the cameras see the whole area, and agree on it."""
    gains = flat_fields(calibration.cameras, empty, table.area)
    cameras = {name: replace(camera, flat_field=gains[name]) for name, camera in calibration.cameras.items()}
    calibration = replace(calibration, cameras=cameras)
    Stitcher(calibration).stitch(empty)
    return calibration


def check_points(board: Board, name: str, pair: np.ndarray) -> None:
    """`pair` (2, 2) has the cutter's coordinates of A and B, in mm."""
    if not board.has_a_top:
        raise LadiError(
            "this chessboard looks the same after half a turn; use odd columns and even rows, or the reverse"
        )
    measured, printed = np.linalg.norm(pair[1] - pair[0]), np.linalg.norm(board.b)
    if not abs(measured / printed - 1) <= LARGEST_PRINT_ERROR:
        raise LadiError(
            f"{name}: A and B are {measured:.1f} mm apart, but {printed:.1f} mm on the board; "
            "check the points, and that the board was printed at 100 %"
        )


def _check_views(board: Board, views: Mapping[str, Views], points: Mapping[str, np.ndarray]) -> None:
    for name, seen in views.items():
        for kind, have, need in (("lying", seen.lying, FEWEST_LYING), ("tilted", seen.tilted, FEWEST_TILTED)):
            if len(have) < need:
                raise LadiError(f"camera {name} has {len(have)} views of the board {kind}, and needs {need}")
        for view in seen.lying:
            if view.name not in points:
                raise LadiError(f"the cutter's coordinates of A and B are missing for {view.name}")
            check_points(board, view.name, points[view.name])


def _seam_errors(found: dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]) -> dict[tuple[str, str], np.ndarray]:
    errors: dict[tuple[str, str], list[float]] = {}
    for one, other in combinations(found, 2):
        if one[1] == other[1]:
            _, here, there = np.intersect1d(found[one][0], found[other][0], return_indices=True)
            apart = np.linalg.norm(found[one][1][here] - found[other][1][there], axis=1)
            errors.setdefault((one[0], other[0]), []).extend(apart)
    return {pair: np.array(apart) for pair, apart in errors.items() if apart}


def _doubt(fit: Adjustment, table: Table) -> tuple[float, np.ndarray]:
    """Each point is judged by the nearest camera, as it is stitched."""
    points = np.stack(np.meshgrid(*np.linspace(table.area[0], table.area[1], 21).T), axis=-1).reshape(-1, 2)
    nearest = np.argmin([np.linalg.norm(points - camera.position[:2], axis=1) for camera in fit.cameras.values()], 0)
    doubts = np.choose(nearest, [fit.doubt_px(name, points) * one.mm_per_px for name, one in fit.cameras.items()])
    return 2 * float(doubts.max()), points[doubts.argmax()]
