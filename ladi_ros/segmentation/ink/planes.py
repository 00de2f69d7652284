"""What the ink model is given. Training and inspection both call this, so that they cannot differ."""

import cv2
import numpy as np

from ladi_ros.segmentation.tones import norm, tones

PLANES, CONTEXT_PLANES = 6, 7
CLASSES = BARE, INK, TABLE, OVERLAP = range(4)  # the last is the rim of leather that lies on leather


def planes(
    image: np.ndarray, leather: np.ndarray, table: np.ndarray, mm_per_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """The model's two inputs, as float32 (planes, rows, columns).

    `image` is BGR uint8. `leather` and `table` are the tones that each would show if bare, with a point for every
    CONTEXT_PX pixels. A pixel is described by its contrast with the leather, how far that goes towards the table's
    tone, and how far it is from that tone. A shadow changes no hue, so the way to the table's hue is given as well.
    """
    size, way = image.shape[1::-1], table - leather
    length = np.maximum(norm(way), 0.1)
    contrast = cv2.split(cv2.subtract(tones(image), cv2.resize(leather, size)))
    *unit, reach = cv2.split(cv2.resize(np.dstack([way / length[..., None] ** 2, 1 / length]), size))
    fine = np.empty((PLANES, *image.shape[:2]), np.float32)
    fine[:3] = contrast
    along = fine[3] = contrast[0] * unit[0] + contrast[1] * unit[1] + contrast[2] * unit[2]
    squared = (contrast[0] ** 2 + contrast[1] ** 2 + contrast[2] ** 2) * reach**2 - 2 * along + 1
    np.clip(along, -0.5, 1.5, out=fine[3])
    np.subtract(1, np.sqrt(np.clip(squared, 0, 2)), out=fine[4])
    hue = cv2.split(cv2.resize(way[..., 1:] / (way[..., 1:2] ** 2 + way[..., 2:] ** 2 + 0.004), size))
    np.clip(contrast[1] * hue[0] + contrast[2] * hue[1], -0.5, 1.5, out=fine[5])
    fine[:3] *= 3
    context = np.dstack(
        [leather - np.array([4.6, 0, 0], np.float32), way, np.full_like(length, np.log(mm_per_px / 0.6))]
    )
    return fine, np.ascontiguousarray(context.transpose(2, 0, 1))
