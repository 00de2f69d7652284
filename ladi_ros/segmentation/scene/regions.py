"""Large regions of an overview picture, found by their edges alone, so that any colours and uneven light will do."""

import heapq
from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation import tones

SMALLEST_SHARE = 0.005  # of the picture


@dataclass(frozen=True)
class Region:
    mask: np.ndarray
    inner_step: float  # the strongest edge between two large parts of it
    outer_step: float  # the weakest edge between it and a large neighbour

    @property
    def distinctness(self) -> float:
        return self.outer_step / self.inner_step


def find_regions(look: np.ndarray, weakest_step: float) -> list[Region]:
    """Merge small patches across their weakest edges first, and keep each large region that this passes through.

    The regions nest: a hide, and the table with that hide on it, are both among them.
    """
    steps = tones.steps(look)
    patches = _patches(look, steps)
    areas = np.bincount(patches.ravel()).tolist()
    borders = _borders(patches, steps, len(areas))
    members = [[patch] for patch in range(len(areas))]
    inner = [weakest_step / 2] * len(areas)
    queue = [(total / n, a, b) for a, row in enumerate(borders) for b, (total, n) in row.items() if a < b]
    heapq.heapify(queue)
    regions = []
    while queue:
        step, a, b = heapq.heappop(queue)
        if b not in borders[a] or step != borders[a][b][0] / borders[a][b][1]:
            continue  # outdated by an earlier merge
        if areas[a] < areas[b]:
            a, b = b, a
        if areas[b] >= SMALLEST_SHARE * patches.size:
            for part in (a, b) if step >= weakest_step else ():
                inside = np.zeros(len(areas), bool)
                inside[members[part]] = True
                regions.append(Region(inside[patches], inner[part], step))
            inner[a] = max(inner[a], inner[b], step)
        areas[a] += areas[b]
        members[a] += members[b]
        for other, (total, n) in borders[b].items():
            del borders[other][b]
            if other != a:
                total_a, n_a = borders[a].get(other, (0.0, 0))
                borders[a][other] = borders[other][a] = (total + total_a, n + n_a)
                heapq.heappush(queue, ((total + total_a) / (n + n_a), a, other))
        borders[b] = {}
    return regions


def _patches(look: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Watershed basins, grown from the calmest pixels."""
    calm = cv2.GaussianBlur(steps, (0, 0), 1)
    _, seeds = cv2.connectedComponents((calm <= cv2.erode(calm, np.ones((9, 9)))).astype(np.uint8))
    picture = np.clip((look - (4, 0, 0)) * 64 + 128, 0, 255).astype(np.uint8)
    # OpenCV gives up the outermost pixels, and those between basins.
    padded = (cv2.copyMakeBorder(array, 1, 1, 1, 1, cv2.BORDER_REPLICATE) for array in (picture, seeds))
    basins = cv2.watershed(*padded)[1:-1, 1:-1].astype(np.float32)
    return np.where(basins > 0, basins, cv2.dilate(basins, np.ones((3, 3)))).clip(0).astype(np.intp)


def _borders(patches: np.ndarray, steps: np.ndarray, count: int) -> list[dict[int, tuple[float, int]]]:
    """For each patch and each neighbour: the summed step along their border, and its length."""
    keys, heights = [], []
    for labels, step in ((patches, steps), (patches.T, steps.T)):
        differ = labels[1:] != labels[:-1]
        a, b = labels[1:][differ], labels[:-1][differ]
        keys.append(np.minimum(a, b) * count + np.maximum(a, b))
        heights.append(np.maximum(step[1:][differ], step[:-1][differ]))
    pairs, which, lengths = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    totals = np.bincount(which, np.concatenate(heights))
    borders: list[dict[int, tuple[float, int]]] = [{} for _ in range(count)]
    for pair, total, length in zip(pairs.tolist(), totals.tolist(), lengths.tolist(), strict=True):
        a, b = divmod(pair, count)
        borders[a][b] = borders[b][a] = (total, length)
    return borders
