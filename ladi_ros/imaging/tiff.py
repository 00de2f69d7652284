"""TIFF files that hold one plain picture. Most cameras' raw files are TIFF too, and begin with a preview."""

import logging
from itertools import islice
from typing import Any, BinaryIO

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from ladi_ros.errors import LadiError
from ladi_ros.imaging.picture import RAW, Picture, check_size, to_8_bits

# How many samples of a pixel are colour, and OpenCV's conversion of them.
COLOURS = {
    PHOTOMETRIC.MINISBLACK: (1, cv2.COLOR_GRAY2BGR),
    PHOTOMETRIC.MINISWHITE: (1, cv2.COLOR_GRAY2BGR),
    PHOTOMETRIC.PALETTE: (1, cv2.COLOR_RGB2BGR),
    PHOTOMETRIC.RGB: (3, cv2.COLOR_RGB2BGR),
    PHOTOMETRIC.YCBCR: (3, cv2.COLOR_RGB2BGR),
    PHOTOMETRIC.SEPARATED: (4, cv2.COLOR_RGB2BGR),
}

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # it remarks on odd metadata; damaged pixels raise


def read_tiff(file: BinaryIO) -> Picture:
    with tifffile.TiffFile(file, name="picture") as tiff:
        page = _only_picture(tiff)
        _check(page, tiff.filehandle.size)
        samples = page.asarray().reshape(page.shaped)[:, 0]  # planes, rows, columns, samples: one of the two is 1
        samples = np.moveaxis(samples, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        pixels = cv2.cvtColor(_levels(page, samples), COLOURS[page.photometric][1])
        return Picture(pixels, page.tags.valueof("Orientation", 1), page.resolution)


def _only_picture(tiff: tifffile.TiffFile) -> Any:
    """Thumbnails and the levels of a pyramid do not count."""
    pages: list[Any] = list(islice(tiff.pages, 100))
    pages += [below for page in pages for below in page.pages or ()]
    if not pages:
        raise EOFError("it has no page")
    sensor = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
    if any(page.is_dng or page.photometric in sensor for page in pages):
        raise LadiError(RAW)
    largest = max(page.imagewidth * page.imagelength for page in pages)
    full = [page for page in pages if page.imagewidth * page.imagelength > 0.3 * largest and not page.is_reduced]
    if not full:
        raise LadiError("it holds only a preview, as a camera's raw file does; save the whole picture")
    if len(full) > 1 or full[0].imagedepth > 1:
        raise LadiError("a TIFF of several pages or layers is unsupported; save one picture in each file")
    return full[0]


def _check(page: Any, file_size: int) -> None:
    check_size(page.imagewidth, page.imagelength)
    if page.sampleformat != 1 or not isinstance(page.bitspersample, int) or page.bitspersample > 16:
        raise LadiError("signed, floating-point or 32-bit pixels are unsupported; save it with 8 or 16 bits")
    # One more sample is alpha. Several more may be colours that the file does not name.
    if page.photometric not in COLOURS or page.samplesperpixel - COLOURS[page.photometric][0] not in (0, 1):
        colours = f"{page.samplesperpixel} channels of {getattr(page.photometric, 'name', page.photometric)}"
        raise LadiError(f"a TIFF with {colours} is unsupported; save it as RGB")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise LadiError(f"the compression {getattr(page.compression, 'name', page.compression)} is unsupported")
    # tifffile would fill a missing strip with black.
    if not all(
        0 < size <= file_size - start for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)
    ):
        raise EOFError("some of its rows are missing")


def _levels(page: Any, samples: np.ndarray) -> np.ndarray:
    """Grey or RGB (rows, columns, 1 or 3), from 0 to 255."""
    samples, bits = samples[..., : COLOURS[page.photometric][0]], page.bitspersample
    if page.photometric == PHOTOMETRIC.PALETTE:
        palette = page.colormap.T >> 8 * (page.colormap.max() > 255)
        return palette.astype(np.uint8)[samples[..., 0].astype(np.uint16)]
    if bits > 8:
        declared = int(np.max(page.tags.valueof("MaxSampleValue", 0))).bit_length()
        samples = to_8_bits(samples, declared if 8 <= declared < bits else bits)
    elif bits < 8:
        samples = samples.astype(np.uint8) * np.uint8(255 // (2**bits - 1))
    if page.photometric == PHOTOMETRIC.SEPARATED:
        return cv2.multiply(~samples[..., :3], ~samples[..., [3, 3, 3]], scale=1 / 255)
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression not in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    return ~samples if page.photometric == PHOTOMETRIC.MINISWHITE else samples
