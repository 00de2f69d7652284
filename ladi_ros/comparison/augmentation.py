"""The paper's data augmentation: deformation, rotation and shear of a picture with its mask."""

from collections.abc import Iterator

import cv2
import numpy as np

Pair = tuple[np.ndarray, np.ndarray]
DEFORMATION = 0.015  # standard deviation of the displacement, as a share of the shorter side
SHEAR = 0.3  # the steepest slant


def augmented(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> Iterator[Pair]:
    """The pair itself, then one copy of each kind. What comes from beyond the picture is unlabelled."""
    yield image, mask
    yield deform(image, mask, rng)
    yield rotate(image, mask, rng.uniform(0, 360))
    yield shear(image, mask, rng.uniform(-SHEAR, SHEAR))


def deform(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> Pair:
    """Stretch smoothly and unevenly, as a hide does when it is laid again."""
    height, width = mask.shape
    knots = rng.normal(0, DEFORMATION * min(height, width), (6, 6, 2)).astype(np.float32)
    source = cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)
    source[..., 0] += np.arange(width, dtype=np.float32)
    source[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    no_second_map = np.empty(0, np.float32)
    return (
        cv2.remap(image, source, no_second_map, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
        cv2.remap(mask, source, no_second_map, cv2.INTER_NEAREST),
    )


def rotate(image: np.ndarray, mask: np.ndarray, degrees: float) -> Pair:
    height, width = mask.shape
    return _warp(image, mask, cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1))


def shear(image: np.ndarray, mask: np.ndarray, slant: float) -> Pair:
    return _warp(image, mask, np.array([[1, slant, -slant * (len(mask) - 1) / 2], [0, 1, 0]], float))


def _warp(image: np.ndarray, mask: np.ndarray, matrix: np.ndarray) -> Pair:
    size = mask.shape[::-1]
    return (
        cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE),
        cv2.warpAffine(mask, matrix, size, flags=cv2.INTER_NEAREST),
    )
