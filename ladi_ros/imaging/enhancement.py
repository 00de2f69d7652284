"""The paper's preprocessing: denoise and enhance green, fuse it with red and blue, denoise and enhance again.

The paper names no filters. These are a 3 x 3 median and a fixed tone curve, so a pixel's result depends only on the
5 x 5 pixels around it. Equalising each picture's histogram would change a colour between teaching and inspecting.
"""

from collections.abc import Iterator

import cv2
import numpy as np

_GREEN = 1
_LEVELS = np.arange(256) / 255
# An S that steepens the mid-tones by a quarter. It never goes flat, so black and white leather keep their detail.
_CONTRAST = np.rint(255 * (_LEVELS - 0.25 * np.sin(2 * np.pi * _LEVELS) / (2 * np.pi))).astype(np.uint8)


def enhance(image: np.ndarray) -> np.ndarray:
    """From and to (rows, columns, BGR) of uint8."""
    for _, picture in enhancement_steps(image):
        image = picture
    return image


def enhancement_steps(image: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each picture of the chain with its name, made when asked for. The first three are (rows, columns) of green."""
    yield "green", (picture := cv2.extractChannel(image, _GREEN))
    yield "green denoised", (picture := cv2.medianBlur(picture, 3))
    yield "green enhanced", (picture := cv2.LUT(picture, _CONTRAST))
    yield "fused", (picture := cv2.insertChannel(picture, image.copy(), _GREEN))
    yield "denoised", (picture := cv2.medianBlur(picture, 3))
    yield "enhanced", cv2.LUT(picture, _CONTRAST)
