"""The files beside the database: table images, calibrations and recipes. Images are 8-bit BGR, (height, width, 3)."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from ladi_ros.errors import LadiError
from ladi_ros.export.overlay import LONGEST_SIDE
from ladi_ros.export.pictures import photo_jpeg, photo_png
from ladi_ros.files import write_whole
from ladi_ros.hide import Placement
from ladi_ros.store.database import Database
from ladi_ros.store.record import Record

EXACT, QUICK = ".png", ".jpg"  # the second is for looking at, and takes a fraction of the time to write and to read
DAMAGED = "the hide's picture in the store is damaged"
REDUCTIONS = {4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2, 1: cv2.IMREAD_COLOR}


class ImageStore:
    """Whatever reads a picture gives None once that is pruned."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def image(self, record: Record) -> np.ndarray | None:
        """As it was kept."""
        content = self.png(record)
        return None if content is None else cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)

    def png(self, record: Record) -> bytes | None:
        return self._read(record, EXACT)

    def jpeg(self, record: Record) -> bytes | None:
        if content := self._read(record, QUICK):
            return content
        image = self.image(record)  # a store of format 1 or 2 kept no JPEG
        return None if image is None else photo_jpeg(image)

    def backdrop(self, record: Record) -> tuple[np.ndarray | None, Placement]:
        """Just large enough to draw an overlay on, and where it lies."""
        with suppress(LadiError):  # its files and reports are still due
            if content := self.jpeg(record):
                return decode_reduced(content, record.placement)
        return None, record.placement

    def keep_jpeg(self, record: Record, image: np.ndarray) -> None:
        write_whole(self._path(record, QUICK), photo_jpeg(image))
        self._database.annotate(record.capture_id, has_image=True)

    def keep_png(self, record: Record, image: np.ndarray) -> None:
        write_whole(self._path(record, EXACT), photo_png(image))
        self._database.annotate(record.capture_id, has_image=True)

    def keep_document(self, content: bytes) -> None:
        """A recipe can be replaced under its name, so it is kept under the digest that records have."""
        if not (path := self._database.folder / "documents" / hashlib.sha256(content).hexdigest()).exists():
            write_whole(path, content)

    def prune(self, keep: int) -> None:
        """Delete all but the newest images of hides that nobody will look at again."""
        for record in self._database.closed_with("has_image", keep):
            for suffix in (EXACT, QUICK):
                self._path(record, suffix).unlink(missing_ok=True)
            self._database.annotate(record.capture_id, has_image=False)

    def _path(self, record: Record, suffix: str) -> Path:
        return self._database.folder / "images" / f"{record.number}{suffix}"

    def _read(self, record: Record, suffix: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._path(record, suffix).read_bytes()
        return None


def decode_reduced(jpeg: bytes, placement: Placement) -> tuple[np.ndarray, Placement]:
    """At about an overlay's size, which is several times quicker, and where that picture lies."""
    (width, height), (left, bottom) = jpeg_size(jpeg), placement.origin
    factor = next((factor for factor in REDUCTIONS if max(width, height) / factor >= 0.9 * LONGEST_SIDE), 1)
    bottom -= (-height % factor) * placement.mm_per_px  # the last row is filled up
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), REDUCTIONS[factor])
    if image is None:
        raise LadiError(DAMAGED)
    return image, Placement(placement.mm_per_px * factor, (left, bottom))


def jpeg_size(content: bytes) -> tuple[int, int]:
    """Width and height, from its header alone."""
    try:
        return JpegImageFile(io.BytesIO(content)).size
    except (SyntaxError, OSError) as error:
        raise LadiError(DAMAGED) from error
