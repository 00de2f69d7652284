"""Runs a U-Net that `ladi_ros.training` made, on plain arrays. That is quicker than OpenCV 4.6's `dnn`."""

from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np

STEP_PX = 16  # the sides of an input are multiples of this
BAND_BYTES = 400_000  # of unfolded windows at a time, so that they stay in the processor's cache
SMALL_PRODUCT = 10**6  # multiplications; OpenBLAS does so many without repacking the matrices


class Network:
    """Values are float32 (pictures, rows, columns, planes). Threads may share one."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._arrays = {name: array.astype(np.float32) for name, array in stored.items()}
        self.block = len(self._arrays["first"]) - 2  # it works on blocks of so many pixels each way

    def logits(self, planes: np.ndarray, context: np.ndarray | None = None) -> np.ndarray:
        """(pictures, classes, rows, columns). `context` has a point for each block of pixels."""
        values = self._layer("first", planes, self.block)
        levels = [values if context is None else self._layer("merge", values + self._linear("context", context))]
        while f"down.{(level := len(levels) - 1)}" in self._arrays:
            levels.append(self._layer(f"encode.{level}", self._layer(f"down.{level}", levels[-1], 2)))
        values = self._layer("bottom", levels.pop())
        while levels:
            finer = levels.pop()
            coarse = self._linear(f"up.{len(levels)}", values).repeat(2, 2)
            finer.reshape(len(finer), -1, 2, *finer.shape[2:])[:] += coarse[:, :, None]
            values = self._layer(f"decode.{len(levels)}", finer)
        (count, rows, columns), block = values.shape[:3], self.block
        runs = self._linear("last", values).view(f"V{4 * block}").reshape(count, rows, columns, -1, block)
        return runs.transpose(0, 3, 1, 4, 2).copy().view(np.float32).reshape(count, -1, *planes.shape[1:3])

    def _layer(self, name: str, values: np.ndarray, stride: int = 1) -> np.ndarray:
        values = self._linear(name, values, stride)
        return np.maximum(values, 0, out=values)

    def _linear(self, name: str, values: np.ndarray, stride: int = 1) -> np.ndarray:
        values = convolve(values, self._arrays[name], stride)
        lines = values.reshape(-1, values[0, 0].size)  # numpy is slow along a short axis
        lines += self._arrays[f"{name}.bias"][None].repeat(values.shape[2], 0).ravel()
        return values


@cache
def load_network(path: Path) -> Network:
    return Network(path)


def window(image: np.ndarray, left: int, top: int, side: int) -> np.ndarray:
    """A square. Beyond the picture, its edge is drawn out: mirroring would turn a strip of table into a line."""
    seen, (above, before) = image[max(top, 0) : top + side, max(left, 0) : left + side], (max(-top, 0), max(-left, 0))
    below, after = side - above - seen.shape[0], side - before - seen.shape[1]
    return cv2.copyMakeBorder(seen, above, below, before, after, cv2.BORDER_REPLICATE)


def cover(wanted: np.ndarray, side: int) -> np.ndarray:
    """The (column, row) corners of few squares that cover a mask, which is cleared."""
    corners, window = [], np.ones(side, int)
    for top in np.flatnonzero(wanted.any(1)).tolist():
        while wanted[top, first := int(wanted[top].argmax())]:
            start = max(first + 1 - side, 0)
            # Of the squares that hang from this row and hold its first point, the one that covers most.
            sums = np.convolve(wanted[top : top + side, start : first + side].sum(0), window)
            left = start + int(sums[side - 1 : side + first - start].argmax())
            wanted[top : top + side, left : left + side] = False
            corners.append((left, top))
    return np.reshape(corners, (-1, 2)).astype(int)


def convolve(values: np.ndarray, kernel: np.ndarray, stride: int = 1) -> np.ndarray:
    """`kernel` is (size, size, planes, outputs). Unless its size is 1, a border of one zero is put around `values`."""
    (count, height, width, planes), (size, *_, outputs) = values.shape, kernel.shape
    matrix, rows, columns = kernel.reshape(-1, outputs), height // stride, width // stride
    result = np.empty((count, rows, columns, outputs), np.float32)
    if size == 1:
        return _multiply(values, matrix, result)
    padded = np.zeros((count, height + 2, width + 2, planes), np.float32)
    padded[:, 1:-1, 1:-1] = values
    picture, row, column, _ = padded.strides
    # Each row of a window is one item, which numpy copies whole.
    steps = picture, stride * row, stride * column, row
    windows: np.ndarray = np.ndarray((count, rows, columns, size), f"V{size * column}", padded, 0, steps)
    band = max(BAND_BYTES // windows[0, 0].nbytes, 1)
    pictures = max(band // rows, 1)
    for first, top in product(range(0, count, pictures), range(0, rows, band)):
        part = np.s_[first : first + pictures, top : top + band]
        _multiply(windows[part].copy().view(np.float32), matrix, result[part])
    return result


def _multiply(values: np.ndarray, matrix: np.ndarray, result: np.ndarray) -> np.ndarray:
    rows = _divisor(values.size // len(matrix), SMALL_PRODUCT // matrix.size)
    np.matmul(values.reshape(-1, rows, len(matrix)), matrix, result.reshape(-1, rows, matrix.shape[1]))
    return result


@cache
def _divisor(number: int, most: int) -> int:
    return next(divisor for divisor in range(min(most, number), 0, -1) if number % divisor == 0)
