"""What the ink model and its gate are given. Training and inspection both call this, so that they cannot differ."""

import cv2
import numpy as np

from ladi_ros.segmentation.tones import dot, norm, tones

PLANES, CONTEXT_PLANES = 6, 7
CLASSES = BARE, INK, TABLE = range(3)


def planes(
    images: np.ndarray, leather: np.ndarray, table: np.ndarray, mm_per_px: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """A network's two inputs, as float32 (pictures, rows, columns, planes).

    `images` is BGR uint8 (pictures, rows, columns, 3). `leather` and `table` are the tones that each would show if
    bare, with a point for each of the network's blocks. A pixel is described by its contrast with the leather, how far
    that goes towards the table's tone, and how far it is from that tone. A shadow changes no hue, so the way to the
    table's hue is given as well.
    """
    count, rows, columns = images.shape[:3]

    def by_pixel(grid: np.ndarray) -> np.ndarray:
        stacked = np.ascontiguousarray(grid).reshape(-1, grid.shape[2])
        return cv2.resize(stacked, (columns, count * rows), interpolation=cv2.INTER_NEAREST).reshape(count, rows, -1)

    way = table - leather
    length, hue = np.maximum(norm(way), 0.1), way[..., 1] ** 2 + way[..., 2] ** 2 + 0.004
    fine = np.empty((PLANES, count, rows, columns), np.float32)
    contrast = np.moveaxis(fine[:3], 0, -1)
    for axis, own in enumerate(cv2.split(tones(images.reshape(-1, columns, 3)))):
        np.subtract(own.reshape(count, rows, columns), by_pixel(leather[..., axis]), out=fine[axis])
    bright, *tinted = (fine[axis] * by_pixel(way[..., axis]) for axis in range(3))
    reach, tint = by_pixel(length**-2), np.add(*tinted)
    along = (bright + tint) * reach
    np.clip(along, -0.5, 1.5, out=fine[3])
    np.subtract(1, np.sqrt(np.clip(dot(contrast, contrast) * reach - 2 * along + 1, 0, 2)), out=fine[4])
    np.clip(tint * by_pixel(1 / hue), -0.5, 1.5, out=fine[5])
    fine[:3] *= np.sqrt(3 / (np.abs(fine[:3]) + 0.033))  # faint contrast matters most
    scale = np.broadcast_to(np.log(np.reshape(mm_per_px, (-1, 1, 1)) / 0.6), length.shape)
    context = [leather[..., 0] - 4.6, leather[..., 1], leather[..., 2], *np.moveaxis(way, -1, 0), scale]
    merged = cv2.merge(list(fine.reshape(PLANES, -1, columns)))
    return merged.reshape(count, rows, columns, PLANES), np.stack(context, -1, dtype=np.float32)
