"""Finding a board's corners in a picture, to a fraction of a pixel."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from scipy.spatial import KDTree

from ladi_ros.imaging.calibrating.board import Board

FEWEST_CORNERS = 12
SEARCH_SIDE_PX = 2000  # chessboards are looked for in a picture no larger than this


@dataclass(frozen=True, eq=False)
class View:
    name: str
    size: tuple[int, int]
    ids: np.ndarray  # into Board.corners
    pixels: np.ndarray  # (n, 2): x and y


def find_board(board: Board, image: np.ndarray, name: str) -> View | None:
    """In a picture (rows, columns, BGR). None if it shows too little of the board."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    ids, pixels = _charuco_corners(board, grey) if board.kind == "charuco" else _chessboard_corners(board, grey)
    # Corners in one or two lines do not fix a pose.
    if len(ids) < FEWEST_CORNERS or min(len(set(axis)) for axis in board.corners[ids].T) < 3:
        return None
    square_px = np.median(KDTree(pixels).query(pixels, 2)[0][:, 1])
    # The window holds the corner's own four edges, and nothing of a marker.
    reach = int(np.clip(square_px * ((1 - board.marker_share) / 2 * 0.8 if board.kind == "charuco" else 0.25), 2, 15))
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
    smooth = cv2.GaussianBlur(grey, (0, 0), reach / 5)
    exact = cv2.cornerSubPix(smooth, pixels.astype(np.float32).reshape(-1, 1, 2), (reach, reach), (-1, -1), criteria)
    return View(name, (grey.shape[1], grey.shape[0]), ids, exact.reshape(-1, 2).astype(float))


def why_no_board(board: Board, image: np.ndarray) -> str:
    """For a picture (rows, columns, BGR) in which find_board found none."""
    if board.kind == "charuco":
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if len(_charuco_corners(board, grey)[0]):
            return "too little of the board is in view"
        if len(_charuco_corners(board, cv2.flip(grey, 1))[0]) >= FEWEST_CORNERS:
            return "the picture is mirrored; switch off the camera's flip, such as ReverseX or ReverseY"
        for bits in range(4, 8):  # the smaller dictionaries are the first markers of the largest
            if len(_charuco_corners(replace(board, dictionary=f"{bits}X{bits}_1000"), grey)[0]) >= FEWEST_CORNERS:
                return f"the board's markers are of a {bits}X{bits} dictionary, not of {board.dictionary}"
    return "no board found"


def _charuco_corners(board: Board, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    aruco: Any = cv2.aruco
    charuco, pixels, ids = board.charuco(), None, None
    if hasattr(aruco, "CharucoDetector"):
        detector = aruco.DetectorParameters()
        detector.minMarkerPerimeterRate = 60 / max(grey.shape)
        pixels, ids, _, _ = aruco.CharucoDetector(charuco, detectorParams=detector).detectBoard(grey)
    else:  # OpenCV 4.6
        detector = aruco.DetectorParameters_create()
        detector.minMarkerPerimeterRate = 60 / max(grey.shape)
        markers, marker_ids, _ = aruco.detectMarkers(grey, charuco.dictionary, parameters=detector)
        if markers:
            _, pixels, ids = aruco.interpolateCornersCharuco(markers, marker_ids, grey, charuco)
    if ids is None or pixels is None:
        return np.empty(0, int), np.empty((0, 2))
    return ids.ravel(), pixels.reshape(-1, 2)


def _chessboard_corners(board: Board, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = min(1.0, SEARCH_SIDE_PX / max(grey.shape))
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, corners = cv2.findChessboardCorners(small, (board.columns - 1, board.rows - 1))
    if not found:
        return np.empty(0, int), np.empty((0, 2))
    grid = (corners.reshape(board.rows - 1, board.columns - 1, 2) + 0.5) / scale - 0.5
    # OpenCV may start at any corner. We want the board from the front, with a black square first.
    if np.linalg.det([grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]]) < 0:
        grid = grid[::-1]
    first, second = (grid[:2, start : start + 2].mean(axis=(0, 1)).round().astype(int) for start in (0, 1))
    if grey[first[1], first[0]] > grey[second[1], second[0]]:
        grid = grid[::-1, ::-1]
    return np.arange(len(board.corners)), grid.reshape(-1, 2)
