"""Picture files to arrays. A file that cannot be read whole is refused, with its cause."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MAX_PIXELS = 200_000_000
MAX_PENS = 16
JPEG_END = b"\xff\xd9"
LAST_CLASS = FIRST_PEN + MAX_PENS - 1

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is lower than ours, which _opened checks
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # odd metadata; damaged pixels raise


def read_image(path: Path | str) -> np.ndarray:
    """An upright 8-bit BGR picture. Alpha is ignored: the colours are what the camera saw."""
    with _opened(path) as picture:
        if (image := _decode_plain(path, picture)) is not None:
            return image
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PNG"):
            return cv2.cvtColor((np.asarray(picture) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR)
        if picture.mode in ("I", "F"):
            raise LadiError(f"{path}: signed or 32-bit pixels are not supported; save it with 8 or 16 bits")
        return cv2.cvtColor(np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def read_labels(path: Path | str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A class per pixel. With `shape`, that of the labelled image, labels of another size are refused."""
    with _opened(path) as picture:
        if picture.format in ("JPEG", "MPO"):
            raise LadiError(f"{path}: JPEG alters class numbers; save labels as an 8-bit grey or indexed PNG")
        ImageOps.exif_transpose(picture, in_place=True)
        if shape is not None and picture.size != (shape[1], shape[0]):
            raise LadiError(
                f"{path}: the labels are {picture.width} x {picture.height} pixels, "
                f"but the image is {shape[1]} x {shape[0]}"
            )
        labels = _class_numbers(path, picture)
    if labels.max() > LAST_CLASS:
        raise LadiError(
            f"{path}: {labels.max()} is not a class (0 unlabelled, 1 background, 2 workbench, 3 leather, "
            f"{FIRST_PEN} to {LAST_CLASS} pens)"
        )
    return labels.astype(np.uint8)


@contextmanager
def _opened(path: Path | str) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("PNG", "JPEG", "TIFF", "BMP")) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise LadiError(
                    f"{path}: {picture.width} x {picture.height} pixels is past the limit of "
                    f"{MAX_PIXELS // 1_000_000} megapixels"
                )
            yield picture
    except UnidentifiedImageError:
        raise LadiError(f"{path}: not a PNG, JPEG, TIFF or BMP image, or one whose header is truncated") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:  # Pillow's ways of reporting damage
        cause = getattr(error, "strerror", None) or f"the image is truncated or damaged ({error})"
        raise LadiError(f"{path}: {cause}") from error


def _decode_plain(path: Path | str, picture: Image.Image) -> np.ndarray | None:
    """What cameras write goes straight into one BGR array. Pillow would make three copies."""
    if picture.format == "BMP" and picture.tile[0][0] == "raw":  # type: ignore[attr-defined]
        _, _, start, (layout, row_bytes, direction) = picture.tile[0]  # type: ignore[attr-defined]
        if layout == "BGR":
            return _read_rows(path, picture.size, start, row_bytes, direction)
    if (picture.format, picture.mode) == ("JPEG", "RGB") and picture.getexif().get(ExifTags.Base.Orientation, 1) == 1:
        content = np.fromfile(path, np.uint8)
        if content[-2:].tobytes() == JPEG_END:  # OpenCV would pad a truncated file
            return cv2.imdecode(content, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    return None


def _read_rows(path: Path | str, size: tuple[int, int], start: int, row_bytes: int, direction: int) -> np.ndarray:
    image = np.empty((size[1], size[0], 3), np.uint8)
    with Path(path).open("rb", buffering=0) as file:
        for number, row in enumerate(image[::direction]):
            file.seek(start + number * row_bytes)
            if file.readinto(row) < row.nbytes:
                raise EOFError(f"it ends after {number} of {len(image)} rows")
    return image


def _class_numbers(path: Path | str, picture: Image.Image) -> np.ndarray:
    if picture.mode == "P":
        indices = np.asarray(picture)
        used = [index for index, count in enumerate(picture.histogram()) if count]
        palette = np.resize(picture.getpalette() or 0, (256, 3))
        # PNG optimisers turn grey labels into a palette of those greys, in any order.
        is_grey = 0 < palette[used].max() <= LAST_CLASS and (palette[used] == palette[used, :1]).all()
        return palette[:, 0].astype(np.uint8)[indices] if is_grey else indices
    if picture.mode in ("L", "I", "I;16"):
        return np.asarray(picture)
    red, green, blue, alpha = cv2.split(np.asarray(picture.convert("RGBA")))
    if ((alpha > 0) & ((red != green) | (red != blue))).any():
        raise LadiError(f"{path}: the labels are in colour; save them as an 8-bit grey or indexed PNG of class numbers")
    return red * (alpha > 127)
