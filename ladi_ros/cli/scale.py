"""Picture files as table images, by `--mm-per-px X` or `--calibration FILE`."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.calibration import Calibration, load_calibration
from ladi_ros.imaging.drift import Reference, reference_beside
from ladi_ros.imaging.picture import Picture
from ladi_ros.imaging.reading import read_image, read_labels, read_picture
from ladi_ros.imaging.stitching import Stitcher


@dataclass(frozen=True)
class Scale:
    placement: Placement
    calibration: Calibration | None = None
    reference: Reference | None = None  # as the cell left it: files teach it nothing that is kept

    @classmethod
    def from_arguments(cls, args: argparse.Namespace) -> "Scale":
        if args.calibration is None:
            return cls(Placement(args.mm_per_px))
        calibration = load_calibration(args.calibration)
        return cls(calibration.placement, calibration, Reference(calibration, reference_beside(Path(args.calibration))))

    def read(self, path: Path) -> np.ndarray:
        """A picture file as the table image (rows, columns, BGR) that `placement` describes."""
        return self._table_image(self._picture(path).pixels, path) if self.calibration else read_image(path)

    def read_labelled(self, path: Path, labels_path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The table image and its labels (rows, columns). People paint on the file, so they are rectified with it."""
        if self.calibration is None:
            return (image := read_image(path)), read_labels(labels_path, image.shape)
        picture = self._picture(path)
        labels = picture.as_stored(read_labels(labels_path, picture.upright().shape))
        if (image := self._table_image(picture.pixels, path)) is picture.pixels:
            return image, labels
        calibration, (camera,) = self.calibration, self.calibration.cameras.values()
        rectified, columns = np.empty(image.shape[:2], np.uint8), np.arange(image.shape[1])
        for rows in np.array_split(np.arange(len(image)), len(image) // 64 + 1):
            points = self.placement.to_mm(np.dstack(np.meshgrid(columns, rows)), len(image))
            x, y = cv2.split(camera.to_pixels(points, calibration.leather_thickness_mm).astype(np.float32))
            rectified[rows] = cv2.remap(labels, x, y, cv2.INTER_NEAREST)
        return image, rectified

    def _picture(self, path: Path) -> Picture:
        """A calibration describes the sensor, whichever way is up. Only its size can show that it was made upright."""
        assert self.calibration
        picture = read_picture(path)
        sizes = [self.calibration.size, *(camera.lens.size for camera in self.calibration.cameras.values())]
        return picture if picture.pixels.shape[1::-1] in sizes else Picture(picture.upright())

    def _table_image(self, pixels: np.ndarray, path: Path) -> np.ndarray:
        """From the only camera's frame, or from a table image that was stitched before."""
        assert self.calibration and self.reference
        size, cameras = pixels.shape[1::-1], self.calibration.cameras
        if size == self.calibration.size and [size] != [camera.lens.size for camera in cameras.values()]:
            return pixels
        try:
            if len(cameras) > 1:
                raise LadiError(
                    f"the picture is {size[0]} x {size[1]} pixels, but the calibration joins {len(cameras)} cameras "
                    "into a table image of {} x {}".format(*self.calibration.size)
                )
            image = self._stitcher.stitch(dict.fromkeys(cameras, pixels))
        except LadiError as error:
            raise LadiError(f"{path}: {error}") from error
        for drift in self.reference.check(dict.fromkeys(self.reference.landmarks, pixels)):
            if drift.moved:
                raise LadiError(f"{path}: {drift}")
        return image

    @cached_property
    def _stitcher(self) -> Stitcher:
        assert self.calibration
        return Stitcher(self.calibration)
