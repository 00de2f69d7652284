"""Runs the two networks that `ladi_ros.training.ink` makes, on square windows of a picture."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.network import load_network, window
from ladi_ros.segmentation.ink.planes import BARE, INK, TABLE, planes
from ladi_ros.segmentation.scene.survey import Survey

MODEL, GATE = Path(__file__).with_name("ink.npz"), Path(__file__).with_name("gate.npz")
CELL_PX = 4  # the gate sees the mean of so many pixels each way
BATCH_PX = 70_000  # about what the processor's cache holds
MOST_THREADS = 4


@dataclass(frozen=True)
class Reader:
    weights: Path
    scene: Survey
    image: np.ndarray  # the survey's picture, or a coarser one
    reduction: int
    eagerness: float  # added to the log odds of ink
    twice: bool = False  # also mirrored: ink looks like ink both ways, which a crease or a glint seldom does

    def read(self, corners: np.ndarray, side: int, margin: int, ink: np.ndarray, table: np.ndarray) -> None:
        """Write likelihoods from 0 to 255 into the squares at these (column, row) corners.

        The network also sees a margin around each. Where squares overlap, the highest likelihood of ink counts.
        """
        count = max(BATCH_PX // (side + 2 * margin) ** 2, 1)
        batches = [corners[first : first + count] for first in range(0, len(corners), count)]
        workers = min(max(cv2.getNumThreads(), 1), MOST_THREADS)
        with ThreadPoolExecutor(workers) as pool:
            answers = pool.map(lambda batch: self._likelihoods(batch, side, margin), batches)
            # Squares overlap, so one thread writes them, in order.
            for batch, (inks, tables) in zip(batches, answers, strict=True):
                for (left, top), own_ink, own_table in zip(batch.tolist(), inks, tables, strict=True):
                    square, seen = (
                        np.s_[top : top + side, left : left + side],
                        np.s_[: len(ink) - top, : ink.shape[1] - left],
                    )
                    ink[square], table[square] = np.maximum(ink[square], own_ink[seen]), own_table[seen]

    def _likelihoods(self, corners: np.ndarray, side: int, margin: int) -> list[np.ndarray]:
        inputs = self._inputs(corners - margin, side + 2 * margin)
        logits = (network := load_network(self.weights)).logits(*inputs)
        if self.twice:
            logits += _mirrored(network.logits(*(_mirrored(own, 1) for own in inputs)), 2)
            logits /= 2
        logits = logits[..., margin:-margin, margin:-margin]
        logits[:, INK] += self.eagerness
        odds = [np.exp(np.minimum(logits[:, label] - logits[:, BARE], 60)) for label in (INK, TABLE)]
        scale = 255 / (1 + odds[0] + odds[1])
        return [(own * scale + 0.5).astype(np.uint8) for own in odds]

    def _inputs(self, corners: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
        scene, block = self.scene, load_network(self.weights).block
        images = np.array([window(self.image, left, top, side) for left, top in corners.tolist()])
        leather, table = scene.tones_in(corners * self.reduction, side // block, block * self.reduction)
        return planes(images, leather, table, scene.mm_per_px * self.reduction)


def _mirrored(squares: np.ndarray, rows: int) -> np.ndarray:
    """On a diagonal, which turns both ways. `rows` is their axis, and the columns' is next."""
    return np.flip(squares, (rows, rows + 1)).swapaxes(rows, rows + 1)
