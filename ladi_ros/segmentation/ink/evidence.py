"""The ink model's answer for each pixel of the hide and its rim: bare leather, ink, table, or an overlap."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.planes import BARE, INK, OVERLAP, TABLE, planes
from ladi_ros.segmentation.network import CONTEXT_PX, STEP_PX, Network
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import tones

WEIGHTS = Path(__file__).with_name("ink.onnx")
SENSITIVITY = 0.5
SENSITIVITY_RANGE = 6.0  # in log odds, from 0 to 1
TILE_PX, OVERLAP_PX = 512, 32
RIM_REACH = 5  # points of the overview, whose outline can miss a narrow tip
MOST_THREADS = 4
Tile = tuple[int, int, int, int]  # top, left, rows and columns


@dataclass(frozen=True)
class Evidence:
    """Likelihoods from 0 to 255, of the size of the survey's picture. Far from the hide, all is table."""

    ink: np.ndarray
    table: np.ndarray
    overlap: np.ndarray


def find_evidence(scene: Survey, sensitivity: float = SENSITIVITY) -> Evidence:
    shape = scene.image.shape[:2]
    found = Evidence(np.zeros(shape, np.uint8), np.full(shape, 255, np.uint8), np.zeros(shape, np.uint8))
    references = tones(scene.leather), tones(scene.table)
    tiles = list(_tiles(masks.grow(scene.layout.hide, RIM_REACH), scene))
    # Whole tiles side by side keep the cores busier than OpenCV's own threads do within one.
    workers = min(max(cv2.getNumThreads(), 1), MOST_THREADS)
    with ThreadPoolExecutor(workers) as pool:
        list(
            pool.map(lambda first: _fill(found, tiles[first::workers], scene, references, sensitivity), range(workers))
        )
    return found


def _fill(
    found: Evidence, tiles: list[Tile], scene: Survey, references: Sequence[np.ndarray], sensitivity: float
) -> None:
    network = Network(WEIGHTS)
    for top, left, rows, columns in tiles:
        corner, size = np.array([left, top]) - OVERLAP_PX, np.array([columns, rows]) + 2 * OVERLAP_PX
        leather, table = (scene.sample(grid, corner, size // CONTEXT_PX, CONTEXT_PX) for grid in references)
        logits = network.logits(*planes(_crop(scene.image, corner, size), leather, table, scene.mm_per_px))
        window = np.s_[top : top + rows, left : left + columns]
        rows, columns = found.ink[window].shape
        logits = logits[:, OVERLAP_PX : OVERLAP_PX + rows, OVERLAP_PX : OVERLAP_PX + columns]
        logits[INK] += SENSITIVITY_RANGE * (sensitivity - SENSITIVITY)
        odds = np.exp(np.minimum(logits - logits[BARE], 60))
        scale = 255 / odds.sum(0)
        for likelihood, label in ((found.ink, INK), (found.table, TABLE), (found.overlap, OVERLAP)):
            likelihood[window] = cv2.convertScaleAbs(odds[label] * scale)


def _tiles(wanted: np.ndarray, scene: Survey) -> Iterator[Tile]:
    """Tiles that cover a mask on the overview."""

    def spans(along: np.ndarray, zoom: float) -> list[tuple[int, int]]:
        first, last = np.flatnonzero(along)[[0, -1]]
        start, length = int(first * zoom), int((last + 1 - first) * zoom) + 1
        step = -(-length // (-(-length // TILE_PX) * STEP_PX)) * STEP_PX
        return [(begin, step) for begin in range(start, start + length - 1, step)]

    across, down = scene.overview_px
    for top, rows in spans(wanted.any(1), down):
        for left, columns in spans(wanted[int(top / down) : int((top + rows) / down) + 1].any(0), across):
            yield top, left, rows, columns


def _crop(image: np.ndarray, corner: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Beyond the picture, its edge is drawn out: mirroring would turn a strip of table into a line."""
    (left, top), (right, bottom) = np.maximum(corner, 0), np.minimum(corner + size, image.shape[1::-1])
    before, after = (left, top) - corner, corner + size - (right, bottom)
    return cv2.copyMakeBorder(
        image[top:bottom, left:right], before[1], after[1], before[0], after[0], cv2.BORDER_REPLICATE
    )
