"""Picture files as table images, by `--mm-per-px X` or `--calibration FILE`."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.imaging.reading import read_image, read_labels
from ladi_ros.imaging.stitching import Stitcher


@dataclass(frozen=True)
class Scale:
    placement: Placement
    stitcher: Stitcher | None = None

    @classmethod
    def from_arguments(cls, args: argparse.Namespace) -> "Scale":
        if args.calibration is None:
            return cls(Placement(args.mm_per_px))
        calibration = load_calibration(args.calibration)
        return cls(calibration.placement, Stitcher(calibration))

    def read(self, path: Path) -> np.ndarray:
        """A picture file as the table image that `placement` describes."""
        return self._table_image(read_image(path), path)

    def read_labelled(self, path: Path, labels_path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The table image and its labels. People paint on the file, so labels are rectified along with it."""
        picture = read_image(path)
        labels, image = read_labels(labels_path, picture.shape), self._table_image(picture, path)
        if self.stitcher is None or image is picture:
            return image, labels
        calibration, (camera,) = self.stitcher.calibration, self.stitcher.calibration.cameras.values()
        rectified, columns = np.empty(image.shape[:2], np.uint8), np.arange(image.shape[1])
        for rows in np.array_split(np.arange(len(image)), len(image) // 64 + 1):
            points = self.placement.to_mm(np.dstack(np.meshgrid(columns, rows)), len(image))
            x, y = cv2.split(camera.to_pixels(points, calibration.leather_thickness_mm).astype(np.float32))
            rectified[rows] = cv2.remap(labels, x, y, cv2.INTER_NEAREST)
        return image, rectified

    def _table_image(self, image: np.ndarray, path: Path) -> np.ndarray:
        try:
            return self.stitcher.table_image(image) if self.stitcher else image
        except LadiError as error:
            raise LadiError(f"{path}: {error}") from error
