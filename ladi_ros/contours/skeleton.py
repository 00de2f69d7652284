"""Ink to centre lines. Only inked pixels are visited: libraries' thinning sweeps the whole frame, many times."""

import numpy as np


def _removable(second_pass: bool) -> np.ndarray:
    """Guo and Hall's test, for each pattern of the eight neighbours, clockwise from north."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> np.arange(8)[:, None]) & 1
    groups = ((1 - n) & (ne | e)) + ((1 - e) & (se | s)) + ((1 - s) & (sw | w)) + ((1 - w) & (nw | n))
    pairs = np.minimum((nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw))
    facing = (n | ne | (1 - se)) & e if second_pass else (s | sw | (1 - nw)) & w
    return (groups == 1) & (pairs >= 2) & (pairs <= 3) & (facing == 0)


_REMOVABLE = _removable(False), _removable(True)


def centre_lines(ink: np.ndarray, thickest_px: int) -> list[tuple[int, np.ndarray, tuple[bool, bool]]]:
    """Each line between ends and junctions: its class, its (column, row) points, and which of its ends are free.

    `ink` is 0 where there is none, and along its border. It is worn away in place.
    """
    width, flat = ink.shape[1], ink.ravel()
    around = np.array([-width, 1 - width, 1, width + 1, width, width - 1, -1, -width - 1])
    index = np.flatnonzero(flat.view(bool))
    for sweep in range(2 * thickest_px):
        classes, pattern = flat[index], np.zeros(len(index), np.uint8)
        for bit, offset in enumerate(around):
            pattern |= (flat[index + offset] == classes).view(np.uint8) << bit
        gone = _REMOVABLE[sweep % 2][pattern]
        if sweep % 2 and not gone.any():
            break
        flat[index[gone]] = 0
        index = index[~gone]

    linked = flat[index[:, None] + around] == flat[index][:, None]
    linked[:, 1::2] &= ~(linked[:, 0::2] | np.roll(linked[:, 0::2], -1, 1))  # no diagonal beside a way round
    degree = linked.sum(1)
    on_line = degree <= 2
    neighbours = np.searchsorted(index, index[:, None] + around).clip(0, max(0, len(index) - 1))
    neighbours = np.where(linked & on_line[neighbours], neighbours, -1)
    first, second = np.sort(neighbours, 1)[:, :-3:-1].T
    points = np.stack(np.divmod(index, width)[::-1], 1)
    # Open lines are walked from an end; what is left after them are loops.
    starts = np.concatenate([np.flatnonzero(on_line & (second < 0)), np.flatnonzero(on_line & (second >= 0))])
    paths = _walk(starts.tolist(), first.tolist(), second.tolist())
    return [(int(flat[index[p[0]]]), points[p], (degree[p[0]] <= 1, degree[p[-1]] <= 1)) for p in paths]


def _walk(starts: list[int], first: list[int], second: list[int]) -> list[list[int]]:
    seen, paths = [False] * len(first) + [True], []  # -1, no neighbour, counts as seen
    for pixel in starts:
        path = []
        while not seen[pixel]:
            seen[pixel] = True
            path.append(pixel)
            pixel = second[pixel] if seen[first[pixel]] else first[pixel]
        if path:
            paths.append(path)
    return paths
