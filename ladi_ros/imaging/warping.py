"""The inner loops of stitching: resample, light and join a row at a time, with no map of the picture's size.

Fetching pixels has a loop of its own, so that the compiler can turn the others into vector instructions.
"""

import numba
import numpy as np
from numpy import float32, int32

CELL = 8
_compiled = numba.njit(cache=True, nogil=True, fastmath=True)


def add_warped(frame: np.ndarray, grid: np.ndarray, table: np.ndarray, top: int, bottom: int) -> None:
    """Add a frame's share to some rows of the table image. Both are (rows, columns, BGR) of uint8.

    `grid` is (rows, 5, columns): for every CELL-th pixel of the table image, its x and y in the frame, and three gains.
    """
    # Four bytes from any offset: a whole pixel in one load.
    words: np.ndarray = np.ndarray(frame.size - 3, "<i4", frame.data, strides=(1,))
    used = np.flatnonzero(grid[top // CELL : (bottom - 1) // CELL + 2, 2:].any(axis=(0, 1)))
    if len(used):
        first, last = max(used[0] - 1, 0), min(used[-1] + 1, grid.shape[2] - 1)
        _add_rows(words, frame.shape[1], frame.shape[0], grid, table.reshape(len(table), -1), top, bottom, first, last)


@_compiled
def _add_rows(
    words: np.ndarray,
    width: int,
    height: int,
    grid: np.ndarray,
    table: np.ndarray,
    top: int,
    bottom: int,
    first: int,
    last: int,
) -> None:
    length = (last - first) * CELL
    above, below, values = (
        np.empty((5, length), float32),
        np.empty((5, length), float32),
        np.empty((5, length), float32),
    )
    offsets, corners = np.empty(length, np.uint32), np.empty((4, length), int32)
    for row in range(top, bottom):
        if row == top or row % CELL == 0:
            _spread(grid[row // CELL], first, above)
            _spread(grid[row // CELL + 1], first, below)
        _between(above.ravel(), below.ravel(), float32(row % CELL / CELL), values.ravel())
        _locate(values[0], values[1], width, height, offsets)
        _fetch(words, offsets, 3 * width, corners)
        _blend(corners, values, table[row, 3 * CELL * first : 3 * CELL * last])


@_compiled
def _spread(nodes: np.ndarray, first: int, values: np.ndarray) -> None:
    for item in range(5):
        for cell in range(values.shape[1] // CELL):
            start, end = nodes[item, first + cell], nodes[item, first + cell + 1]
            for step in range(CELL):
                values[item, cell * CELL + step] = _mix(start, end, float32(step / CELL))


@_compiled
def _between(above: np.ndarray, below: np.ndarray, share: float32, values: np.ndarray) -> None:
    for at in range(len(values)):
        values[at] = _mix(above[at], below[at], share)


@_compiled
def _locate(xs: np.ndarray, ys: np.ndarray, width: int, height: int, offsets: np.ndarray) -> None:
    """Leaves only the fractions in xs and ys. The limits keep every later load inside the frame."""
    for at in range(len(offsets)):
        x, y = min(max(xs[at], float32(0)), float32(width - 1)), min(max(ys[at], float32(0)), float32(height - 1))
        column, row = min(int32(x), int32(width - 2)), min(int32(y), int32(height - 2))
        xs[at], ys[at], offsets[at] = x - float32(column), y - float32(row), 3 * (row * width + column)


@_compiled
def _fetch(words: np.ndarray, offsets: np.ndarray, step: int, corners: np.ndarray) -> None:
    """The right-hand pixels are loaded from one byte early, so as not to read past the frame's end."""
    for at in range(len(offsets)):
        upper, lower, right = np.uint64(offsets[at]), np.uint64(offsets[at] + step), np.uint64(2)
        corners[0, at], corners[1, at] = words[upper], words[upper + right]
        corners[2, at], corners[3, at] = words[lower], words[lower + right]


@_compiled
def _blend(corners: np.ndarray, values: np.ndarray, line: np.ndarray) -> None:
    for at in range(len(line) // 3):
        four = corners[0, at], int32(corners[1, at] >> 8), corners[2, at], int32(corners[3, at] >> 8)
        across, down = values[0, at], values[1, at]
        line[3 * at] = _added(line[3 * at], four, 0, across, down, values[2, at])
        line[3 * at + 1] = _added(line[3 * at + 1], four, 8, across, down, values[3, at])
        line[3 * at + 2] = _added(line[3 * at + 2], four, 16, across, down, values[4, at])


@_compiled
def _added(before: int, four: tuple, shift: int, across: float32, down: float32, gain: float32) -> int32:
    upper = _mix(float32(four[0] >> shift & 255), float32(four[1] >> shift & 255), across)
    lower = _mix(float32(four[2] >> shift & 255), float32(four[3] >> shift & 255), across)
    return int32(min(float32(before) + _mix(upper, lower, down) * gain + float32(0.5), float32(255)))


@_compiled
def _mix(start: float32, end: float32, share: float32) -> float32:
    return start + (end - start) * share
