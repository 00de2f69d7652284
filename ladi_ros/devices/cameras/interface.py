"""What every camera driver offers."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibrating.board import Board


class CameraFault(LadiError):
    """A failure that another try may not meet: a lost link, a late or partial frame."""


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: np.ndarray  # (rows, columns) or (rows, columns, 3) of uint8
    encoding: str = "bgr8"  # as in sensor_msgs/Image

    def to_bgr(self) -> np.ndarray:
        """(rows, columns, BGR) of uint8."""
        if self.encoding == "bgr8":
            return self.pixels
        source = self.encoding.removesuffix("8").upper().replace("BAYER_", "Bayer").replace("MONO", "GRAY")
        return cv2.cvtColor(self.pixels, getattr(cv2, f"COLOR_{source}2BGR"))


@dataclass(frozen=True)
class Scene:
    """What a real camera sees for itself, and a simulated one has to be told."""

    hide_id: str = ""
    light_levels: tuple[float, ...] = (1.0,)
    attempt: int = 0
    image_only: bool = False
    board: Board | None = None  # in place of a hide
    board_points: np.ndarray | None = None  # (2, 2): where its A and B lie on the table. None: it is held at a tilt.
    laid_again: bool = False  # the hide has been moved since it was inspected


class Driver(Protocol):
    """Drivers connect when first used, and again after close()."""

    settings: CameraSettings

    def expose(self, scene: Scene) -> Frame:
        """A whole frame whose exposure began after this call did."""

    def check(self) -> str:
        """A few words on the camera, if it is there."""

    def close(self) -> None:
        """Drivers that keep nothing open inherit this one."""
        return
