"""The folder in which a calibration's pictures gather.

board.yaml                     the board that was printed
points.yaml                    for each lying view, the cutter's coordinates of A and B
CAMERA/tilted-NN.png           the board held at a tilt
CAMERA/lying-NN.png            the board on the table; one name is one position for all cameras
CAMERA/empty-NN.png            the bare table; the last one counts
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import yaml

from ladi_ros.config.settings import fill
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.devices.cameras.folder import pictures_in
from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.imaging.calibrating.adjustment import Views
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.imaging.calibrating.detection import View, find_board, why_no_board
from ladi_ros.imaging.reading import read_image

TILTED, LYING, EMPTY = "tilted", "lying", "empty"


@dataclass(frozen=True)
class Points:
    a: tuple[float, float]
    b: tuple[float, float]


class CalibrationFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._board_file, self._points_file = path / "board.yaml", path / "points.yaml"

    def board(self) -> Board:
        if not self._board_file.exists():
            raise LadiError(f"there is no {self._board_file}; begin with `ladi calibrate board {self.path}`")
        return fill(Board, read_yaml(self._board_file), self._board_file)

    def set_board(self, board: Board) -> None:
        if self._board_file.exists() and self.cameras() and board != self.board():
            raise LadiError(f"{self.path} has pictures of another board; choose a new folder")
        write_whole(self.path / "board.pdf", board.pdf())
        write_whole(self._board_file, yaml.safe_dump(asdict(board), sort_keys=False).encode())

    def cameras(self) -> list[str]:
        return sorted(folder.name for folder in self.path.glob("[!.]*") if pictures_in(folder))

    def pictures(self, camera: str, kind: str) -> list[Path]:
        return [path for path in pictures_in(self.path / camera) if path.name.startswith(kind)]

    def next_name(self, kind: str) -> str:
        taken = {path.stem for camera in self.cameras() for path in self.pictures(camera, kind)} | set(self.points())
        numbers = [int(name[len(kind) + 1 :]) for name in taken if name.removeprefix(f"{kind}-").isdecimal()]
        return f"{kind}-{max(numbers, default=0) + 1:02}"

    def points(self) -> dict[str, np.ndarray]:
        entries = (read_yaml(self._points_file) if self._points_file.exists() else None) or {}
        if not isinstance(entries, dict):
            raise LadiError(f"{self._points_file} must have lines like `lying-01: {{a: [100, 80], b: [760, 500]}}`")
        pairs = {str(name): fill(Points, entry, f"{self._points_file}, {name}") for name, entry in entries.items()}
        return {name: np.array([pair.a, pair.b]) for name, pair in pairs.items()}

    def add_points(self, name: str, pair: np.ndarray) -> None:
        points = {**self.points(), name: pair}
        entries = {name: {"a": a.tolist(), "b": b.tolist()} for name, (a, b) in points.items()}
        write_whole(self._points_file, yaml.safe_dump(entries, default_flow_style=None).encode())

    def views(self, camera: str) -> Views:
        board = self.board()
        return Views(*(views_in(self.pictures(camera, kind), board) for kind in (TILTED, LYING)))

    def empty_table(self, camera: str) -> np.ndarray:
        if not (pictures := self.pictures(camera, EMPTY)):
            raise LadiError(
                f"camera {camera} has no picture of the empty table; run `ladi calibrate capture ... empty`"
            )
        return read_image(pictures[-1], as_stored=True)


def views_in(paths: Iterable[Path], board: Board) -> list[View]:
    """Pictures without the board are named and left out. If none has it, the usual cause is the error."""
    views, causes = [], Counter[str]()
    for path in paths:
        if view := find_board(board, image := read_image(path, as_stored=True), path.stem):
            views.append(view)
        else:
            causes[cause := why_no_board(board, image)] += 1
            print(f"{path}: left out: {cause}")
    if causes and not views:
        raise LadiError(f"none of {causes.total()} pictures can be used: {causes.most_common(1)[0][0]}")
    return views
