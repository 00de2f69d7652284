"""The calibration board: its picture, and where its inner corners lie.

Seen from the front with a black square at the top left, corner A is the inner corner at the bottom left and B the one
at the top right. The board's frame has its origin at A, x to the right and y up.
"""

import io
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import Image

from ladi_ros.config.settings import setting
from ladi_ros.errors import LadiError

DICTIONARIES = [f"{bits}X{bits}_{count}" for bits in range(4, 8) for count in (50, 100, 250, 1000)]
MARGIN_MM = 25.0
PRINT_PX_PER_MM = 10


@dataclass(frozen=True)
class Board:
    kind: str = setting("charuco", "Only a ChArUco board may be partly out of view.", choices=("charuco", "chessboard"))
    columns: int = setting(13, "Squares across.", low=4, high=40)
    rows: int = setting(9, "Squares down.", low=4, high=40)
    square_mm: float = setting(60.0, "The side of a square.", low=1, high=300)
    marker_share: float = setting(0.7, "The side of a marker over that of its square.", low=0.3, high=0.85)
    dictionary: str = setting("4X4_100", "OpenCV's name for the markers.", choices=DICTIONARIES)

    def __post_init__(self) -> None:
        if self.kind == "charuco" and self.rows % 2 == 0:
            raise LadiError("a ChArUco board needs an odd number of rows: OpenCV's releases disagree on the others")
        if self.kind == "charuco" and self.columns * self.rows // 2 > int(self.dictionary.split("_")[1]):
            raise LadiError(f"the dictionary {self.dictionary} has too few markers for this board")

    @property
    def corners(self) -> np.ndarray:
        """In millimetres, row by row from the top left, as OpenCV numbers them."""
        x, y = np.meshgrid(np.arange(self.columns - 1), np.arange(self.rows - 1)[::-1])
        return np.column_stack([x.ravel(), y.ravel()]) * float(self.square_mm)

    @property
    def b(self) -> np.ndarray:
        return self.corners.max(axis=0)

    @property
    def has_a_top(self) -> bool:
        """Whether it looks different after half a turn."""
        return self.kind == "charuco" or (self.columns + self.rows) % 2 == 1

    def charuco(self) -> Any:
        aruco: Any = cv2.aruco
        markers = aruco.getPredefinedDictionary(getattr(aruco, f"DICT_{self.dictionary}"))
        if hasattr(aruco, "CharucoBoard_create"):  # OpenCV 4.6
            return aruco.CharucoBoard_create(self.columns, self.rows, 1.0, self.marker_share, markers)
        return aruco.CharucoBoard((self.columns, self.rows), 1.0, self.marker_share, markers)

    def picture(self, square_px: int) -> np.ndarray:
        """Grey, with a white margin in which arrows point along the lines that cross at A and at B."""
        size = (self.columns * square_px, self.rows * square_px)
        if self.kind == "charuco":
            board = self.charuco()
            squares = board.draw(size) if hasattr(board, "draw") else board.generateImage(size)
        else:
            white = np.add.outer(np.arange(self.rows), np.arange(self.columns)) % 2
            squares = np.kron(white.astype(np.uint8), np.full((square_px, square_px), 255, np.uint8))
        margin = self.margin_px(square_px)
        page = np.pad(squares, margin, constant_values=255)
        far = np.array(page.shape[::-1]) - 1
        for letter, corner, outwards in (("A", (0, 1), (-1, 1)), ("B", (1, 0), (1, -1))):
            crossing = far * corner - np.array(outwards) * (margin + square_px)
            for direction in np.diag(outwards):
                tail, tip = (crossing + direction * (square_px + int(margin * share)) for share in (0.8, 0.2))
                cv2.arrowedLine(page, tail.tolist(), tip.tolist(), (0,), max(1, margin // 40), tipLength=0.3)
            place = far * corner - np.array(outwards) * (margin // 2) + (-margin // 5, margin // 5)
            cv2.putText(page, letter, place.tolist(), cv2.FONT_HERSHEY_SIMPLEX, margin / 50, (0,), max(1, margin // 20))
        return page

    def margin_px(self, square_px: int) -> int:
        return round(MARGIN_MM * square_px / self.square_mm)

    def pdf(self) -> bytes:
        """One page, at true size."""
        if max(self.columns, self.rows) * self.square_mm > 2000:
            raise LadiError("the board would be more than 2 m long; choose fewer or smaller squares")
        square_px = round(self.square_mm * PRINT_PX_PER_MM)
        file = io.BytesIO()
        Image.fromarray(self.picture(square_px) > 127).save(file, "PDF", resolution=25.4 * square_px / self.square_mm)
        return file.getvalue()
