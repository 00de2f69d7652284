"""The files beside the database: table images, calibrations and recipes."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.export.pictures import photo_png
from ladi_ros.files import write_whole
from ladi_ros.store.database import Database
from ladi_ros.store.record import Record


class ImageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def image_path(self, record: Record) -> Path:
        return self._database.folder / "images" / f"{record.number}.png"

    def image(self, record: Record) -> np.ndarray | None:
        """8-bit BGR, (height, width, 3), as it was kept. None once it is pruned."""
        try:
            return cv2.imdecode(np.fromfile(self.image_path(record), np.uint8), cv2.IMREAD_COLOR)
        except FileNotFoundError:
            return None

    def keep_image(self, record: Record, image: np.ndarray) -> None:
        write_whole(self.image_path(record), photo_png(image))
        self._database.annotate(record.capture_id, has_image=True)

    def keep_document(self, content: bytes) -> None:
        """A recipe can be replaced under its name, so it is kept under the digest that records have."""
        if not (path := self._database.folder / "documents" / hashlib.sha256(content).hexdigest()).exists():
            write_whole(path, content)

    def prune(self, keep: int) -> None:
        """Delete all but the newest images of hides that nobody will look at again."""
        for record in self._database.closed_with("has_image", keep):
            self.image_path(record).unlink(missing_ok=True)
            self._database.annotate(record.capture_id, has_image=False)
