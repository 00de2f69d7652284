"""Picture files to arrays. A file that cannot be read whole is refused, with its cause."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN
from ladi_ros.imaging.picture import RAW, Picture, check_size, to_8_bits

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MAX_PENS = 16
LAST_CLASS = FIRST_PEN + MAX_PENS - 1
JPEG_END = b"\xff\xd9"
# How files begin. The raw ones that are not plain TIFF are Canon's, Fujifilm's, Olympus's and Panasonic's.
TIFF_START = re.compile(rb"II[*+]\0|MM\0[*+]")
RAW_START = re.compile(rb"II\*\0.{4}CR|.{4}ftypcrx|FUJIFILM|IIR[OS]|MMOR|IIU\0", re.DOTALL)
SQUARE_WITHIN = 0.005

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is lower than ours
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # odd metadata; damaged pixels raise


def read_image(path: Path | str, as_stored: bool = False) -> np.ndarray:
    """A picture (rows, columns, BGR) of uint8: upright and with square pixels or, for a calibration, as stored."""
    picture = read_picture(path)
    if as_stored:
        return picture.pixels
    across, down = picture.density
    if across > 0 and down > 0 and abs(across / down - 1) > SQUARE_WITHIN:
        raise LadiError(
            f"{path}: its pixels are not square, with a resolution of {across:.4g} across and {down:.4g} down; "
            "scan or save it with equal resolutions"
        )
    return picture.upright()


def read_picture(path: Path | str) -> Picture:
    """Alpha is ignored: the colours are what the camera saw."""
    with _opened(path) as file:
        start = file.read(16)
        file.seek(0)
        if RAW_START.match(start):
            raise LadiError(RAW)
        if TIFF_START.match(start):
            from ladi_ros.imaging.tiff import read_tiff  # its codecs take 0.2 s and 35 MB

            return read_tiff(file)
        picture = _header(file)
        if picture.format == "PNG" and picture.is_animated:
            raise LadiError("an animated PNG is unsupported; save one picture in each file")
        pixels, info = _decode(file, picture), picture.info
        density = info.get("jfif_density") or info.get("aspect") or info.get("dpi") or (0, 0)
        return Picture(pixels, picture.getexif().get(ExifTags.Base.Orientation, 1), density)


def read_labels(path: Path | str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A class per pixel (rows, columns), upright. With the labelled image's `shape`, another size is refused."""
    with _opened(path) as file:
        picture = _header(file)
        if picture.format in ("JPEG", "MPO"):
            raise LadiError("JPEG alters class numbers; save labels as an 8-bit grey or indexed PNG")
        ImageOps.exif_transpose(picture, in_place=True)
        if shape is not None and picture.size != (shape[1], shape[0]):
            raise LadiError(
                f"the labels are {picture.width} x {picture.height} pixels, but the image is {shape[1]} x {shape[0]}"
            )
        if (labels := _class_numbers(picture)).max() > LAST_CLASS:
            raise LadiError(
                f"{labels.max()} is not a class (0 unlabelled, 1 background, 2 workbench, 3 leather, "
                f"{FIRST_PEN} to {LAST_CLASS} pens)"
            )
    return labels.astype(np.uint8)


@contextmanager
def _opened(path: Path | str) -> Iterator[BinaryIO]:
    """Whatever goes wrong inside is told in one line that begins with the path."""
    try:
        with Path(path).open("rb") as file:
            yield file
    except LadiError as error:
        raise LadiError(f"{path}: {error}") from None
    except UnidentifiedImageError:
        kinds = "not a PNG, JPEG, TIFF or BMP image, an unsupported kind of one"
        raise LadiError(f"{path}: {kinds}, or one whose header is truncated") from None
    except NotImplementedError as error:
        raise LadiError(f"{path}: this kind of image is unsupported ({error})") from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, RuntimeError, struct.error) as error:
        fault = "unsupported" if "unsupported" in str(error).lower() else "truncated or damaged"
        raise LadiError(f"{path}: {getattr(error, 'strerror', None) or f'the image is {fault} ({error})'}") from error


def _header(file: BinaryIO) -> Any:
    picture = Image.open(file, formats=("PNG", "JPEG", "TIFF", "BMP"))
    check_size(*picture.size)
    return picture


def _decode(file: BinaryIO, picture: Any) -> np.ndarray:
    """By Pillow, unless it would make three copies of what cameras write, or drop the low 8 of 16 bits."""
    codec, _, start, layout = picture.tile[0]
    content = np.memmap(file, np.uint8, "r")
    if codec == "raw" and layout[0] == "BGR" and start + layout[1] * picture.height <= len(content):
        return _rows_of_bmp(file, picture.size, start, *layout[1:])
    whole_jpeg = codec == "jpeg" and picture.mode == "RGB" and content[-2:].tobytes() == JPEG_END
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    if whole_jpeg and (pixels := cv2.imdecode(content, flags)) is not None:  # it pads a truncated file
        return pixels
    picture.load()
    if picture.format == "PNG" and layout.endswith(";16B"):
        declared = re.search(rb"sBIT([\x08-\x10])", content[:start].tobytes())
        return to_8_bits(cv2.imdecode(content, flags), ord(declared[1]) if declared else 16)
    return cv2.cvtColor(np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def _rows_of_bmp(file: BinaryIO, size: tuple[int, int], start: int, stride: int, direction: int) -> np.ndarray:
    """Each straight into its place, so that the file is not in memory beside its pixels."""
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    for number, row in enumerate(pixels[::direction]):
        file.seek(start + number * stride)
        if file.readinto(row) < row.size:  # type: ignore[attr-defined]
            raise EOFError("some of its rows are missing")
    return pixels


def _class_numbers(picture: Image.Image) -> np.ndarray:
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
        raise LadiError("the labels are in colour; save them as an 8-bit grey or indexed PNG of class numbers")
    return red * (alpha > 127)
